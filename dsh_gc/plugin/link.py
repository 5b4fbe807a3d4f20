"""The pipes to the plugin, with one JSON value on each line."""

import json
import time
from typing import IO, Any

from dsh_gc.base.messages import Message
from dsh_gc.base.problems import ObstacleError
from dsh_gc.model.home.mark import Mark
from dsh_gc.model.home.subjects import Subjects
from dsh_gc.model.watcher import Point, Watcher

_BETWEEN_REPORTS = 0.2  # seconds
_TOO_LATE_TO_CANCEL = ("reopened", "files back", "sessions back")  # an undo is best done whole


class Link:
    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes]) -> None:
        self._incoming, self._outgoing = incoming, outgoing

    def send(self, line: object) -> None:
        try:
            self._outgoing.write(json.dumps(line).encode() + b"\n")
            self._outgoing.flush()
        except OSError:
            raise ObstacleError(Message("dsh_gone")) from None

    def receive(self) -> Any:
        try:
            return json.loads(self._incoming.readline())
        except (OSError, ValueError, RecursionError):
            raise ObstacleError(Message("dsh_gone")) from None

    def ask(self, call: str, **arguments: object) -> Any:
        self.send({"call": call, **arguments})
        answer = self.receive()
        if "error" in answer:
            raise ObstacleError(Message("dsh_failed", text=answer["error"]))
        return answer.get("value")


class Reporter(Watcher):
    """Each report is answered by whether the user has cancelled, which then acts as Ctrl-C."""

    def __init__(self, link: Link) -> None:
        self._link, self._due = link, 0.0
        self.subjects = Subjects()
        self.last_mark: Mark | None = None

    def marked(self, mark: Mark) -> None:
        self.last_mark = mark
        self.subjects.learn(mark.survey.sessions, mark.survey.trash)

    def scanned(self, done: int, total: int) -> None:
        if time.monotonic() >= self._due:
            self._due = time.monotonic() + _BETWEEN_REPORTS
            if self._link.ask("scanned", done=done, total=total):
                raise KeyboardInterrupt

    def reached(self, point: Point) -> None:
        if self._link.ask("reached", point=point) and point not in _TOO_LATE_TO_CANCEL:
            raise KeyboardInterrupt
