"""Taking a survey: listing and reading all that a home has."""

import os
import sys
import time
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial

from dsh_gc.base.files import File
from dsh_gc.base.filesystem import describe_folder
from dsh_gc.base.messages import Message
from dsh_gc.base.paths import parent
from dsh_gc.base.problems import Cause, Problem
from dsh_gc.dsh.config.places import unshared
from dsh_gc.dsh.host import Host
from dsh_gc.dsh.known import known_bins
from dsh_gc.dsh.names import is_log_name
from dsh_gc.dsh.runtimes import unused_runtimes
from dsh_gc.dsh.store import list_store
from dsh_gc.model.home.host import Activity
from dsh_gc.model.home.memory import Index, Memory
from dsh_gc.model.home.nodes import (
    Attachment,
    Findings,
    Holder,
    Leftover,
    Root,
    Session,
    ShellOutput,
    Spill,
    Unsent,
)
from dsh_gc.model.home.places import Places, own_folder
from dsh_gc.model.home.references import AttachedSet
from dsh_gc.model.home.survey import Situation, Store, Survey
from dsh_gc.model.home.traces import AllBut, session_traces
from dsh_gc.model.kinds import Kind
from dsh_gc.model.runs.trash import Trash, TrashedRun
from dsh_gc.model.settings import Settings
from dsh_gc.model.watcher import Watcher
from dsh_gc.scan import index
from dsh_gc.scan.change_times import ChangeTimes
from dsh_gc.scan.decoding.segments import check_archives
from dsh_gc.scan.lookups.offloads import offloads_of_lost_images
from dsh_gc.scan.pool import cores
from dsh_gc.scan.roots import group_roots
from dsh_gc.scan.scanner import Scanner
from dsh_gc.scan.spills import SpillFinder
from dsh_gc.scan.stock import Stocktaking, stocked
from dsh_gc.scan.strays import add_strays
from dsh_gc.scan.trash import read_trash, trashed_digests
from dsh_gc.scan.variants import place_variants
from dsh_gc.scan.walk import Listing, is_ignored, list_roots

_LISTINGS = 4  # a busy DSH changes some folder all the time, so listing again has to end


def clock() -> int:
    return time.time_ns()


def uptime() -> int:
    """It counts sleep too, and nobody can set it."""
    if sys.platform == "linux":
        return time.clock_gettime_ns(time.CLOCK_BOOTTIME)
    elif sys.platform == "win32":
        return time.monotonic_ns()
    else:
        return time.clock_gettime_ns(time.CLOCK_MONOTONIC)


class _StoredDigests:
    """Listed only if asked, which takes a file with more digests than can be remembered."""

    def __init__(self, places: Places, runs: Sequence[TrashedRun]) -> None:
        self._places, self._runs = places, runs

    @cached_property
    def _digests(self) -> set[str]:
        store = stocked(list_store(self._places), Store())
        nodes: list[Attachment] = [*store.objects, *store.links]
        return {node.digest for node in nodes}.union(trashed_digests(self._runs))

    def __contains__(self, digest: object) -> bool:
        return digest in self._digests


def take_survey(
    settings: Settings,
    situation: Situation,
    host: Host,
    watcher: Watcher,
    meanwhile: Callable[[], object],
    memory: Memory,
) -> Survey:
    """`meanwhile` is other work that can be done while other processes list and read."""
    places, earlier = situation.places, memory.mark.survey.store if memory.mark else Store()
    stock, stored = Stocktaking(places, earlier, meanwhile), _StoredDigests(places, situation.runs)
    with stock.shared(settings.jobs or cores()):
        known = Index({}) if settings.rescan else memory.index or index.load(settings.home)
        scanner = Scanner(settings, stored, watcher, stock.collect, known)
        return _survey(settings, situation, host, scanner, stock, memory)


