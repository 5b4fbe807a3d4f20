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
