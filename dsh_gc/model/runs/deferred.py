"""The files that a purge left only because a conversation in the trash needed them.

They go when that trash goes. Losing this record is harmless: a sweep takes them later.
"""

import json
from collections.abc import Mapping, Sequence

from blake3 import blake3

from dsh_gc.base.files import File
from dsh_gc.base.paths import join, segments
from dsh_gc.model.home.places import own_folder
from dsh_gc.model.shapes import has_shape

FORMAT = 1

# By the key of each file, the sessions whose purge left it. Undoing that purge ends the deferral.
Deferred = Mapping[str, Sequence[str]]


def deferred_path(home: str) -> str:
    return join(own_folder(home), "deferred.json")


def deferral_key(file: File) -> str:
    """It shows no name, and fits the file only until that is changed or uploaded again."""
    facts = [*segments(file.path)[-2:], file.size, file.modified, file.changed]
    return blake3(json.dumps(facts).encode()).hexdigest(length=16)


def encode_deferred(deferred: Deferred) -> bytes:
    return json.dumps({"format": FORMAT, "files": deferred}).encode()


def decode_deferred(content: bytes) -> Deferred:
    try:
        document = json.loads(content)
        if document["format"] == FORMAT and has_shape(list(document["files"].values()), [[str]]):
            return dict(document["files"])
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        pass
    return {}
