"""Finding files by their SHA-256, in folders, zips and tars."""

import hashlib
import os
from collections.abc import Collection, Container, Iterable, Iterator
from contextlib import contextmanager, suppress

from dsh_gc.base.filesystem import content_digest, regular
from dsh_gc.base.messages import Message
from dsh_gc.base.problems import Cause, ObstacleError, Problem, reason
from dsh_gc.dsh.logs.sessions import parse_header
from dsh_gc.dsh.names import is_log_name, is_picture_name, picture_stem
from dsh_gc.model.home.references import Attached
from dsh_gc.model.runs.sources import Source
from dsh_gc.scan.decoding.archives import (
    DECODING_ERRORS,
)
from dsh_gc.scan.decoding.frames import LimitError, first_record, is_zstd
from dsh_gc.scan.decoding.members import content_of, members_of
from dsh_gc.scan.decoding.streams import chunks_of, peek, stream_of


def find_copies(
    wanted: Collection[Attached], places: Iterable[str], warnings: list[Problem]
) -> dict[str, Source]:
    """The first file with each of these digests, in the order of finding."""
    digests, found = {one.digest for one in wanted}, {}
    images = {picture_stem(one.name): one.digest for one in wanted if one.is_image and one.name}
    namesakes: dict[str, tuple[str, str]] = {}
    unread: dict[str, Message] = {}
    files = (path for place in places for path in _files(place, unread))
    candidates = (one for path in files for one in _digests(path, unread))
    for source, name, digest in candidates if digests else ():
        if digest in digests:
            found[digest] = source
            digests.remove(digest)
            if not digests:
                break
        elif is_picture_name(name) and (image := images.get(picture_stem(name))):
            namesakes.setdefault(image, (source.path, name))
    warnings += (
        Problem(Cause.WARNING, path, Message("re_encoded", name=name))
        for digest, (path, name) in namesakes.items()
        if digest in digests
    )
    warnings += _not_searched(unread)
    return found


def find_logs(
    ids: Container[str], places: Iterable[str], warnings: list[Problem]
) -> Iterator[tuple[str, Source]]:
    """Each file or member that starts with the header of one of these sessions, with its id."""
    unread: dict[str, Message] = {}
    for path in (path for place in places for path in _files(place, unread)):
        with _noting_failure(path, unread):
            with open(path, "rb", opener=regular) as file:
                if (id := _id_in(chunks_of(file))) in ids:
                    yield id, Source(path)
            for position, member in enumerate(members_of(path)):
                with _noting_failure(path, unread):
                    if is_log_name(member[0]) and (id := _id_in(content_of(member))) in ids:
                        yield id, Source(path, position)
    warnings += _not_searched(unread)


def _id_in(chunks: Iterator[bytes]) -> str:
    head, chunks = peek(chunks)
    header = parse_header(first_record(stream_of(chunks), is_zstd(head)))
    return header.id if header else ""


def _not_searched(unread: dict[str, Message]) -> Iterator[Problem]:
    for path, why in unread.items():
        yield Problem(Cause.WARNING, path, Message("source_not_searched", why=why))


def digests_at(paths: Iterable[str]) -> dict[str, str | None]:
    """The digest of whatever is at each path: None for what is no file that can be read."""
    digests: dict[str, str | None] = dict.fromkeys(filter(os.path.lexists, paths))
    for path in filter(os.path.isfile, digests):
        with suppress(OSError):
            digests[path] = content_digest(path)
    return digests


def _files(place: str, unread: dict[str, Message]) -> Iterator[str]:
    def note(error: OSError) -> None:
        unread[error.filename] = Message("unreadable", why=reason(error))

    walk = os.walk(place, onerror=note)
    below = (os.path.join(folder, name) for folder, _, names in walk for name in sorted(names))
    return filter(os.path.isfile, below if os.path.isdir(place) else [place])


def _digests(path: str, unread: dict[str, Message]) -> Iterator[tuple[Source, str, str]]:
    """Of a file, and of each of its members, after their names."""
    with _noting_failure(path, unread):
        yield Source(path), os.path.basename(path), content_digest(path)
        for position, member in enumerate(members_of(path)):
            with _noting_failure(path, unread):
                hasher = hashlib.sha256()
                for chunk in content_of(member):
                    hasher.update(chunk)
                yield Source(path, position), member[0].rpartition("/")[2], hasher.hexdigest()


@contextmanager
def _noting_failure(path: str, unread: dict[str, Message]) -> Iterator[None]:
    try:
        yield
    except (LimitError, ObstacleError) as error:
        unread.setdefault(path, error.message)
    except DECODING_ERRORS as error:
        why = Message("archive_damaged", text=str(error)[:100])
        if isinstance(error, OSError) and error.errno:
            why = Message("unreadable", why=reason(error))
        unread.setdefault(path, why)
