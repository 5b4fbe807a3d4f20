"""`tidy`: its preview, its run, and when the plugin is to start one."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from dsh_gc.api import marking
from dsh_gc.api.phases.config import config_path, load_settings, locate_home, with_draft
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
from dsh_gc.journal.receipts import read_receipts
from dsh_gc.journal.runs import read_runs
from dsh_gc.journal.tidied import read_memory, read_told
from dsh_gc.model import margins
from dsh_gc.model.answers.tidying import Past, Schedule, TidyPlan
from dsh_gc.model.clock import Clock, Reading
from dsh_gc.model.home.mark import Mark, Tally
from dsh_gc.model.policy import Trigger
from dsh_gc.model.runs.approval import Approval
from dsh_gc.model.runs.commands import Command
from dsh_gc.model.runs.receipt import Receipt
from dsh_gc.model.runs.steps import Move
from dsh_gc.model.settings import Options, Settings
from dsh_gc.model.watcher import Watcher
from dsh_gc.planning.sweep import plan_sweep
from dsh_gc.planning.tidy import schedule as scheduling
from dsh_gc.planning.tidy.plan import plan_tidy, really_due
from dsh_gc.planning.trash.retention import dispose_of, due
from dsh_gc.scan import survey

Draft = Mapping[str, object]  # keys of `[tidy]` with new values, which are not saved yet
_EXPORT_FAILED = ("export_not_written", "export_not_verified", "attachment_corrupt")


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
        return _plan(marking.mark_with(settings, watcher, host), draft, watcher, host)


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
    how = (settings, trigger, draft, plan_id, watcher or Watcher(), host)
    try:
        return _run(*how, None)
    except Error as error:
        if error.code not in _EXPORT_FAILED or not trigger.is_unseen:
            raise
        return _run(*how, _no_export(settings, error))  # the rest needs no archive


def apply_if_due(home: str, *, watcher: Watcher, host: Host) -> Receipt | None:
    """For the plugin's timer. If it is only to look at the clock, it scans nothing."""
    settings, now = load_settings(home, None), survey.clock()
    if not _is_due(settings):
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


def _run(
    settings: Settings,
    trigger: Trigger,
    draft: Draft | None,
    plan_id: Approval | None,
    watcher: Watcher,
    host: Host,
    held: Message | None,
) -> tuple[TidyPlan, Receipt]:
    run = Run(Command.TIDY, settings, host, watcher)
    run.receipt.trigger, live_side(host).may_close = trigger, False
    with run.marked(plan_id) as mark:
        if trigger is Trigger.TIMER and not (held or _is_due(settings)):
            raise _DoneAlreadyError
        planned = _plan(run.rescue(mark), draft, watcher, host, trigger.is_unseen, held)
        if draft:
            from dsh_gc.execute.configuring import save_policy

            run.approve(replace(planned.plan, refusals=()), plan_id)
            save_policy(config_path(settings.home), draft)
            if planned.plan.refusals:
                return planned, run.receipt
        run.approve(planned.plan, plan_id)
        run.apply(planned.plan)
        _remember(planned, run.receipt)
    return planned, run.receipt


def _plan(
    mark: Mark,
    draft: Draft | None,
    watcher: Watcher,
    host: Host,
    is_unseen: bool = False,
    held: Message | None = None,
) -> TidyPlan:
    settings, past = mark.survey.settings, _look_back(mark, bool(draft))
    policy, runs = settings.policy, really_due(mark, past.trash_clock)
    sweeps = [plan_sweep(mark, dead_entries(mark, host), skips_trash=False)] if policy.sweep else []
    taking = None
    if policy.takes_conversations:
        from dsh_gc.api.phases.taking import take_by_rules

        taking = take_by_rules(mark, past, watcher, host, is_unseen, held)
    disposal = dispose_of(mark, runs, sole_copies(mark, runs))
    parts = [*(taking.parts if taking else ()), *sweeps]
    whole = plan_tidy(mark, parts, disposal, is_delayed=len(runs) < len(due(mark)))
    garbage = [move.frees for one in sweeps for move in one.of(Move)]
    planned = TidyPlan(whole, policy, garbage=Tally(len(garbage), sum(garbage)))
    return taking.added_to(planned) if taking else planned


def _for_tidying(settings: Settings, draft: Draft | None) -> Settings:
    return replace(with_draft(settings, draft or {}), keep=settings.keep or margins.KEEP)


def _is_due(settings: Settings) -> bool:
    due = schedule(settings.home).due
    return due is not None and due <= survey.clock()


def _look_back(mark: Mark, is_draft: bool) -> Past:
    home, journals = mark.survey.settings.home, (run.journal for run in mark.survey.trash.runs)
    now = Reading(mark.survey.now, survey.uptime() - (survey.clock() - mark.survey.now))
    readings = [one.reading for one in read_receipts(home, only_recent=False)]
    written = now.wall if is_draft else _written(home)
    since = [Reading(written), *(one for one in readings if one.wall >= written)]
    probation = max(margins.CLOCK_PROBATION, mark.survey.settings.keep)
    return Past(
        read_memory(home),
        Clock.of(readings or [Reading(one.time) for one in journals], now, probation),
        Clock.of(since, now, margins.CLOCK_PROBATION),
    )


def _written(home: str) -> int:
    with suppress(OSError):
        return os.stat(config_path(home)).st_mtime_ns
    return 0


def _no_export(settings: Settings, error: Error) -> Message:
    return Message("export_to_unusable", folder=settings.policy.export_to or "", why=error.message)


def _remember(planned: TidyPlan, receipt: Receipt) -> None:
    """It also forgets the sessions that are gone, so that the record stays small."""
    found = planned.plan.mark.survey
    memory, ids = read_memory(found.settings.home), {one.id for one in found.sessions}
    missed = {one.conversation.head.id for one in planned.shrunk}
    missed.difference_update(receipt.rewritten_conversations)
    done = {one.head.id: one.last_event or 0 for one in planned.fully_shrunk}
    shrunk = {**memory.shrunk, **{id: time for id, time in done.items() if id not in missed}}
    memory = memory._replace(
        returned={id: time for id, time in memory.returned.items() if id in ids},
        shrunk={id: time for id, time in shrunk.items() if id in ids},
    )
    save_memory(found.settings.home, memory)
