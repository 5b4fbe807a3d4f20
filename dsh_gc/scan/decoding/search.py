"""Finding references in a stream of text, at close to the speed of memory.

Each window of text is copied with every hex digit turned into `0`. A digest is then a fixed
string, which a plain search finds. JSON is parsed only around what was found.
"""

import json
import re
from collections import deque
from collections.abc import Container, Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise

import stringzilla

from dsh_gc.dsh.logs.sessions import event_time, parse_header
from dsh_gc.model.home.nodes import Findings, Header, SpillName
from dsh_gc.model.home.references import Attached, AttachedSet, pack_digests
from dsh_gc.model.settings import KEPT_TURNS

# Every hit sees this much text on each side, wherever the stream happened to be cut.
BEHIND, AHEAD = 1024, 8192
STEP = 64 << 10

# Past this many digests in one file, only those that the store has are remembered.
MAX_MENTIONS = 250_000

MAX_UUIDS = 100_000

_HEX_AS_ZERO = bytes.maketrans(b"123456789abcdefABCDEF", b"0" * 21)
_DIGEST = b"0" * 64
_RUN = re.compile(b"0*")
_SPILL_FOLDER = b"s0ssion-" + b"0" * 12

_ATTACHED = b'"attachmentId":"sha256:'
_ATTACHED_SPACED = re.compile(rb'"attachmentId"\s*:\s*"sha256:\Z')
_SPILLED_IMAGE = re.compile(rb'\[Image: "[^"\n]*\Z')
_SPILL = re.compile(rb"session-(\w{12})(?:[\\/]|%2f|%5c|u002f|u005c){1,64}([0-9a-f]{12})-", re.I)
_SHELL_OUTPUT_NAME = b"dsh-subprocess-".translate(_HEX_AS_ZERO)
_SHELL_OUTPUT = re.compile(rb"dsh-subprocess-[0-9]{1,10}-[0-9]{1,10}-([0-9a-f]{12})-")
_ANNOUNCEMENT = re.compile(rb'full output: [^]"\n]*\Z')
_NOTICE = re.compile(rb'(?:stored at: |locator\\": ?\\")[^"\n]*\Z')
_UUID = b"00000000-0000-0000-0000-000000000000"
_OFFLOAD_TYPE = b'image/offload"'
_PATH_START = re.compile(r"(?:^|[\s(=`'])(?=/[^/]|[A-Za-z]:[\\/])")
_TITLE_TYPE = b'session/title"'
_TITLE = re.compile(rb'session/title"[^\n]{0,200}?"title":\s*"((?:[^"\\\n]|\\u....|\\.){0,1000})')
_EVENT = re.compile(rb'\n\{"type": ?"[^"]{1,200}", ?"seq0?": ?\d{1,20}, ?"time0?": ?(\d{1,20})')
_TURN_TYPE = b'turn/start","seq":'
_TURN = re.compile(_TURN_TYPE + rb'\d{1,20},"time":(\d{1,20})')
_MESSAGE_START = b'"role":"user","id":"'
_MESSAGE = re.compile(_MESSAGE_START + rb'([\w-]{1,200})"')
_DELIVERY_TYPE = b'/delivery-accepted"'
_DELIVERY = re.compile(_DELIVERY_TYPE + rb'[^\n]{0,200}?"sessionId":\s*"([\w.~-]{1,200})"')
_SNAPSHOT_ID = re.compile(rb'"id":\s*"([\w.~-]{1,200})"')


_decode_json = json.JSONDecoder().raw_decode


def windows(chunks: Iterable[bytes]) -> Iterator[tuple[bytes, int, int]]:
    """Overlapping pieces of a stream. Each byte lies between `start` and `end` of just one."""
    parts: list[bytes] = []
    start = length = 0
    for chunk in chunks:
        parts.append(chunk)
        length += len(chunk)
        if length >= start + STEP + AHEAD:
            text = b"".join(parts)
            end = length - AHEAD
            yield text, start, end
            start = min(end, BEHIND)
            parts, length = [text[end - start :]], start + AHEAD
    yield b"".join(parts), start, length


