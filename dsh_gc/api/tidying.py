"""`tidy`: its preview, its run, and when the plugin is to start one."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from dsh_gc.api import marking
from dsh_gc.api.phases.config import load_settings, locate_home, with_draft
from dsh_gc.api.phases.hosts import STOPPED_DSH
from dsh_gc.api.phases.run import Run, load_unattended
from dsh_gc.base.errors import Error, os_errors
from dsh_gc.base.messages import Message
from dsh_gc.base.paths import PathLike
from dsh_gc.dsh.host import Host, live_side
from dsh_gc.execute.records import record_told, save_memory, save_receipt
from dsh_gc.execute.transfers import discard_transfers
from dsh_gc.explain.dead import dead_entries
from dsh_gc.explain.sole_copies import sole_copies
from dsh_gc.journal.clock import read_clock
from dsh_gc.journal.receipts import read_receipts
from dsh_gc.journal.runs import read_runs
from dsh_gc.journal.tidied import read_memory, read_told
from dsh_gc.model import margins
from dsh_gc.model.answers.tidying import Past, Schedule, Setbacks, Taking, TidyPlan
from dsh_gc.model.home.mark import Mark, Tally
from dsh_gc.model.home.places import config_path
from dsh_gc.model.policy import Trigger
from dsh_gc.model.runs.approval import Approval, Preview
from dsh_gc.model.runs.commands import Command
from dsh_gc.model.runs.plan import Plan
from dsh_gc.model.runs.receipt import Receipt
from dsh_gc.model.runs.steps import Change, Create, Move, Replace
from dsh_gc.model.settings import Options, Settings
from dsh_gc.model.watcher import Watcher
from dsh_gc.planning.sweep import plan_sweep
from dsh_gc.planning.tidy import schedule as scheduling
from dsh_gc.planning.tidy.plan import plan_tidy, really_due
from dsh_gc.planning.trash.retention import dispose_of, due
from dsh_gc.scan import survey

Draft = Mapping[str, object]  # keys of `[tidy]` with new values, which are not saved yet
_MOST_TRIES = 3


def plan(
    home: PathLike | None = None,
    options: Options | None = None,
    *,
    draft: Draft | None = None,
    watcher: Watcher | None = None,
    host: Host = STOPPED_DSH,
) -> TidyPlan:
    watcher = watcher or Watcher()
    with os_errors():
        settings = _for_tidying(load_settings(home, options), draft)
        mark = marking.mark_with(settings, watcher, host)
        return _plan(mark, draft, watcher, host, is_unseen=False, setbacks=Setbacks())


def apply(
    home: PathLike | None = None,
    options: Options | None = None,
    *,
    draft: Draft | None = None,
    plan_id: Approval | None = None,
    watcher: Watcher | None = None,
    host: Host = STOPPED_DSH,
) -> tuple[TidyPlan, Receipt]:
    """A draft is saved once its plan is approved, even if a refusal then stops the run."""
    is_live = host is not STOPPED_DSH
    seen = Trigger.WINDOW if is_live else Trigger.USER
    trigger = seen if plan_id else Trigger.TIMER if is_live else Trigger.SCRIPT
    settings = _for_tidying(load_unattended(Command.TIDY, home, options), draft)
    setbacks, watcher = Setbacks(), watcher or Watcher()
    first: Error | None = None
    tries: list[Receipt] = []  # that have failed
    while True:
        run = Run(Command.TIDY, settings, host, watcher)
        run.receipt.trigger, live_side(host).may_close = trigger, False
        try:
            with run.marked(plan_id) as mark:
                if trigger is Trigger.TIMER and not (first or _is_due(settings.home)):
                    raise _DoneAlreadyError
                planned = _plan(run.rescue(mark), draft, watcher, host, trigger.is_unseen, setbacks)
                _save_and_apply(run, planned, draft, plan_id)
            for earlier in tries:  # only for the answer, since each has been stored
                run.receipt.add_expiry_of(earlier)
            return planned, run.receipt
        except Error as error:
            earlier, first = run.receipt, first or error
            tries.append(earlier)
            if not (failed := earlier.plan):  # of a retry, that says less than what caused it
                raise first from first.__cause__
            if earlier.interrupted or not (more := _with(setbacks, error, failed, earlier)):
                raise
            setbacks = more._replace(among={one.id for one in failed.conversations})
            plan_id = plan_id and Preview.of(failed)  # a yes holds for less too


def apply_if_due(home: str, *, watcher: Watcher, host: Host) -> Receipt | None:
    """For the plugin's timer. If it is only to look at the clock, it scans nothing."""
    settings, now = load_settings(home, None), survey.clock()
    if not _is_due(settings.home):
        return None
    runs = read_runs(settings.home)[0]
    if settings.policy.has_rules or any(one.journal.is_due(now) for one in runs):
        with suppress(_DoneAlreadyError):
            return apply(home, watcher=watcher, host=host)[1]
        return None
    receipt = Run(Command.TIDY, settings, host, watcher).receipt
    receipt.trigger = Trigger.TIMER
    discard_transfers()
    save_receipt(settings.home, receipt)
    return receipt


