"""When the plugin tidies, and what it has to tell of the runs that nobody watched."""

from collections.abc import Container, Iterator, Sequence

from dsh_gc.model import margins
from dsh_gc.model.answers.tidying import Schedule
from dsh_gc.model.policy import Policy, Trigger
from dsh_gc.model.runs.journal import Journal, State
from dsh_gc.model.runs.receipt import PastRun

# These only mean that someone else was at work, or the user was.
_PASSING = {"locked", "interrupted", "session_open", "turn_is_running", "dsh_gone"}
_PASSING |= {"plan_changed", "family_has_grown", "storage_changed", "file_changed", "tags_changed"}


def schedule(
    policy: Policy,
    written: int,
    journals: Sequence[Journal],
    receipts: Sequence[PastRun],
    told: Container[str],
    now: int,
) -> Schedule:
    """`written` is when `config.toml` last changed. The latest receipt comes first."""
    past = [one for one in receipts if one.time <= now]
    tidies = [one for one in past if one.trigger]
    ended = [one for one in tidies if one.error not in _PASSING]
    # A tidy in a terminal may have left conversations to the plugin, so it does not count here.
    own = next((one for one in ended if one.trigger in (Trigger.TIMER, Trigger.WINDOW)), None)
    due = min(_times(policy, written, journals, past, own), default=None)
    if due is not None and tidies[:1] != ended[:1]:
        due = max(due, tidies[0].time + margins.nanoseconds(margins.TIDY_AGAIN))
    whole = next((one for one in ended if one is own or not (one.error or one.was_beside_dsh)), own)
    unseen = (one for one in ended if one.trigger and one.trigger.is_unseen)
    took = [one for one in unseen if (one.purged or one.rewritten) and one.run not in told]
    kept = {one.run for one in journals if one.state == State.KEPT}
    undone = {run for one in past for run in one.undone_runs}
    untold = [one for one in took if one.run not in undone]
    return Schedule(
        due=due,
        last=next(iter(ended), None),
        is_held_up=bool(whole and (whole.error or not _PASSING.issuperset(whole.failures))),
        untold=untold,
        undoable=[one.run for one in untold if one.run in kept],
    )


def _times(
    policy: Policy,
    written: int,
    journals: Sequence[Journal],
    past: Sequence[PastRun],
    last: PastRun | None,
) -> Iterator[int]:
    day = margins.nanoseconds(margins.TIDY_EVERY)
    began = min(last.marked, last.time) if last else 0
    if policy.has_rules:
        yield began + day if last and last.time >= written else 0
    for journal in (one for one in journals if not one.is_stuck):
        if journal.keep_until > began:
            yield journal.keep_until
            # A daily look at the clock, so that no gap is found when the trash falls due.
            yield max(one.time for one in past) + day if past else 0
        else:
            yield began + day
