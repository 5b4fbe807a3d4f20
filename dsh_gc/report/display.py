"""How things are named and laid out for people. Users' text only ever appears as text."""

import os
import re
import shlex
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime

from rich.cells import cell_len, set_cell_size

from dsh_gc.base.messages import Message
from dsh_gc.base.paths import plain, relative
from dsh_gc.model.ids import short_session_ids, shorten
from dsh_gc.model.mark import Mark
from dsh_gc.model.nodes import Holder, Session, Spill
from dsh_gc.report.sentences import sentence

Lines = list[str]

# Controls, surrogates, and the marks that reorder or break a line.
_UNSAFE = re.compile(
    "[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
_KINDS = {
    "image": "image",
    "file": "file",
    "link": "file name",
    "spill": "spill file",
    "variant": "cached request image",
    "staging": "staging file",
    "session": "session",
    "cache_record": "cache record",
    "written_file": "written file",
}


@dataclass
class Display:
    """How one invocation shows names, paths and the commands that it suggests."""

    home: str = ""
    full_ids: bool = False
    verbose: bool = False
    # The options given, which each suggested command repeats: a forgotten --root loses data.
    home_flags: Sequence[str] = ()
    scan_flags: Sequence[str] = ()
    _short_ids: dict[str, str] = field(default_factory=dict)

    def learn(self, mark: Mark) -> None:
        survey = mark.survey
        self.home = survey.settings.home
        self._short_ids = short_session_ids(
            s.id for s in (*survey.sessions, *survey.trash.sessions)
        )

    def safe(self, text: str) -> str:
        """Text that is no reference, unless full ids were asked for."""
        return text if self.full_ids else shorten(text)

    def text(self, text: str, width: int = 0) -> str:
        text = _UNSAFE.sub(lambda unsafe: ascii(unsafe[0])[1:-1], self.safe(text))
        if width and cell_len(text) > width:
            return set_cell_size(text, width - 3).rstrip() + "..."
        return text

    def sentence(self, message: Message) -> str:
        return self.text(sentence(message))

    def place(self, path: str) -> str:
        return self.text(relative(path, self.home)) if path != self.home else self.home_name

    @property
    def home_name(self) -> str:
        return self.text(tilde(plain(self.home)))

    def id(self, session: Session) -> str:
        return session.id if self.full_ids else self._short_ids.get(session.id, session.id)

    def title(self, session: Session, width: int = 40) -> str:
        return self.text(" ".join((session.title or "(no title)").split()), width)

    def project(self, path: str | None, width: int = 18) -> str:
        return self.text(re.split(r"[\\/]", (path or "-").rstrip("\\/") or "/")[-1], width)

    def holder(self, holder: Holder) -> str:
        if isinstance(holder, Spill):
            return f"spill file {self.place(holder.file.path)}"
        if not isinstance(holder, Session):
            return self.place(holder.path)
        name = f'"{self.title(holder)}" ({self.text(self.id(holder))})'
        name = f"subagent {name}" if holder.is_subagent else name
        if holder.run:
            return f"{name} in the trash"
        return name if holder.listed else f"{name} in {self.place(os.path.dirname(holder.path))}"

    def command(self, *arguments: str, scans: bool = True, operands: Sequence[str] = ()) -> str:
        flags = [*self.home_flags, *(self.scan_flags if scans else ())]
        name, *rest = arguments
        if "--grace" in rest and "--grace" in flags:
            position = flags.index("--grace")
            del flags[position : position + 2]
        if any(operand.startswith("-") for operand in operands):
            parts = [*rest, *flags, "--", *operands]
        else:
            parts = [*operands, *rest, *flags]
        return self.text(" ".join(["dsh-gc", name, *map(_quote, parts)]))

    def some(self, lines: Lines, most: int = 8) -> Lines:
        """The first of many lines, so that output fits a screen."""
        if self.verbose or len(lines) <= most + 1:
            return lines
        return [*lines[:most], f"  and {len(lines) - most:,} more (--verbose lists all)"]


def _quote(word: str) -> str:
    if sys.platform == "win32":
        if re.fullmatch(r"[\w.:\\/~=-]+", word):
            return word
        # Double quotes suit cmd and PowerShell alike, but PowerShell runs code inside them.
        is_code = re.search(r'[$`%"!]', word)
        return "'" + word.replace("'", "''") + "'" if is_code else f'"{word}"'
    else:
        return word if re.fullmatch(r"[\w.:/=-]+", word) else shlex.quote(word)


def tilde(path: str) -> str:
    user = os.path.expanduser("~")
    return "~" + path[len(user) :] if path.startswith(user + os.sep) else path


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def kind_name(kind: str) -> str:
    return _KINDS[kind]


def table(rows: Iterable[Sequence[str]], right: Sequence[int] = ()) -> Lines:
    """Columns by display width, so that Chinese lines up. `right` names those of numbers."""
    rows = list(rows)
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]

    def padded(column: int, cell: str) -> str:
        padding = " " * (widths[column] - cell_len(cell))
        return padding + cell if column in right else cell + padding

    return ["  " + "  ".join(padded(*cell) for cell in enumerate(row)).rstrip() for row in rows]


def paragraphs(*blocks: Lines) -> Lines:
    return [line for block in blocks if block for line in ("", *block)][1:]


def _local(time: int) -> datetime:
    # Windows cannot convert the first day of 1970, nor anything after the year 3000.
    return datetime.fromtimestamp(min(max(time // 10**9, 86_400), 32_000_000_000), UTC).astimezone()


def day(time: int | None) -> str:
    return "unknown" if time is None else f"{_local(time):%Y-%m-%d}"


def when(time: int) -> str:
    moment = _local(time)
    names = {-1: "yesterday", 0: "today", 1: "tomorrow"}
    return f"{names.get((moment.date() - date.today()).days, day(time))} {moment:%H:%M}"


def rfc3339(time: int | None) -> str | None:
    return None if time is None else f"{_local(time).astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"
