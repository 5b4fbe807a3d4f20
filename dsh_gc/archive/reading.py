"""Reading an export, ours or DSH's own, to its end. Nothing in it is trusted."""

import hashlib
import os
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import closing

from dsh_gc.archive.dsh_exports import claimed_digest, conversations_in, logs_in
from dsh_gc.archive.manifest import decode_manifest
from dsh_gc.base.errors import UsageError
from dsh_gc.base.filesystem import regular
from dsh_gc.base.messages import Message
from dsh_gc.base.problems import ObstacleError, reason
from dsh_gc.base.threads import ahead
from dsh_gc.model.archive import (
    LARGEST_MANIFEST,
    MANIFEST,
    MOST_MEMBERS,
    Archive,
    Member,
)
from dsh_gc.model.watcher import Watcher
from dsh_gc.scan.decoding.archives import DECODING_ERRORS
from dsh_gc.scan.decoding.frames import LimitError
from dsh_gc.scan.decoding.streams import BLOCK, chunks_of

_ALWAYS_READ, _MOST_EXPANSION = 10**9, 500  # the best that an export of ours does is 230 to 1


def read_export(path: str, watcher: Watcher) -> Archive:
    """Raises UsageError unless every byte is as the archive says."""
    try:
        with open(path, "rb", opener=regular) as file, zipfile.ZipFile(file) as archive:
            _require_limits(archive, os.path.getsize(path))
            if manifests := _manifests(archive):
                return _read_ours(path, archive, manifests, watcher)
            logs = logs_in(archive)
            members = _digests(archive, archive.namelist(), watcher)
            conversations = list(conversations_in(archive, logs, members))
            return Archive(path, conversations, members, {name: name for name in members})
    except (ObstacleError, LimitError) as error:
        why = error.message
    except (*DECODING_ERRORS, KeyError, OverflowError) as error:
        why = Message("not_a_whole_zip", text=str(error)[:100])
        if isinstance(error, OSError) and error.filename:
            why = reason(error)
    raise UsageError(Message("archive_unusable", path=path, why=why))


def _require_limits(archive: zipfile.ZipFile, size: int) -> None:
    members = archive.infolist()
    if len(members) > MOST_MEMBERS:
        raise ObstacleError(Message("too_many_members", most=MOST_MEMBERS))
    if sum(one.file_size for one in members) > max(_ALWAYS_READ, size * _MOST_EXPANSION):
        raise ObstacleError(Message("zip_expands", bytes=_ALWAYS_READ, ratio=_MOST_EXPANSION))
    for one in members:
        # The other methods are decoded without a bound, whatever size a member claims.
        if one.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) or one.flag_bits & 1:
            raise ObstacleError(Message("zip_method"))


def _manifests(archive: zipfile.ZipFile) -> list[str]:
    """The outermost first. It is in a folder if the archive was unpacked and packed again."""
    names = (name for name in archive.namelist() if not claimed_digest(name))
    found = {name: name.replace("\\", "/").split("/") for name in names}
    return sorted(
        (name for name in found if found[name][-1] == MANIFEST), key=lambda n: len(found[n])
    )


def _read_ours(
    path: str, archive: zipfile.ZipFile, manifests: list[str], watcher: Watcher
) -> Archive:
    """A member is known by its bytes. Another zip program may spell its name in any way."""
    if archive.getinfo(manifests[0]).file_size > LARGEST_MANIFEST:
        raise ObstacleError(Message("manifest_too_large", mebibytes=LARGEST_MANIFEST >> 20))
    with archive.open(manifests[0]) as manifest:
        conversations, members = decode_manifest(b"".join(chunks_of(manifest)))
    sizes = {member.size for member in members.values()}
    found = _digests(
        archive, (one.filename for one in archive.infolist() if one.file_size in sizes), watcher
    )
    by_content = {member: name for name, member in found.items()}
    for name, member in members.items():
        if member not in by_content:
            raise ObstacleError(Message("member_wrong", member=name))
    if not {found.get(name) for name in manifests[1:]} <= set(members.values()):
        raise ObstacleError(Message("several_exports"))
    return Archive(path, conversations, members, {n: by_content[m] for n, m in members.items()})


def _digests(archive: zipfile.ZipFile, names: Iterable[str], watcher: Watcher) -> dict[str, Member]:
    sizes = {name: archive.getinfo(name).file_size for name in names}
    hashers, lengths = {name: hashlib.sha256() for name in sizes}, dict.fromkeys(sizes, 0)
    done, total = 0, sum(sizes.values())
    with closing(ahead(_contents(archive, sizes))) as blocks:
        for name, block in blocks:
            hashers[name].update(block)
            lengths[name] += len(block)
            watcher.scanned(done := done + len(block), total)
    return {name: Member(hashers[name].hexdigest(), lengths[name]) for name in sizes}


def _contents(archive: zipfile.ZipFile, names: Iterable[str]) -> Iterator[tuple[str, bytes]]:
    for name in names:
        with archive.open(name) as content:
            yield from ((name, block) for block in chunks_of(content, size=BLOCK))
