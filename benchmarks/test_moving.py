"""Taking a conversation out of a home in an archive, and bringing it back."""

import hashlib
import os
import random
import shutil

import pytest

from benchmarks import homes
from benchmarks.processes import dsh_gc, execute
from dsh_gc.sample.builder import HomeBuilder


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

    rounds(one_round)
    remove()
    shutil.rmtree(home.path / "plugin-data")  # with the journals of those imports
