"""How things are named for people. Users' text only ever appears as text."""

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from dsh_gc.base.messages import Message
from dsh_gc.base.paths import plain, relative
from dsh_gc.base.shells import Shell, is_plain, quote
from dsh_gc.model.home.mark import Mark
from dsh_gc.model.home.nodes import Holder, Session, Spill
from dsh_gc.model.home.subjects import Subjects
from dsh_gc.model.ids import short_session_ids, shorten
from dsh_gc.model.runs.trash import Trash
from dsh_gc.model.secrets import Secret, masked
from dsh_gc.report.language import aside, labelled, quoted, sentence, tr
from dsh_gc.report.layout import Lines, clipped
from dsh_gc.report.nouns import kind_name

_ROOM_FOR_IDS = 4000  # cmd takes 8,191 characters in all
# Controls, surrogates, and the marks that reorder or break a line.
_UNSAFE = re.compile(
    "[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
_ENDS_IN_A_COMMAND = re.compile(
    r"dsh-gc (check|check --read-data|check --recover|check --repair|check --read-data --repair"
    r"|demo|list|list --containing -|mark|plugin install|sweep|tidy|trash empty|trash list|usage)\Z"
)


@dataclass
class Display:
    """How one invocation shows names, paths and the commands that it suggests."""

    home: str = ""
    full_ids: bool = False
    verbose: bool = False
    # The options given, which each suggested command repeats: a forgotten --root loses data.
    home_flags: Sequence[str] = ()
    scan_flags: Sequence[str] = ()
    language_flags: Sequence[str] = ()
    own_flags: Sequence[str] = ()  # those that only this command has
    selector_flags: Sequence[str] = ()
    operands: Sequence[str] = ()
    secret: Secret | None = field(default=None, repr=False)  # the text of --containing
    program: Sequence[str] = ("dsh-gc",)  # or its path, if it is not on PATH
    name: str = ""
    columns: int | None = None  # of the terminal, if output goes to one
    has_plugin: bool = False
    is_pinned: bool = False  # by --plan
    shell: Callable[[], Shell] = lambda: Shell.POSIX
    subjects: Subjects = field(default_factory=Subjects)
    _short_ids: dict[str, str] = field(default_factory=dict)

    def learn(self, mark: Mark) -> None:
        self.home = mark.survey.settings.home
        self.learn_sessions(mark.survey.sessions, mark.survey.trash)

    def learn_sessions(self, sessions: Sequence[Session], trash: Trash) -> None:
        self.subjects.learn(sessions, trash)
        ids = (session.id for session in (*sessions, *trash.sessions))
        self._short_ids = short_session_ids([*self._short_ids, *ids])

    def safe(self, text: str) -> str:
        """Text that is no reference, unless full ids were asked for."""
        given = " ".join((*self.home_flags, *self.scan_flags))  # which must work when pasted
        return text if self.full_ids else shorten(text, given)

    def text(self, text: str, width: int = 0) -> str:
        text = _UNSAFE.sub(lambda unsafe: ascii(unsafe[0])[1:-1], self.safe(text))
        return clipped(text, width) if width else text

    def sentence(self, message: Message) -> str:
        """One that ends in a command gets this home, and the options given."""
        text = self.text(sentence(message))
        if not (command := _ENDS_IN_A_COMMAND.search(text)):
            return text
        scans = command[1] not in ("demo", "plugin install", "trash list")
        display = replace(self, home_flags=()) if command[1] == "demo" else self
        return text[: command.start()] + display.command(command[1], scans=scans)

    def place(self, path: str) -> str:
        return self.text(relative(path, self.home)) if path != self.home else self.home_name

    def subject(self, path: str) -> str:
        """What a message is about. A path in a session's folder comes with that session."""
        session = self.subjects.at(path)
        return (
            labelled(self.with_parents(session), self.place(path)) if session else self.place(path)
        )

    def with_parents(self, holder: Holder) -> str:
        parents = self.subjects.parents(holder) if isinstance(holder, Session) else ()
        return self.holder(holder, parents)

    @property
    def home_name(self) -> str:
        return self.text(tilde(plain(self.home)))

    def id(self, session: Session) -> str:
        return session.id if self.full_ids else self._short_ids.get(session.id, session.id)

    def title(self, session: Session, width: int = 40) -> str:
        return self.label(session.title or tr("(no title)"), width)

    def label(self, text: str, width: int = 40) -> str:
        """A title or a file's name."""
        return self.text(masked(" ".join(text.split()), self.secret), width)

    def project(self, path: str | None, width: int = 18) -> str:
        return self.text(re.split(r"[\\/]", (path or "-").rstrip("\\/") or "/")[-1], width)

    def holder(self, holder: Holder, parents: Sequence[Session] = ()) -> str:
        if isinstance(holder, Spill):
            return f"{kind_name(holder.kind)} {self.place(holder.file.path)}"
        if not isinstance(holder, Session):
            return self.place(holder.path)
        name = self.session(holder)
        name = tr("subagent {name}", name=name) if holder.is_subagent else name
        for one in parents:
            name = tr("{name} of {parent}", name=name, parent=self.session(one))
        if holder.run:
            return tr("{name} in the trash", name=name)
        if holder.listed:
            return name
        return tr("{name} in {place}", name=name, place=self.place(os.path.dirname(holder.path)))

    def session(self, session: Session) -> str:
        return aside(quoted(self.title(session)), self.text(self.id(session)))

    def headline(self, text: str) -> Lines:
        return [labelled(self.home_name, text)]

    def command(self, *arguments: str, scans: bool = True, operands: Sequence[str] = ()) -> str:
        flags = [*self.home_flags, *(self.scan_flags if scans else ()), *self.language_flags]
        name, *rest = arguments
        flags = _overridden(flags, rest)
        if any(operand.startswith("-") for operand in operands):
            parts = [*rest, *flags, "--", *operands]
        else:
            parts = [*operands, *rest, *flags]
        program = self.words(*self.program)
        if program[0] in "'\"" and self.shell() is Shell.POWERSHELL:
            program = f"& {program}"
        return f"{program} {self.words(*name.split(), *parts)}"

    def offer(self, text: str, *arguments: str, scans: bool = True) -> str:
        """On one line, however long."""
        return labelled(text, self.command(*arguments, scans=scans))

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
        return [*lines[:most], more_line(len(lines) - most)]


def more_line(number: int) -> str:
    return "  " + tr("and {n:,} more (--verbose lists all)", n=number)


def _overridden(flags: Sequence[str], by: Sequence[str]) -> list[str]:
    kept = list(flags)
    for option in ("--grace", "--keep"):
        if option in by and option in kept:
            position = kept.index(option)
            del kept[position : position + 2]
    negations = {f"--no-{word[2:]}" for word in by if word.startswith("--")}
    return [word for word in kept if word not in negations]


def tilde(path: str) -> str:
    user = os.path.expanduser("~")
    return "~" + path[len(user) :] if path.startswith(user + os.sep) else path


def ends_in_a_command(message: Message) -> bool:
    return bool(_ENDS_IN_A_COMMAND.search(sentence(message)))
