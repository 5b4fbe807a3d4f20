"""The verdict on every stored file."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import partial

from dsh_gc.base.files import UNREAD
from dsh_gc.mark.building import build_graph
from dsh_gc.mark.graph import reach, with_links
from dsh_gc.mark.missing import find_missing
from dsh_gc.mark.refusals import judge
from dsh_gc.mark.temp import Temp, judge_temp
from dsh_gc.model import margins
from dsh_gc.model.home.graph import STRONG, Edge, Graph
from dsh_gc.model.home.live import DshPart
from dsh_gc.model.home.mark import Mark, Verdict
from dsh_gc.model.home.nodes import (
    Holder,
    Leftover,
    Node,
    Root,
    Spill,
    Stored,
)
from dsh_gc.model.home.survey import Survey
from dsh_gc.model.kinds import Kind
from dsh_gc.model.runs.trash import Trashed


def mark_survey(survey: Survey, earlier: Graph | None = None) -> Mark:
    settings = survey.settings
    graph = build_graph(survey, earlier)
    strong = STRONG - {Edge.MENTIONED} if settings.ignore_mentions else STRONG

    roots: list[Root] = [*survey.sessions, *survey.others]
    in_use = reach(graph, roots, strong - {Edge.MENTIONED})
    spills = [node for node in (*survey.spills, *survey.trash.stored) if isinstance(node, Spill)]
    holders: list[Holder] = [*roots, *spills]
    mentioners = (h for h in holders if h in in_use and any(f.mentioned for f in h.findings))
    mentioned = reach(graph, mentioners, strong, known=in_use)
    live_spills = (spill for spill in survey.spills if spill in in_use or spill in mentioned)
    live_holders: list[Holder] = [*roots, *live_spills]
    of_trash = reach(graph, survey.trash.sessions, strong, known=in_use)

    temp = judge_temp(survey)
    reached = {
        Verdict.IN_USE: in_use,
        Verdict.MENTIONED: mentioned,
        Verdict.HELD_BY_TRASH: of_trash,
    }
    verdicts, unreachable = _sort(survey, reached, temp.unclaimed if settings.all_temp else {})
    live = in_use  # and no copy, since it has nearly every file
    live.update(mentioned, of_trash)
    fresh, young_until = _fresh(survey, unreachable, temp)
    # What a fresh file leads to waits with it, and a file waits with all its links.
    young = with_links(graph, reach(graph, fresh, strong) - live).union(fresh)
    for node in unreachable:
        verdicts[Verdict.YOUNG if node in young else Verdict.GARBAGE].append(node)

    refusals, warnings = judge(survey)
    return Mark(
        survey=survey,
        graph=graph,
        strong=strong,
        live=live,
        verdicts=verdicts,
        young_until=young_until,
        wanted_back=wanted_by(survey, graph, roots),
        find_lost=partial(find_missing, survey, graph, live_holders),
        abandoned=[node for node in temp.unclaimed if node not in live and node not in temp.busy],
        refusals=refusals,
        warnings=warnings,
    )


def _sort(
    survey: Survey, reached: Mapping[Verdict, set[Node]], unclaimed: Collection[Stored]
) -> tuple[dict[Verdict, list[Stored]], list[Stored]]:
    """The files that stay whatever their age, by their verdict, and the rest."""
    store = survey.store
    # Links go before their objects. A repeated upload makes the object, then the link, so in this
    # order an upload between two renames never ends up with an object and no link.
    stored: list[Stored] = [*store.links, *store.objects, *survey.spills, *store.variants]
    stored += [
        *store.staging,
        *survey.leftovers,
        *(n for n in unclaimed if isinstance(n, Leftover)),
    ]
    verdicts: dict[Verdict, list[Stored]] = {verdict: [] for verdict in Verdict}
    for verdict, nodes in reached.items():
        if survey.settings.all_caches:
            nodes = nodes.difference(store.variants)
        verdicts[verdict] = [node for node in stored if node in nodes]
        stored = [node for node in stored if node not in nodes]
    foreign = {n for n in stored if isinstance(n, Spill) and not n.ours and n not in unclaimed}
    verdicts[Verdict.FOREIGN] = [node for node in stored if node in foreign]
    return verdicts, [node for node in stored if node not in foreign]


def _grace(survey: Survey) -> int:
    period, running = survey.settings.grace, survey.running
    if running and running.since is None:
        period = max(period, margins.GRACE_UNDER_UNKNOWN_DSH)
    return margins.nanoseconds(period)


def dsh_start(survey: Survey) -> float:
    """Of a DSH that may have references which we cannot see. The plugin's own tells of them."""
    blind = survey.live if survey.live and DshPart.UPLOADS in survey.live.lacks else None
    starts = (dsh.since for dsh in (survey.running, blind) if dsh and dsh.since)
    return min(starts, default=math.inf)


def cutoff(survey: Survey) -> float:
    """What has changed since then is too young to go."""
    grace = _grace(survey)
    return min(survey.now - grace if grace else math.inf, dsh_start(survey))


def _fresh(survey: Survey, nodes: Iterable[Stored], temp: Temp) -> tuple[list[Stored], int | None]:
    """The nodes that are too recent to go, and when the last of them may."""
    limit, fresh = cutoff(survey), {}
    for node in nodes:
        file = survey.timed(node.file)
        touched = temp.unclaimed.get(node) or file.touched
        # Whatever the grace period, an upload during the survey came too late for its log.
        is_late = touched >= limit or file.changed > survey.now
        if is_late or node in temp.busy or _may_be_under_way(survey, node, touched):
            fresh[node] = survey.now if touched == UNREAD else touched
    latest = max(fresh.values(), default=None)
    if latest is None or latest >= dsh_start(survey) or not temp.busy.isdisjoint(fresh):
        return list(fresh), None
    return list(fresh), latest + _grace(survey)


def _may_be_under_way(survey: Survey, node: Stored, touched: int) -> bool:
    """DSH tells of no upload or installation until that is done."""
    if not survey.live or node.kind not in (Kind.STAGING, Kind.RUNTIME):
        return False
    return touched >= max(survey.live.since, survey.now - margins.nanoseconds(margins.UNDER_WAY))


def wanted_by(survey: Survey, graph: Graph, roots: Sequence[Root]) -> list[Trashed]:
    """What these roots refer to in the trash, by the policy of the run that moved it."""
    if not survey.trash.stored:
        return []
    policies = {run.journal.ignore_mentions for run in survey.trash.runs}
    reached = {
        ignoring: reach(graph, roots, STRONG - {Edge.MENTIONED} if ignoring else STRONG)
        for ignoring in policies
    }
    stored, store = survey.trash.stored.items(), survey.store
    wanted = [one for node, one in stored if node in reached[one.journal.ignore_mentions]]
    there: list[Stored] = [*store.objects, *store.links, *survey.spills] if wanted else []
    absent = {one.item.path for one in wanted}.difference(node.file.path for node in there)
    return [one for one in wanted if one.item.path in absent]
