"""Deleting from the trash, for good. This must work on a full disk."""

from contextlib import suppress

from dsh_gc.execute import disk
from dsh_gc.execute.journals import (
    close_if_empty,
    is_within_reach,
    rewrite_journal,
    set_state,
    write_journal,
)
from dsh_gc.execute.steps.handler import Handler
from dsh_gc.journal.runs import trash_entries
from dsh_gc.model.runs.journal import State
from dsh_gc.model.runs.steps import Trashing
from dsh_gc.model.runs.trash_steps import Erase, Expire


class Expiring(Handler[Expire]):
    """The journal is renamed first, so that no undo brings back half a run."""

    def check(self) -> bool:
        site, journal = self.site, self.step.journal
        is_wanted = not site.stop.is_set() and journal.run not in site.stuck_runs
        return is_wanted and is_within_reach(journal, site.receipt)

    def apply(self) -> None:
        journal, receipt = set_state(self.step.journal, State.EXPIRING), self.site.receipt
        ours = {item.trashed for item in journal.of(Trashing)}
        receipt.gone.update(item.path for item in journal.of(Trashing))
        for path, entry in trash_entries(journal).items():
            if self.site.stop.is_set():
                return
            try:
                if path in ours:
                    disk.delete_entry(entry, receipt.count_deletion)
            except OSError as error:
                receipt.fail(path, error)
        if close_if_empty(journal):
            receipt.expired_runs.append(journal.run)
            receipt.freed_bytes += sum(entry.held for entry in journal.entries)

    def fail(self, error: OSError) -> None:
        self.site.receipt.fail(self.step.journal.path, error)


class Erasing(Handler[Erase]):
    """Sessions go before their files, so an undo after a kill brings back none that lacks any."""

    _path = ""  # what it is at

    def check(self) -> bool:
        site, journal = self.site, self.step.journal
        return journal.run not in site.stuck_runs and is_within_reach(journal, site.receipt)

    def apply(self) -> None:
        step, receipt = self.step, self.site.receipt
        with suppress(OSError):  # its upgrade may have needed the logs that are about to go
            write_journal(step.journal)
        present, paths = trash_entries(step.journal), {item.path for item in step.items}
        receipt.gone |= paths
        for entry in filter(None, (present.get(item.trashed) for item in step.items)):
            self._path = entry.path
            disk.delete_entry(entry, receipt.count_deletion)
        self._path = ""
        rewrite_journal(step.journal.without(step.ids, paths))

    def fail(self, error: OSError) -> None:
        self.site.receipt.fail(self._path or self.step.journal.path, error)
