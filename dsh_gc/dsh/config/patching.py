"""The text of an `apply_patch` call: which files it names, and what it does to each."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_HEADING = re.compile(r"^\*\*\* (Add File|Update File|Delete File|Move to): (.+)$", re.MULTILINE)
_HUNK = re.compile(r"^@@.*\n", re.MULTILINE)


class Operation(NamedTuple):
    kind: str
    path: str
    body: str

    @property
    def adds(self) -> bool:
        return self.kind == "Add File"

    def applied_to(self, text: str | None) -> str | None:
        """None where that cannot be known. DSH's matching is looser, and ours need only be safe."""
        if self.adds:
            return _side(self.body, "+")
        if self.kind != "Update File" or text is None:
            return None
        done, rest = "", "\n" + text
        for hunk in filter(None, _HUNK.split(self.body)):
            old, new = _side(hunk, " -"), _side(hunk, " +")
            before, found, rest = rest.partition("\n" + old) if old else (rest[:-1], "\n", "")
            if not found:
                return None
            done, rest = f"{done}{before}\n{new}"[:-1], "\n" + rest
        return (done + rest)[1:]


def operations(patch: str) -> Iterator[Operation]:
    _, *parts = _HEADING.split(patch.replace("\r\n", "\n"))
    for kind, path, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        yield Operation(kind, path.strip(), body[1:].partition("*** End Patch")[0])


def _side(hunk: str, marks: str) -> str:
    """The lines that start with one of these marks. An empty line is context."""
    lines = (line or " " for line in hunk.split("\n")[:-1])
    return "".join(f"{line[1:]}\n" for line in lines if line[0] in marks)
