"""Taking a survey: listing and reading all that a home has."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property, partial

from dsh_gc.base.codes import Code
from dsh_gc.base.messages import Message
from dsh_gc.base.problems import Cause, Problem
from dsh_gc.dsh.host import Host
from dsh_gc.dsh.sessions import is_log_name
from dsh_gc.dsh.store import list_store
from dsh_gc.dsh.variants import Size, find_sources, measure_image
from dsh_gc.model.nodes import Attachment, Findings, Holder, Image, Session, Spill
from dsh_gc.model.places import Places
from dsh_gc.model.settings import Settings
from dsh_gc.model.survey import Situation, Store, Survey
from dsh_gc.model.trash import TrashedRun
from dsh_gc.model.watcher import Watcher
from dsh_gc.scan.journals import read_runs
from dsh_gc.scan.roots import group_roots
from dsh_gc.scan.scanner import Scanner
from dsh_gc.scan.spills import SpillFinder
from dsh_gc.scan.trash import read_trash, stray_sessions, trashed_digests
from dsh_gc.scan.walk import Listing, is_ignored, list_roots

_LISTINGS = 4  # a busy DSH changes some folder all the time, so listing again has to end


def clock() -> int:
    return time.time_ns()


class _StoredDigests:
    """Listed only if asked, which takes a file with more digests than can be remembered."""

    def __init__(self, places: Places, runs: Sequence[TrashedRun]) -> None:
        self._places, self._runs = places, runs

    @cached_property
    def _digests(self) -> set[str]:
        store = list_store(self._places)
        nodes: list[Attachment] = [*store.objects, *store.links]
        return {node.digest for node in nodes}.union(trashed_digests(self._runs))

    def __contains__(self, digest: object) -> bool:
        return digest in self._digests


def look_up(places: Places, host: Host) -> Situation:
    return Situation(places, clock(), host.running(places), *read_runs(places.home))


def take_survey(
    settings: Settings,
    situation: Situation,
    host: Host,
    watcher: Watcher,
    meanwhile: Callable[[], object],
) -> Survey:
    """`meanwhile` is other work that can be done while processes read the logs."""
    places, running, runs = situation.places, situation.running, situation.runs
    listed_store = cache(partial(list_store, places))
    scanner = Scanner(
        settings, _StoredDigests(places, runs), watcher, lambda: (listed_store(), meanwhile())
    )

    listing, findings = _read_roots(settings, places, scanner)
    store, trash = listed_store(), read_trash(runs, scanner)
    folders = [*places.session_roots, *filter(os.path.isdir, listing.links)]
    strays = stray_sessions(settings, folders, runs, scanner, listing.problems)
    trash = replace(trash, sessions=[*trash.sessions, *strays])
    sessions, others = group_roots(listing, findings, places.session_roots)
    holders: list[Holder] = [*sessions, *others, *trash.sessions]
    holders += [node for node in trash.stored if isinstance(node, Spill)]
    finder = SpillFinder(settings, places, holders)
    spills = finder.find(listing, scanner)
    holders += spills
    scanner.save({path for holder in holders for path in _paths(holder)})

    problems = [
        *(problem for problem in places.problems if not is_ignored(problem.path, settings)),
        *listing.problems,
        *(
            Problem(c, path, message)
            for path, found in findings.items()
            for c, message in found.flaws
        ),
        *finder.problems,
        *(finder.hidden_roots() if running and running.is_hidden else ()),
        *store.problems,
        *situation.unusable_journals,
    ]
    return Survey(
        settings=settings,
        places=places,
        now=situation.now,
        running=running,
        tags=host.tags(places),
        store=store,
        sessions=sessions,
        others=others,
        spills=spills,
        sources=_variant_sources(store, holders, settings.home),
        trash=trash,
        problems=list(dict.fromkeys(problems)),
    )


def _read_roots(
    settings: Settings, places: Places, scanner: Scanner
) -> tuple[Listing, dict[str, Findings]]:
    """List and read until nothing has moved meanwhile. Only what changed is read again."""
    for _ in range(_LISTINGS):
        listing = list_roots(settings, places)
        findings = {}
        for path, result in scanner.scan(listing.roots).items():
            if isinstance(result, Findings):
                findings[path] = result
            elif isinstance(result, FileNotFoundError) and result.filename == path:
                listing.vanished.append(path)
            else:
                listing.problems.append(Problem.unreadable(path, result))
        if not listing.vanished and not listing.is_stale():
            break
    for path in listing.vanished:
        name = os.path.basename(path)
        if is_log_name(name) or not name.endswith((".tmp", ".lock", "-wal", "-shm", "-journal")):
            message = Message(Code.STILL_MOVING)
            listing.problems.append(Problem(Cause.UNREADABLE, path, message))
    return listing, findings


def _paths(holder: Holder) -> Iterator[str]:
    if isinstance(holder, Session):
        yield from (file.path for file in holder.files)
    else:
        yield holder.file.path


def _variant_sources(store: Store, holders: Sequence[Holder], home: str) -> dict[str, str]:
    if not store.variants:
        return {}
    findings = [found for holder in holders for found in holder.findings]
    sizes: dict[str, Size | None] = {digest: None for one in findings for digest in one.mentions()}
    for found in findings:
        for digest, _, _, size in found.attached:
            if size or digest not in sizes:
                sizes[digest] = size
    images = {
        node.digest: (sizes[node.digest] or measure_image(node.file.path), node.file.size)
        for node in store.objects
        if node.digest in sizes and isinstance(node, Image)
    }
    return find_sources(store.variants, images, home)
