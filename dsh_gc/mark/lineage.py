"""Who is whose subagent, and which files only some sessions reach."""

from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from dsh_gc.base.files import File, freed_sizes
from dsh_gc.dsh.names import log_version
from dsh_gc.mark.graph import entrances, reach, sources, with_links
from dsh_gc.model.home.conversations import Conversation
from dsh_gc.model.home.graph import Edge
from dsh_gc.model.home.host import CacheRecords
from dsh_gc.model.home.mark import Mark
from dsh_gc.model.home.nodes import FileObject, Node, Session, Spill, Stored, sizes_apart
from dsh_gc.model.home.traces import traces_in


class Lineage:
    """Who is whose subagent, among the sessions that DSH lists. A fork is nobody's."""

    def __init__(self, mark: Mark) -> None:
        self._mark = mark
        self.copies: dict[str, list[Session]] = {}
        for session in mark.survey.sessions:
            if session.listed:
                self.copies.setdefault(session.id, []).append(session)
        self._parents: dict[str, str] = {}
        self._children: dict[str, list[str]] = {}
        for id, copies in self.copies.items():
            if len(copies) > 1:
                copies.sort(key=_currency, reverse=True)
            parents = {self._listed_parent(copy) for copy in copies}
            if len(parents) == 1 and (parent := parents.pop()):
                self._parents[id] = parent
                self._children.setdefault(parent, []).append(id)

    def _listed_parent(self, session: Session) -> str | None:
        for parent in sources(self._mark.graph, session, {Edge.SUBAGENT}):
            if isinstance(parent, Session) and parent.listed:
                return parent.id
        return None

    @cached_property
    def all_conversations(self) -> list[Conversation]:
        return self.conversations(self.copies)

    def conversations(self, heads: Iterable[str]) -> list[Conversation]:
        """The conversations of these sessions. No session is in two, even in a loop."""
        wanted = set(heads)
        members = set(self._descend(wanted, set()))
        taken: set[str] = set()
        tops = [id for id in sorted(wanted) if self._parents.get(id) not in members]
        conversations = [self._descend([id], taken) for id in tops]
        for id in sorted(wanted - taken):  # their parents go round in a circle
            if id not in taken:
                conversations.append(self._descend([self._loop_above(id)], taken))
        return [
            Conversation(tuple(one for id in ids for one in self.copies[id]))
            for ids in conversations
        ]

    def _descend(self, starts: Iterable[str], taken: set[str]) -> list[str]:
        found = list(starts)
        taken.update(found)
        for id in found:
            fresh = [child for child in self._children.get(id, ()) if child not in taken]
            taken.update(fresh)
            found += fresh
        return found

    def _loop_above(self, id: str) -> str:
        seen = set()
        while id not in seen:
            seen.add(id)
            id = self._parents[id]
        return id


def _currency(session: Session) -> tuple[int, int, int]:
    """Of one id in two folders, DSH would go on with the newest format, and its latest events."""
    version = log_version(session.log.path)
    return version, session.log_findings.last_event or 0, session.log.modified


def orphaned(mark: Mark, conversations: Iterable[Conversation]) -> list[Conversation]:
    """Subagents with no trace of their parent: not in a bin, an archive or the trash."""
    suspects = [f for f in conversations if all(session.is_subagent for session in f.sessions)]
    if not suspects:
        return []
    traces = traces_in(mark.survey)
    return [conversation for conversation in suspects if conversation.head.parent not in traces]


class Release(NamedTuple):
    """What becomes of the files that some sessions hold, once those sessions are gone."""

    going: list[Stored]
    staying: list[Stored]


def release(mark: Mark, sessions: Collection[Session]) -> Release:
    held = reach(mark.graph, sessions, mark.strong)
    going = removable(mark, _held_alone(mark, held))
    return Release(in_order(going), in_order(_stored(mark, held.difference(going))))


def _held_alone(mark: Mark, held: set[Node]) -> set[Node]:
    """Of all that some sessions reach, what no other root does."""
    graph, strong = mark.graph, mark.strong
    return held - reach(graph, entrances(graph, held, mark.live, strong), strong)


def removable(mark: Mark, nodes: set[Node]) -> list[Stored]:
    """The files to remove when nothing holds these nodes."""
    stored = _stored(mark, with_links(mark.graph, nodes))
    return [node for node in stored if not isinstance(node, Spill) or node.ours]


def _stored(mark: Mark, nodes: Iterable[Node]) -> list[Stored]:
    trash = mark.survey.trash.stored
    return [node for node in nodes if isinstance(node, Stored) and node not in trash]


def in_order(nodes: Iterable[Stored]) -> list[Stored]:
    """Links before their objects."""
    return sorted(nodes, key=lambda node: (isinstance(node, FileObject), node.file.path))


def own_files(sessions: Sequence[Session], records: CacheRecords) -> list[File]:
    """The sessions' folders, and their records in the projection cache."""
    cached = (file for id in {session.id for session in sessions} for file in records.get(id, ()))
    return [*(file for session in sessions for file in session.files), *cached]


def freed_by(
    mark: Mark, sessions: Sequence[Session], records: CacheRecords, logs_only: bool = False
) -> int:
    """What purging these sessions, and no others, would really free."""
    held = set() if logs_only else reach(mark.graph, sessions, mark.strong)
    size, files = sizes_apart(removable(mark, _held_alone(mark, held)))
    return size + sum(freed_sizes([*own_files(sessions, records), *files]))
