"""Moving, shrinking and redacting one log of 1 GB, decoded. Memory must not grow with it."""

import random
import shutil

import pytest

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

    rounds(one_round, 3)
