"""How DSH names attachments and spill. All here is pure, so that marking can use it."""

import re
import unicodedata
from hashlib import sha256

from dsh_gc.base.paths import join

_NOT_A_LEAF = re.compile(r'[\x00-\x1f\x7f<>:"|?*/\\]|[. ]\Z|\A\Z')


def fold(name: str) -> str:
    """A name as the most forgiving file system compares it."""
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFD", name).casefold())


def is_leaf_name(name: str) -> bool:
    """Whether DSH could have given a link this name. No other name may become a path."""
    return _NOT_A_LEAF.search(name) is None


def object_path(store: str, digest: str, *, image: bool) -> str:
    return join(store, "objects" if image else "file-objects", digest[:2], digest)


def link_path(store: str, digest: str, name: str) -> str:
    return join(store, "files", digest[:2], digest, name)


def owner_key(session_id: str) -> str:
    return sha256(session_id.encode(errors="replace")).hexdigest()[:12]
