"""Where a log names places on a machine: its working directory, and its spill."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from dsh_gc.base.paths import plain
from dsh_gc.dsh.logs.lines import event_type, line_of
from dsh_gc.dsh.logs.offloads import NOT_UNDERSTOOD
from dsh_gc.dsh.projects import Route, is_absolute_anywhere, is_listable, routed
from dsh_gc.dsh.spill import key_at

_FOLDER_EVENTS = ("working-directory/change", "workspace-root/change")
# A path counts only inside a whole notice of DSH's. Anywhere else it is part of what was said.
_WITH_NOTICES = ("tool/result", "tool/ptc-dispatch", "user/message", "agent/inbox/spliced")
_BY_THE_USER = re.compile(rb'"kind": ?"user"')
_WORDS = (b"stored at: ", b"full output: ", b"locator")
_PATH = rb'(?:(?!stored at: |full output: )[^"\\]|\\\\){1,4000}?'  # its only escape is a backslash
_NOTICE = re.compile(
    rb"(stored at: )(%b)(?=\. Use )|(full output: )(%b)(?=\](?![\\/]))" % (_PATH, _PATH)
    + rb'|("locator\\?": ?\\?")(%b)(?=\\?")' % _PATH
)
_BETWEEN_PATHS = re.compile(rb"(?<=\.log)(, )")
_ONE_PATH = re.compile(rb"(?!.*[\s(=`'](?:/|[A-Za-z]:[\\/]))(?:/|\\|[A-Za-z]:).*")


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
    """With another path for each file that a notice names, if `path_of` has one for its key."""
    if not any(words in line for words in _WORDS) or event_type(line) not in _WITH_NOTICES:
        return line
    if _BY_THE_USER.search(line):
        return line

    def renamed(old: bytes, depth: int) -> bytes:
        key = _ONE_PATH.fullmatch(old) and key_at(old.decode(errors="replace"))
        if not (path := key and path_of(key)):
            return old
        spelled = plain(path)
        for _ in range(depth):
            spelled = json.dumps(spelled, ensure_ascii=False)[1:-1]
        return spelled.encode(errors="backslashreplace")

    def notice(found: re.Match[bytes]) -> bytes:
        words, paths = filter(None, found.groups())
        depth = 2 if words.endswith(b'\\"') else 1  # a locator may be JSON within JSON
        return words + b"".join(renamed(one, depth) for one in _BETWEEN_PATHS.split(paths))

    return _NOTICE.sub(notice, line)


def placeless(line: bytes) -> object:
    """An event in a form that is the same wherever it has been moved, and however it is spelled."""
    line = _with_spills(line, lambda key: key)
    with suppress(*NOT_UNDERSTOOD):
        event = json.loads(line)
        event.pop("sourceEventSeqs", None)  # a log has ranges there, and DSH's export has not
        return event | {"data": None} if event["type"] in _FOLDER_EVENTS else event
    return line
