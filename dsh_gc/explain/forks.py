"""The forks and side chats in which nothing was said."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice

from dsh_gc.base.paths import segments
from dsh_gc.dsh.logs.lines import event_type
from dsh_gc.dsh.logs.messages import has_users_message
from dsh_gc.dsh.names import generation
from dsh_gc.mark.graph import sources
from dsh_gc.model.home.conversations import Conversation
from dsh_gc.model.home.graph import Edge
from dsh_gc.model.home.mark import Mark
from dsh_gc.model.home.nodes import Session
from dsh_gc.rewrite.comparing import has_every_turn
from dsh_gc.scan.decoding.streams import whole_lines_of
from dsh_gc.scan.lookups.validity import log_fault


def unused_forks(mark: Mark, conversations: Sequence[Conversation]) -> list[Conversation]:
    """Each has a source that DSH opens, that has all its turns, and that is not among them."""
    found = {one: _source(mark, one.head) for one in conversations if not one.subagents}
    needed = set(found.values())
    return [one for one, source in found.items() if source and one.head not in needed]


def _source(mark: Mark, fork: Session) -> Session | None:
    """Unless the fork has anything of its own."""
    logs = [one.path for one in fork.files if generation(segments(one.path)[-1]) is not None]
    for source in sources(mark.graph, fork, {Edge.FORK}):
        if isinstance(source, Session) and source.listed and source.is_intact:
            with suppress(OSError, ValueError, LookupError, TypeError, RecursionError):
                if all(_is_all_in(log, fork, source) for log in logs):
                    return None if log_fault(source.log.path) else source
    return None


def _is_all_in(log: str, fork: Session, source: Session) -> bool:
    inherited = max(
        _seed_ends(whole_lines_of(log)), default=fork.header and fork.header.seed_length
    )
    own = islice(whole_lines_of(log), 1 + (inherited or 0), None)
    return not has_users_message(own) and has_every_turn(
        whole_lines_of(source.log.path), whole_lines_of(log)
    )


def _seed_ends(lines: Iterable[bytes]) -> Iterator[int]:
    for number, line in enumerate(lines):
        if event_type(line) == "session/end-seed" and json.loads(line)["data"].get("inherited"):
            yield number
