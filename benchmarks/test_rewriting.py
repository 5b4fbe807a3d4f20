"""Moving, shrinking and redacting one log of 1 GB, decoded. Memory must not grow with it."""

import hashlib
import random
import shutil

import pytest
import zstandard

from benchmarks import baselines, homes
from benchmarks.processes import dsh_gc, execute
from benchmarks.test_moving import digest
from dsh_gc.sample.builder import HomeBuilder, line

MOST_MEMORY = 150 * 10**6


@pytest.fixture(scope="session")
def long(size, tmp_path_factory):
    """DSH accepts all of it. One result in a hundred has the secret."""
    if size not in ("tiny", "large"):
        pytest.skip("it does not depend on the home")
    home, chance = HomeBuilder(tmp_path_factory.mktemp("long") / "home"), random.Random(3)
    session, decoded = home.session(f"Long {homes.SECRET}"), 0
    outputs = [
        b"".join(homes.filler_event(chance, n) for n in range(8)).decode()
        + f" {homes.SECRET}" * (n % 100 == 0)
        for n in range(999)
    ]
    while decoded < (10**6 if size == "tiny" else 10**9):
        session.use_tool(chance.choice(outputs))
        decoded += sum(map(len, map(line, session.events[-7:])))
        session.events[-7:] = [{}] * 7  # only their number is needed from here on
    yield session
    shutil.rmtree(home.path)


def test_rewriting(long, rounds, tmp_path):
    home, original = long.home.path, digest(long.log)

    def measure(record, command, *flags):
        dsh_gc("mark", home)
        run = dsh_gc(command, home, *flags, "--apply")
        record(command, run.seconds, run.peak)
        assert run.peak < MOST_MEMORY
        return run.json

    def one_round(record):
        record("json.loads of one log", execute(baselines.plain_collector(home)).seconds)
        if shutil.which("zstd"):
            record("zstd -d | zstd", execute(baselines.zstd_recoding(long.log)).seconds)
        measure(record, "move", long.id, "--to", tmp_path)
        assert not long.log.exists()
        dsh_gc("undo", home)
        before = long.log.stat().st_size
        frees = measure(record, "shrink", long.id)["frees"]
        assert frees == pytest.approx(before - long.log.stat().st_size, rel=0.05) and frees > 0
        dsh_gc("undo", home)
        assert digest(long.log) == original

        shutil.copy(long.log, tmp_path / "log")
        secret = ("--containing", homes.SECRET)
        plan = dsh_gc("redact", home, *secret).json["plan"]
        assert measure(record, "redact", *secret, "--plan", plan)["remains"] == []
        assert digest(long.log) != original
        shutil.move(tmp_path / "log", long.log)

    rounds(one_round, 1)


def test_importing_a_plain_log(size, rounds, tmp_path):
    """Into a home that compresses its logs."""
    if size not in ("tiny", "large"):
        pytest.skip("it does not depend on the home")
    chance, archive, target = random.Random(4), tmp_path / "a.zip", tmp_path / "target"
    session = HomeBuilder(tmp_path / "home").session("Plain", log_name="session.v4.jsonl")
    events = [homes.filler_event(chance, seq) for seq in range(20_000)]
    with session.log.open("ab") as log:
        while log.tell() < (10**6 if size == "tiny" else 10**9):
            log.writelines(chance.choices(events, k=1000))
    session.say("The last prompt")
    dsh_gc("export", session.home.path, session.id, "--output", archive)

    def one_round(record):
        HomeBuilder(target, seed=1).session("Compressed")
        if shutil.which("zstd"):
            command = ["zstd", "-qf", session.log, "-o", tmp_path / "log.zst"]
            record("zstd of a plain log", execute(command).seconds)
        run = dsh_gc("import", target, archive, "--apply")
        record("import of a plain log", run.seconds, run.peak)
        (arrived,) = target.glob(f"sessions/*/{session.id}/*.zstd")
        with arrived.open("rb") as file:
            text = zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True)
            assert hashlib.file_digest(text, "sha256").digest() == digest(session.log)
        shutil.rmtree(target)

    rounds(one_round, 3)
    shutil.rmtree(tmp_path)
