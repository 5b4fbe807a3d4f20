"""Where a log names places on a machine: its working directory, and its spill."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from dsh_gc.base.paths import plain
from dsh_gc.dsh.logs.lines import event_type, line_of
from dsh_gc.dsh.logs.notices import NOTICES, WORDS, paths_in, texts_of_dsh
from dsh_gc.dsh.logs.offloads import NOT_UNDERSTOOD
from dsh_gc.dsh.projects import Route, is_absolute_anywhere, is_listable, routed
from dsh_gc.dsh.spill import key_at

_FOLDER_EVENTS = ("working-directory/change", "workspace-root/change")


@dataclass(frozen=True)
class Relocation:
    """Edits the events of a session whose project is `project` from now on."""

    project: str | None
    routes: Sequence[Route]
    spills: Mapping[str, str]  # the path of each file, by its key

    def __call__(self, line: bytes) -> bytes:
        if event_type(line) in _FOLDER_EVENTS:
            return self._with_folder(line)
        return _with_spills(line, self.spills.get) if self.spills else line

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


def _with_spills(line: bytes, path_of: Callable[[str], str | None]) -> bytes:
    """With another path for each file that a notice names, if `path_of` has one for its key.

    Anywhere else, a path is part of what was said.
    """

    def renamed(old: str, is_quoted: bool) -> str:
        if not (path := path_of(key_at(old) or "")):
            return old
        return json.dumps(plain(path), ensure_ascii=False)[1:-1] if is_quoted else plain(path)

    def edited(notice: re.Match[str]) -> str:
        paths = (renamed(path, notice[3] == '"') for path in paths_in(notice))
        return notice[1] + ", ".join(paths) + notice[3]

    if any(words in line for words in WORDS):
        with suppress(*NOT_UNDERSTOOD):
            event, is_changed = json.loads(line), False
            for block in texts_of_dsh(event["type"], event["data"]):
                text = block["text"]
                for notice in NOTICES:
                    block["text"] = notice.sub(edited, block["text"])
                is_changed |= text != block["text"]
            return line_of(event) if is_changed else line
    return line


def placeless(line: bytes) -> object:
    """An event in a form that is the same wherever it has been moved, and however it is spelled."""
    line = _with_spills(line, lambda key: key or None)
    with suppress(*NOT_UNDERSTOOD):
        event = json.loads(line)
        event.pop("sourceEventSeqs", None)  # a log has ranges there, and DSH's export has not
        return event | {"data": None} if event["type"] in _FOLDER_EVENTS else event
    return line
