"""Enough of a conversation to know it by, read without waking it in DSH."""

from collections import deque
from contextlib import suppress

from dsh_gc.base.errors import UsageError
from dsh_gc.base.messages import Message
from dsh_gc.dsh.logs.lines import event_type
from dsh_gc.dsh.logs.messages import words_of
from dsh_gc.explain.thumbnails import largest_pictures
from dsh_gc.mark.graph import reach
from dsh_gc.model.answers.window import Glimpse, Words
from dsh_gc.model.home.graph import STRONG
from dsh_gc.model.home.mark import Mark
from dsh_gc.model.home.nodes import Image, Session
from dsh_gc.scan.decoding.frames import LimitError
from dsh_gc.scan.decoding.streams import Budget, lines_of

_AT_EACH_END, _LETTERS, _PICTURES = 2, 400, 12


def glimpse(mark: Mark, id: str, run: str | None) -> Glimpse:
    """With `run`, it is the copy in that run's trash."""
    survey = mark.survey
    sessions = survey.trash.purged if run else [one for one in survey.sessions if one.listed]
    if not (session := next((one for one in sessions if (one.id, one.run) == (id, run)), None)):
        raise UsageError(Message("unknown_session", id=id))
    images = [node for node in reach(mark.graph, [session], STRONG) if isinstance(node, Image)]
    return Glimpse(session, *_ends(session), largest_pictures(images, _PICTURES))


def _ends(session: Session) -> tuple[list[Words], int, list[Words]]:
    """Of a damaged log, it is the ends of what can be read."""
    first, last, count = list[Words](), deque[Words](maxlen=_AT_EACH_END), 0
    with suppress(LimitError):
        for line in Budget(session.log.path, session.log.size).metered(lines_of(session.log.path)):
            is_message = event_type(line) in ("user/message", "assistant/message")
            if is_message and (words := words_of(line)):
                count += 1
                (first if count <= _AT_EACH_END else last).append(_shortened(words))
    return first, count - len(first) - len(last), list(last)


def _shortened(words: Words) -> Words:
    return words._replace(text=words.text[:_LETTERS] + "…") if words.text[_LETTERS:] else words
