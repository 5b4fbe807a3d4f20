"""Sweeping and purging, undoing that, and emptying the trash."""

import os
import shutil
import sys
import time

import pytest

from benchmarks import homes
from benchmarks.processes import dsh_gc, execute
from dsh_gc.api.undoing import undo
from dsh_gc.model import margins
from dsh_gc.sample.builder import HomeBuilder


def sessions_in(home):
    return {folder.name for folder in home.path.glob("sessions/*/*")}


def test_purging_a_tenth(home, rounds, tmp_path):
    doomed = list(home.conversations)[::10]
    everyone = set().union(*home.conversations.values())
    survivors = everyone.difference(*(home.conversations[id] for id in doomed))
    own = home.path / "plugin-data" / "dsh-gc"
    dsh_gc("mark", home.path)

    def timed(record, measure, expected, *command):
        os.sync()
        run = dsh_gc(command[0], home.path, *command[1:])
        assert sessions_in(home) == expected
        stored = {path.name for path in home.path.glob("attachments/v1/*objects/*/*")}
        assert stored & home.named.keys() == {d for d, ids in home.named.items() if ids & expected}
        record(measure, run.seconds, run.peak)

    def one_round(record):
        timed(record, "purge of a tenth", survivors, "purge", *doomed, "--apply")
        assert any(own.glob("trash/*"))
        execute(["cp", "-a", own, tmp_path / "own"])  # so that each round has the same home
        timed(record, "trash empty", survivors, "trash empty", "--apply")
        assert not any(own.glob("trash/*"))
        shutil.rmtree(own)
        shutil.move(tmp_path / "own", own)
        timed(record, "undo", everyone, "undo")
        assert dsh_gc("mark", home.path).json["missing"] == []

    rounds(one_round)


# Runs the real command line, and prints how long it spent outside its marks.
_TIMED_SWEEP = """
import gc, sys, time
gc.set_threshold(1_000_000)  # as cli.main does
from dsh_gc import cli
from dsh_gc.api.phases import run
def timed(*arguments, mark=run.take_mark):
    start = time.perf_counter()
    result = mark(*arguments)
    spent.append(time.perf_counter() - start)
    return result
spent, run.take_mark, start = [], timed, time.perf_counter()
cli.cli(sys.argv[1:], standalone_mode=False)
print(time.perf_counter() - start - sum(spent))
"""


def test_sweep(tmp_path, rounds, size):
    if size == "huge":
        pytest.skip("the large one says it all")
    builder = HomeBuilder(tmp_path / "home")
    live = builder.image("live")
    builder.session("Stays", live)
    count = homes.SIZES[size].objects
    orphans = [str(builder.image("orphan", b"%d" % number).path) for number in range(count)]
    (tmp_path / "bin").mkdir()
    moves = [(path, f"{tmp_path}/bin/{number}") for number, path in enumerate(orphans)]
    command = [
        sys.executable,
        "-c",
        _TIMED_SWEEP,
        "sweep",
        "--apply",
        "--grace",
        "0",
        "--home",
        builder.path,
    ]

    def one_round(record):
        os.sync()
        start = time.perf_counter()
        for source, target in moves:
            os.rename(source, target)
        record("bare renames", time.perf_counter() - start)
        for source, target in moves:
            os.rename(target, source)
        os.sync()
        run = execute(command)
        assert list(builder.store.glob("objects/*/*")) == [live.path]
        record("whole sweep", run.seconds, run.peak)
        record(
            "sweep beyond marks", float(run.output.split()[-1]) - margins.FLUSH_WAIT.total_seconds()
        )
        assert undo(builder.path).restored_files == count

    rounds(one_round)


def test_a_tidy_with_nothing_to_do(home, rounds):
    config = home.path / "plugin-data/dsh-gc/config.toml"
    config.parent.mkdir(parents=True, exist_ok=True)
    config.write_text("[tidy]\nolder-than = '9000d'\nmax-size = '1TB'\n", encoding="utf-8")
    dsh_gc("mark", home.path)

    def one_round(record):
        run = dsh_gc("tidy", home.path, "--apply")
        assert run.json["conversations"] == [] and run.json["size"]["before"] > 0
        record("idle tidy", run.seconds, run.peak)
        record("warm mark", dsh_gc("mark", home.path).seconds)

    try:
        rounds(one_round)
    finally:
        config.unlink()
