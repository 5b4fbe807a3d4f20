"""The files that a purge left only because a conversation in the trash needed them.

They go when that trash goes. Losing this record is harmless: a sweep takes them later.
"""

import json
from collections.abc import Mapping, Sequence

from blake3 import blake3

from dsh_gc.base.files import File
from dsh_gc.base.paths import segments

# By the key of each file, the sessions whose purge left it. Undoing that purge ends the deferral.
Deferred = Mapping[str, Sequence[str]]


def deferral_key(file: File) -> str:
    """It shows no name, and fits the file only until that is changed or uploaded again."""
    facts = [*segments(file.path)[-2:], file.size, file.modified, file.changed]
    return blake3(json.dumps(facts).encode()).hexdigest(length=16)
