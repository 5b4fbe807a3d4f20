"""The steps of each job, in order. The command line calls nothing else that changes a home."""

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
from dsh_gc.dsh.storages import Entry, cache_records, open_storages
from dsh_gc.errors import BusyError, Cause, Error, Problem, RefusedError, UsageError, os_errors
from dsh_gc.families import Lineage, members
from dsh_gc.graph import new_graph
from dsh_gc.journal import Journal, State, read_journals
from dsh_gc.marking import Mark, mark_survey, wanted_back
from dsh_gc.planning.plan import Plan, needs_dsh_stopped
from dsh_gc.planning.purge import Traces, plan_purge
from dsh_gc.planning.selection import Purge, select
from dsh_gc.planning.sweep import plan_emptying, plan_sweep
from dsh_gc.scan import index
from dsh_gc.scan.survey import take_survey
from dsh_gc.scan.trash import Trashed
from dsh_gc.scan.written import inspect_written
from dsh_gc.settings import Options, PathLike, Settings, load_settings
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
        return _plan_purge(mark, purge) if purge else plan_sweep(mark)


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
        chosen = _choose(journals, run)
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
        carry_out(planned, second_mark, stuck, receipt, watcher)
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
            "Run the command without --apply to see the plan of now."
        )


def _require_stopped(running: Running | None) -> None:
    if running:
        raise BusyError(
            f"DSH is running on this home ({running.evidence}), so nothing was changed. "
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


def _choose(journals: Sequence[Journal], run: str | None) -> Journal | None:
    if run is None:
        undoable = (j for j in reversed(journals) if j.state != State.EXPIRING)
        return next((j for j in undoable if j.state == State.OPEN or j.held()), None)
    matches = [j for j in journals if run and (j.run.startswith(run) or j.run[-4:] == run)]
    if len(matches) != 1:
        count = "No run" if not matches else "More than one run"
        raise UsageError(f"{count} in the trash fits {run!r}. To see them: dsh-gc trash list")
    if matches[0].state == State.EXPIRING:
        raise Error(f"Run {matches[0].run} is partly deleted already, so it cannot be undone.")
    return matches[0]


def _plan_purge(mark: Mark, purge: Purge) -> Plan:
    survey = mark.survey
    records = cache_records(survey.places.storages)
    selection = select(mark, Lineage(mark), purge, records)
    sessions = members(selection.families)
    ids = {session.id for session in sessions}
    entries: list[Entry] = []
    warnings: list[Problem] = []
    for storage in open_storages(survey.places.storages, warnings):
        if storage.is_known:
            entries += (entry for entry in storage.entries() if entry.session in ids)
        else:
            detail = "has a version that dsh-gc does not know, so it is left alone"
            warnings.append(Problem(Cause.WARNING, storage.path, detail))
    written = []
    if purge.written_files:
        purged = set(sessions)
        others = [s for s in (*survey.sessions, *survey.trash.sessions) if s not in purged]
        written = inspect_written(sessions, others, survey.settings.home)
    return plan_purge(mark, purge, selection, Traces(records, entries, written, warnings))
