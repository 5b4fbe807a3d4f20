"""A run: the phases of a job that changes a home, in order."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import NamedTuple, Protocol, TypeVar

from dsh_gc.api.marking import look_up, take_mark
from dsh_gc.api.phases.config import load_settings
from dsh_gc.api.phases.places import places_for
from dsh_gc.base.errors import BusyError, Error, RefusedError, UsageError, os_errors
from dsh_gc.base.messages import Message
from dsh_gc.base.paths import PathLike
from dsh_gc.base.problems import Cause, Problem, is_disk_full
from dsh_gc.dsh.home import find_home
from dsh_gc.dsh.host import Host, live_side
from dsh_gc.execute import disk
from dsh_gc.execute.backwards import written_logs
from dsh_gc.execute.forgetting import forget
from dsh_gc.execute.forwards import take
from dsh_gc.execute.interrupt import deferred_interrupt
from dsh_gc.execute.lock import exclusive
from dsh_gc.execute.records import record_deferrals, record_return, save_receipt
from dsh_gc.execute.run import carry_out
from dsh_gc.execute.site import Site
from dsh_gc.explain.sole_copies import sole_attachments
from dsh_gc.journal.receipts import new_receipt
from dsh_gc.model import margins
from dsh_gc.model.archive import Export
from dsh_gc.model.home.host import Running
from dsh_gc.model.home.live import TO_CHANGE_SESSIONS, require_all
from dsh_gc.model.home.mark import Mark
from dsh_gc.model.home.places import Places
from dsh_gc.model.home.survey import Situation
from dsh_gc.model.runs.approval import Approval, Preview
from dsh_gc.model.runs.commands import Command
from dsh_gc.model.runs.journal import Journal
from dsh_gc.model.runs.plan import Plan, needs_dsh_stopped
from dsh_gc.model.runs.receipt import Receipt
from dsh_gc.model.runs.steps import Step
from dsh_gc.model.runs.trash import RunPart
from dsh_gc.model.runs.trash_steps import PutBack, Undo
from dsh_gc.model.settings import Options, Settings
from dsh_gc.model.watcher import Watcher
from dsh_gc.planning.full_disk import without_trash
from dsh_gc.planning.trash.parts import plan_undoing_parts
from dsh_gc.planning.trash.undo import has_half_a_run, interrupted, plan_finishing, plan_recovery

_SHORTEST_PLAN_ID = 8


class _HasPlan(Protocol):
    @property
    def plan(self) -> Plan: ...


class _JustAPlan(NamedTuple):
    plan: Plan


Planned = TypeVar("Planned", bound=_HasPlan)


class Run:
    """One hold of the home's lock, and the receipt of what is done under it."""

    def __init__(self, command: Command, settings: Settings, host: Host, watcher: Watcher) -> None:
        if not settings.keep and (command.removes_nothing or command is Command.UNDO):
            settings = replace(settings, keep=margins.KEEP)  # `keep = '0'` is for what is removed
        self._settings, self._host, self._watcher = settings, host, watcher
        self._needs_dsh_stopped = needs_dsh_stopped(command, settings)
        self._memory = live_side(host).memory()
        self.receipt = new_receipt(command, settings.home)

    def collect(self, planner: Callable[[Mark], Plan], plan_id: Approval | None) -> Receipt:
        """A sweep, a purge or an emptying of the trash. Only their planners differ."""
        self.perform(lambda mark: _JustAPlan(planner(self.rescue(mark))), plan_id)
        return self.receipt

    def perform(self, planner: Callable[[Mark], Planned], plan_id: Approval | None) -> Planned:
        """Plan under the lock, and apply that. A session that has to close first writes more."""
        with self.marked(plan_id) as mark:
            self.approve((planned := planner(mark)).plan, plan_id)
            if self._close_sessions(planned.plan):
                self.approve((planned := planner(self.mark_again())).plan, plan_id)
            self.apply(planned.plan)
        return planned

    @contextmanager
    def marked(self, plan_id: Approval | None) -> Iterator[Mark]:
        """How every job starts that is previewed and then applied."""
        if isinstance(plan_id, str) and len(plan_id) < _SHORTEST_PLAN_ID:
            raise UsageError(Message("plan_id_too_short", least=_SHORTEST_PLAN_ID))
        with self._recording_failure(), self.lock() as situation:
            yield self.mark(self.recover(situation, interrupted(situation.runs)))

    @contextmanager
    def lock(self) -> Iterator[Situation]:
        places = places_for(self._settings, self._host)
        with os_errors(), exclusive(places):
            yield self._look_up(places)

    def recover(self, situation: Situation, journals: Sequence[Journal]) -> Situation:
        """End these runs, which were interrupted, as `plan_recovery` says."""
        if not journals:
            return situation
        _require_stopped_for(journals, situation)
        if self._take_whole(self._plan_recovery(journals), situation.places, Watcher()):
            raise KeyboardInterrupt
        situation = self._look_up(situation.places)
        if (
            self.receipt.failures
            and self.receipt.command.needs_whole_conversations
            and has_half_a_run(situation.runs, journals)
        ):
            first = self.receipt.failures[0]
            raise Error(Message("recovery_failed", path=first.path, why=first.message))
        return situation

    def undo(self, situation: Situation, journal: Journal | None) -> None:
        """Put back the other interrupted runs, and then this one."""
        journal = None if journal and journal.is_final else journal
        others = [one for one in interrupted(situation.runs) if one is not journal]
        _require_stopped_for(list(filter(None, [*others, journal])), situation)
        steps = self._plan_recovery(others)
        if journal:
            record_return(self._settings.home, journal.sessions, situation.now)
            steps.append(Undo(journal, is_asked_for=True))
        self._take_whole(steps, situation.places, self._watcher)

    def undo_parts(self, mark: Mark, parts: Sequence[RunPart]) -> None:
        ids = (id for one in parts for id in one.journal.part(one.ids).sessions)
        record_return(self._settings.home, ids, mark.survey.now)
        self._take_whole(plan_undoing_parts(mark, parts), mark.survey.places, self._watcher)

    def mark(self, situation: Situation) -> Mark:
        mark = take_mark(self._settings, situation, self._host, self._watcher, self._memory)
        self._settings = replace(self._settings, rescan=False)  # once is enough
        return mark

    def mark_again(self) -> Mark:
        return self.mark(self._look_up(places_for(self._settings, self._host)))

    def rescue(self, mark: Mark) -> Mark:
        """Put back what is referenced again. That removes nothing, so no refusal stops it."""
        if not mark.wanted_back:
            return mark
        take([PutBack(*one) for one in mark.wanted_back], self._site(mark.survey.places))
        return self.mark_again()

    def approve(self, plan: Plan, plan_id: Approval | None) -> None:
        outcome = Message("nothing_removed")
        if not (plan.command.removes or plan.command.takes_sessions):
            outcome = Message("nothing_added")
        if self.receipt.taken_back:
            outcome = Message("only_recovered")
        if any(one.code == "redaction_interrupted" for one in self.receipt.warnings):
            outcome = Message("redaction_incomplete")
        if count := self.receipt.restored_files:
            outcome = Message("only_put_back", count=count)
        if plan.refusals:
            raise RefusedError(Message("refused", outcome=outcome), plan.refusals)
        if isinstance(plan_id, Preview) and not plan_id.covers(plan):
            raise RefusedError(Message("plan_changed", plan=plan_id.id, outcome=outcome))
        if isinstance(plan_id, str) and not plan.id.startswith(plan_id.lower()):
            raise RefusedError(Message("plan_changed", plan=plan_id, outcome=outcome))

    def apply(self, plan: Plan) -> None:
        """Journal, move, mark again and commit, as `carry_out` tells. Then leave the receipt."""
        home, receipt = self._settings.home, self.receipt
        self._needs_dsh_stopped |= plan.needs_dsh_stopped
        receipt.plan = plan
        receipt.warnings += plan.warnings
        self._watcher.reached("planned")
        if plan.command.brings_logs:
            ids = (id for one in plan.conversations for id in one.sessions)
            record_return(home, ids, plan.mark.survey.now)
        try:
            if plan.export:
                self._export(plan.export)
            site = self._site(plan.mark.survey.places)
            carry_out(plan, site, self._mark_after_moving, without_trash)
        except Error as error:
            self._discard_needless_export()
            if receipt.exported:
                error.add_postscript(Message("export_stays", path=receipt.exported.path))
            if receipt.deleted_files:
                error.add_postscript(Message("only_derived_deleted", bytes=receipt.freed_bytes))
            raise
        except OSError as error:
            if is_disk_full(error) and (plan.command.removes or plan.command.takes_sessions):
                raise Error(Message("disk_full")) from error
            raise
        finally:
            with deferred_interrupt() as stop:  # a repeated command would find nothing to forget
                self._discard_needless_export()
                if plan.command.removes or receipt.gone:
                    self._forget()
            receipt.interrupted |= stop.is_set()
        if plan.command.removes:
            record_deferrals(home, plan.deferred)
        for path, why in plan.shortfalls:
            receipt.fail(path, why)
        if plan.command.removes or not plan.is_empty or receipt.undone_runs:
            save_receipt(home, receipt)

    def require_dsh_stopped(self, situation: Situation) -> None:
        """Now, and at every later mark."""
        self._needs_dsh_stopped = True
        _require_hold_of_sessions(situation)

    def _close_sessions(self, plan: Plan) -> bool:
        """Returns whether any was open."""
        live, ids = plan.mark.survey.live, plan.to_close_first
        if not (live and ids):
            return False
        self._watcher.reached("closing")
        conversations = {one.id: one.sessions for one in plan.conversations if one.id in ids}
        return bool(live_side(self._host).close(ids, live.to_watch(conversations, not plan.keep)))

    def _mark_after_moving(self) -> Mark:
        """A file also goes back if it was the store's last sound copy of bytes that are in use."""
        mark = self.mark_again()
        sole = sole_attachments(mark, self.receipt.run)
        absent = (one for one in sole if not os.path.lexists(one.item.path))
        return replace(mark, wanted_back=list(dict.fromkeys([*mark.wanted_back, *absent])))

    def _export(self, export: Export) -> None:
        from dsh_gc.execute.export import write_export

        try:
            self.receipt.exported = write_export(export, self._watcher)
            self.receipt.warnings += self.receipt.exported.warnings
        except Error as error:
            error.add_postscript(Message("nothing_removed"))
            raise
        self._watcher.reached("exported")
        self._look_up(places_for(self._settings, self._host))  # DSH may have started meanwhile

    def _discard_needless_export(self) -> None:
        """A tidy that fails every day must not fill its folder."""
        receipt = self.receipt
        has_purged = receipt.purged_sessions and not receipt.is_taken_back
        is_needed = has_purged or receipt.rewritten_conversations
        if receipt.command is Command.TIDY and receipt.exported and not is_needed:
            with suppress(OSError):
                disk.discard(receipt.exported.path)
                receipt.exported = None

    @contextmanager
    def _recording_failure(self) -> Iterator[None]:
        """A weekly run that has been refusing for months must be visible afterwards."""
        try:
            with os_errors():
                yield
        except UsageError:  # someone is at the keyboard
            raise
        except (Error, KeyboardInterrupt) as error:
            ending = error if isinstance(error, Error) else Error(Message("interrupted"))
            save_receipt(self._settings.home, self.receipt, ending)
            raise

    def _plan_recovery(self, journals: Sequence[Journal]) -> list[Step]:
        others = [one for one in journals if not one.is_final]
        present = {log for journal in others for log in written_logs(journal)}
        steps, warnings = plan_recovery(others, present, self.receipt.command is Command.UNDO)
        for journal in (one for one in journals if one.is_final):
            steps = [*plan_finishing(self.mark_again(), journal), *steps]
            warnings.append(Problem(Cause.WARNING, journal.home, Message("redaction_interrupted")))
        self.receipt.warnings += warnings
        return steps

    def _take_whole(self, steps: Sequence[Step], places: Places, watcher: Watcher) -> bool:
        """Putting back is quick, so Ctrl-C waits for it. Returns whether that was pressed."""
        with deferred_interrupt() as stop:
            take(steps, Site(places, self._host, self.receipt, watcher))
            if self.receipt.gone:
                self._forget()
        return stop.is_set()

    def _forget(self) -> None:
        if self.receipt.gone:
            self._memory.clear_and_end()
        forget(self._settings.home, self.receipt)

    def _site(self, places: Places) -> Site:
        return Site(places, self._host, self.receipt, self._watcher)

    def _look_up(self, places: Places) -> Situation:
        situation = look_up(places, self._host)
        if self._needs_dsh_stopped:
            _require_stopped(situation.running)
        return situation


def load_unattended(command: Command, home: PathLike | None, options: Options | None) -> Settings:
    """A broken `config.toml` fails every unattended run, so that leaves a receipt too."""
    found = find_home(home)
    try:
        return load_settings(home, options)
    except UsageError as error:
        save_receipt(found, new_receipt(command, found), error)
        raise


def _require_stopped_for(journals: Sequence[Journal], situation: Situation) -> None:
    if any(journal.changes_sessions for journal in journals):
        _require_hold_of_sessions(situation)


def _require_hold_of_sessions(situation: Situation) -> None:
    if situation.live:
        require_all(TO_CHANGE_SESSIONS, situation.live.lacks)
    _require_stopped(situation.running)


def _require_stopped(running: Running | None) -> None:
    if running:
        raise BusyError(Message("dsh_running", evidence=running.evidence))
