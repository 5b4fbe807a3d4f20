"""Taking a secret out of the entries of DSH's storages, also where a journal keeps them."""

from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, replace

from dsh_gc.dsh.logs.redacting import Redacting
from dsh_gc.dsh.storages.entries import kind_of, text_of
from dsh_gc.model.archive import EntryKind
from dsh_gc.model.home.host import StorageEntry, by_storage
from dsh_gc.model.runs.journal import Journal
from dsh_gc.model.runs.steps import Amend, RemoveEntries
from dsh_gc.rewrite.redaction.eraser import Eraser


@dataclass(frozen=True)
class EntryRedactor:
    eraser: Eraser
    selected: Container[str]  # sessions
    rewritten: Container[str] = ()  # those whose logs change

    def entry(self, entry: StorageEntry) -> StorageEntry | None:
        """A record of the old cache is dropped, since DSH makes it again."""
        if entry.session not in self.selected:
            return entry
        if (kind := kind_of(entry)) in (EntryKind.TASK, EntryKind.FEEDBACK):
            return entry._replace(
                value=Redacting(self.eraser, is_of_storage=True).value(entry.value)
            )
        if kind is None:
            text = text_of(entry).decode(errors="replace")
            has_it = entry.session in self.rewritten or self.eraser(text, is_title=True) != text
            return None if has_it else entry
        return entry

    def amendments(self, entries: Iterable[StorageEntry]) -> Iterator[Amend]:
        for path, some in by_storage(entries):
            pairs = [(one, self.entry(one)) for one in some]
            if sessions := {old.session for old, new in pairs if old != new}:
                pairs = [(old, new) for old, new in pairs if old.session in sessions]
                yield Amend(path, [old for old, _ in pairs], [new for _, new in pairs if new])

    def journal(self, journal: Journal) -> Journal:
        def edited(step: RemoveEntries) -> RemoveEntries:
            return replace(step, entries=list(filter(None, map(self.entry, step.entries))))

        steps = [edited(one) if isinstance(one, RemoveEntries) else one for one in journal.steps]
        return replace(journal, steps=steps)
