"""The outline of a log that is about to be written, from as little of it as will do."""

from collections.abc import Iterator
from contextlib import closing
from itertools import chain, islice
from typing import IO, NamedTuple

from dsh_gc.base.threads import ahead
from dsh_gc.dsh.logs.lines import event_type
from dsh_gc.dsh.logs.outline import OUTLINED, Outline, outline_of
from dsh_gc.model.runs.sources import Rewrite
from dsh_gc.rewrite.streaming import is_compressed, skimmed, whole_lines
from dsh_gc.scan.decoding.frames import CHUNK, MAGIC, first_record
from dsh_gc.scan.decoding.search import positions
from dsh_gc.scan.decoding.streams import chunks_of, stream_of

_LONGEST_LINE = 1 << 20  # a longer one may be passed over
_END = 16  # the last prompt is mostly in the last sixteenth of a log


class Known(NamedTuple):
    """What an archive tells of a log."""

    title: str
    length: int


def outline_after(rewrite: Rewrite, log: IO[bytes], known: Known | None) -> Outline:
    """Raises ValueError or StopIteration if the header is damaged.

    A title can be anywhere in a log. If it is known already, only the last prompt is looked for.
    """
    if rewrite.events is not None:
        taken = islice(whole_lines(log), 1 + rewrite.events)
        return outline_of(chain(taken, rewrite.ending.splitlines()))
    compressed, edit = is_compressed(log), rewrite.edit or bytes
    if known and not rewrite.edit:
        header = first_record(log, compressed)
        log.seek(known.length - known.length // _END)
        end = _outlined(_from_next_frame(log, compressed), compressed)
        found = outline_of(chain([header], end))
        if found.last_prompt:
            return found._replace(title=found.title or known.title)
        log.seek(0)
    lines = _outlined(log, compressed)
    return outline_of(edit(one) if event_type(one) == "session/title" else one for one in lines)


def _from_next_frame(log: IO[bytes], compressed: bool) -> IO[bytes]:
    """What only looks like the start of one gives no text."""
    start = log.read(CHUNK)
    skipped = max(start.find(MAGIC if compressed else b"\n"), 0)
    return stream_of(chain([start[skipped:]], chunks_of(log)))


def _outlined(log: IO[bytes], compressed: bool) -> Iterator[bytes]:
    """The first line, the last, and among a few others all that an outline depends on."""
    rest, firsts = b"", [0]
    with closing(ahead(skimmed(log, compressed))) as chunks:
        for chunk in chunks:
            text = rest + chunk
            end = text.rfind(b"\n") + 1
            rest = text[end:] if len(text) - end < _LONGEST_LINE else b" "  # no event starts so
            if end:
                found = (at for kind in OUTLINED for at in positions(text, kind, 0, end - 1))
                starts = {text.rfind(b"\n", 0, at) + 1 for at in (*firsts, *found, end - 1)}
                yield from (text[at : text.index(b"\n", at) + 1] for at in sorted(starts))
                firsts = []
