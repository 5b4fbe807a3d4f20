"""The forks and side chats in which nothing was said."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import islice

from dsh_gc.base.paths import segments
from dsh_gc.dsh.logs.events import MESSAGE_ROLES
from dsh_gc.dsh.logs.lines import event_type
from dsh_gc.dsh.logs.messages import has_users_message
from dsh_gc.dsh.logs.offloads import NOT_UNDERSTOOD
from dsh_gc.dsh.logs.relocation import placeless
from dsh_gc.dsh.names import generation, log_version
from dsh_gc.mark.graph import sources
from dsh_gc.model.home.conversations import Conversation
from dsh_gc.model.home.graph import Edge
from dsh_gc.model.home.mark import Mark
from dsh_gc.model.home.nodes import Session
from dsh_gc.rewrite.comparing import has_every_turn
from dsh_gc.scan.decoding.streams import whole_lines_of
from dsh_gc.scan.lookups.validity import log_fault

_SOMETHING_SAID = ("assistant/", "command/", "feedback/", "goal/", "schedule/")


def unused_forks(mark: Mark, conversations: Sequence[Conversation]) -> list[Conversation]:
    """Each has a source that DSH opens, that has all its messages, and that is not among them."""
    opens = cache(lambda source: source.is_intact and not log_fault(source.log.path))
    found = {one: _source(mark, one.head) for one in conversations if not one.subagents}
    needed = set(found.values())
    return [
        one for one, source in found.items() if source and one.head not in needed and opens(source)
    ]


def _source(mark: Mark, fork: Session) -> Session | None:
    """Unless the fork has anything of its own."""
    logs = [one.path for one in fork.files if generation(segments(one.path)[-1]) is not None]
    for source in sources(mark.graph, fork, {Edge.FORK}):
        if isinstance(source, Session) and source.listed:
            with suppress(OSError, *NOT_UNDERSTOOD):
                if all(_is_all_in(log, fork, source.log.path) for log in logs):
                    return source
    return None


def _is_all_in(log: str, fork: Session, source: str) -> bool:
    """One that was shrunk or redacted no longer has all that its fork has."""
    seed = max(_seed_ends(whole_lines_of(log)), default=fork.header and fork.header.seed_length)

    def own() -> Iterator[bytes]:
        return islice(whole_lines_of(log), 1 + (seed or 0), None)

    if has_users_message(own()) or any(
        event_type(one).startswith(_SOMETHING_SAID) for one in own()
    ):
        return False
    if log_version(log) != log_version(source):
        return has_every_turn(whole_lines_of(source), whole_lines_of(log))
    theirs = _messages(whole_lines_of(source))
    return all(
        one == next(theirs, None) for one in _messages(islice(whole_lines_of(log), 1 + (seed or 0)))
    )


def _messages(lines: Iterable[bytes]) -> Iterator[object]:
    events = (placeless(line) for line in lines if event_type(line) in MESSAGE_ROLES)
    return (one["data"] | {"stream": None} if isinstance(one, dict) else one for one in events)


def _seed_ends(lines: Iterable[bytes]) -> Iterator[int]:
    for number, line in enumerate(lines):
        if event_type(line) == "session/end-seed" and json.loads(line)["data"].get("inherited"):
            yield number
