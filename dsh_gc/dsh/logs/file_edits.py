"""What a session's file tools did, read from its events."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from dsh_gc.base.paths import can_be_path
from dsh_gc.dsh.config.patching import Operation, operations
from dsh_gc.model.home.nodes import Header

_WANTED = re.compile(
    rb'\{"type": ?"(tool/(call|result|ptc-dispatch|code-dispatch)'
    rb'|working-directory/change|session/end-seed)"'
)
_PATCH = "apply_patch"
_PATH_ARGUMENT = {
    "write": "file_path",
    "edit": "file_path",
    "str_replace_editor": "path",
    _PATCH: "input",
}
_ADDED = re.compile(r"^A (.+)$", re.MULTILINE)
_CREATED = re.compile(
    r"<path>(?P<path>[^\n]*)</path>\n<type>file</type>\n<content>\nCreated file\n"
    r"|New file created successfully at: (?P<new>[^\n]*)"
)


class Write(NamedTuple):
    time: int
    path: str  # as the model gave it, made absolute
    tool: str
    arguments: dict[str, Any]
    operation: Operation | None = None  # of a patch, the part that is about this file
    succeeded: bool = False
    created: str | None = None  # the path of the new file, by the tool's own account
    inherited: bool = False  # the parent did this, before the fork

    def applied_to(self, text: str | None) -> str | None:
        """The file's text after this call, or None if that cannot be known."""
        if self.operation:
            return self.operation.applied_to(text) if self.created or text is not None else None
        get = self.arguments.get
        command = get("command") if self.tool == "str_replace_editor" else self.tool
        try:
            match command:
                case "write" | "create" if self.created or text is not None:
                    return "" + (get("content") or get("file_text") or "")
                case "edit" if text is not None:
                    count = -1 if get("replace_all") else 1
                    return text.replace(self.arguments["old_string"], get("new_string", ""), count)
                case "str_replace" if text is not None:
                    return text.replace(self.arguments["old_str"], get("new_str") or "", 1)
                case "insert" if text is not None:
                    lines = text.split("\n")
                    lines.insert(self.arguments["insert_line"], self.arguments["new_str"])
                    return "\n".join(lines)
        except (LookupError, TypeError):
            pass
        return None


def read_writes(header: Header | None, lines: Iterable[bytes]) -> list[Write]:
    """Every call that may have written a file, whether or not it is known to have worked."""
    cwd = header.cwd or "" if header else ""
    writes: list[Write] = []
    pending: dict[str, range] = {}
    inherited = None if header and header.is_seeded else 0  # how many writes; None for all
    for kind, seq, time, data in _events(lines):
        if kind == "working-directory/change":
            cwd = str(data.get("cwd"))
        elif kind == "session/end-seed":
            inherited = len(writes) if data.get("inherited") is True else inherited
        elif kind == "tool/result":
            message = _table(data.get("message"))
            for position in pending.pop(str(_table(message.get("source")).get("callId")), ()):
                writes[position] = _answered(writes[position], message, data)
        elif called := list(_calls(data, cwd, time)):
            if kind == "tool/call":
                pending[str(data.get("callId"))] = range(len(writes), len(writes) + len(called))
            else:  # a call from code, logged with its result
                called = [_answered(write, data, {}) for write in called]
            is_inherited = bool(header and seq < header.seed_length)
            writes += (write._replace(inherited=is_inherited) for write in called)
    return [
        write._replace(inherited=True) if inherited is None or position < inherited else write
        for position, write in enumerate(writes)
    ]


def _events(lines: Iterable[bytes]) -> Iterator[tuple[str, int, int, dict[str, Any]]]:
    for line in lines:
        if _WANTED.match(line):
            try:
                event = json.loads(line)
                yield event["type"], int(event["seq"]), int(event["time"]), _table(event["data"])
            except (ValueError, LookupError, TypeError, OverflowError, RecursionError):
                continue


def _calls(data: dict[str, Any], cwd: str, time: int) -> Iterator[Write]:
    """One for each file that the call names."""
    tool, arguments = str(data.get("name")), data.get("arguments")
    if tool not in _PATH_ARGUMENT:
        return
    try:
        arguments = _table(json.loads(arguments) if isinstance(arguments, str) else arguments)
    except (ValueError, RecursionError):
        return
    given = arguments.get(_PATH_ARGUMENT[tool])
    if isinstance(given, str) and arguments.get("command") != "view":
        named = (
            [(one.path, one) for one in operations(given)] if tool == _PATCH else [(given, None)]
        )
        for path, operation in named:
            if can_be_path(cwd + path):
                yield Write(time, os.path.join(cwd, path), tool, arguments, operation)


def _answered(write: Write, result: dict[str, Any], data: dict[str, Any]) -> Write:
    first = _first_block(result)
    if first.get("type") == "tool-result":  # before v4, the result is wrapped in a block
        result, first = first, _first_block(first)
    if "error" in data or result.get("isError"):
        return write
    if write.operation:
        return _patched(write, write.operation, str(first.get("text")), _table(data.get("meta")))
    created = _CREATED.match(str(first.get("text")))
    created = created if created and can_be_path(created[0]) else None
    return write._replace(succeeded=True, created=created and (created["path"] or created["new"]))


def _patched(write: Write, operation: Operation, report: str, meta: dict[str, Any]) -> Write:
    """A patch also "adds" a file that it overwrites, but then its result has a diff of that one."""
    name = os.path.basename(os.path.normpath(operation.path))
    added = [path for path in _ADDED.findall(report) if os.path.basename(path) == name]
    diffs = meta.get("diffs")
    is_new = isinstance(diffs, list) and all(
        os.path.basename(str(_table(one).get("path"))) != name for one in diffs
    )
    is_done = report.startswith("Success")
    return write._replace(
        succeeded=True,
        created=write.path if operation.adds and added and is_new and is_done else None,
    )


def _first_block(message: dict[str, Any]) -> dict[str, Any]:
    content = message.get("content")
    return _table(content[0]) if isinstance(content, list) and content else {}


def _table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
