"""The part of a tidy that deletes and shrinks conversations, and archives them first."""

import os
from collections.abc import Iterator, Sequence
from datetime import date
from functools import partial
from itertools import count

from dsh_gc.api.exporting import only_exportable, prepare_export
from dsh_gc.api.phases.rewriting import rewriter_for
from dsh_gc.base.errors import Error, UsageError
from dsh_gc.base.messages import Message
from dsh_gc.dsh.host import Host
from dsh_gc.execute.volumes import require_room_to_add
from dsh_gc.mark.lineage import Lineage
from dsh_gc.model.answers.tidying import Past, Setbacks, Taken, Taking
from dsh_gc.model.archive import Export
from dsh_gc.model.home.conversations import Conversation, members
from dsh_gc.model.home.host import CacheRecords
from dsh_gc.model.home.live import TO_CHANGE_SESSIONS, DshPart
from dsh_gc.model.home.mark import Mark
from dsh_gc.model.home.written import Workspaces
from dsh_gc.model.runs.commands import Command
from dsh_gc.model.runs.plan import Plan
from dsh_gc.model.settings import Purge, Selectors, Shrink
from dsh_gc.model.watcher import Watcher
from dsh_gc.planning.matching import Matches
from dsh_gc.planning.purge import plan_purge
from dsh_gc.planning.selection import Selection, select
from dsh_gc.planning.shrinking import gains_by_age, plan_shrink
from dsh_gc.planning.tidy.rules import Rules, Trial
from dsh_gc.rewrite.shrinks import Shrinker

_NONE = Selection([], [], {}, False, [], [])
_WITH_FILES = Purge(free=0)  # only its scope is read


def take_by_rules(
    mark: Mark, past: Past, watcher: Watcher, host: Host, is_unseen: bool, setbacks: Setbacks
) -> tuple[Taking, list[Plan]]:
    """With the plans that do it. The last has no steps, and says what is not done."""
    policy, everything = mark.survey.settings.policy, Lineage(mark).all_conversations
    with rewriter_for(mark, host) as rewriter:
        records, shrinker = rewriter.records, Shrinker(mark, Shrink(), rewriter, watcher)
        fit = select(mark, Matches(everything, set(), {}, {}), Selectors(), records)
        fit = only_exportable(mark, fit, keeps_backups=True) if policy.export_to else fit
        rules = Rules(mark, past, records, everything, fit.conversations)
        choice = rules.choose(partial(_trial, mark, shrinker))
        wanted = [one for one in choice.shrunk if setbacks.allows_shrinking(one.head.id)]
        shrunk, going = shrinker.shrink(wanted)
    shrink = plan_shrink(mark, _NONE, shrunk, going, {})
    purge, gains = _purge(mark, list(choice.deleted), records, host), gains_by_age(shrink, shrunk)
    taken, export = [*choice.deleted, *gains], None
    held = (_obstacle(mark, shrink) or setbacks.export) if taken else None
    if is_unseen and rules.needs_yes(len(taken)):
        held = held or Message("needs_a_yes", count=len(taken), total=len(everything))
    if taken and policy.export_to and not held:
        try:
            export = _export(mark, taken, policy.export_to, host)
        except UsageError as error:
            held = Message("export_to_unusable", folder=policy.export_to, why=error.message)
    spent = [one for one, why in shrinker.obstacles.items() if why.code == "not_smaller"]
    taking = Taking(
        deleted=[Taken(one, choice.deleted[one], frees) for one, frees in purge.notes.purged],
        shrunk=[Taken(one, choice.shrunk[one], frees) for one, frees in gains.items()],
        held=held,
        needs_yes=rules.needs_yes(len(taken)),
        size=rules.sizes(choice, sum(gains.values())),
        fully_shrunk=[*spent, *(one.conversation for one in shrunk if not one.shared)],
    )
    failed = (one.head for one in choice.shrunk if one.head.id in setbacks.logs)
    rest = Plan(
        command=Command.TIDY,
        mark=mark,
        export=export,
        refusals=tuple(fit.refusals),
        warnings=tuple(export.warnings if export else ()),
        shortfalls=[*_undone(mark, taking), *((one.path, setbacks.logs[one.id]) for one in failed)],
    )
    return taking, [rest] if held else [purge, shrink, rest]


def _undone(mark: Mark, taking: Taking) -> Iterator[tuple[str, Message]]:
    """Leaving conversations to the plugin is all that is expected of a terminal."""
    settings = mark.survey.settings
    if taking.held and (mark.survey.live or taking.held.code != "left_to_plugin"):
        yield settings.home, taking.held
    if taking.size and taking.size.in_the_way:
        yield settings.home, Message("max_size_out_of_reach", bytes=settings.policy.max_size or 0)


def _purge(mark: Mark, doomed: list[Conversation], records: CacheRecords, host: Host) -> Plan:
    entries = host.entries(mark.survey.places, {one.id for one in members(doomed)})
    selection = _NONE._replace(conversations=doomed)
    return plan_purge(mark, _WITH_FILES, selection, records, entries, Workspaces())


def _trial(mark: Mark, shrinker: Shrinker, some: Sequence[Conversation]) -> Trial:
    shrunk, going = shrinker.shrink(some)
    gains = gains_by_age(plan_shrink(mark, _NONE, shrunk, going, {}), shrunk)
    return Trial(gains, set(going), shrinker.needs)


def _obstacle(mark: Mark, shrink: Plan) -> Message | None:
    live, running = mark.survey.live, mark.survey.running
    if live and (lacking := live.lacks & {*TO_CHANGE_SESSIONS, DshPart.UPLOADS}):
        return Message("dsh_lacks_parts", parts=tuple(sorted(lacking)))
    if running:
        return Message("left_to_plugin", evidence=running.evidence)
    try:
        require_room_to_add(shrink)
    except Error as error:
        return error.message
    return None


def _export(mark: Mark, taken: Sequence[Conversation], folder: str, host: Host) -> Export:
    today = date.fromtimestamp(mark.survey.now // 10**9)
    paths = (os.path.join(folder, f"dsh-sessions-{today}-{n}.zip") for n in count(1))
    path = next(one for one in paths if not os.path.lexists(one))
    entries = host.entries(mark.survey.places, {one.id for one in members(taken)})
    return prepare_export(mark, taken, entries, path, keeps_backups=True)
