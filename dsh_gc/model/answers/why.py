"""The answers of `why` and `graph`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from dsh_gc.model.home.conversations import Conversation
from dsh_gc.model.home.graph import Edge
from dsh_gc.model.home.mark import Mark, Verdict
from dsh_gc.model.home.nodes import Node, Root, Session, Spill, Stored
from dsh_gc.model.runs.journal import Journal


class Hold(NamedTuple):
    root: Root
    how: Edge  # the reference to the file itself
    through: tuple[Spill, ...]  # the spill files between the root and that reference


class FileAnswer(NamedTuple):
    id: str
    names: list[str]
    node: Stored | None  # None if it is missing
    verdict: Verdict | None  # None if it is missing or in the trash
    trash: Journal | None
    holds: list[Hold]


class Holding(NamedTuple):
    node: Stored
    shared_with: list[Root]


class SessionAnswer(NamedTuple):
    conversation: Conversation
    frees: int
    holdings: list[Holding]
    trash: Journal | None  # of the run that has it in the trash


@dataclass(frozen=True)
class Answer:
    mark: Mark
    query: str
    files: Sequence[FileAnswer]
    sessions: Sequence[SessionAnswer]
    conversations: dict[Session, Session]  # the head of each listed session's conversation
    databases: Mapping[str, str]  # the one that holds each of those sessions, or a subagent of it
    only_by_name: bool = False  # a local file's bytes are not in the home, but its name is
    is_picture: bool = False  # that local file is one, which DSH may have stored resized


class Subgraph(NamedTuple):
    mark: Mark
    nodes: list[Node]
    edges: list[tuple[Node, Node, Edge]]
