"""Packing loses nothing of a reference."""

from hypothesis import given
from hypothesis import strategies as st

from dsh_gc.model.home.references import Attached, AttachedSet

digests = st.sampled_from([letter * 64 for letter in "abcd"])
names = st.text(max_size=5) | st.just("cut \ud83d")
lengths = st.none() | st.integers()
sizes = st.none() | st.tuples(st.integers(1, 9999), st.integers(1, 9999))
references = st.builds(Attached, digests, names, st.just(True), sizes, lengths) | st.builds(
    Attached, digests, names, st.sampled_from([False, None]), st.none(), lengths
)


@given(st.lists(references, max_size=8))
def test_every_view_agrees_with_the_plain_references(plain):
    packed = AttachedSet.of(plain)
    assert (set(packed), bool(packed)) == (set(plain), bool(plain))
    assert sorted(packed.digests()) == sorted(one.digest for one in set(plain))
    assert set(packed.image_sizes()) == {(one.digest, one.size) for one in plain if one.size}
    assert set(packed.others) == {one for one in plain if not one.size}


def test_the_same_references_are_equal_in_whatever_order_they_came():
    plain = [
        Attached("a" * 64, f"{number}.png", is_image, size, length)
        for number in range(50)
        for is_image, size in [(True, (1, 2)), (True, None), (False, None), (None, None)]
        for length in (None, 7)
    ]
    assert AttachedSet.of(plain) == AttachedSet.of(reversed(plain))
