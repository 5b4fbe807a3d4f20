"""Taking a secret out of one text, or out of a file of text."""

import codecs
import re
from collections.abc import Callable, Collection, Container, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import NamedTuple
from unicodedata import normalize

from dsh_gc.dsh.logs.notices import NOTICES
from dsh_gc.model.secrets import Known, Reach, Span, length_of, run_at, runs_of, spans
from dsh_gc.model.settings import SHORTEST_TO_ERASE
from dsh_gc.scan.decoding.streams import peek
from dsh_gc.scan.lookups.wanted import Wanted

MARK = "[redacted]"
_LONG_TITLE, _LONGEST_TITLE = 36, 200  # DSH ends one at 40 bytes, or after five words
_DIGEST = re.compile(r"(?:(?<=[\\/])[0-9a-f]{2}([\\/]+))?([0-9a-fA-F]{64})")
_NAMES = re.compile(
    r"(?P<id>[0-9a-f]{64}|(?P<uuid>[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}))"
    r"|session-[0-9a-f]{12}[\\/]+[0-9a-f]{12}-[\w.~-]+|dsh-subprocess-[0-9]+-[0-9]+-[\w.-]+"
    rf"|(?P<mark>{re.escape(MARK)})"
)
_REST_OF_PATH = re.compile(r"""[^\s"'?&=,;\u3000-\u303f\uff00-\uffef]{0,1024}""")
# A line's end as a tool or an escape spells it, and what a tool puts before the next line.
BREAK = r"(?:\r?\n|(?:\\+r)?\\+n)(?: *[0-9]+(?:: ?|  |\t)|Line [0-9]+: |\+)??"
_ESCAPED = {"\t": "t", "\r": "r", '"': '"', "\\": r"\\", "/": "/"}
_END_OF_TITLE = re.compile(r"(?:…|\.\.\.)?(?: \([0-9]+\))*\Z")


class Met(NamedTuple):
    match: str
    text: str
    span: Span  # of what was looked for
    may_be_cut_short: bool


