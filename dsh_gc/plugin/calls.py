"""What a job is given. Only `request` comes from the browser or the model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypedDict

import msgspec

from dsh_gc.api import marking, window
from dsh_gc.api.phases.hosts import Host
from dsh_gc.base.errors import UsageError
from dsh_gc.base.messages import Message
from dsh_gc.base.units import parse_date, parse_duration, parse_size
from dsh_gc.model.answers.window import Suspects
from dsh_gc.model.home.live import LiveDsh
from dsh_gc.model.home.mark import Mark
from dsh_gc.model.keys import Keys
from dsh_gc.model.runs.approval import Preview
from dsh_gc.model.settings import Options, Purge
from dsh_gc.model.watcher import Watcher
from dsh_gc.report.data import Json

_PARSED = {
    "older_than": parse_duration,
    "larger_than": parse_size,
    "free": parse_size,
    "before": parse_date,
    "after": parse_date,
}
SELECTORS: dict[str, Any] = {
    "ids": list[str],
    "except_ids": list[str],
    **dict.fromkeys(
        ("archived", "orphaned_subagents", "empty", "unused_forks", "match_case"), bool
    ),
    **dict.fromkeys(("project", "title", "containing", *_PARSED), str),
}
SWITCHES = dict.fromkeys(("young", "all_caches", "all_temp"), bool)
_SCOPES = ("log", "attachments", "written")


class _How(TypedDict):
    watcher: Watcher
    host: Host


@dataclass(frozen=True, kw_only=True)
class Call:
    home: str
    dsh: LiveDsh
    host: Host
    watcher: Watcher
    request: Json
    extent: Sequence[str] | None  # of the plan that the request names, if the plugin remembers it
    suspects: Suspects  # likewise, from the last `check`
    file: str | None  # that the plugin has received, or is to send
    caller: str | None  # the session whose model asks

    def flag(self, name: str) -> bool:
        return bool(self.request.get(name))

    def required(self, name: str) -> Any:
        if not self.request.get(name):
            raise UsageError(Message("bad_request", name=name))
        return self.request[name]

    @property
    def how(self) -> _How:
        """The arguments that every job of the API ends with."""
        return {"watcher": self.watcher, "host": self.host}

    @property
    def path(self) -> str:
        if not self.file:
            raise UsageError(Message("bad_request", name="upload"))
        return self.file

    @property
    def approval(self) -> Preview | str:
        id = str(self.required("plan"))
        return id if self.extent is None else Preview(id, frozenset(self.extent))

    @property
    def secret(self) -> dict[str, Any]:
        """What to look for, as selectors."""
        if self.flag("secrets"):
            return {"secrets": True, "containing": self.request.get("containing")}
        return {"containing": self.required("containing").strip()}  # as pasted, with a space

    @property
    def options(self) -> Options:
        switches = {name: self.flag(name) for name in SWITCHES}
        for_good, waive = self.flag("for_good") and not self.caller, self.request.get("waive", ())
        return window.options(self.home, for_good=for_good, waive=waive, **switches)

    def mark(self) -> Mark:
        text = Keys.ANY if self.flag("secrets") else self.request.get("containing", "").strip()
        return marking.mark_for_text(self.home, self.options, text or None, self.watcher, self.host)

    def purge(self) -> Purge:
        given = {key: value for key, value in self.request.items() if key in SELECTORS}
        given |= {key: parse(given[key]) for key, parse in _PARSED.items() if key in given}
        if self.caller:  # closing it would wait for this very call
            given["except_ids"] = [*given.get("except_ids", ()), self.caller]
        if (scope := self.request.get("scope", "attachments")) not in _SCOPES:
            raise UsageError(Message("bad_request", name="scope"))
        return Purge(**given, logs_only=scope == "log", written_files=scope == "written")


def checked(request: object, shapes: Mapping[str, Any]) -> Json:
    """A selector that is passed over, for its spelling or its type, would select more."""
    if not isinstance(request, dict):
        raise UsageError(Message("bad_request", name="request"))
    for name, value in request.items():
        try:
            is_usable = msgspec.convert(value, shapes[name]) != []
        except (KeyError, ValueError, msgspec.ValidationError):
            is_usable = False
        if not is_usable:
            raise UsageError(Message("bad_request", name=name))
    return request
