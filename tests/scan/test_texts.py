"""Looking for a text in a stream, however that is cut."""

from itertools import pairwise

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from dsh_gc.scan.texts import _FoundError, _TextSearch


@given(
    st.text("ab", max_size=12), st.text("ab", min_size=1, max_size=6), st.lists(st.integers(0, 12))
)
@example("babbab", "abba", [2, 3, 3, 4])  # four chunks, and an empty one among them
def test_a_text_is_found_in_chunks_just_when_it_is_in_the_whole(whole, text, cuts):
    chunks = [whole[start:end].encode() for start, end in pairwise([0, *sorted(cuts), None])]
    search = _TextSearch([text.encode()])
    if text in whole:
        with pytest.raises(_FoundError):
            search.read(chunks)
    else:
        assert not search.read(chunks)


@pytest.mark.parametrize("size", range(1, 16))
def test_a_long_spelling_is_found_across_any_cut_beside_a_short_one(size):
    whole = b"0123456789abcdef"
    chunks = [whole[at : at + size] for at in range(0, len(whole), size)]
    for at in range(len(whole) - 3):
        with pytest.raises(_FoundError):
            _TextSearch([b"?", whole[at : at + 4]]).read(chunks)
