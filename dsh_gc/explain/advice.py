"""What a mark can tell beyond its verdicts: who holds the most, and what else would free space."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile

from dsh_gc.base.files import UNREAD, File, freed_sizes, total_size
from dsh_gc.dsh.host import Host
from dsh_gc.explain.dead import dead_entries
from dsh_gc.journal.receipts import read_receipts
from dsh_gc.mark.databases import held_by_databases
from dsh_gc.mark.holds import holds_on
from dsh_gc.mark.lineage import Lineage, freed_by
from dsh_gc.mark.shrinkable import estimate
from dsh_gc.mark.verdicts import cutoff, dsh_start
from dsh_gc.model.answers.usage import Action, Suggestion, Summary
from dsh_gc.model.home.conversations import members
from dsh_gc.model.home.mark import Mark, Tally, Verdict
from dsh_gc.model.home.nodes import Root, Stored, sizes_apart
from dsh_gc.model.runs.receipt import PastRun
from dsh_gc.model.runs.trash_steps import Erase
from dsh_gc.model.settings import Purge
from dsh_gc.planning.matching import match
from dsh_gc.planning.selection import select
from dsh_gc.planning.trash.emptying import plan_emptying

_PURGES = {Action.ARCHIVED: Purge(archived=True), Action.ORPHANED: Purge(orphaned_subagents=True)}


def summarise(mark: Mark, host: Host) -> Summary:
    survey, lineage = mark.survey, Lineage(mark)
    held = [item for run in survey.trash.runs for item in run.items]
    conversations = len(lineage.all_conversations)
    return Summary(
        mark=mark,
        conversations=conversations,
        subagents=len(lineage.copies) - conversations,
        elsewhere=sum(not session.listed for session in survey.sessions),
        in_databases=len(held_by_databases(survey)),
        mentioners=_mentioners(mark),
        steps=largest_first(ways_to_free(mark, lineage, host)),
        trash=Tally(len(held), sum(item.frees for item in held)),
        last_run=_last_run(list(read_receipts(survey.settings.home, only_recent=True))),
    )


def ways_to_free(mark: Mark, lineage: Lineage, host: Host) -> Iterator[Suggestion]:
    survey, settings = mark.survey, mark.survey.settings
    dead = dead_entries(mark, host).entries
    if mark.verdicts[Verdict.GARBAGE] or mark.wanted_back or dead:
        yield Suggestion(Action.SWEEP, sum(mark.garbage_sizes) + sum(entry.size for entry in dead))
    # A step must not promise the files that its sweep would leave for their age.
    young = [survey.timed(node.file) for node in mark.verdicts[Verdict.YOUNG]]
    since, limit = dsh_start(survey), cutoff(survey)
    if settings.grace and (young := [file for file in young if file.touched < since]):
        yield Suggestion(Action.SWEEP_YOUNG, sum(freed_sizes(young)))
    variants = (node for node in survey.store.variants if node in mark.live)
    if not settings.all_caches and (old := [one for one in variants if _seen(one.file) < limit]):
        size, linked = sizes_apart(old)
        yield Suggestion(Action.ALL_CACHES, size + total_size(linked))
    if mark.abandoned and not settings.all_temp:
        yield Suggestion(Action.ALL_TEMP, total_size(node.file for node in mark.abandoned))
    emptying = plan_emptying(mark, {})  # an estimate, so nothing is read to prove it
    if emptying.of(Erase) or not all(run.only_added for run in emptying.expiring):
        yield Suggestion(Action.EMPTY_TRASH, emptying.frees)
    for action, purge in _PURGES.items():
        if conversations := select(mark, match(mark, lineage, purge, {}), purge, {}).conversations:
            sessions = members(conversations)
            records = host.cache_records(survey.places, {session.id for session in sessions})
            heads = [conversation.head for conversation in conversations]
            yield Suggestion(action, freed_by(mark, sessions, records), heads)
    yield from _shrinking(mark, lineage)


def _seen(file: File) -> int:
    """When it was touched, as far as the listing tells: on Windows, more costs a call a file."""
    return file.modified if file.changed == UNREAD else file.touched


def _shrinking(mark: Mark, lineage: Lineage) -> Iterator[Suggestion]:
    guarded = mark.survey.tags.pinned | mark.survey.tags.scheduled
    conversations = [one for one in lineage.all_conversations if guarded.isdisjoint(one.ids)]
    size, holders = estimate(mark, members(conversations))
    if heads := [one.head for one in conversations if not holders.isdisjoint(one.sessions)]:
        yield Suggestion(Action.SHRINK, size, heads)


def largest_first(steps: Iterable[Suggestion]) -> list[Suggestion]:
    return sorted(steps, key=lambda step: -step.bytes)


def _last_run(past: Sequence[PastRun]) -> PastRun | None:
    """The latest that failed, unless its command has succeeded since. Otherwise the latest."""
    for command in dict.fromkeys(run.command for run in past):
        runs = (run for run in past if run.command == command)
        if failed := list(takewhile(lambda run: run.exit_code, runs)):
            return failed[0]._replace(streak=len(failed))
    return past[0] if past else None


def _mentioners(mark: Mark) -> list[tuple[Root, Tally]]:
    alone: dict[Root, list[Stored]] = {}
    for node in mark.verdicts[Verdict.MENTIONED]:
        if len(holds := holds_on(mark, [node])) == 1:
            alone.setdefault(holds[0].root, []).append(node)
    rows = [
        (root, Tally(len(nodes), total_size(node.file for node in nodes)))
        for root, nodes in alone.items()
    ]
    return sorted(rows, key=lambda row: (-row[1].bytes, row[0].path))[:5]
