"""What the selectors of an import ask about a conversation, and no manifest says."""

from collections.abc import Iterator

from dsh_gc.dsh.logs.messages import has_users_message
from dsh_gc.dsh.logs.outline import outline_of
from dsh_gc.dsh.names import generation
from dsh_gc.model.archive import Archive, PackedConversation
from dsh_gc.rewrite.sources import SourceReader
from dsh_gc.rewrite.streaming import skimmed_lines


class Contents:
    """A member is read only when a question needs it."""

    def __init__(self, archive: Archive, reader: SourceReader) -> None:
        self._archive, self._reader = archive, reader

    def size(self, packed: PackedConversation) -> int:
        return sum(self._archive.members[member].size for member in _members(packed))

    def last_event(self, packed: PackedConversation) -> int | None:
        try:
            times = [outline_of(self._lines(log)).last_event for log in _logs(packed)]
        except (ValueError, StopIteration):
            return None
        return None if None in times else max(filter(None, times), default=None)

    def is_empty(self, packed: PackedConversation) -> bool:
        is_damaged = any(session.is_damaged for session in packed.sessions)
        return not (is_damaged or any(has_users_message(self._lines(one)) for one in _logs(packed)))

    def has_text(self, packed: PackedConversation, text: str, match_case: bool) -> bool:
        from dsh_gc.scan.lookups.texts import search_stream
        from dsh_gc.scan.lookups.wanted import wanted_for

        wanted, logs = wanted_for(text, match_case), set(_logs(packed))
        return any(
            search_stream(
                wanted,
                self._lines(one) if one in logs else self._reader.read(self._archive.source(one)),
            )
            for one in _members(packed)
        )

    def _lines(self, member: str) -> Iterator[bytes]:
        with self._reader.open(self._archive.source(member)) as log:
            yield from skimmed_lines(log)


def _logs(packed: PackedConversation) -> list[str]:
    files = (file for session in packed.sessions for file in session.files.items())
    return [member for name, member in files if generation(name) is not None]


def _members(packed: PackedConversation) -> set[str]:
    members = {member for session in packed.sessions for member in session.files.values()}
    return members.union(one.member for one in packed.attachments).union(
        one.member for one in packed.spills
    )
