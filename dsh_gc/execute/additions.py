"""Creating files and appending to logs, and taking both back."""

import os
from collections.abc import Container, Iterable, Sequence
from contextlib import closing, suppress
from threading import Event

from dsh_gc.base.filesystem import content_digest, entries
from dsh_gc.base.messages import Message
from dsh_gc.base.problems import ObstacleError
from dsh_gc.dsh.host import Host
from dsh_gc.dsh.names import generation, session_id
from dsh_gc.execute import disk
from dsh_gc.execute.sessions import clear_husk, leased
from dsh_gc.model.home.host import StorageEntry
from dsh_gc.model.home.places import Places, staged_name
from dsh_gc.model.runs.journal import Append, Creation, Journal
from dsh_gc.model.runs.plan import NewFile, Source
from dsh_gc.model.runs.receipt import Receipt
from dsh_gc.scan.lookups.copies import SourceReader


def require_room(journal: Journal) -> None:
    """An undo takes back what the journal lists, so nothing listed may be there before the run."""
    for creation in journal.creations:
        if creation.is_log and os.path.lexists(creation.path):
            raise ObstacleError(Message("already_there", path=creation.path))
    for append in journal.appends:
        _require_length(append)


def add(
    journal: Journal, new_files: Iterable[NewFile], host: Host, receipt: Receipt, stop: Event
) -> None:
    """A log is never written without all that it needs: in such a run, any failure is raised."""
    is_all_or_nothing = journal.writes_logs
    with closing(SourceReader()) as reader:
        for new in new_files:
            if stop.is_set() and not is_all_or_nothing:
                return
            try:
                _create(new, _staged(journal, new.creation), reader)
                receipt.added.append(new.creation.path)
            except OSError as error:
                if is_all_or_nothing:
                    raise
                receipt.fail(new.creation.path, error)
    for append in journal.appends:
        with leased(host, os.path.dirname(append.path)):
            _require_length(append)
            disk.append(append.path, append.content)
        receipt.added.append(append.path)


def add_entries(added: Sequence[StorageEntry], host: Host, receipt: Receipt) -> None:
    """A storage that DSH itself would not open is no reason to give up the conversations."""
    failures = host.add(added) if added else {}
    receipt.restored_entries += sum(entry.storage not in failures for entry in added)
    for path, why in failures.items():
        if isinstance(why, OSError):
            raise why
        receipt.fail(path, Message("entries_not_added"))


def _create(new: NewFile, staged: str, reader: SourceReader) -> None:
    """Publish as DSH does: staged, verified, and only then given its name."""
    creation = new.creation
    if not creation.is_log and _is_as_created(creation):  # it was uploaded again meanwhile
        return
    if new.link_to and not _is_as_created(creation._replace(path=new.link_to)):
        raise ObstacleError(Message("waits_for_object"))
    disk.make_folder(os.path.dirname(staged))
    try:
        if not (new.link_to and _link(new.link_to, staged)):
            source = Source(new.link_to) if new.link_to else new.source
            disk.write_new(staged, reader.read(source), creation.mode)
            if content_digest(staged) != creation.digest:
                raise ObstacleError(Message("source_changed"))
        if os.path.lexists(creation.path):
            if not creation.set_aside:
                raise ObstacleError(Message("already_there", path=creation.path))
            disk.make_folder(os.path.dirname(creation.set_aside))
            disk.rename(creation.path, creation.set_aside)
        disk.rename(staged, creation.path)
    except OSError:
        with suppress(OSError):
            _abandon(creation, staged)
        raise
    disk.sync_folder(os.path.dirname(creation.path))


def _link(original: str, staged: str) -> bool:
    try:
        disk.link(original, staged)
    except OSError:  # some volumes have no hard links
        return False
    return True


def _abandon(creation: Creation, staged: str) -> None:
    """Clear up after a creation that stopped halfway."""
    if os.path.lexists(staged):
        disk.delete_file(staged)
    aside = creation.set_aside
    if aside and os.path.lexists(aside) and not os.path.lexists(creation.path):
        disk.rename(aside, creation.path)


def clear_staged(journal: Journal) -> None:
    for creation in journal.creations:
        _abandon(creation, _staged(journal, creation))


def arrived(journal: Journal) -> set[str]:
    """The conversations of an import in which every session has a log by now."""
    paths = (os.path.split(one.path) for one in journal.creations if os.path.lexists(one.path))
    folders = (folder for folder, name in paths if generation(name) is not None)
    ids = {session_id(os.path.basename(folder)) for folder in folders}
    return {one.id for one in journal.conversations if one.sessions <= ids}


def take_back(journal: Journal, places: Places, host: Host, receipt: Receipt) -> bool:
    """Undo the journal's logs and appends, except in a conversation that has gone on since.

    Returns false if something failed that trying again may cure.
    """
    logs = [creation for creation in journal.creations if creation.is_log]
    additions: list[Creation | Append] = [*reversed(journal.appends), *reversed(logs)]
    ours, path = {one.path for one in additions}, journal.path
    try:
        clear_staged(journal)
        changed = {
            one.path for one in additions if _has_gone_on(one) or _is_superseded(one.path, ours)
        }
        staying = changed.union(
            *(one.paths for one in journal.conversations if one.paths & changed)
        )
        for addition in additions:
            path = addition.path
            if path in changed:
                receipt.fail(path, Message("log_has_gone_on"))
            elif path not in staying and _take_back(addition, host):
                receipt.taken_back.append(path)
        path = journal.path
        going = (one.sessions for one in journal.conversations if not one.paths & changed)
        if sessions := set(journal.entries_for) & set().union(*going):
            host.remove(host.entries(places, sessions).entries)
    except OSError as error:
        receipt.fail(path, error)
        return False
    return True


def _take_back(addition: Creation | Append, host: Host) -> bool:
    """Returns whether its log was there."""
    folder = os.path.dirname(addition.path)
    if is_there := os.path.lexists(addition.path):
        with host.lease(folder):
            if _has_gone_on(addition):
                raise ObstacleError(Message("log_has_gone_on"))
            if isinstance(addition, Append):
                disk.truncate(addition.path, addition.length)
            else:
                disk.delete_file(addition.path)
    clear_husk(folder)
    return is_there


def _has_gone_on(addition: Creation | Append) -> bool:
    """Whether the log has anything that the run did not put there. A torn append is the run's."""
    if not os.path.lexists(addition.path):
        return False
    if isinstance(addition, Creation):
        return not _is_as_created(addition)
    with open(addition.path, "rb") as file:
        is_shorter = file.seek(0, os.SEEK_END) < addition.length
        file.seek(addition.length)
        return is_shorter or not addition.content.startswith(file.read(len(addition.content) + 1))


def _is_superseded(log: str, ours: Container[str]) -> bool:
    """DSH goes on from an older format in a new file, and leaves the old one as it was."""
    folder, name = os.path.split(log)
    others = (generation(entry.name) or 0 for entry in entries(folder) if entry.path not in ours)
    return max(others, default=0) > (generation(name) or 0)


def _is_as_created(creation: Creation) -> bool:
    return os.path.isfile(creation.path) and content_digest(creation.path) == creation.digest


def _require_length(append: Append) -> None:
    if os.path.getsize(append.path) != append.length:
        raise ObstacleError(Message("session_changed"))


def _staged(journal: Journal, creation: Creation) -> str:
    """Beside its place, and so on its volume. DSH and the scan both pass over such a name."""
    return os.path.join(os.path.dirname(creation.path), staged_name(journal.run))
