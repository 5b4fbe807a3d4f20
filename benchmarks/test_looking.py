"""The jobs that only look at a home."""

import io
import os
import random
import shutil

import PIL.Image
import pytest
import zstandard

from benchmarks import baselines, homes
from benchmarks.processes import dsh_gc, execute
from dsh_gc.sample.builder import HomeBuilder, frame, line
from dsh_gc.sample.pictures import screenshot


def grow(logs, chance):
    """Add a turn's worth of frames to one log in a hundred."""
    for log in chance.sample(logs, max(len(logs) // 100, 1)):
        with log.open("ab") as file:
            file.writelines(frame(homes.filler_event(chance, seq)) for seq in range(50))


def test_looking(home, rounds, size):
    logs, chance, first = homes.logs(home.path), random.Random(0), next(iter(home.conversations))
    os.sync()
    planned = dsh_gc("sweep", home.path, "--full-ids").json
    assert sorted(one["path"] for one in planned["to_trash"] + planned["to_delete"]) == home.garbage

    def mark(record, measure, *flags):
        run = dsh_gc("mark", home.path, *flags)
        assert (run.json["garbage"]["files"], run.json["missing"]) == (len(home.garbage), [])
        record(measure, run.seconds, run.peak)

    def ask(record, measure, expected, *command):
        run = dsh_gc(command[0], home.path, *command[1:])
        found = {one["id"]: {one["id"], *one["subagents"]} for one in run.json["conversations"]}
        assert found == {id: home.conversations[id] for id in expected}
        record(measure, run.seconds, run.peak)

    def one_round(record):
        if shutil.which("zstd"):
            record("zstd -t", execute(baselines.zstd_test(home.path)).seconds)
        mark(record, "cold mark", "--rescan")
        mark(record, "warm mark")
        ask(record, "purge preview", [first], "purge", first)
        ask(record, "list", home.conversations, "list")
        ask(record, "list --containing", [first], "list", "--containing", homes.SECRET)
        if size != "huge":
            cold = ("list", "--containing", homes.SECRET, "--rescan")
            ask(record, "cold list --containing", [first], *cold)
            ask(record, "list --secrets", [], "list", "--secrets")
        grow(logs, chance)
        mark(record, "mark after 1% grew")
        if shutil.which("zstd") and shutil.which("rg") and size != "huge":
            run = execute(baselines.zstd_and_ripgrep(home.path))
            assert set(run.output.decode().split()) >= home.named.keys()
            record("zstd | rg", run.seconds)

    rounds(one_round)


def test_plain_collector(home, rounds, size):
    if size == "huge":
        pytest.skip("would take five minutes")

    def one_round(record):
        run = execute(baselines.plain_collector(home.path))
        assert set(run.output.decode().split()) >= home.named.keys()
        record("json.loads", run.seconds, run.peak)

    rounds(one_round, 1)


def test_one_enormous_line(tmp_path, rounds, size):
    """One frame that holds one line of 2 GiB, with a reference at its very end."""
    if size in ("typical", "huge"):
        pytest.skip("measured once, with the large home")
    builder = HomeBuilder(tmp_path / "home")
    needed = builder.image("needed")
    builder.image("orphan")
    chance = random.Random(0)
    text = b"".join(homes.filler_event(chance, seq) for seq in range(4000)).replace(b"\n", b" ")
    with (
        builder.session("Migrated").log.open("ab") as file,
        zstandard.ZstdCompressor(write_checksum=True).stream_writer(file) as writer,
    ):
        for _ in range((2 << 30 if size == "large" else 2 << 20) // len(text) + 1):
            writer.write(text)
        writer.write(line(needed.block))

    def one_round(record):
        run = dsh_gc("mark", builder.path, "--rescan")
        assert (run.json["in_use"]["files"], run.json["garbage"]["files"]) == (1, 1)
        record("one enormous line", run.seconds, run.peak)

    rounds(one_round, 1)
    shutil.rmtree(builder.path)


def test_a_report_on_many_screenshots(tmp_path, rounds, size):
    if size in ("typical", "huge"):
        pytest.skip("measured once, with the large home")
    builder, count = HomeBuilder(tmp_path / "home"), 700 if size == "large" else 3
    builder.session("Stays")
    for number in range(count):
        content = io.BytesIO()  # in full colour, as a screen gives it
        with PIL.Image.open(io.BytesIO(screenshot(str(number)))) as image:
            image.convert("RGB").save(content, "PNG", compress_level=1)
        builder.image(f"{number}.png", content.getvalue() + b"%d" % number)

    def one_round(record):
        run = dsh_gc("report", builder.path, page := tmp_path / "report.html")
        assert page.read_text("utf-8").count("data:image/webp") == min(count, 600)
        record("report", run.seconds, run.peak)
        record("report, processor time", run.processor_seconds)

    rounds(one_round, 3)
