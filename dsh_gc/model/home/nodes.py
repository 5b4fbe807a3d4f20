"""The things in a home that the graph is made of.

Nodes compare by identity: two with the same content are still two things on disk.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from dsh_gc.base.files import File
from dsh_gc.base.messages import Message
from dsh_gc.base.paths import ancestor
from dsh_gc.base.problems import Cause
from dsh_gc.model.home.references import AttachedSet, unpack_digests
from dsh_gc.model.home.rows import Row
from dsh_gc.model.kinds import Kind


class Header(NamedTuple):
    id: str
    created: int | None
    cwd: str | None
    parent: str | None
    is_subagent: bool
    is_seeded: bool  # v2 and later: the log begins with its parent's events
    seed_length: int  # v0 and v1: how many of them


class SpillName(NamedTuple):
    key: str
    root: str  # the folder written before the name, or empty
    is_announced: bool = False  # in the words with which DSH tells of a command's own output
    is_in_notice: bool = False  # in any words with which DSH tells where an output is


class ColdArchive(NamedTuple):
    """A file of older events, as its database records it."""

    name: str
    digest: str
    length: object


class Findings(NamedTuple):
    """All that one file yielded. It depends on that file's name and bytes, and on nothing else.

    Its sets are sorted tuples, since even an empty `frozenset` takes 216 bytes.
    """

    attached: AttachedSet = AttachedSet()
    mentioned: bytes = b""  # digests, 32 bytes each: a log can name very many
    spills: tuple[SpillName, ...] = ()
    session_ids: tuple[str, ...] = ()  # of sessions that the file is a copy of, or holds
    holds_logs: bool = False
    header: Header | None = None
    title: str | None = None
    last_event: int | None = None
    flaws: tuple[tuple[Cause, Message], ...] = ()
    has_offloads: bool = False  # DSH has been told to go on without some image
    uuids: bytes = b""  # in a file that is no log, 16 bytes each: some may be sessions' ids
    named_ids: tuple[str, ...] = ()  # in a database's tables about sessions
    conversations: tuple[str, ...] = ()  # those of a session database
    archives: tuple[ColdArchive, ...] = ()  # likewise
    content_digest: str = ""  # of such an archive
    is_cut: bool = False  # its last frame is torn or damaged, so `last_event` may not be its last
    is_archive: bool = False  # a zip or a tar
    first_message: str = ""  # its id, which a fork shares with its source
    inherits_from: tuple[str, ...] = ()  # by its events, if its header names no source
    # When each began, and 12 digits of each file that it refers to. What precedes the first turn
    # counts as one that began at 0.
    last_turns: tuple[tuple[int, str], ...] = ()

    @property
    def is_damaged(self) -> bool:
        return any(cause != Cause.WARNING for cause, _ in self.flaws)

    def mentions(self) -> list[str]:
        return unpack_digests(self.mentioned)


@dataclass(frozen=True, slots=True, eq=False)
class Session:
    """A folder with a session log, and everything else in that folder."""

    kind: ClassVar[Kind] = Kind.SESSION
    id: str
    path: str
    files: tuple[File, ...]
    findings: tuple[Findings, ...]  # of each file. One that cannot be read has empty ones
    log: File  # the generation that DSH reads
    header: Header | None
    title: str | None
    last_event: int | None
    listed: bool  # where DSH looks for it, and not in some bin or backup
    run: str | None = None  # the run whose trash it is in
    is_earlier_log: bool = False  # there: only a log that the run replaced, and no conversation

    @property
    def contents(self) -> list[tuple[File, Findings]]:
        return list(zip(self.files, self.findings, strict=True))

    @property
    def log_findings(self) -> Findings:
        return self.findings[self.files.index(self.log)]

    @property
    def is_intact(self) -> bool:
        """Whether all of its log could be read, header included."""
        return self.log_findings.header is not None and not self.log_findings.is_damaged

    @property
    def parent(self) -> str | None:
        return self.header.parent if self.header else None

    @property
    def is_subagent(self) -> bool:
        return bool(self.header and self.header.is_subagent and self.header.parent)

    @property
    def project(self) -> str | None:
        return self.header.cwd if self.header else None


@dataclass(frozen=True, slots=True, eq=False)
class OtherRoot:
    """Any other file that may hold references: an archive, a database, a plugin's state."""

    kind: ClassVar[str] = "root"
    file: File
    findings: tuple[Findings]

    @property
    def path(self) -> str:
        return self.file.path


@dataclass(frozen=True, slots=True, eq=False)
class Unsent(OtherRoot):
    """The attachments that a running DSH has stored, and not yet logged. Its file is not there."""

    kind: ClassVar[str] = "unsent"


class Image(Row):
    __slots__ = ()
    kind: ClassVar[Kind] = Kind.IMAGE


class FileObject(Row):
    __slots__ = ()
    kind: ClassVar[Kind] = Kind.FILE


class Link(Row):
    """One name of a file object: the path that DSH reads."""

    __slots__ = ()
    kind: ClassVar[Kind] = Kind.LINK

    @property
    def name(self) -> str:
        return self.shelf.names[self.number]


class Variant(Row):
    """A resized copy of an image, which DSH makes again when it is gone."""

    __slots__ = ()
    kind: ClassVar[Kind] = Kind.VARIANT

    @property
    def id(self) -> str:
        """The digest that names it is of a description of the copy, and not of any bytes."""
        return self.digest


class OldVariant(Variant):
    """One inside the store, where 0.1 puts them."""

    __slots__ = ()


@dataclass(frozen=True, slots=True, eq=False)
class Staging:
    """What an interrupted upload or resize left behind."""

    kind: ClassVar[Kind] = Kind.STAGING
    file: File


@dataclass(frozen=True, slots=True, eq=False)
class Spill:
    kind: ClassVar[Kind] = Kind.SPILL
    file: File
    key: str
    findings: tuple[Findings, ...]
    ours: bool  # one that is not may belong to another home

    @property
    def owner(self) -> str:
        return self.key[:12]

    @property
    def root(self) -> str:
        """The folder that one DSH process, or one home, spills into."""
        return ancestor(self.file.path, 2)


@dataclass(frozen=True, slots=True, eq=False)
class ShellOutput(Spill):
    """All that a command printed. It is spill that no session owns, named after DSH's process."""

    kind: ClassVar[Kind] = Kind.SHELL_OUTPUT
    pid: int = 0

    @property
    def owner(self) -> str:
        return ""

    @property
    def root(self) -> str:
        return ancestor(self.file.path, 1)


@dataclass(frozen=True, slots=True, eq=False)
class Leftover:
    """What DSH has done with, and no log refers to. A folder is summed up as one file."""

    kind: Kind
    file: File
    session: str | None = None  # whose record it is, should that session come back


Root = Session | OtherRoot
Object = Image | FileObject
Attachment = Object | Link
Stored = Attachment | Variant | Staging | Spill | Leftover
Holder = Root | Spill
Node = Root | Stored


def sizes_apart(nodes: Iterable[Stored]) -> tuple[int, list[File]]:
    """The bytes of the rows that share no inode, which is quick to tell, and the other files."""
    size, others = 0, []
    for node in nodes:
        if isinstance(node, Row) and node.shelf.links[node.number] <= 1:
            size += node.shelf.sizes[node.number]
        else:
            others.append(node.file)
    return size, others
