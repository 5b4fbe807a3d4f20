"""Taking a conversation out of a home in an archive, and bringing it back."""

import hashlib
import os
import random
import shutil

import pytest

from benchmarks import baselines, homes
from benchmarks.processes import dsh_gc, execute
from dsh_gc.sample.builder import HomeBuilder, line


def digest(path):
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def test_export_and_import(home, rounds, size, tmp_path):
    """Of a conversation that is half log and half photographs of 1 MB."""
    if size == "typical":
        pytest.skip("the archive would be most of the home")
    builder, chance = HomeBuilder(home.path, seed=2), random.Random(2)
    session, filler, files = builder.session("Long"), homes.Filler(chance), []
    for number in range(2 if size == "tiny" else 500):
        photo = builder.image(f"photo-{number}.png", chance.randbytes(10**6))
        session.say("Look at this.", photo)
        filler.append(session.log, 10**6 * home.shape["ratio"])
        files.append(photo.path)
    files.append(session.log)
    digests, archive, copies = list(map(digest, files)), tmp_path / "a.zip", tmp_path / "cp"
    dsh_gc("mark", home.path)

    def remove():
        dsh_gc("purge", home.path, session.id, "--keep", "0", "--apply")
        assert not any(map(os.path.exists, files))

    def one_round(record):
        copies.mkdir()
        os.sync()
        copying = execute(["cp", *files, copies]).seconds
        record("cp", copying)
        record("cp and sync", copying + execute(["sync"]).seconds)
        shutil.rmtree(copies)
        os.sync()
        run = dsh_gc("export", home.path, session.id, "--output", archive)
        record("export", run.seconds, run.peak)
        remove()
        os.sync()
        run = dsh_gc("import", home.path, archive, "--apply")
        record("import", run.seconds, run.peak)
        assert list(map(digest, files)) == digests
        archive.unlink()
        dsh_gc("mark", home.path)

    rounds(one_round, 5)
    remove()
    shutil.rmtree(home.path / "plugin-data")  # with the journals of those imports


def test_move(rounds, size, tmp_path):
    """Of one log of 1 GB, decoded, all of which DSH accepts. Memory must not grow with it."""
    if size not in ("tiny", "large"):
        pytest.skip("it does not depend on the home")
    home, chance = HomeBuilder(tmp_path / "home"), random.Random(3)
    session, decoded = home.session("Long"), 0
    outputs = [
        b"".join(homes.filler_event(chance, n) for n in range(8)).decode() for _ in range(999)
    ]
    while decoded < (10**6 if size == "tiny" else 10**9):
        session.use_tool(chance.choice(outputs))
        decoded += sum(map(len, map(line, session.events[-7:])))
        session.events[-7:] = [{}] * 7  # only their number is needed from here on
    original = digest(session.log)
    dsh_gc("mark", home.path)

    def one_round(record):
        record("json.loads of one log", execute(baselines.plain_collector(home.path)).seconds)
        run = dsh_gc("move", home.path, session.id, "--to", tmp_path, "--apply")
        record("move", run.seconds, run.peak)
        assert (session.log.exists(), run.peak < 150 * 10**6) == (False, True)
        dsh_gc("undo", home.path)
        assert digest(session.log) == original

    rounds(one_round, 3)