def schedule(given: PathLike) -> Schedule:
    settings = load_settings(given, None)
    home = settings.home
    journals = [run.journal for run in read_runs(home)[0]]
    receipts = list(read_receipts(home, only_recent=True))
    return scheduling.schedule(
        settings.policy, _written(home), journals, receipts, read_told(home), survey.clock()
    )


def note_told(given: PathLike, runs: Sequence[str]) -> None:
    home = locate_home(given)
    recent = {one.run for one in read_receipts(home, only_recent=True)}
    record_told(home, sorted(recent.intersection([*read_told(home), *runs])))


class _DoneAlreadyError(Exception):
    """Another DSH has tidied while this one was starting to."""


def _save_and_apply(
    run: Run, planned: TidyPlan, draft: Draft | None, plan_id: Approval | None
) -> None:
    if draft:
        from dsh_gc.execute.configuring import save_policy

        run.approve(replace(planned.plan, refusals=()), plan_id)
        save_policy(config_path(planned.plan.mark.survey.settings.home), draft)
    if not (draft and planned.plan.refusals):
        run.approve(planned.plan, plan_id)
        run.apply(planned.plan)
        _remember(planned, run.receipt)


def _with(setbacks: Setbacks, error: Error, plan: Plan, receipt: Receipt) -> Setbacks | None:
    """An archive or a log that cannot be written must not stop all the rest, day after day."""
    if error.code in ("export_not_written", "export_not_verified", "attachment_corrupt"):
        folder = plan.mark.survey.settings.policy.export_to or ""
        why = Message("export_to_unusable", folder=folder, why=error.message)
        return setbacks._replace(export=why)
    if error.code in ("failed", "failed_at") and receipt.is_taken_back:
        done = {step.path for step in receipt.done if isinstance(step, Change)}
        writes = [step.path for step in plan.of(Change) if isinstance(step, Create | Replace)]
        failed = [path for path in writes if path not in done][:1]
        if failed and len(setbacks.logs) >= _MOST_TRIES:  # then no conversation is shrunk today
            failed = writes
        if ids := [one.id for one in plan.conversations if not one.paths.isdisjoint(failed)]:
            return setbacks._replace(logs={**setbacks.logs, **dict.fromkeys(ids, error.message)})
    return None


def _plan(
    mark: Mark,
    draft: Draft | None,
    watcher: Watcher,
    host: Host,
    is_unseen: bool,
    setbacks: Setbacks,
) -> TidyPlan:
    policy, past = mark.survey.settings.policy, _look_back(mark, bool(draft))
    taking, parts = Taking(), list[Plan]()
    if policy.takes_conversations:
        from dsh_gc.api.phases.taking import take_by_rules

        taking, parts = take_by_rules(mark, past, watcher, host, is_unseen, setbacks)
    sweeps = [plan_sweep(mark, dead_entries(mark, host), skips_trash=False)] if policy.sweep else []
    garbage = [move.frees for one in sweeps for move in one.of(Move)]
    runs = really_due(mark, past.trash_clock)
    disposal = dispose_of(mark, runs, sole_copies(mark, runs))
    whole = plan_tidy(mark, [*parts, *sweeps], disposal, is_delayed=len(runs) < len(due(mark)))
    return TidyPlan(whole, policy, taking, Tally(len(garbage), sum(garbage)))


def _for_tidying(settings: Settings, draft: Draft | None) -> Settings:
    return replace(with_draft(settings, draft or {}), keep=settings.keep or margins.KEEP)


def _is_due(home: str) -> bool:
    time = schedule(home).due
    return time is not None and time <= survey.clock()


def _look_back(mark: Mark, is_draft: bool) -> Past:
    settings, clock = mark.survey.settings, read_clock(mark.survey.settings.home)
    written = clock.last.wall if is_draft else _written(settings.home)
    return Past(
        read_memory(settings.home),
        trash_clock=clock.doubting(max(margins.CLOCK_PROBATION, settings.keep)),
        rules_clock=clock.doubting(margins.CLOCK_PROBATION, vouched_until=written),
    )


def _written(home: str) -> int:
    """When the rules were last saved, unless that was by a clock that has been put back since."""
    with suppress(OSError):
        if (time := os.stat(config_path(home)).st_mtime_ns) <= survey.clock():
            return time
    return 0


def _remember(planned: TidyPlan, receipt: Receipt) -> None:
    """It also forgets the sessions that are gone, so that the record stays small."""
    found = planned.plan.mark.survey
    memory, ids = read_memory(found.settings.home), {one.id for one in found.sessions}
    missed = {one.conversation.head.id for one in planned.taking.shrunk}
    missed.difference_update(receipt.rewritten_conversations)
    done = {one.head.id: one.last_event or 0 for one in planned.taking.fully_shrunk}
    shrunk = {**memory.shrunk, **{id: time for id, time in done.items() if id not in missed}}
    memory = memory._replace(
        returned={id: time for id, time in memory.returned.items() if id in ids},
        shrunk={id: time for id, time in shrunk.items() if id in ids},
    )
    save_memory(found.settings.home, memory)
