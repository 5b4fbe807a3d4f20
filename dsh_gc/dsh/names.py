"""How DSH names logs, attachments and spill. All here is pure, so that marking can use it."""

import re
import unicodedata
from hashlib import sha256

from dsh_gc.base.paths import join, segments

_GENERATION = re.compile(r"session(?:\.v([0-9]{1,200}))?\.jsonl(?:\.zstd)?")
_LOG_LIKE = re.compile(r"session.*\.jsonl|\.jsonl\.zstd", re.IGNORECASE)
_BACKUP = re.compile(r"backup|\bbak\b|trash|recycle|archive|snapshot|备份", re.IGNORECASE)
_PICTURE = re.compile(r"\.(png|jpe?g|jfif|webp|gif|bmp|tiff?|hei[cf]|avif)\Z", re.IGNORECASE)
_NOT_A_LEAF = re.compile(r'[\x00-\x1f\x7f<>:"|?*/\\]|[. ]\Z|\A\Z')


def generation(name: str) -> int | None:
    """The format version in the name of a log that DSH would open."""
    match = _GENERATION.fullmatch(name)
    return int(match[1] or 0) if match else None


def is_compressed(log: str) -> bool:
    return log.endswith(".zstd")


def log_version(path: str) -> int:
    return generation(segments(path)[-1]) or 0


def is_log_name(name: str) -> bool:
    """Whether a file is named like a log, or like a backup or a staged copy of one."""
    return _LOG_LIKE.search(name) is not None


def is_backup_name(path: str) -> bool:
    return _BACKUP.search(path) is not None


def session_id(folder_name: str) -> str:
    """Undo DSH's `~XXXX` escapes, which stand for UTF-16 units."""
    if "~" not in folder_name:
        return folder_name
    units = re.sub("~([0-9A-F]{4})", lambda match: chr(int(match[1], 16)), folder_name)
    return units.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")


def session_at(folder: str) -> str:
    """The id of the session whose folder this is."""
    return session_id(segments(folder)[-1])


def record_owner(path: str) -> str:
    """The id of the session whose record in the projection cache this is."""
    return session_id(segments(path)[-1].partition(".json")[0])


def fold(name: str) -> str:
    """A name as the most forgiving file system compares it."""
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFD", name).casefold())


def is_picture_name(name: str) -> bool:
    return _PICTURE.search(name) is not None


def picture_stem(name: str) -> str:
    """What stays of a picture's name when it is pasted in another format."""
    return _PICTURE.sub("", fold(name))


def is_leaf_name(name: str) -> bool:
    """Whether DSH could have given a link this name. No other name may become a path."""
    return _NOT_A_LEAF.search(name) is None


def object_path(store: str, digest: str, *, image: bool) -> str:
    return join(store, "objects" if image else "file-objects", digest[:2], digest)


def link_path(store: str, digest: str, name: str) -> str:
    return join(store, "files", digest[:2], digest, name)


def owner_key(session_id: str) -> str:
    return sha256(session_id.encode(errors="replace")).hexdigest()[:12]
