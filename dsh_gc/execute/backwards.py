"""The one walk by which a run is undone, rolled back after an error, or recovered after a kill.

It runs only on an open journal, and each step's `revert` looks at the disk to see how far that step
got. So the walk can be killed too, and the next run simply does it again.
"""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from dsh_gc.base.messages import Message
from dsh_gc.base.paths import parent, segments
from dsh_gc.base.problems import Cause, Problem
from dsh_gc.dsh.host import live_side
from dsh_gc.dsh.logs.sessions import listed_logs
from dsh_gc.dsh.names import session_at
from dsh_gc.execute.journals import close_if_empty, is_within_reach, set_state, write_journal
from dsh_gc.execute.site import Site
from dsh_gc.execute.steps import handler_of
from dsh_gc.execute.steps.handler import Handler, StuckError
from dsh_gc.execute.steps.replace import is_swapped
from dsh_gc.journal.runs import in_trash, lost
from dsh_gc.model.home.host import StorageEntry
from dsh_gc.model.kinds import Kind
from dsh_gc.model.runs.journal import Journal, State
from dsh_gc.model.runs.steps import (
    AddEntries,
    Change,
    Create,
    Move,
    Regroup,
    RemoveEntries,
    Replace,
    Trashing,
)
from dsh_gc.model.runs.trash_steps import Finish, Undo


class Undoing(Handler[Undo]):
    def check(self) -> bool:
        """No session comes back before the files that it needs from other runs."""
        if self.site.stuck_runs:
            for item in in_trash(self.step.journal.part(self.step.ids)):
                if item.kind is Kind.SESSION:
                    self.site.receipt.fail(item.trashed, Message("waits_for_attachments"))
        return not self.site.stuck_runs

    def apply(self) -> None:
        step, site = self.step, self.site
        journal: Journal | None = step.journal
        if step.journal.state == State.OPEN:  # first, end what was under way
            journal = revert(step.journal, site, step.is_asked_for)
            if step.journal.undoing in (step.ids, frozenset()):
                return
        if journal and is_within_reach(journal, site.receipt):
            revert(_reopened(journal, step.ids), site, step.is_asked_for)


class Finishing(Handler[Finish]):
    def apply(self) -> None:
        for step in self.step.journal.steps:
            handler_of(step, self.site).tidy(self.step.journal)
        set_state(self.step.journal, State.KEPT)


def written_logs(journal: Journal) -> Iterator[str]:
    """Those that an interrupted run had got as far as."""
    yield from filter(os.path.lexists, (one.path for one in journal.of(Create) if one.writes_log))
    yield from (one.target for one in journal.of(Replace) if is_swapped(one))


def _is_gone(step: Replace) -> bool:
    """Its earlier log is in the trash, and its session is in neither place."""
    return os.path.lexists(step.trashed) and not any(map(os.path.lexists, (step.target, step.path)))


def _reopened(journal: Journal, ids: frozenset[str]) -> Journal:
    """What a finished run created may be the only copy by now, so it is no longer reverted.

    A replaced log that is gone by now was deleted on purpose, and must not come back.
    """
    in_trash(journal)  # if that fails, the run must not be left open
    steps = [
        replace(step, stands=_is_gone(step)) if isinstance(step, Replace) else step
        for step in journal.steps
        if not isinstance(step, Create | AddEntries)
    ]
    if steps != list(journal.steps) or journal.undoing != ids:
        write_journal(journal := replace(journal, steps=steps, undoing=ids))
    return set_state(journal, State.OPEN)


def revert(journal: Journal, site: Site, is_asked_for: bool = False) -> Journal | None:
    """Revert an open run. Returns its journal, if that is then finished and not empty."""
    receipt = site.receipt
    if not is_within_reach(journal, receipt):
        return None
    if journal.run not in receipt.undone_runs:
        receipt.undone_runs.append(journal.run)
    site.watcher.reached("reopened")

    walk = _Walk(journal, site, is_asked_for)
    walk.files()
    site.watcher.reached("files back")
    walk.sessions()
    site.watcher.reached("sessions back")
    left = in_trash(walk.part)
    waiting = walk.entries(left)

    if walk.may_be_cured or waiting or any(isinstance(item, Move) for item in left):
        receipt.unfinished_runs.append(journal.run)
    rest = journal.after_undoing(walk.part, left, waiting)
    if walk.may_be_cured or close_if_empty(rest):
        return None
    write_journal(rest)
    return set_state(rest, State.KEPT)


