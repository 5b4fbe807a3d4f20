"""Writing an export. It gets its name only once it has been read back whole."""

import hashlib
import os
import sys
import zipfile
from collections.abc import Container, Iterable, Iterator
from contextlib import closing, suppress
from typing import IO

from dsh_gc.archive.manifest import encode_manifest
from dsh_gc.archive.reading import read_export
from dsh_gc.base.errors import Error, UsageError
from dsh_gc.base.files import File
from dsh_gc.base.filesystem import regular
from dsh_gc.base.messages import Message
from dsh_gc.base.problems import Cause, ObstacleError, Problem, reason
from dsh_gc.base.threads import ahead
from dsh_gc.dsh.names import is_compressed
from dsh_gc.execute import disk
from dsh_gc.execute.steps.create import has_digest
from dsh_gc.model.archive import MANIFEST, Export, Exported, Member, PackedConversation
from dsh_gc.model.home.places import OWN_PREFIX
from dsh_gc.model.watcher import Watcher
from dsh_gc.scan.decoding.streams import BLOCK, chunks_of


def write_export(export: Export, watcher: Watcher) -> Exported:
    """Raises an Error unless the archive is in its place, and has been read back whole."""
    path = export.path
    try:
        with disk.publishing(path, f"{path}{OWN_PREFIX}.tmp") as staged:
            with disk.new_file(staged) as file:
                members, corrupt = _pack(export, file, watcher)
            _forget(staged)
            if read_export(staged, watcher).members != members:
                raise ObstacleError(Message("source_changed"))
        warnings = [Problem(Cause.WARNING, one, Message("corrupt_left_out")) for one in corrupt]
        return Exported(path, os.path.getsize(path), warnings)
    except UsageError as error:
        raise Error(Message("export_not_verified", path=path, why=error.message)) from None
    except OSError as error:
        why = reason(error)
        if error.filename not in (None, path):
            why = Message("source_unreadable", path=error.filename, why=why)
        raise Error(Message("export_not_written", path=path, why=why)) from None


def _pack(export: Export, file: IO[bytes], watcher: Watcher) -> tuple[dict[str, Member], list[str]]:
    """Also returns the attachments that are corrupt. Their bytes are packed, but count as lost."""
    digests = {one.member: one.digest for c in export.conversations for one in c.attachments}
    members: dict[str, Member] = {}
    corrupt: dict[str, str] = {}
    done, total = 0, export.size
    with (
        zipfile.ZipFile(file, "w", compresslevel=1) as archive,
        closing(ahead(_contents(export.sources.values()))) as contents,
    ):
        for name, source in export.sources.items():
            is_dense = name in digests or is_compressed(name)
            archive.compression = zipfile.ZIP_STORED if is_dense else zipfile.ZIP_DEFLATED
            size = 0
            with archive.open(name, "w", force_zip64=source.size > 1 << 30) as member:
                while isinstance(piece := next(contents), bytes):
                    size += member.write(piece)
                    watcher.scanned(done + size, total)
            members[name], done = Member(piece, size), done + size
            if size != source.size:
                raise ObstacleError(Message("source_changed"))
            if name in digests and members[name].digest != digests[name]:
                if any(
                    has_digest(one, digests[name]) for one in export.spares.get(digests[name], ())
                ):
                    raise Error(Message("attachment_corrupt", path=source.path))
                corrupt[name] = source.path
        conversations = (_without(one, corrupt) for one in export.conversations)
        archive.writestr(MANIFEST, encode_manifest(conversations, members), zipfile.ZIP_DEFLATED)
    return members, list(corrupt.values())


def _contents(files: Iterable[File]) -> Iterator[bytes | str]:
    """The blocks of each, and then its digest."""
    for file in files:
        hasher = hashlib.sha256()
        with open(file.path, "rb", opener=regular) as content:
            # What a running DSH has added since the mark may need files that are not in here.
            for block in chunks_of(content, file.size, BLOCK):
                hasher.update(block)
                yield block
        yield hasher.hexdigest()


def _without(packed: PackedConversation, members: Container[str]) -> PackedConversation:
    lost = {one.digest for one in packed.attachments if one.member in members}
    sound = [one for one in packed.attachments if one.member not in members]
    return packed._replace(attachments=sound, missing=sorted(lost.union(packed.missing)))


def _forget(path: str) -> None:
    """Where the system allows it, what is read back comes from the drive and not from memory."""
    if sys.platform == "linux":
        with suppress(OSError), open(path, "rb") as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
