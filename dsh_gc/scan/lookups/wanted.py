"""What a search looks for. A quick look at the bytes tells where it cannot be."""

import re
from collections.abc import Container, Iterable, Iterator, Mapping
from unicodedata import normalize

import stringzilla

from dsh_gc.model.keys import FORMS, Keys, is_key_at
from dsh_gc.model.secrets import (
    ANCHOR,
    Known,
    Reach,
    Secret,
    Span,
    runs_of,
    spans,
)

_MAY_BE_ESCAPED = re.compile(r'[\x00-\x1f"\\/\ud800-\udfff]')
_ESCAPED_LETTER = re.compile(rb"\\u(?!00[01])[0-9a-fA-F]{4}")
_PIECES = (b'"texts":[', b'"args":[')
_JOINTS = b'",\\\n'
# Streams that no whole copy follows: an abandoned answer, and rows of the oldest formats.
_ONLY_PIECES = (b'assistant/attempt"', b'assistant/chunk"', b'-chunks","seq0"')
_KEY_ANCHORS = [(form, form.anchor.encode()) for form in FORMS]


class Wanted:
    secret: Secret
    match_case = False
    spared: Container[str] = ()  # matches that the user wants to keep
    as_in_a_scan: Secret | None = None  # the secret for which a scan would look for just this

    def spans_in(self, text: str) -> Iterator[Span]:
        found = spans(text, self.secret, self.match_case)
        return (span for _, span in runs_of(text, found, self.spared)) if self.spared else found

    def is_given_in(self, text: str) -> bool:
        """Just as the user gave it."""
        return any(self.spans_in(text))

    def may_be_in_events(self, lines: bytes) -> bool:
        raise NotImplementedError

    def may_be_in_text(self, text: bytes) -> bool:
        raise NotImplementedError


def wanted_for(secret: Secret, match_case: bool = False, spared: Container[str] = ()) -> Wanted:
    sought, keys = secret if isinstance(secret, Known) else Known(secret, {})
    plain = _AnyKey() if isinstance(sought, Keys) else _Text(sought, match_case)
    wanted = _WithKeys(keys, plain) if keys else plain
    wanted.spared = spared
    wanted.as_in_a_scan = None if match_case or spared else secret
    return wanted


class _Text(Wanted):
    secret: str

    def __init__(self, given: str, match_case: bool) -> None:
        self._given, self.match_case = given.replace("\r\n", "\n"), match_case
        self.secret = text = normalize("NFC", self._given.strip())
        # JSON spells these parts in one way, short of `\\uXXXX`. macOS decomposes accents.
        forms = {self._given.strip(), text, normalize("NFD", text)}
        self._anchors = {max(_MAY_BE_ESCAPED.split(form), key=len).encode() for form in forms}
        self._squeezed = {anchor.translate(None, _JOINTS) for anchor in self._anchors}

    def is_given_in(self, text: str) -> bool:
        return self._given in text

    def may_be_in_events(self, lines: bytes) -> bool:
        return (
            _has(lines, self._anchors)
            or _has_escapes(lines)
            or _has_only_pieces(lines)
            or _has(b"".join(_streams(lines)).translate(None, _JOINTS), self._squeezed)
        )

    def may_be_in_text(self, text: bytes) -> bool:
        return _has(text.translate(None, _JOINTS), self._squeezed) or _has_escapes(text)


class _AnyKey(Wanted):
    secret: Keys = Keys.ANY

    def may_be_in_events(self, lines: bytes) -> bool:
        return _has_key(lines) or _has_only_pieces(lines)

    def may_be_in_text(self, text: bytes) -> bool:
        return _has_key(text.replace(b'"\n"', b""))


class _WithKeys(Wanted):
    def __init__(self, keys: Mapping[str, Reach], sought: _Text | _AnyKey) -> None:
        self.secret = Known(sought.secret, keys)
        self.match_case, self._sought = sought.match_case, sought
        self._anchors = {end.encode() for key in keys for end in (key[:ANCHOR], key[-ANCHOR:])}

    def may_be_in_events(self, lines: bytes) -> bool:
        return self._sought.may_be_in_events(lines) or self._has_anchor(lines)

    def may_be_in_text(self, text: bytes) -> bool:
        return self._sought.may_be_in_text(text) or self._has_anchor(text)

    def _has_anchor(self, text: bytes) -> bool:
        return any(stringzilla.find(text, anchor) >= 0 for anchor in self._anchors)


def _has_key(text: bytes) -> bool:
    for form, anchor in _KEY_ANCHORS:
        at = -1
        while (at := stringzilla.find(text, anchor, at + 1)) >= 0:
            if is_key_at(form, text[max(at - 6, 0) : at + 512].decode("latin-1"), min(at, 6)):
                return True
    return False


def _has_only_pieces(lines: bytes) -> bool:
    return any(stringzilla.find(lines, marker) >= 0 for marker in _ONLY_PIECES)


def _has(text: bytes, parts: Iterable[bytes]) -> bool:
    return any(not part or stringzilla.utf8_uncased_search(text, part) >= 0 for part in parts)


def _has_escapes(text: bytes) -> bool:
    at = stringzilla.find(text, b"\\u")
    return at >= 0 and _ESCAPED_LETTER.search(text, at) is not None


def _streams(lines: bytes) -> Iterator[bytes]:
    for marker in _PIECES:
        end = 0
        while end >= 0 and (start := stringzilla.find(lines, marker, end)) >= 0:
            end = lines.find(b"\n", start)
            yield lines[start:] if end < 0 else lines[start:end]
