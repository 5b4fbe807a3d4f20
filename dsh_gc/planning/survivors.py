"""What outlives a purge, so that nobody takes it for gone."""

import re
from collections.abc import Iterator, Sequence

from dsh_gc.base.messages import Message
from dsh_gc.base.paths import ancestor, parent, segments
from dsh_gc.mark.graph import reach, sources
from dsh_gc.mark.holds import holds_on
from dsh_gc.mark.lineage import Release
from dsh_gc.model.home.graph import Edge
from dsh_gc.model.home.host import StorageEntry
from dsh_gc.model.home.mark import Mark
from dsh_gc.model.home.nodes import Attachment, Image, Object, Root, Session, Spill, Stored
from dsh_gc.model.runs.plan import Skipped, Survivor

_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)


def surviving_sessions(mark: Mark, sessions: Sequence[Session]) -> Iterator[Survivor]:
    """Other roots that hold some of the purged sessions' text."""
    purged, ids = set(sessions), {session.id for session in sessions}
    forks = reach(mark.graph, sessions, {Edge.FORK})
    heirs = [session for session in sessions if session.is_subagent or _is_seeded(session)]
    parents = {session.parent for session in heirs}
    unnamed = (source for one in heirs for source in sources(mark.graph, one, {Edge.FORK}))
    parents.update(source.id for source in unnamed if isinstance(source, Session))
    roots: list[Root] = [*mark.roots, *mark.survey.trash.sessions]
    for root in (root for root in roots if root not in purged):
        if any(not ids.isdisjoint(found.session_ids) for found in root.findings):
            yield Survivor(root, Message("copy_of_session"))
        elif root in forks:
            yield Survivor(root, Message("fork_of_session"))
        elif isinstance(root, Session) and root.id in parents:
            yield Survivor(root, Message("parent_of_session"))


def surviving_names(
    mark: Mark,
    sessions: Sequence[Session],
    copies: Sequence[Survivor],
    entries: Sequence[StorageEntry],
    naming: Sequence[str],
) -> Iterator[Survivor]:
    """What else is named after the sessions or has their ids: a plugin's snapshots, an index.

    `naming` are the files with those ids that are no roots.
    """
    survey, ids = mark.survey, {session.id for session in sessions}
    if not ids:
        return
    uuids = {found.lower() for id in ids for found in _UUID.findall(id)}
    told = {session.path for session in (*survey.sessions, *survey.trash.sessions)}
    told.update(one.what.path for one in copies if isinstance(one.what, Root))
    told.update(entry.storage for entry in entries)

    def is_new(path: str) -> bool:
        while path and path not in told:
            path = parent(path)
        return not path

    for path in sorted({*survey.other_names, *(root.path for root in survey.others)}):
        name = segments(path)[-1]
        is_named = name in ids or name.partition(".")[0] in ids
        if (is_named or not uuids.isdisjoint(_UUID.findall(name))) and is_new(path):
            told.add(path)
            yield Survivor(path, Message("named_after_session"))

    wanted = {uuid.replace("-", "") for uuid in uuids}
    tags = survey.tags
    if not ids.isdisjoint(tags.pinned | tags.archived | tags.scheduled):
        for path in {place.path for place in survey.places.tag_storages if place.is_database}:
            told.add(path)
            yield Survivor(path, Message("entries_in_database"))
    yield from (Survivor(path, Message("names_session")) for path in filter(is_new, naming))
    for root in survey.others:
        found = root.findings[0]
        has_uuid = not wanted.isdisjoint(found.uuids.hex(" ", 16).split())
        if (has_uuid or not ids.isdisjoint(found.named_ids)) and is_new(root.path):
            yield Survivor(root, Message("names_session"))


def _is_seeded(session: Session) -> bool:
    return bool(session.header and (session.header.is_seeded or session.header.seed_length))


def surviving_files(
    mark: Mark, sessions: Sequence[Session], released: Release, why_left: Message | None
) -> Iterator[Survivor]:
    """With `why_left`, even those stay that only these sessions hold."""
    purged = set(sessions)
    for node in released.staying:
        if isinstance(node, Object | Spill):
            holders = [hold.root for hold in holds_on(mark, [node]) if hold.root not in purged]
            yield Survivor(
                node,
                Message("held_by_others") if holders else Message("spill_not_ours"),
                holders,
            )
    if why_left:
        for node in released.going:
            if isinstance(node, Object | Spill):
                yield Survivor(node, why_left)
    digests = {node.digest for node in released.going if isinstance(node, Object)}
    for node, trashed in mark.survey.trash.stored.items():
        if isinstance(node, Attachment) and node.digest in digests:
            yield Survivor(node, Message("copy_in_trash", run=trashed.journal.run))


def possible_copies(mark: Mark, going: Sequence[Stored]) -> Iterator[Skipped]:
    """Files that may have the same content as what goes, but are not the purge's to take."""
    survey = mark.survey
    digests = {node.digest for node in going if isinstance(node, Attachment)}
    for (digest, _), path in survey.store.unmanaged.items():
        if digest in digests:
            yield Skipped(path, Message("stray_copy"))
    unplaced = [variant for variant in survey.store.variants if variant.id not in survey.sources]
    if unplaced and any(isinstance(node, Image) for node in going):
        yield Skipped(
            ancestor(unplaced[0].file.path, 2),
            Message("variants_without_source", count=len(unplaced)),
        )
