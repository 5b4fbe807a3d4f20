"""Logs as users have them: rewritten, torn or damaged, and among files that only look so."""

import io
import json
import os
import tarfile
import zipfile

import pytest
import zstandard

from dsh_gc.sample.builder import frame, write
from tests.support import (
    ask,
    run,
    sweep,
    swept,
)

pytestmark = pytest.mark.portable


def text_of(session):
    reader = zstandard.ZstdDecompressor().stream_reader(
        session.log.read_bytes(), read_across_frames=True
    )
    return reader.read()


def frames_of(session):
    return [frame(one) for one in text_of(session).splitlines(keepends=True)]


READ_IN_FULL = {
    "one frame": lambda text: frame(text),
    "no checksums": lambda text: b"".join(map(zstandard.compress, text.splitlines(True))),
    "no header frame": lambda text: frame(text.partition(b"\n")[2]),
    "header is not JSON": lambda text: frame(b"\xff{oops\n") + frame(text.partition(b"\n")[2]),
    "seq repeats": lambda text: frame(text.replace(b'"seq":3', b'"seq":1')),
    "ends inside a record": lambda text: frame(text[: text.rindex(b'"mediaType"')]),
    "a frame for each byte": lambda text: b"".join(frame(bytes([byte])) for byte in text),
    "torn in the next frame": lambda text: frame(text) + frame(b"more text\n" * 50)[:-9],
    "torn in its magic": lambda text: frame(text) + b"\x28\xb5",
    "torn in the checksum": lambda text: frame(text)[:-2],
    "a skippable frame": lambda text: b"\x50\x2a\x4d\x18\x02\0\0\0hi" + frame(text),
    "decompressed in place": lambda text: text,
    "with a BOM and CRLF": lambda text: b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n"),
    "spaced by another tool": lambda text: frame(
        "\n".join(json.dumps(json.loads(one), sort_keys=True) for one in text.splitlines()).encode()
    ),
}


@pytest.mark.parametrize("rewrite", READ_IN_FULL.values(), ids=READ_IN_FULL)
def test_a_rewritten_or_torn_log_is_read_in_full(home, session, orphan, rewrite):
    write(session.log, rewrite(text_of(session)))
    marked = ask(home, "mark")
    assert (marked["in_use"]["files"], marked["warnings"]) == (1, [])
    assert swept(home) == {orphan}


def flip_last(data):
    return data[:-1] + bytes([data[-1] ^ 1])


# Each takes the frames of a log, and gives the damaged log and the frame where the damage starts.
DAMAGE = {
    "bad checksum": lambda f: ([f[0], flip_last(f[1]), *f[2:]], 1),
    "bad checksum on the reference": lambda f: ([*f[:-1], flip_last(f[-1])], len(f) - 1),
    "zeroed head": lambda f: ([b"\0" * len(f[0]), *f[1:]], 0),
    "junk between frames": lambda f: ([*f[:2], b"junk and more junk", *f[2:]], 2),
    "zeros between frames": lambda f: ([*f[:2], b"\0" * 5000, *f[2:]], 2),
    "junk at the end": lambda f: ([*f, b"junk and more junk"], len(f)),
    "a cut frame, then good ones": lambda f: ([*f[:2], f[2][:20], *f[3:]], 2),
    "a cut frame that swallows the rest": lambda f: (
        [f[0], frame(os.urandom(9000))[:99], *f[1:]],
        1,
    ),
    "a text header before frames": lambda f: ([b'{"type":"session"}\n', *f[1:]], 0),
}


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_a_damaged_log_is_refused_by_file_and_byte_until_salvaged(home, session, orphan, damage):
    parts, first_bad = damage(frames_of(session))
    write(session.log, b"".join(parts))
    message = run(home, "mark", code=3).stderr
    assert (
        f"{session.id}/{session.log.name} is damaged at byte {len(b''.join(parts[:first_bad]))}:"
        in message
    )
    assert "--salvage" in message
    assert swept(home, "--trust-roots", code=3) == set()
    assert swept(home, "--salvage") == {orphan}


def test_trailing_zeros_and_an_empty_log_are_only_warnings(home, session, orphan):
    write(session.log, session.log.read_bytes() + b"\0" * 9000)
    write(home.session("Empty").log, b"")
    assert len(ask(home, "mark")["warnings"]) == 2
    assert swept(home) == {orphan}


@pytest.mark.parametrize(
    "name",
    [
        "session.v4.jsonl.zstd.bak.1",
        "session.v4.jsonl.zstd.before-reframe",
        "session.v4.jsonl.zstd.0123456789ab.tmp",
        "session.migration.0123456789abcdef.jsonl.zstd.tmp",
        "session.jsonl.zstd",
        "session.v99.jsonl.zstd",
        "copy of the log",
    ],
)
def test_backups_and_other_generations_are_roots(home, session, orphan, name):
    first_frame = frames_of(session)[0]
    session.log.rename(session.folder / name)
    write(session.log, first_frame)
    assert swept(home) == {orphan}


def test_raw_and_zstd_logs_are_both_read(home, session, orphan):
    home.session("Raw", home.image("raw.png"), log_name="session.v4.jsonl")
    assert swept(home) == {orphan}


def test_unrelated_broken_files_do_not_stop_a_sweep(home, orphan):
    zipped, tarred = io.BytesIO(), io.BytesIO()
    with zipfile.ZipFile(zipped, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("photo.jpg", os.urandom(5000))
    with tarfile.open(fileobj=tarred, mode="w:gz") as archive:
        archive.add(__file__, "notes.txt")
    broken = {
        "a.zip": zipped.getvalue()[:3000],
        "a.tgz": tarred.getvalue()[:1000],
        "a.zst": flip_last(frame(b"model weights")),
        "a.db": b"SQLite format 3\0" + os.urandom(5000),
        "b.zip": b"<html>404</html>",
        "a.7z": b"7z\xbc\xaf\x27\x1c",
    }
    for name, content in broken.items():
        write(home.path / "downloads" / name, content)
    assert {os.path.basename(w["path"]) for w in ask(home, "mark")["warnings"]} == set(broken)
    assert swept(home) == {orphan}


def test_sidecars_named_after_a_log_are_no_damage_but_an_encrypted_copy_is(home, session, orphan):
    write(session.folder / f"._{session.log.name}", b"\0\5\26\7" + bytes(100))
    write(session.folder / f"{session.log.name}.sha256", b"0" * 64 + b"  log\n")
    write(session.folder / f"{session.log.name}.meta.json", '{\n  "标题": 1\n}'.encode())
    assert swept(home) == {orphan}
    write(session.folder / f"{session.log.name}.gpg", bytes(range(256)) * 9)
    sweep(home, code=3)