class Search:
    """Collects what one file yields, over all the streams that it holds."""

    def __init__(self, stored: Container[str], earlier: Findings | None = None) -> None:
        """Go on from `earlier` findings, if the file has only grown since."""
        self._stored = stored
        self._is_resumed = earlier is not None
        earlier = earlier or Findings()
        self._attached = set(earlier.attached)
        self._mentioned = set(earlier.mentions())
        self._spills = set(earlier.spills)
        self._header, self._title, self._last_event = (
            earlier.header,
            earlier.title,
            earlier.last_event,
        )
        self._has_offloads = earlier.has_offloads
        self._first_message, self._inherits_from = earlier.first_message, set(earlier.inherits_from)
        turns = earlier.last_turns or [(0, "")]
        self._turns = deque(((time, set(names.split())) for time, names in turns), KEPT_TURNS)
        self._uuids: set[bytes] = set()
        self._mention_limit = MAX_MENTIONS
        self.session_ids = set(earlier.session_ids)
        self.named_ids: set[str] = set()
        self.is_complete = True  # no mention was dropped
        self.ends_a_record = self._is_resumed

    def findings(self) -> Findings:
        return Findings(
            attached=AttachedSet.of(self._attached),
            mentioned=pack_digests(sorted(self._mentioned)),
            spills=tuple(sorted(self._spills)),
            session_ids=tuple(sorted(self.session_ids)),
            header=self._header,
            title=self._title,
            last_event=self._last_event,
            has_offloads=self._has_offloads,
            uuids=bytes.fromhex(b"".join(sorted(self._uuids)).replace(b"-", b"").decode()),
            named_ids=tuple(sorted(self.named_ids)),
            first_message=self._first_message,
            inherits_from=tuple(sorted(self._inherits_from)),
            last_turns=tuple(
                (time, " ".join(sorted(names))) for time, names in self._turns if self._header
            ),
        )

    def read(self, chunks: Iterable[bytes], *, log: bool = False, spill: bool = False) -> bool:
        """Search one stream, and say whether it starts with a session's header."""
        header = None
        for text, start, end in windows(chunks):
            if start == 0 and not self._is_resumed:
                header = self._read_head(text[:AHEAD])
                if log and header:
                    self._header, self._last_event = header, header.created
            zeroed = stringzilla.translate(text, _HEX_AS_ZERO)
            turns = _last_turns(text, start, end) if log else {}
            for first, after in pairwise([start, *turns, end]):
                if first in turns and first < after:
                    self._turns.append((turns[first], set()))
                self._find_digests(text, zeroed, first, after, spill)
                self._find_spills(text, zeroed, first, after)
            if log:
                self._find_title(text, start, end)
                self._find_last_event(text, start, end)
                self._find_ancestry(text, start, end)
                if self._attached and not self._has_offloads:
                    self._has_offloads = stringzilla.find(text, _OFFLOAD_TYPE) >= 0
            elif not (spill or header) and len(self._uuids) < MAX_UUIDS:
                found = positions(zeroed, _UUID, start, end)
                self._uuids.update(text[at : at + len(_UUID)].lower() for at in found)
            if text:
                self.ends_a_record = text.endswith(b"}\n")
        return header is not None

    def _read_head(self, head: bytes) -> Header | None:
        header = parse_header(head.partition(b"\n")[0]) if b'"session"' in head else None
        if header:
            self.session_ids.add(header.id)
        elif snapshot := _SNAPSHOT_ID.search(head):
            self.session_ids.add(snapshot[1].decode())
        return header

    def _find_digests(self, text: bytes, zeroed: bytes, start: int, end: int, spill: bool) -> None:
        first = zeroed.find(_DIGEST, start, end + 63)
        while first >= 0:
            after = _RUN.match(zeroed, first + 64).end()  # type: ignore[union-attr]
            starts_run = zeroed[first - 1 : first] != b"0"
            if starts_run:
                digest = text[first : first + 64].decode().lower()
                if after == first + 64 and (attached := _attachment(text, first, digest, spill)):
                    self._attached.add(attached)
                    self._turns[-1][1].add(digest[:12])
                else:
                    self._mentioned.add(digest)
            if after - 64 < end and (after > first + 64 or not starts_run):
                self._mentioned.add(text[after - 64 : after].decode().lower())
            first = zeroed.find(_DIGEST, after, end + 63)
        if len(self._mentioned) > self._mention_limit:
            self._mentioned = {digest for digest in self._mentioned if digest in self._stored}
            self._mention_limit = len(self._mentioned) + MAX_MENTIONS
            self.is_complete = False

    def _find_spills(self, text: bytes, zeroed: bytes, start: int, end: int) -> None:
        for position in positions(zeroed, _SPILL_FOLDER, start, end):
            if name := _SPILL.match(text, position):
                key = (name[1] + name[2]).decode().lower()
                notice = _NOTICE.search(text, max(position - BEHIND, 0), position)
                root = _folder_before(text, position)
                self._spills.add(SpillName(key, root, is_in_notice=notice is not None))
                self._turns[-1][1].add(key[-12:])
        for position in positions(zeroed, _SHELL_OUTPUT_NAME, start, end):
            if name := _SHELL_OUTPUT.match(text, position):
                announced = _ANNOUNCEMENT.search(text, max(position - BEHIND, 0), position)
                root = _folder_before(text, position)
                self._spills.add(
                    SpillName(name[1].decode(), root, bool(announced), bool(announced))
                )
                self._turns[-1][1].add(name[1].decode())

    def _find_title(self, text: bytes, start: int, end: int) -> None:
        for position in positions(text, _TITLE_TYPE, start, end):
            if title := _TITLE.match(text, position, position + AHEAD):
                with suppress(ValueError):
                    self._title = json.loads(f'"{title[1].decode(errors="replace")}"')

    def _find_ancestry(self, text: bytes, start: int, end: int) -> None:
        """After DSH 0.2.1, a fork's header no longer names its source."""
        for position in () if self._first_message else positions(text, _MESSAGE_START, start, end):
            if message := _MESSAGE.match(text, position):
                self._first_message = message[1].decode()
                break
        if self._header and self._header.is_seeded and not self._header.parent:
            found = (
                _DELIVERY.match(text, at) for at in positions(text, _DELIVERY_TYPE, start, end)
            )
            self._inherits_from.update(one[1].decode() for one in found if one)

    def _find_last_event(self, text: bytes, start: int, end: int) -> None:
        if start == 0 and self._is_resumed:  # the line break before this text was read last time
            text, end = b"\n" + text, end + 1
        if (position := stringzilla.rfind(text, b"\n{", start, min(end + 1, len(text)))) >= 0:
            event = _EVENT.match(text, position)  # if not, the age is unknown, and never guessed
            self._last_event = event_time(int(event[1])) if event else None