@dataclass(frozen=True)
class Eraser:
    """It leaves alone the ids and the paths that a conversation finds its files by."""

    wanted: Wanted | None
    ids: Container[str]  # of sessions, as bare UUIDs, and of attachments
    matches: Collection[str] = ()  # all that it will meet, once that is known
    digests: Mapping[str, str | None] = field(default_factory=dict)  # new for old. None: it is gone
    on_match: Callable[[Met], None] = lambda met: None

    def may_change(self, event: bytes) -> bool:
        return self.names_a_file(event) or bool(self.wanted and self.wanted.may_be_in_events(event))

    def names_a_file(self, event: bytes) -> bool:
        return any(digest.encode() in event for digest in self.digests)

    def __call__(self, text: str, is_title: bool = False) -> str:
        return self._without(text, self._found(text, is_title), is_title)

    def title(self, title: str) -> str:
        return self._without(title, [*self._found(title, True), *self._cut_short(title)], True)

    def _without(self, text: str, found: list[Span], is_title: bool) -> str:
        parts, done = list[str](), 0
        for start, end in self._spans(text, found, is_title) if found else ():
            parts += (text[done:start], MARK) if start >= done else ()
            done = end
        text = "".join(parts) + text[done:]
        return _DIGEST.sub(self._renamed, text) if self.digests else text

    def _cut_short(self, title: str) -> Iterator[Span]:
        """DSH cuts a long title short, and so may have left the start of a match at its end."""
        is_long = len(title.encode(errors="replace")) >= _LONG_TITLE or title.count(" ") >= 4
        end = next(_END_OF_TITLE.finditer(title)).start()
        for start in range(max(end - _LONGEST_TITLE, 0), end) if is_long else ():
            rest, span = title[start:end].lower(), (start, end)
            matches = self._starts.get(rest[:SHORTEST_TO_ERASE], ())
            is_cut = any(
                one.startswith(rest) and one != rest and not (start and one in self._lone_lines)
                for one in matches
            )
            if is_cut and run_at(title, span) == span:
                yield span

    def file(self, chunks: Iterator[bytes]) -> Iterator[bytes]:
        """All its other bytes stay as they are, in any encoding that spells ASCII as ASCII."""
        head, chunks = peek(chunks)
        marks = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
        encoding = marks.get(head[:2], "utf-8")
        errors = "surrogateescape" if encoding == "utf-8" else "surrogatepass"
        for text in self._blocks(codecs.iterdecode(chunks, encoding, errors)):
            yield self(text).encode(encoding, errors)

    def _blocks(self, texts: Iterable[str]) -> Iterator[str]:
        """Cut between words, and never inside a match."""
        held, margin = "", 16384 + 8 * (length_of(self.wanted.secret) if self.wanted else 0)
        for text in texts:
            if len(held := held + text) > 16 * margin:
                cut = len(held) - margin
                cut = max(
                    held.rfind("\n", cut - margin, cut),
                    held.rfind(" ", cut - margin, cut),
                    cut - margin,
                )
                near = cut - 2 * margin
                inside = (
                    start for start, end in self._found(held[near:]) if end + near + 512 > cut
                )
                cut = min([cut, *(start + near - 512 for start in inside)])
                yield held[:cut]
                held = held[cut:]
        yield held

    def _spans(self, text: str, found: list[Span], is_title: bool) -> Iterator[Span]:
        """In order. One that lies in another is no match of its own."""
        notices, done = [one.span() for notice in NOTICES for one in notice.finditer(text)], 0
        for (start, end), span in runs_of(text, found, self.wanted.spared if self.wanted else ()):
            if end > done and not any(
                a < end and start < b for a, b in chain(notices, self._names(text, start, end))
            ):
                self.on_match(Met(text[start:end], text, span, is_title))
                yield start, (done := end)

    def _found(self, text: str, is_title: bool = False) -> list[Span]:
        if not self.wanted:
            return []
        found = list(spans(text, self.wanted.secret, self.wanted.match_case))
        found += (one.span() for one in self._spellings.finditer(text)) if self._spellings else ()
        if is_title and self._text:  # in which DSH has made all spaces single
            found += spans(text, " ".join(self._text.split()), self.wanted.match_case)
        return sorted(set(found))

    def _names(self, text: str, start: int, end: int) -> Iterator[Span]:
        """Those in the word around a match, each with the path that leads to it."""
        first = start - _length(text[max(start - 1024, 0) : start][::-1])
        word = text[first : end + _length(text[end : end + 1024])]
        for name in _NAMES.finditer(word):
            if not name["id"] or name["id"] in self.ids:
                is_in_path = word[: name.start()].endswith(("/", "\\")) and not (
                    name["mark"] or name["uuid"]
                )
                path = re.search(r"[\\/]", word) if is_in_path else None
                yield first + (path or name).start(), first + name.end()

    def _renamed(self, found: re.Match[str]) -> str:
        if (old := found[2].lower()) not in self.digests:
            return found[0]
        new = self.digests[old]
        return MARK if not new else (new[:2] + found[1] if found[1] else "") + new

    @cached_property
    def _text(self) -> str | None:
        """The one that the user gave."""
        secret = self.wanted and self.wanted.secret
        secret = secret.sought if isinstance(secret, Known) else secret
        return secret if isinstance(secret, str) else None

    @cached_property
    def _spellings(self) -> re.Pattern[str] | None:
        """For a text that JSON, code or a tool would spell in another way."""
        if not (self.wanted and (secret := self._text)):
            return None
        if secret.isascii() and not re.search(r'[\t\r\n"\\/]', secret):
            return None
        forms = dict.fromkeys([secret, normalize("NFD", secret)])
        pattern = "|".join("".join(map(_spelled, form)) for form in forms)
        return re.compile(pattern, re.NOFLAG if self.wanted.match_case else re.IGNORECASE)

    @cached_property
    def _lone_lines(self) -> set[str]:
        """Those that count only with no other text, and so only at the start of a title."""
        secret = self.wanted and self.wanted.secret
        keys = secret.keys if isinstance(secret, Known) else {}
        return {key.lower() for key, reach in keys.items() if reach is Reach.ALONE}

    @cached_property
    def _starts(self) -> dict[str, list[str]]:
        """Each match by its first letters."""
        starts: dict[str, list[str]] = {}
        for match in map(as_title, self.matches):
            starts.setdefault(match[:SHORTEST_TO_ERASE], []).append(match)
        return starts


def as_title(text: str) -> str:
    """For comparing with one: DSH makes its spaces single, and may change its case."""
    return " ".join(text.split()).lower()


def _length(text: str) -> int:
    return next(_REST_OF_PATH.finditer(text)).end()


def _spelled(letter: str) -> str:
    if letter == "\n":
        return BREAK
    if letter in _ESCAPED:
        return rf"(?:\\{{1,7}}{_ESCAPED[letter]}|{re.escape(letter)})"
    if letter.isascii():
        return re.escape(letter)
    units = letter.encode("utf-16-be", "surrogatepass").hex(" ", 2).split()
    return "(?:{}|{})".format(letter, "".join(rf"\\{{1,4}}u(?i:{unit})" for unit in units))
