"""Where a log names places on a machine: its working directory, and its spill."""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from dsh_gc.base.paths import plain
from dsh_gc.dsh.logs.lines import event_type, line_of
from dsh_gc.dsh.logs.offloads import NOT_UNDERSTOOD
from dsh_gc.dsh.projects import Route, is_absolute_anywhere, is_listable, routed

_FOLDER_EVENTS = ("working-directory/change", "workspace-root/change")
_THE_MODELS = ("assistant/", "tool/call")

# A path counts only where DSH announces it in its own words. Anywhere else it is what was said.
_WORDS = (b"stored at: ", b"full output: ", b"locator")
_ANNOUNCED = re.compile(
    rb'(?P<words>stored at: |full output: |(?<=\.log), |"locator(?P<quoted>\\*)": ?\\*")'
    # Its folder. That has no escape but a backslash's, and no start of another path.
    rb'(?=/|\\\\|[A-Za-z]:)(?P<folder>(?:(?! /| [A-Za-z]:[\\/])[^"\\]|\\\\){1,2000}?)'
    rb"(?:(?:/|\\\\)+session-(?P<owner>[0-9a-f]{12})(?:/|\\\\)+(?P<id>[0-9a-f]{12})-"
    rb"|(?:/|\\\\)+(?P<shell>dsh-subprocess-[0-9]+-[0-9]+-(?P<key>[0-9a-f]{12})-))"
)


@dataclass(frozen=True)
class Relocation:
    """Edits the events of a session whose project is `project` from now on."""

    project: str | None
    routes: Sequence[Route]
    spills: Mapping[str, str]  # the path of each file, by its key

    def __call__(self, line: bytes) -> bytes:
        if event_type(line) in _FOLDER_EVENTS:
            return self._with_folder(line)
        return _ANNOUNCED.sub(self._with_spill, line) if self.spills and _announces(line) else line

    def _with_folder(self, line: bytes) -> bytes:
        with suppress(*NOT_UNDERSTOOD):
            event = json.loads(line)
            data = {key: self._folder(value) for key, value in event["data"].items()}
            return line if data == event["data"] else line_of(event | {"data": data})
        return line

    def _folder(self, value: object) -> object:
        """One that DSH could not even read on this system gives way to the project's."""
        if not (isinstance(value, str) and is_absolute_anywhere(value)):
            return value
        folder = routed(value, self.routes)
        return folder if is_listable(folder) else self.project or folder

    def _with_spill(self, found: re.Match[bytes]) -> bytes:
        key = found["key"] or found["owner"] + found["id"]
        if not (path := self.spills.get(key.decode())):
            return found[0]
        start = found["shell"] or found["id"] + b"-"  # of the file's name, which stays as it is
        spelled = plain(path).rpartition(start.decode())[0]
        for _ in range(2 if found["quoted"] else 1):
            spelled = json.dumps(spelled, ensure_ascii=False)[1:-1]
        return found["words"] + spelled.encode(errors="backslashreplace") + start


def _announces(line: bytes) -> bool:
    return any(words in line for words in _WORDS) and not event_type(line).startswith(_THE_MODELS)


def placeless(line: bytes) -> object:
    """An event in a form that is the same wherever it has been moved, and however it is spelled."""
    if _announces(line):
        line = _ANNOUNCED.sub(lambda found: found["words"] + (found["id"] or found["key"]), line)
    with suppress(*NOT_UNDERSTOOD):
        event = json.loads(line)
        event.pop("sourceEventSeqs", None)  # a log has ranges there, and DSH's export has not
        return event | {"data": None} if event["type"] in _FOLDER_EVENTS else event
    return line
