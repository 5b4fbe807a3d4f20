"""The reader, against logs whose references are known from how they were put together."""

import json
from itertools import pairwise
from random import Random

import pytest
import zstandard
from hypothesis import given, settings
from hypothesis import strategies as st

from dsh_gc.base.problems import Cause
from dsh_gc.sample.builder import frame, line
from dsh_gc.scan.decoding import frames, search
from dsh_gc.scan.decoding.reader import Task, read

pytestmark = pytest.mark.portable

digests = st.binary(min_size=32, max_size=32).map(bytes.hex)
names = st.text('ab{}"\\ 季度', min_size=1, max_size=8)
pieces = st.one_of(
    st.tuples(st.just("attached"), digests, names),
    st.tuples(st.just("mentioned"), digests, st.sampled_from(["path", "quoted", "upper"])),
    st.tuples(st.just("long run"), digests, st.sampled_from([1, 63, 64, 700, 20_000])),
    st.tuples(st.just("spill"), digests, st.sampled_from(["/", "\\", "\\\\", "%2F"])),
    st.tuples(st.just("title"), digests, names),
    st.tuples(st.just("filler"), digests, st.sampled_from([3, 1000, 9000])),
)


def compose(chosen):
    """Returns each line with the references in it, and the last title."""
    lines, title = [(line({"type": "session", "id": "s"}), set())], None
    for seq, (kind, digest, detail) in enumerate(chosen):
        event, expected = "user/message", set()
        if kind == "attached":
            data = {"attachment": {"attachmentId": f"sha256:{digest}", "name": detail, "more": {}}}
            expected = {("attached", digest, detail)}
        elif kind == "mentioned":
            quoted = json.dumps({"attachmentId": f"sha256:{digest}"}, separators=(",", ":"))
            data = {"path": f"/objects/{digest}.", "quoted": quoted, "upper": digest.upper()}[
                detail
            ]
            expected = {("mentioned", digest)}
        elif kind == "long run":
            data = digest + "7" * detail
            expected = {("mentioned", digest), ("mentioned", data[-64:])}
        elif kind == "spill":
            data = f"at: /tmp/session-{digest[:12]}{detail}{digest[12:24]}-bash.txt. Use"
            expected = {("spill", digest[:24])}
        elif kind == "title":
            event, data, title = "session/title", {"title": detail}, detail
        else:
            data = f"{digest[:63]} " * (detail // 64) + "z" * (detail % 64)
        lines.append(
            (line({"type": event, "seq": seq, "time": 1000 + seq, "data": data}), expected)
        )
    return lines, title


def references(findings):
    return (
        {("attached", one.digest, one.name) for one in findings.attached}
        | {("mentioned", digest) for digest in findings.mentions()}
        | {("spill", name.key) for name in findings.spills}
    )


def scan(folder, content, name="session.v4.jsonl.zstd", stored=()):
    (folder / name).write_bytes(content)
    return read(Task(str(folder / name), len(content), False, None), stored).findings


@settings(max_examples=150)
@given(
    chosen=st.lists(pieces, min_size=1, max_size=14),
    cuts=st.lists(st.floats(0, 1), max_size=12),
    buffer=st.sampled_from([1, 7, 64, 129, 4096, 1 << 18]),
    step=st.sampled_from([61, 1000, 1 << 16]),
    form=st.sampled_from(["raw", "zstd", "torn"]),
)
def test_any_framing_and_any_buffer_give_the_same_references(
    tmp_path, chosen, cuts, buffer, step, form
):
    lines, title = compose(chosen)
    text = b"".join(one for one, _ in lines)
    edges = [0, *sorted(int(cut * len(text)) for cut in cuts), len(text)]
    framed = b"".join(frame(text[a:b]) for a, b in pairwise(edges))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(frames, "CHUNK", buffer)
        patch.setattr(search, "STEP", step)
        if form == "raw":
            found = scan(tmp_path, text, "session.jsonl")
        else:
            found = scan(tmp_path, framed + frame(b"next")[:7] * (form == "torn"))
    assert references(found) == set().union(*(expected for _, expected in lines))
    assert (found.title, found.header.id, found.flaws) == (title, "s", ())
    assert found.last_event == (999 + len(chosen)) * 10**6


def dsh_could_read(parts, content):
    """The text of every frame that still decodes by itself, and the whole lines of a torn one."""
    text, offset = b"", 0
    for part in parts:
        try:
            decoded = (
                zstandard.ZstdDecompressor()
                .decompressobj()
                .decompress(content[offset:][: len(part)])
            )
        except zstandard.ZstdError:
            decoded = b""
        text += decoded[: decoded.rfind(b"\n") + 1]
        offset += len(part)
    return text


@settings(max_examples=400)
@given(
    chosen=st.lists(pieces, min_size=1, max_size=6),
    where=st.floats(0, 0.9999),
    change=st.integers(0, 255),
)
def test_a_cut_or_changed_log_is_refused_or_gives_all_that_dsh_could_read(
    tmp_path, chosen, where, change
):
    lines, _ = compose(chosen)
    parts = [frame(one) for one, _ in lines]
    content = bytearray(b"".join(parts))
    position = int(where * len(content))
    is_cut = change % 3 == 0
    if is_cut:
        del content[position:]
    else:
        content[position] ^= change
    found = scan(tmp_path, bytes(content))
    readable = dsh_could_read(parts, bytes(content))
    is_refused = any(cause != Cause.WARNING for cause, _ in found.flaws)
    assert not (is_cut and is_refused and position >= 4), "a torn tail is not damage"
    if not is_refused:
        assert references(found) >= set().union(*(refs for one, refs in lines if one in readable))


def test_a_cut_at_any_byte_with_a_good_frame_after_it_is_never_taken_for_whole(tmp_path):
    digest = "ab" * 32
    texts = (b"%d" % number for number in range(10_000))
    ends_as_a_frame_starts = next(text for text in texts if frame(text)[-1] == frames.MAGIC[0])
    for text in (Random(1).randbytes(300), b"compressible " * 60, ends_as_a_frame_starts):
        cut = frame(text)
        for length in range(1, len(cut)):
            found = scan(
                tmp_path, frame(b"first\n") + cut[:length] + frame(f"see {digest}\n".encode())
            )
            assert [cause for cause, _ in found.flaws] == [Cause.DAMAGED], length
            assert digest in found.mentions()


def test_a_flood_of_digests_is_cut_down_to_those_in_the_store(tmp_path, monkeypatch):
    monkeypatch.setattr(search, "MAX_MENTIONS", 100)
    flood = [f"{number:064x}" for number in range(20_000)]
    stored = {flood[0], flood[9_999], flood[-1]}
    found = scan(tmp_path, frame(" ".join(flood).encode()), stored=stored)
    assert stored <= set(found.mentions())
    assert len(found.mentions()) < 200
