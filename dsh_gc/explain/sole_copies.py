"""What the trash alone has whole. A file at the same place in the home proves nothing."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from dsh_gc.base.files import File
from dsh_gc.base.filesystem import content_digest
from dsh_gc.base.paths import segments
from dsh_gc.dsh.names import generation
from dsh_gc.explain.check import may_hold, nearby_copies
from dsh_gc.model.home.mark import Mark
from dsh_gc.model.home.nodes import Attachment, Findings, Node, Session, Spill, Stored
from dsh_gc.model.home.references import Attached
from dsh_gc.model.runs.trash import SoleCopies, Trashed, TrashedRun
from dsh_gc.scan.lookups.copies import find_copies
from dsh_gc.scan.lookups.validity import log_fault

_Found = Iterator[tuple[Node | str, Sequence[Node]]]


def sole_copies(mark: Mark, runs: Iterable[TrashedRun]) -> SoleCopies:
    """Among these runs. Only what is in both the trash and the home is read, and that is rare."""
    names, trash = {run.journal.run for run in runs}, mark.survey.trash
    stored = [node for node, trashed in trash.stored.items() if trashed.journal.run in names]
    sessions = [session for session in trash.sessions if session.run in names]
    if not (stored or sessions):
        return {}
    files = [*_attachments(mark, stored), *_spills(mark, stored)]
    return dict([*files, *_logs(mark, sessions), *_in_folders(mark, sessions)])


def sole_attachments(mark: Mark, run: str) -> list[Trashed]:
    """Only the attachments among them, of one run. This reads no log."""
    stored = mark.survey.trash.stored
    own = [node for node, trashed in stored.items() if trashed.journal.run == run]
    return [stored[node] for node, _ in _attachments(mark, own)] if own else []


def _attachments(mark: Mark, trashed: Sequence[Stored]) -> Iterator[tuple[Stored, Sequence[Node]]]:
    store, keys = mark.survey.store, {one.key for one in trashed if isinstance(one, Attachment)}
    in_use: dict[str, list[Attachment]] = {}
    for one in (*store.objects, *store.links):
        if isinstance(one, Attachment) and one.key in keys and one in mark.live:
            in_use.setdefault(one.digest, []).append(one)
    for node in trashed:
        if isinstance(node, Attachment) and (others := in_use.get(node.digest)):
            inodes = {one.file.identity: one for one in others}
            is_in_store = node.file.identity in inodes or node.digest in map(
                _digest, inodes.values()
            )
            if not is_in_store and _digest(node) in (node.digest, None):
                yield node, others


def _spills(mark: Mark, trashed: Iterable[Stored]) -> _Found:
    by_path = {spill.file.path: spill for spill in mark.survey.spills}
    for node in (node for node in trashed if isinstance(node, Spill)):
        other = by_path.get(mark.survey.trash.stored[node].item.path)
        if other and (_digest(other) or "") != _digest(node):
            yield node, [other]


def _logs(mark: Mark, trashed: Iterable[Session]) -> _Found:
    """Each with the copies of it that are worse, in DSH or purged since."""
    copies: dict[str, list[Session]] = {}
    for one in (*mark.survey.sessions, *mark.survey.trash.sessions):
        if one.listed or one.run:
            copies.setdefault(one.id, []).append(one)
    for session in trashed:
        others = (one for one in copies[session.id] if one is not session)
        if worse := [one for one in others if _is_worse(one, session)]:
            yield session, worse


def _is_worse(other: Session, trashed: Session) -> bool:
    """One that is whole and merely older was put there on purpose, as by an import."""
    ours, theirs = trashed.log_findings, other.log_findings
    if ours.first_message and not theirs.first_message:
        return True
    is_cut_short = theirs.is_cut and (theirs.last_event or 0) < (ours.last_event or 0)
    if is_cut_short or not (other.is_intact and trashed.is_intact):
        return trashed.is_intact
    return bool(log_fault(other.log.path)) and not log_fault(trashed.log.path)


def _in_folders(mark: Mark, trashed: Iterable[Session]) -> _Found:
    """A file beside a log, such as an export, may have bytes that others need. Few have any."""
    beside = {one: files for one in trashed if (files := _beside_logs(one))}
    holders: dict[Attached, list[Node]] = {}
    for holder in (*mark.roots, *mark.survey.trash.sessions) if beside else ():
        for reference in (one for found in holder.findings for one in found.attached):
            holders.setdefault(reference, []).append(holder)
    lengths = {reference.length for reference in holders}
    for session, files in beside.items():
        if not (paths := may_hold(files, lengths)):
            continue
        held = set(find_copies(holders, paths, []))
        held -= {node.digest for node in nearby_copies(mark, held) if _digest(node) == node.digest}
        yield session.path, [one for key in holders if key.digest in held for one in holders[key]]


def _beside_logs(session: Session) -> list[tuple[File, Findings]]:
    return [
        (file, found)
        for file, found in session.contents
        if file.size and generation(segments(file.path)[-1]) is None
    ]


def _digest(node: Stored) -> str | None:
    with suppress(OSError):
        return content_digest(node.file.path)
    return None
