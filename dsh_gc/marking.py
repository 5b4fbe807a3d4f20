"""The verdict on every stored file. All here is a pure function of a survey."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from dsh_gc import margins
from dsh_gc.dsh.store import fold, is_leaf_name
from dsh_gc.errors import Cause, Problem
from dsh_gc.files import freed_sizes, plain
from dsh_gc.graph import KEEPING, Edge, Graph, build_graph, reach, sources
from dsh_gc.nodes import (
    Attached,
    FileObject,
    Holder,
    Image,
    Node,
    Root,
    Session,
    Spill,
    Stored,
    Variant,
)
from dsh_gc.scan.survey import Survey
from dsh_gc.scan.trash import Trashed


class Verdict(StrEnum):
    """The first that applies."""

    IN_USE = "in_use"
    MENTIONED = "only_mentioned"
    HELD_BY_TRASH = "held_by_trash"  # a purged session needs it, should it come back
    FOREIGN = "not_ours"  # spill that may be another home's
    YOUNG = "too_young"
    GARBAGE = "garbage"


class Tally(NamedTuple):
    files: int
    bytes: int


class Missing(NamedTuple):
    holder: Holder
    reference: Attached


@dataclass(frozen=True, eq=False, repr=False)
class Mark:
    survey: Survey
    graph: Graph
    keeping: frozenset[Edge]  # the kinds of edge that keep a file, under this policy
    live: set[Node]
    verdicts: Mapping[Verdict, Sequence[Stored]]
    young_until: int | None  # None if nothing is young, or if that depends on when DSH quits
    missing: Sequence[Missing]
    refusals: tuple[Problem, ...]
    warnings: tuple[Problem, ...]

    def paths(self, verdict: Verdict) -> list[str]:
        """The files with this verdict."""
        return sorted(plain(node.file.path) for node in self.verdicts[verdict])

    @property
    def roots(self) -> list[Root]:
        return [*self.survey.sessions, *self.survey.others]


def mark_survey(survey: Survey) -> Mark:
    settings, store = survey.settings, survey.store
    graph = build_graph(survey)
    keeping = KEEPING - {Edge.MENTIONED} if settings.ignore_mentions else KEEPING

    roots: list[Root] = [*survey.sessions, *survey.others]
    in_use = reach(graph, roots, keeping - {Edge.MENTIONED})
    holders = [
        *roots,
        *(spill for spill in (*survey.spills, *survey.trash.stored) if spill in in_use),
    ]
    referenced = reach(graph, holders, keeping, known=in_use)
    live = reach(graph, survey.trash.sessions, keeping, known=referenced)

    # Links go before their objects. A repeated upload makes the object, then the link, so in this
    # order an upload between two renames never ends up with an object and no link.
    stored = [*store.links, *store.objects, *survey.spills, *store.variants, *store.staging]
    verdicts: dict[Verdict, list[Stored]] = {verdict: [] for verdict in Verdict}
    unreachable: list[Stored] = []
    for node in stored:
        if settings.all_caches and isinstance(node, Variant):
            unreachable.append(node)
        elif node in in_use:
            verdicts[Verdict.IN_USE].append(node)
        elif node in live:
            verdicts[Verdict.MENTIONED if node in referenced else Verdict.HELD_BY_TRASH].append(
                node
            )
        elif isinstance(node, Spill) and not node.ours:
            verdicts[Verdict.FOREIGN].append(node)
        else:
            unreachable.append(node)

    grace, since = _grace(survey)
    cutoff = min(survey.now - grace if grace else math.inf, since)
    # Whatever the grace period, an upload during the survey came too late for its log to be read.
    fresh = [n for n in unreachable if n.file.touched >= cutoff or n.file.changed > survey.now]
    # What a young file leads to waits with it, and a file waits with all its links.
    young = with_links(graph, reach(graph, fresh, keeping) - live).union(fresh)
    for node in unreachable:
        verdicts[Verdict.YOUNG if node in young else Verdict.GARBAGE].append(node)
    latest = max((node.file.touched for node in fresh), default=math.inf)

    refusals, warnings = _judge(survey)
    needy: list[Holder] = sorted(roots, key=_is_secondary)
    needy += (spill for spill in survey.spills if spill in referenced)
    return Mark(
        survey=survey,
        graph=graph,
        keeping=keeping,
        live=live,
        verdicts=verdicts,
        young_until=int(latest) + grace if latest < since else None,
        missing=list(_missing(survey, needy)),
        refusals=refusals,
        warnings=warnings,
    )


def with_links(graph: Graph, nodes: set[Node]) -> set[Node]:
    """These nodes, and every link of the file objects among them."""
    objects = (node for node in nodes if isinstance(node, FileObject))
    return nodes.union(*(sources(graph, node, {Edge.LINK}) for node in objects))


def _grace(survey: Survey) -> tuple[int, float]:
    """The grace period, and the time from which a running DSH makes every change too young."""
    grace, running = survey.settings.grace, survey.running
    if running and running.since is None:
        grace = max(grace, margins.GRACE_UNDER_UNKNOWN_DSH)
    return margins.nanoseconds(grace), running.since if running and running.since else math.inf


def _judge(survey: Survey) -> tuple[tuple[Problem, ...], tuple[Problem, ...]]:
    """Sort problems into refusals and warnings."""
    settings = survey.settings
    refusals, warnings = [], []
    for problem in (*survey.problems, *_absent_logs(survey), *_duplicates(survey)):
        if problem.cause == Cause.UNVERIFIED and settings.trust_roots:
            continue
        if problem.cause == Cause.WARNING or (problem.cause == Cause.DAMAGED and settings.salvage):
            warnings.append(problem._replace(cause=Cause.WARNING))
        else:
            refusals.append(problem)
    return tuple(sorted(refusals)), tuple(sorted(warnings))


def _absent_logs(survey: Survey) -> Iterator[Problem]:
    roots: list[Root] = [*survey.sessions, *survey.trash.sessions, *survey.others]
    has_logs = any(found.holds_logs for root in roots for found in root.findings)
    if (survey.store.objects or survey.store.links) and not has_logs:
        detail = "has attachments but no session log, so the logs may be somewhere else"
        yield Problem(Cause.UNVERIFIED, survey.settings.home, detail)


def _duplicates(survey: Survey) -> Iterator[Problem]:
    first: dict[str, str] = {}
    for session in survey.sessions:
        if session.listed and first.setdefault(session.id, session.path) != session.path:
            detail = f"has the same id as {plain(first[session.id])}, which breaks DSH's list"
            yield Problem(Cause.WARNING, session.path, detail)


def _missing(survey: Survey, holders: Iterable[Holder]) -> Iterator[Missing]:
    """DSH reads an image from its object, and a file from the link with its name."""
    store = survey.store
    images = {node.digest for node in store.objects if isinstance(node, Image)}
    images |= {digest for digest, name in store.unmanaged if not name}
    names = {(link.digest, fold(link.name)) for link in store.links} | store.unmanaged.keys()
    files = {digest for digest, _ in names}
    for holder in holders:
        absent: dict[tuple[str, str], Attached] = {}
        for found in holder.findings:
            for attached in found.attached:
                digest, name, is_image, _ = attached
                if is_image is False and is_leaf_name(name):
                    if (digest, fold(name)) not in names:
                        absent[digest, name] = attached
                elif digest not in images and (is_image or digest not in files):
                    absent[digest, ""] = max(
                        attached, absent.get((digest, ""), attached), key=_name
                    )
        yield from (Missing(holder, absent[key]) for key in sorted(absent))


def _is_secondary(root: Holder) -> bool:
    """Users know their conversations best, so those are named first."""
    return not (isinstance(root, Session) and root.listed and not root.is_subagent)


def _name(attached: Attached) -> str:
    return attached.name


def wanted_back(mark: Mark) -> list[Trashed]:
    """What is in the trash and referenced again, by the policy of the run that moved it."""
    survey = mark.survey
    if not survey.trash.stored:
        return []
    policies = {journal.ignore_mentions for journal in survey.trash.journals}
    reached = {
        ignoring: reach(mark.graph, mark.roots, KEEPING - {Edge.MENTIONED} if ignoring else KEEPING)
        for ignoring in policies
    }
    store = survey.store
    present = {node.file.path for node in (*store.objects, *store.links, *survey.spills)}
    return [
        trashed
        for node, trashed in survey.trash.stored.items()
        if node in reached[trashed.journal.ignore_mentions] and trashed.item.origin not in present
    ]


def tallies(mark: Mark) -> dict[Verdict, Tally]:
    """Each link counts as a file, but an inode's bytes count once."""
    counted: set[object] = set()
    result = {}
    for verdict, nodes in mark.verdicts.items():
        if verdict == Verdict.GARBAGE:
            size = sum(garbage_sizes(mark))
        else:
            size = sum(node.file.size for node in nodes if node.file.links <= 1)
            shared = {node.file.identity: node.file.size for node in nodes if node.file.links > 1}
            size += sum(shared[identity] for identity in shared.keys() - counted)
            counted |= shared.keys()
        result[verdict] = Tally(len(nodes), size)
    return result


def garbage_sizes(mark: Mark) -> list[int]:
    """What each piece of garbage frees in the end, when the trash has gone too."""
    garbage = (node.file for node in mark.verdicts[Verdict.GARBAGE])
    return freed_sizes(garbage, (node.file for node in mark.survey.trash.stored))
