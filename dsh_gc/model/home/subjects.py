"""Which session a path belongs to, so that a message about a log can give its title."""

from collections.abc import Iterable

from dsh_gc.base.paths import above, extended
from dsh_gc.model.home.nodes import Session
from dsh_gc.model.runs.trash import Trash


class Subjects:
    """It forgets nothing, since a receipt speaks of places that its run has emptied."""

    def __init__(self) -> None:
        self._by_path: dict[str, Session] = {}
        self._by_id: dict[str, Session] = {}

    def learn(self, sessions: Iterable[Session], trash: Trash) -> None:
        origins = {item.trashed: item.path for run in trash.runs for item in run.items}
        for session in sorted((*sessions, *trash.sessions), key=lambda one: not one.listed):
            self._by_id.setdefault(session.id, session)
            self._by_path.setdefault(session.path, session)
            if not session.is_earlier_log:  # whose session is still in its place
                self._by_path.setdefault(origins.get(session.path, session.path), session)
        heads = {(session.run, session.id): session for session in trash.sessions}
        for journal, items, *_ in trash.runs:
            ids = {path: one.id for one in journal.conversations for path in one.paths}
            for item in items:
                if head := heads.get((journal.run, ids.get(item.path, ""))):
                    self._by_path.setdefault(item.trashed, head)

    def at(self, path: str) -> Session | None:
        path = extended(path)
        return next(filter(None, map(self._by_path.get, (path, *above(path)))), None)

    def by_id(self, id: str) -> Session | None:
        return self._by_id.get(id)

    def parents(self, session: Session) -> list[Session]:
        """Of a subagent: its parent, and the head of its conversation if that is another."""
        chain = {session.id: session}
        while session.is_subagent and session.parent in self._by_id and session.parent not in chain:
            session = self._by_id[session.parent]
            chain[session.id] = session
        above = list(chain.values())[1:]
        return [*above[:1], *above[1:][-1:]]
