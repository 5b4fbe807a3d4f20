"""A session with all its subagents, which users know as one conversation."""

from collections.abc import Sequence
from dataclasses import dataclass

from dsh_gc.model.home.nodes import Session


@dataclass(frozen=True, eq=False)
class Conversation:
    sessions: tuple[Session, ...]  # the head first, and every parent before its children

    @property
    def head(self) -> Session:
        return self.sessions[0]

    @property
    def ids(self) -> set[str]:
        return {session.id for session in self.sessions}

    @property
    def subagents(self) -> int:
        return len(self.ids) - 1

    @property
    def last_event(self) -> int | None:
        """Unknown if it is unknown for any member."""
        times = [session.last_event for session in self.sessions]
        return None if None in times else max(filter(None, times))


def members(conversations: Sequence[Conversation]) -> list[Session]:
    return [session for conversation in conversations for session in conversation.sessions]