def positions(text: bytes, needle: bytes, start: int, end: int) -> Iterator[int]:
    limit = min(end + len(needle) - 1, len(text))
    while start < limit and (start := stringzilla.find(text, needle, start, limit)) >= 0:
        yield start
        start += 1


def _last_turns(text: bytes, start: int, end: int) -> dict[int, int]:
    """Where they start, in order, and their times."""
    turns: dict[int, int] = {}
    limit = min(end + len(_TURN_TYPE) - 1, len(text))
    while len(turns) < KEPT_TURNS and start < limit:
        if (limit := stringzilla.rfind(text, _TURN_TYPE, start, limit)) < 0:
            break
        if turn := _TURN.match(text, limit):
            turns[limit] = event_time(int(turn[1])) or 0
    return dict(reversed(turns.items()))


def _attachment(text: bytes, position: int, digest: str, spill: bool) -> Attached | None:
    """The reference around a digest, if that digest is attached and not just mentioned."""
    behind = max(position - BEHIND, 0)
    if text.endswith(_ATTACHED, 0, position) or (
        text.endswith(b'"sha256:', 0, position) and _ATTACHED_SPACED.search(text, behind, position)
    ):
        opening = max(text.rfind(b"{", behind, position), behind)
        closing = text.find(b"}", position, position + 2048)
        # The first brace mostly ends the block, unless a name has one or an object is nested.
        return (
            _parse_block(text[opening : closing + 1], digest)
            or _parse_block(text[opening : position + 2048], digest)
            or Attached(digest)  # with no name, it holds every link of its file
        )
    if spill and _SPILLED_IMAGE.search(text, behind, position):
        return Attached(digest, is_image=True)
    return None


@lru_cache(256)  # DSH logs most blocks twice
def _parse_block(block: bytes, digest: str) -> Attached | None:
    try:
        fields = _decode_json(block.decode(errors="replace"))[0]
        if fields["attachmentId"] != "sha256:" + digest:
            return None
    except (ValueError, LookupError, TypeError, RecursionError):
        return None
    name, width, height = fields.get("name"), fields.get("width"), fields.get("height")
    name = name if isinstance(name, str) else ""
    length = fields["bytes"] if type(fields.get("bytes")) is int else None
    if type(width) is int and type(height) is int and 0 < width < 1e6 and 0 < height < 1e6:
        return Attached(digest, name, True, (width, height), length)
    is_image = False if name and "mediaType" not in fields else None
    return Attached(digest, name, is_image, None, length)


def _folder_before(text: bytes, position: int) -> str:
    """The absolute path that leads up to a spill's name, as far as prose lets us tell."""
    before = text[max(position - BEHIND, 0) : position].rpartition(b'"')[2].decode(errors="replace")
    path = _PATH_START.split(before)[-1]
    if not _PATH_START.match(path) or not path.endswith(("/", "\\")) or not path.isprintable():
        return ""
    return re.sub(r"[\\/]+", "/", path).rstrip("/")
