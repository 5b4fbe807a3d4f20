"""The plan of `shrink`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import accumulate

from dsh_gc.base.files import freed_sizes
from dsh_gc.base.messages import Message
from dsh_gc.mark.graph import reach, with_links
from dsh_gc.model.answers.shrinks import Shrunk
from dsh_gc.model.home.conversations import Conversation
from dsh_gc.model.home.mark import Mark
from dsh_gc.model.home.nodes import Stored
from dsh_gc.model.runs.commands import Command
from dsh_gc.model.runs.plan import Plan, PurgeNotes, Skipped
from dsh_gc.model.runs.steps import Change, ConversationPart, Replace
from dsh_gc.planning.common import emptied_folders, moves_of, shortfalls
from dsh_gc.planning.selection import Selection
from dsh_gc.planning.trash.undo import undos_ended


def plan_shrink(
    mark: Mark,
    selection: Selection,
    shrunk: Sequence[Shrunk],
    going: Sequence[Stored],
    obstacles: Mapping[Conversation, Message],
) -> Plan:
    """The originals go last, so that no kill can leave a log without its files."""
    moves = moves_of(mark.survey, going, freed_sizes(node.file for node in going))
    skipped = [Skipped(one.head, why) for one, why in obstacles.items()]
    failed = (one for one in skipped if one.reason.code not in ("not_smaller", "shares_its_files"))
    logs = [step for one in shrunk for step in one.steps if isinstance(step, Replace)]
    leaving, final = set(going), [] if mark.survey.settings.keep else logs
    return Plan(
        command=Command.SHRINK,
        mark=mark,
        steps=[*{step.path: step for one in shrunk for step in one.steps}.values(), *moves],
        conversations=[_part(mark, one, leaving) for one in shrunk],
        folders=emptied_folders(going),
        refusals=tuple(dict.fromkeys([*mark.refusals, *selection.refusals])),
        warnings=(*mark.warnings, *selection.warnings, *undos_ended(mark.survey.trash.runs, final)),
        shortfalls=shortfalls(failed),
        notes=PurgeNotes(
            skipped=[*selection.skipped, *skipped], already_purged=selection.already_purged
        ),
    )


def _part(mark: Mark, shrunk: Shrunk, going: set[Stored]) -> ConversationPart:
    head, sessions = shrunk.conversation.head, shrunk.conversation.sessions
    files = going.intersection(with_links(mark.graph, reach(mark.graph, sessions, mark.strong)))
    paths = {step.path for step in shrunk.steps} | {node.file.path for node in files}
    return ConversationPart(
        head.id, head.project, frozenset(shrunk.conversation.ids), frozenset(paths)
    )


def gains_by_age(plan: Plan, shrunk: Sequence[Shrunk]) -> dict[Conversation, int]:
    """What each frees, the oldest first. A shared file goes with its last holder."""
    by_id = {one.conversation.head.id: one.conversation for one in shrunk}
    parts = sorted(plan.conversations, key=lambda one: (by_id[one.id].last_event or 0, one.id))
    last = {path: number for number, part in enumerate(parts) for path in part.paths}
    gains = [0] * len(parts)
    for step in plan.of(Change):
        gains[last[step.path]] += replace(plan, steps=[step]).frees
    return {by_id[one.id]: gain for one, gain in zip(parts, gains, strict=True)}


def oldest(gains: Mapping[Conversation, int], wanted: int) -> list[Conversation]:
    """The fewest of them that free so much."""
    before = accumulate(gains.values(), initial=0)
    return [one for one, freed in zip(gains, before, strict=False) if freed < wanted]