def _survey(
    settings: Settings,
    situation: Situation,
    host: Host,
    scanner: Scanner,
    stock: Stocktaking,
    memory: Memory,
) -> Survey:
    places, running, runs = situation.places, situation.running, situation.runs
    tags = host.tags(places)
    tags.unreadable[:] = (one for one in tags.unreadable if one.waiver not in settings.waived)
    projects = {one.project for run in runs for one in run.journal.conversations if one.project}
    listing, findings = _read_roots(settings, places, scanner, projects | tags.projects)
    earlier = memory.mark.survey.sessions if memory.mark else ()
    sessions, others = group_roots(listing, findings, places.session_roots, earlier)
    sessions = [_with_title(session, places, host) for session in sessions]
    trash = read_trash(runs, scanner)
    trash = add_strays(trash, situation.runs_of_others, settings, places, scanner, listing.problems)

    roots: list[Root] = [*sessions, *others, *trash.sessions]
    finder = SpillFinder(settings, places, roots)
    spills = finder.find(listing, trash.stored, scanner)
    trash = _with_spill_read(trash, finder)
    trash = replace(trash, deferred=situation.deferred, now=situation.now)
    unclaimed = list(finder.unclaimed_folders(spills, listing))
    pids = {spill.pid for spill in spills if isinstance(spill, ShellOutput)}
    holders: list[Holder] = [*roots, *spills, *(n for n in trash.stored if isinstance(n, Spill))]
    store = stock.after(listing.roots, scanner.grown, findings)
    found = [one for holder in holders for one in holder.findings]
    sources, placement = place_variants(store, found, settings.home, scanner.known.placement)
    memory.index = scanner.save({path for holder in holders for path in _paths(holder)}, placement)

    problems = [
        *_unless_ignored(_problems_of(places), settings),
        *listing.problems,
        *(
            Problem(cause, path, flaw)
            for path, one in findings.items()
            for cause, flaw in one.flaws
        ),
        *_unless_ignored(check_archives(findings, listing.roots), settings),
        *finder.problems,
        *(finder.hidden_roots() if running and running.is_hidden else ()),
        *store.problems,
        *situation.unusable_journals,
    ]
    nowhere = AllBut(partial(session_traces, [*sessions, *trash.sessions], others, problems))
    return Survey(
        settings=settings,
        places=places,
        now=situation.now,
        running=running,
        tags=tags,
        store=store,
        sessions=sessions,
        others=[*others, *_unsent(situation)],
        spills=spills,
        sources=sources,
        trash=trash,
        problems=list(dict.fromkeys(problems)),
        leftovers=list(_leftovers(settings, places, host, nowhere)),
        unclaimed=unclaimed,
        activity=host.activity(pids) if pids or unclaimed else Activity(),
        offloaded=offloads_of_lost_images(sessions, store),
        other_names=[*listing.folders, *listing.long_names, *listing.links],
        plugin_states=listing.states,
        store_copies=listing.stores,
        searched=scanner.searched,
        live=situation.live,
        timed=ChangeTimes(situation.now, clock),
    )


def _with_title(session: Session, places: Places, host: Host) -> Session:
    if session.title or session.is_intact or not session.listed:
        return session
    return replace(session, title=host.title(places, session.id))


def _unsent(situation: Situation) -> Iterator[Unsent]:
    if situation.live and situation.live.unsent:
        nowhere = File(os.path.join(own_folder(situation.places.home), Unsent.kind), *[0] * 6)
        yield Unsent(nowhere, (Findings(AttachedSet.of(situation.live.unsent)),))


def _problems_of(places: Places) -> list[Problem]:
    return [problem for one in (places, *places.neighbours) for problem in one.problems]


def _unless_ignored(problems: Iterable[Problem], settings: Settings) -> Iterator[Problem]:
    return (problem for problem in problems if not is_ignored(problem.path, settings))


def _with_spill_read(trash: Trash, finder: SpillFinder) -> Trash:
    stored = {
        finder.with_findings(node) if isinstance(node, Spill) else node: trashed
        for node, trashed in trash.stored.items()
    }
    return replace(trash, stored=stored)


def _leftovers(
    settings: Settings, places: Places, host: Host, nowhere: Container[str]
) -> Iterator[Leftover]:
    for files in host.cache_records(unshared(places), nowhere).values():
        wanted = (file for file in files if not is_ignored(file.path, settings))
        yield from (Leftover(Kind.CACHE_RECORD, file) for file in wanted)
    for folder in unused_runtimes(places.home):
        if not (is_ignored(folder, settings) or is_ignored(parent(folder), settings)):
            with suppress(OSError):  # what cannot be seen whole is left alone
                yield Leftover(Kind.RUNTIME, describe_folder(folder))


def _read_roots(
    settings: Settings, places: Places, scanner: Scanner, projects: set[str]
) -> tuple[Listing, dict[str, Findings]]:
    """List and read until nothing has moved meanwhile. Only what changed is read again."""
    bins, listings = known_bins(projects), 0
    while listings < _LISTINGS:
        listing = list_roots(settings, places, bins)
        listing.roots, findings = list(map(scanner.as_known, listing.roots)), {}
        for path, result in scanner.scan(listing.roots).items():
            if isinstance(result, Findings):
                findings[path] = result
            elif isinstance(result, FileNotFoundError) and result.filename == path:
                listing.vanished.append(path)
            else:
                listing.problems.append(Problem.unreadable(path, result))
        named = {one.header.cwd for one in findings.values() if one.header and one.header.cwd}
        more_bins, projects = known_bins(named - projects) - bins, projects | named
        if more_bins:  # in projects that only the logs have told of
            bins |= more_bins
        elif listing.vanished or listing.is_stale():
            listings += 1
        else:
            break
    for path in listing.vanished:
        name = os.path.basename(path)
        if is_log_name(name) or not name.endswith((".tmp", ".lock", "-wal", "-shm", "-journal")):
            message = Message("still_moving")
            listing.problems.append(Problem(Cause.UNREADABLE, path, message))
    return listing, findings


def _paths(holder: Holder) -> Iterator[str]:
    if isinstance(holder, Session):
        yield from (file.path for file in holder.files)
    else:
        yield holder.file.path
