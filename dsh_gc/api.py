"""The steps of each job, in order. Those of `check` are in `checking`."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from dsh_gc.applying.interrupt import deferred_interrupt
from dsh_gc.applying.lock import exclusive
from dsh_gc.applying.receipt import Receipt, save_receipt
from dsh_gc.applying.restore import put_back, undo_run
from dsh_gc.applying.run import carry_out
from dsh_gc.dsh.places import Places, find_places
from dsh_gc.dsh.running import Running, find_running
from dsh_gc.dsh.storages import cache_records
from dsh_gc.errors import BusyError, Error, RefusedError, UsageError, os_errors
from dsh_gc.families import Lineage, members
from dsh_gc.graph import new_graph
from dsh_gc.journal import Journal, State, choose_run, read_journals
from dsh_gc.marking import Mark, mark_survey, wanted_back
from dsh_gc.planning.plan import Plan, needs_dsh_stopped
from dsh_gc.planning.purge import plan_purge
from dsh_gc.planning.selection import Purge, select
from dsh_gc.planning.sweep import plan_emptying, plan_sweep
from dsh_gc.scan import index
from dsh_gc.scan.survey import take_survey
from dsh_gc.scan.traces import find_traces
from dsh_gc.scan.trash import Trashed
from dsh_gc.settings import Options, PathLike, Settings, load_settings
from dsh_gc.units import format_size
from dsh_gc.watcher import Watcher


def mark(
    home: PathLike | None = None, options: Options | None = None, *, watcher: Watcher | None = None
) -> Mark:
    """Read a home and judge every stored file. Nothing in the home changes."""
    with os_errors():
        return _mark(load_settings(home, options), watcher or Watcher())


def plan(mark: Mark, purge: Purge | None = None) -> Plan:
    """What a sweep, or this purge, would do. Nothing in the home changes."""
    with os_errors():
        if not purge:
            return plan_sweep(mark)
        records = cache_records(mark.survey.places.storages)
        selection = select(mark, Lineage(mark), purge, records)
        traces = find_traces(mark.survey, members(selection.families), purge.written_files)
        return plan_purge(mark, purge, selection, records, traces)


def apply(
    home: PathLike | None = None,
    options: Options | None = None,
    *,
    purge: Purge | None = None,
    plan_id: str | None = None,
    watcher: Watcher | None = None,
) -> Receipt:
    """Sweep a home, or purge it. The plan is made afresh under the lock; `plan_id` pins it."""
    settings = load_settings(home, options)
    command = "purge" if purge else "sweep"
    return _run(settings, command, partial(plan, purge=purge), plan_id, watcher or Watcher())


def empty_trash(
    home: PathLike | None, options: Options | None, plan_id: str | None, watcher: Watcher
) -> Receipt:
    return _run(load_settings(home, options), "trash empty", plan_emptying, plan_id, watcher)


def undo(home: PathLike | None = None, run: str | None = None) -> Receipt:
    """Put back what a run moved to the trash: by default, the latest run that has any there."""
    places = find_places(load_settings(home, None).home)
    receipt = Receipt("undo")
    with os_errors(), exclusive(places):
        journals, problems = read_journals(places.home)
        receipt.warnings += problems
        chosen = choose_run(journals, run)
        # Interrupted runs are rolled back first. If the latest is one of them, that is the undo.
        pending = [j for j in journals if j.state == State.OPEN and j is not chosen]
        _undo_all([*pending, *filter(None, [chosen])], places, receipt)
        if receipt.undone_runs:
            save_receipt(places.home, receipt)
    return receipt


def _mark(settings: Settings, watcher: Watcher) -> Mark:
    return mark_survey(take_survey(settings, watcher, meanwhile=new_graph))


def _run(
    settings: Settings,
    command: str,
    planner: Callable[[Mark], Plan],
    plan_id: str | None,
    watcher: Watcher,
) -> Receipt:
    if plan_id is not None and len(plan_id) < 8:
        raise UsageError("--plan needs the id that the preview printed: 8 characters or more.")
    must_be_alone = needs_dsh_stopped(command, settings)
    places = find_places(settings.home)
    receipt = Receipt(command)

    def look(again: bool = False) -> Mark:
        chosen = replace(settings, rescan=False) if again else settings
        found = _mark(chosen, watcher)
        if must_be_alone:
            _require_stopped(found.survey.running)
        return found

    def second_mark() -> Sequence[Trashed]:
        found = look(again=True)
        if found.refusals:
            message = "The second mark was not sure, so the whole run was put back."
            raise RefusedError(message, found.refusals)
        return wanted_back(found)

    with os_errors(), exclusive(places):
        if must_be_alone:
            _require_stopped(find_running(places))
        journals = read_journals(settings.home)[0]
        _undo_all([journal for journal in journals if journal.state == State.OPEN], places, receipt)
        if command == "purge" and receipt.failures:  # a family may be half in the trash
            path, why = receipt.failures[0]
            raise Error(f"An interrupted run cannot be put back whole. Fix {path} first: {why}.")
        found = look()
        if wanted := wanted_back(found):
            put_back(wanted, receipt)
            found = look(again=True)
        receipt.plan = planned = planner(found)
        receipt.warnings += planned.warnings
        _approve(planned, plan_id, receipt)
        watcher.reached("planned")
        stuck = {trashed.journal.run for trashed in wanted_back(found)} if wanted else set()
        try:
            carry_out(planned, second_mark, stuck, receipt, watcher)
        except Error as error:
            if receipt.deleted_files:
                freed = format_size(receipt.freed_bytes)
                error.args = (f"{error} Only caches and expired trash were deleted: {freed}.",)
                save_receipt(settings.home, receipt)
            raise
        if receipt.expired_runs:
            for path in index.drop_vanished(settings.home):
                receipt.fail(path, "this index holds titles of deleted sessions: delete it")
        save_receipt(settings.home, receipt)
    return receipt


def _approve(planned: Plan, plan_id: str | None, receipt: Receipt) -> None:
    done = "Nothing was removed."
    if receipt.restored_files:
        done += f" Put back from the trash: {receipt.restored_files:,}."
    if planned.refusals:
        raise RefusedError(f"Some references may be out of sight. {done}", planned.refusals)
    if plan_id is not None and not planned.id.startswith(plan_id.lower()):
        raise RefusedError(
            f"The plan is no longer {plan_id}: the home or the options have changed. {done} "
            "Run the command without --apply to see the new one."
        )


def _require_stopped(running: Running | None) -> None:
    if running:
        raise BusyError(
            f"DSH is running on this home ({running.evidence}). "
            "Quit DSH, then run this again from an ordinary terminal."
        )


def _undo_all(journals: Sequence[Journal], places: Places, receipt: Receipt) -> None:
    if any(journal.command == "purge" for journal in journals):
        _require_stopped(find_running(places))
    with deferred_interrupt() as stop:  # putting back is quick, and best done whole
        for journal in journals:
            undo_run(journal, places, receipt)
    if stop.is_set() and receipt.command != "undo":
        raise KeyboardInterrupt
