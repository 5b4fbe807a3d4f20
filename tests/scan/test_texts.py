"""Looking for a text in a file, however that is cut, spelled or cased."""

import json
from itertools import pairwise
from unicodedata import normalize

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from dsh_gc.model.secrets import spans
from dsh_gc.scan.lookups.texts import _TextSearch
from dsh_gc.scan.lookups.wanted import wanted_for

# With letters whose other case has another length, and ones that JSON escapes.
LETTERS = 'aAbsSß\u1e9e\u017fk\u212aéÉΣσς密"\\,/'


def finds(text, content, cuts=(), match_case=False, log=False):
    search = _TextSearch(wanted_for(text, match_case))
    search.read([content[a:b] for a, b in pairwise([0, *sorted(cuts), None])], log=log)
    return bool(search.sightings)


def event(kind, data, **how):
    return json.dumps({"type": kind, "seq": 0, "data": data}, separators=(",", ":"), **how).encode()


texts, cuts = st.text(LETTERS, min_size=1, max_size=3), st.lists(st.integers(0, 90), max_size=4)


@given(st.text("ab", max_size=12), st.text("ab", min_size=1, max_size=6), cuts)
@example("babbab", "abba", [2, 3, 3, 4])  # four chunks, and an empty one among them
def test_a_text_is_found_in_chunks_just_when_it_is_in_the_whole(whole, text, cuts):
    assert finds(text, whole.encode(), cuts) == (text in whole)


@given(st.text(LETTERS, max_size=10), texts, cuts, st.booleans(), st.booleans())
def test_a_message_has_a_text_just_when_it_does_with_case_folded(said, text, cuts, ascii, case):
    said = said.replace("\\", "")  # or it could be read as JSON too
    content = [{"type": "text", "text": f"\0{said}"}]
    line = event("todo/write", {"content": content}, ensure_ascii=ascii) + b"\n"
    part, whole = normalize("NFC", text), normalize("NFC", said)
    expected = part in whole if case else part.casefold() in whole.casefold()
    assert finds(text, line, cuts, case, log=True) == expected


@given(st.binary(max_size=8), st.text(LETTERS, min_size=1, max_size=6), st.binary(max_size=8))
def test_bytes_that_are_no_text_hide_nothing_beside_them(before, text, after):
    content = b"x" + before + b" " + text.upper().encode() + b" " + after
    assert finds(text, content)
    assert finds(text, content, log=True)


@pytest.mark.parametrize("size", range(1, 12))
@pytest.mark.parametrize("kind", ["assistant/message", "assistant/attempt"])
def test_an_answer_is_found_however_its_stream_was_split(kind, size):
    said = 'it is "Pa,ss\\wörd" now'
    pieces = [said[at : at + size] for at in range(0, len(said), size)]
    stream = [{"type": "text-chunks", "index": 0, "texts": pieces}]
    line = event(kind, {"turn": 1, "step": 1, "stream": stream}, ensure_ascii=False) + b"\n"
    assert finds('"pa,ss\\WÖRD"', line, log=True)
    assert not finds("pass", line, log=True)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_is_searched_as_windows_saves_it(encoding):
    assert finds("密码 one\ntwo", "我的密码 One\r\nTwo\r\n".encode(encoding), [3])


@given(st.lists(st.sampled_from(["ß", "a", "ﬃ", "x" * 70, "y" * 5000, "S"]), max_size=12))
def test_a_place_is_that_in_the_text_however_folding_lengthens_it(parts):
    text = "".join(parts)
    assert list(spans(text, "A")) == [(at, at + 1) for at, one in enumerate(text) if one == "a"]
