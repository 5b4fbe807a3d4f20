"""The part of a tidy that deletes and shrinks conversations, and archives them first."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date
from itertools import count
from typing import NamedTuple

from dsh_gc.api.exporting import only_exportable, prepare_export
from dsh_gc.api.phases.rewriting import rewriter_for
from dsh_gc.base.errors import Error, UsageError
from dsh_gc.base.messages import Message
from dsh_gc.base.problems import Problem
from dsh_gc.dsh.host import Host
from dsh_gc.execute.volumes import require_room_to_add
from dsh_gc.mark.lineage import Lineage
from dsh_gc.model.answers.shrinks import Shrunk
from dsh_gc.model.answers.tidying import Past, Size, Taken, TidyPlan
from dsh_gc.model.archive import Export
from dsh_gc.model.home.conversations import Conversation, members
from dsh_gc.model.home.live import TO_CHANGE_SESSIONS, DshPart
from dsh_gc.model.home.mark import Mark
from dsh_gc.model.home.written import Workspaces
from dsh_gc.model.runs.plan import Plan
from dsh_gc.model.settings import Purge, Selectors, Shrink
from dsh_gc.model.watcher import Watcher
from dsh_gc.planning.matching import Matches
from dsh_gc.planning.purge import plan_purge
from dsh_gc.planning.selection import Selection, select
from dsh_gc.planning.shrinking import gains_by_age, plan_shrink
from dsh_gc.planning.tidy.rules import Rules
from dsh_gc.rewrite.shrinks import Shrinker

_NONE = Selection([], [], {}, False, [], [])
_WITH_FILES = Purge(free=0)  # only its scope is read


class Taking(NamedTuple):
    parts: Sequence[Plan]  # none, if it is held
    deleted: Sequence[Taken]
    shrunk: Sequence[Taken]
    fully_shrunk: Sequence[Conversation]
    size: Size | None
    needs_yes: bool
    held: Message | None
    export: Export | None
    refusals: Sequence[Problem]

    def added_to(self, planned: TidyPlan) -> TidyPlan:
        plan, survey = planned.plan, planned.plan.mark.survey
        # In a terminal, leaving them to the plugin is all that was expected.
        is_expected = not survey.live and self.held and self.held.code == "left_to_plugin"
        undone = [self.held] if self.held and not is_expected else []
        if self.size and self.size.in_the_way:
            undone.append(Message("max_size_out_of_reach", bytes=planned.policy.max_size or 0))
        plan = replace(
            plan,
            export=self.export,
            refusals=tuple(dict.fromkeys([*plan.refusals, *self.refusals])),
            warnings=(*plan.warnings, *(self.export.warnings if self.export else ())),
            shortfalls=[(survey.settings.home, why) for why in undone],
        )
        told = {name: getattr(self, name) for name in self._fields if name in planned._fields}
        return planned._replace(plan=plan, **told)


def take_by_rules(
    mark: Mark, past: Past, watcher: Watcher, host: Host, is_unseen: bool, held: Message | None
) -> Taking:
    policy, everything = mark.survey.settings.policy, Lineage(mark).all_conversations
    with rewriter_for(mark, host) as rewriter:
        records, shrinker = rewriter.records, Shrinker(mark, Shrink(), rewriter, watcher)
        fit = select(mark, Matches(everything, set(), {}, {}), Selectors(), records)
        fit = only_exportable(mark, fit, keeps_backups=True) if policy.export_to else fit
        rules = Rules(mark, past, records, everything, fit.conversations)
        choice = rules.choose(lambda some: gains_by_age(*_shrink(mark, shrinker, some)))
        shrink, smaller = _shrink(mark, shrinker, list(choice.shrunk))
    ids = {one.id for one in members(list(choice.deleted))}
    doomed = _NONE._replace(conversations=list(choice.deleted))
    entries = host.entries(mark.survey.places, ids)
    purge = plan_purge(mark, _WITH_FILES, doomed, records, entries, Workspaces())
    gains = gains_by_age(shrink, smaller)
    taken, export = [*choice.deleted, *gains], None
    needs_yes = rules.needs_yes(len(taken))
    if taken and is_unseen and needs_yes:
        held = held or Message("needs_a_yes", count=len(taken), total=len(everything))
    held = (_obstacle(mark, shrink) or held) if taken else None
    if taken and policy.export_to and not held:
        try:
            export = _export(mark, taken, policy.export_to, host)
        except UsageError as error:
            held = Message("export_to_unusable", folder=policy.export_to, why=error.message)
    size = None
    if policy.max_size:
        after = rules.size(set(everything).difference(choice.deleted)) - sum(gains.values())
        size = Size(rules.size(everything), after, choice.in_the_way)
    return Taking(
        parts=[] if held else [purge, shrink],
        deleted=[Taken(one, choice.deleted[one], frees) for one, frees in purge.notes.purged],
        shrunk=[Taken(one, choice.shrunk[one], frees) for one, frees in gains.items()],
        fully_shrunk=[
            *_spent(shrinker.obstacles),
            *(one.conversation for one in smaller if not one.shared),
        ],
        size=size,
        needs_yes=needs_yes,
        held=held,
        export=export,
        refusals=fit.refusals,
    )


def _shrink(
    mark: Mark, shrinker: Shrinker, some: Sequence[Conversation]
) -> tuple[Plan, list[Shrunk]]:
    shrunk, going = shrinker.shrink(some)
    return plan_shrink(mark, _NONE, shrunk, going, {}), shrunk


def _spent(obstacles: Mapping[Conversation, Message]) -> list[Conversation]:
    return [one for one, why in obstacles.items() if why.code == "not_smaller"]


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