class _Walk:
    """Last step first, but in three passes: no session is back without its files, and no entry
    without its session."""

    def __init__(self, journal: Journal, site: Site, is_asked_for: bool) -> None:
        self.part = journal.part(journal.undoing) if journal.undoing else journal
        self.may_be_cured = False  # something failed that may work next time, so the run stays open
        self._journal, self._site, self._is_asked_for = journal, site, is_asked_for
        self._moves = [item for item in reversed(in_trash(self.part)) if isinstance(item, Move)]
        self._held: set[str] = set()  # all that the run added to these sessions stays

    def files(self) -> None:
        for step in self._journal.steps:
            self._try(step, handler_of(step, self._site).tidy)
        records = (step for step in self.part.of(Create) if step.kind is Kind.CACHE_RECORD)
        for step in (*records, *(move for move in self._moves if move.kind is not Kind.SESSION)):
            self._revert(step)

    def sessions(self) -> None:
        moves = [move for move in self._moves if move.kind is Kind.SESSION]
        logs = [step for step in reversed(self.part.steps) if step.writes_log]
        if self.may_be_cured:
            for step in (*moves, *logs):
                self._site.receipt.fail(step.path, Message("waits_for_attachments"))
            self._held = self.part.sessions
            return
        back = [session_at(move.path) for move in self._without_twins(moves) if self._revert(move)]
        subagents = self.part.sessions.difference(one.id for one in self.part.conversations)
        self._site.receipt.restored += back
        self._site.receipt.restored_subagents += len(subagents.intersection(back))
        self._revert_logs(logs)

    def _without_twins(self, moves: list[Move]) -> Iterator[Move]:
        """One id in two folders would break DSH's whole list of sessions."""
        ours = self._journal.paths.difference(move.path for move in moves)
        found = map(parent, listed_logs(self._site.places.session_roots)) if moves else ()
        twins = {segments(folder)[-1]: folder for folder in found if folder not in ours}
        for move in moves:
            if twin := twins.get(segments(move.path)[-1]):
                self._site.receipt.fail(move.path, Message("session_exists_again", other=twin))
            else:
                yield move

    def _revert_logs(self, logs: list[Change]) -> None:
        """If one log of a conversation has to stay as it is, they all do."""
        parts = self.part.conversations if logs else ()
        owners = {path: one.sessions for one in parts for path in one.paths}
        free, stuck = [], set[str]()
        for step in logs:
            if isinstance(step, Replace) and _is_gone(step):
                self._site.receipt.fail(step.target, Message("gone_since"))
                self._held.add(session_at(parent(step.path)))  # the rest can go back without it
            elif self._try(step, handler_of(step, self._site).check_back):
                free.append(step)
            else:
                stuck |= owners.get(step.path, set())
        for step in free:
            sessions = owners.get(step.path, frozenset())
            if stuck.isdisjoint(sessions) and not self._revert(step):
                stuck |= sessions
        self._held |= stuck

    def entries(self, left: Sequence[Trashing]) -> list[StorageEntry]:
        """Returns those that have to wait."""
        part, site = self.part, self._site
        gone = lost(part, left)
        self._report(gone)
        trashed, never_back = _session_ids(left), _session_ids(gone)
        waiting = [entry for entry in part.entries if entry.session in trashed]
        for removal in reversed(part.of(RemoveEntries)):
            if (due := removal.without((), trashed | never_back)) and not self._revert(due):
                waiting += due.entries
        for step in reversed(part.steps):
            if isinstance(step, AddEntries | Regroup) and (rest := step.without((), self._held)):
                self._revert(rest)
        try:
            live_side(site.host).announce(site.places, part.sessions | _session_ids(part.of(Move)))
        except OSError as error:  # DSH has gone, and the next to start finishes this
            site.receipt.fail(part.home, error)
            self.may_be_cured = True
        return waiting

    def _report(self, gone: Iterable[Trashing]) -> None:
        """This fails an undo. Another job, which only came across the run, can go on."""
        receipt, message = self._site.receipt, Message("lost_from_trash")
        for item in gone:
            if self._is_asked_for:
                receipt.fail(item.path, message)
            else:
                receipt.warnings.append(Problem(Cause.WARNING, item.path, message))

    def _revert(self, step: Change) -> bool:
        """Returns whether that went without a failure."""

        def revert(journal: Journal) -> None:
            if handler_of(step, self._site).revert(journal):
                self._site.receipt.undone.append(step)

        return self._try(step, revert)

    def _try(self, step: Change, action: Callable[[Journal], None]) -> bool:
        try:
            action(self._journal)
        except OSError as error:
            self._site.receipt.fail(step.path, error)
            self.may_be_cured |= not isinstance(error, StuckError)
            return False
        return True


def _session_ids(items: Iterable[Trashing]) -> set[str]:
    return {session_at(item.path) for item in items if item.kind is Kind.SESSION}
