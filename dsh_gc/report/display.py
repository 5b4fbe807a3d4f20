"""How things are named and laid out for people. Users' text only ever appears as text."""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime

from rich.cells import cell_len, set_cell_size

from dsh_gc.base.messages import Message
from dsh_gc.base.paths import plain, relative
from dsh_gc.base.shells import Shell, is_plain, quote
from dsh_gc.model.ids import short_session_ids, shorten
from dsh_gc.model.journal import Journal
from dsh_gc.model.mark import Mark
from dsh_gc.model.nodes import Holder, Session, Spill
from dsh_gc.model.secrets import masked
from dsh_gc.report.sentences import sentence

Lines = list[str]
WIDTH = 80
_ROOM_FOR_IDS = 4000  # cmd takes 8,191 characters in all
# Controls, surrogates, and the marks that reorder or break a line.
_UNSAFE = re.compile(
    "[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
_ENDS_IN_A_COMMAND = re.compile(
    r"dsh-gc (check|list|list --containing -|mark|plugin install|sweep|trash empty|trash list"
    r"|usage)\Z"
)
_KINDS = {
    "session_file": "session file",
    "image": "image",
    "file": "file",
    "link": "file name",
    "spill": "spill file",
    "variant": "cached request image",
    "staging": "staging file",
    "session": "session",
    "cache_record": "cache record",
    "written_file": "written file",
    "shell_output": "shell output",
    "runtime": "unused runtime",
    "temp_folder": "temp folder",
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
    own_flags: Sequence[str] = ()  # those that only this command has
    selector_flags: Sequence[str] = ()
    operands: Sequence[str] = ()
    secret: str | None = field(default=None, repr=False)  # the text of --containing
    name: str = ""
    columns: int | None = None  # of the terminal, if output goes to one
    is_pinned: bool = False  # by --plan
    shell: Callable[[], Shell] = lambda: Shell.POSIX
    _short_ids: dict[str, str] = field(default_factory=dict)

    def learn(self, mark: Mark) -> None:
        self.home = mark.survey.settings.home
        self.learn_ids([*mark.survey.sessions, *mark.survey.trash.sessions])

    def learn_ids(self, sessions: Iterable[Session]) -> None:
        self._short_ids = short_session_ids(session.id for session in sessions)

    def safe(self, text: str) -> str:
        """Text that is no reference, unless full ids were asked for."""
        given = " ".join((*self.home_flags, *self.scan_flags))  # which must work when pasted
        return text if self.full_ids else shorten(text, given)

    def text(self, text: str, width: int = 0) -> str:
        text = _UNSAFE.sub(lambda unsafe: ascii(unsafe[0])[1:-1], self.safe(text))
        return _cut(text, width) if width else text

    def sentence(self, message: Message) -> str:
        """One that ends in a command gets this home, and the options given."""
        text = self.text(sentence(message))
        if not (command := _ENDS_IN_A_COMMAND.search(text)):
            return text
        scans = command[1] not in ("plugin install", "trash list")
        return text[: command.start()] + self.command(command[1], scans=scans)

    def place(self, path: str) -> str:
        return self.text(relative(path, self.home)) if path != self.home else self.home_name

    @property
    def home_name(self) -> str:
        return self.text(tilde(plain(self.home)))

    def id(self, session: Session) -> str:
        return session.id if self.full_ids else self._short_ids.get(session.id, session.id)

    def title(self, session: Session, width: int = 40) -> str:
        return self.label(session.title or "(no title)", width)

    def label(self, text: str, width: int = 40) -> str:
        """A title or a file's name."""
        return self.text(masked(" ".join(text.split()), self.secret), width)

    def project(self, path: str | None, width: int = 18) -> str:
        return self.text(re.split(r"[\\/]", (path or "-").rstrip("\\/") or "/")[-1], width)

    def holder(self, holder: Holder) -> str:
        if isinstance(holder, Spill):
            return f"{kind_name(holder.kind)} {self.place(holder.file.path)}"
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
        flags = _overridden(flags, rest)
        if any(operand.startswith("-") for operand in operands):
            parts = [*rest, *flags, "--", *operands]
        else:
            parts = [*operands, *rest, *flags]
        return self.words("dsh-gc", *name.split(), *parts)

    def again(self, *more: str) -> str:
        """The command that was given, without `--apply` and `--plan`."""
        flags = _overridden([*self.selector_flags, *self.own_flags], more)
        return self.command(self.name, *flags, *more, operands=self.operands)

    def again_for(self, sessions: Sequence[Session], *more: str) -> str:
        """The same with these ids in place of the selectors, if a command line has the room."""
        ids = [self.id(session) for session in sessions]
        if len(" ".join(ids)) > _ROOM_FOR_IDS:
            return self.again(*more)
        return self.command(self.name, *_overridden(self.own_flags, more), *more, operands=ids)

    def words(self, *words: str) -> str:
        return self.text(" ".join(w if is_plain(w) else quote(w, self.shell()) for w in words))

    def some(self, lines: Lines, most: int = 8) -> Lines:
        """The first of many lines, so that output fits a screen."""
        if self.verbose or len(lines) <= most + 1:
            return lines
        return [*lines[:most], f"  and {len(lines) - most:,} more (--verbose lists all)"]


def _overridden(flags: Sequence[str], by: Sequence[str]) -> list[str]:
    kept = list(flags)
    for option in ("--grace", "--keep"):
        if option in by and option in kept:
            position = kept.index(option)
            del kept[position : position + 2]
    negations = {f"--no-{word[2:]}" for word in by if word.startswith("--")}
    return [word for word in kept if word not in negations]


def _cut(text: str, width: int) -> str:
    return set_cell_size(text, width - 3).rstrip() + "..." if cell_len(text) > width else text


def tilde(path: str) -> str:
    user = os.path.expanduser("~")
    return "~" + path[len(user) :] if path.startswith(user + os.sep) else path


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def kind_name(kind: str) -> str:
    return _KINDS[kind]


def table(
    rows: Iterable[Sequence[str]],
    right: Sequence[int] = (),
    cut: Sequence[int] = (),
    width: int = WIDTH,
) -> Lines:
    """Columns by display width, so that Chinese lines up.

    `right` names those of numbers, and `cut` those that give way if the rows are too wide.
    """
    rows = list(rows)
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]

    while rows and cut and sum(widths) + 2 * len(widths) > width:
        if widths[widest := max(cut, key=widths.__getitem__)] <= 8:
            break
        widths[widest] -= 1

    def padded(column: int, cell: str) -> str:
        cell = _cut(cell, widths[column])
        padding = " " * (widths[column] - cell_len(cell))
        return padding + cell if column in right else cell + padding

    return ["  " + "  ".join(padded(*cell) for cell in enumerate(row)).rstrip() for row in rows]


def wrapped(text: str, indent: str = "") -> Lines:
    lines: Lines = []
    for word in text.split(" "):
        if lines and cell_len(f"{lines[-1]} {word}") <= WIDTH:
            lines[-1] += f" {word}"
        else:
            lines.append(indent + word)
    return lines


def annotated(row: str, note: str, command: str = "", indent: str = "      ") -> Lines:
    """On one line if that fits. A command is never broken, so that it can be pasted."""
    note = f"{note}:" if command else note
    is_beside = cell_len(line := f"{row}  {note}".rstrip()) <= WIDTH
    lines = [line] if is_beside else [row, *wrapped(note, indent)]
    if command and cell_len(line := f"{lines[-1]} {command}") <= WIDTH:
        lines[-1] = line
    elif command:
        lines.append(indent + command if cell_len(indent + command) <= WIDTH else command)
    return lines


def offered(text: str, command: str) -> Lines:
    line = f"{text}: {command}"
    return [line] if cell_len(line) <= WIDTH else [*wrapped(f"{text}:"), f"  {command}"]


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


def kept_until(journal: Journal) -> str:
    return (
        "until it is undone or emptied" if journal.is_stuck else f"until {when(journal.keep_until)}"
    )


def rfc3339(time: int | None) -> str | None:
    return None if time is None else f"{_local(time).astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"
