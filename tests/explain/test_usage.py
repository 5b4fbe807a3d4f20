import os
import shutil
import subprocess

import pytest
from rich.cells import cell_len

from dsh_gc.sample.builder import HomeBuilder, line, write
from tests.support import ask, files, linux_only, run, sweep


def build(path):
    """Every kind of sharing: by attachment, mention, spill, fork, link name and bin."""
    home = HomeBuilder(path)
    a, b, c, d, e = (home.image(f"{n}.png", padding=1000 * 2**n) for n in range(5))
    file = home.file("one.txt", b"f" * 70_000)
    own = home.file("own.txt", b"o" * 9000)
    home.file("never sent.txt", own.content)
    first = home.session("First", a, file, id="first")
    first.spill(f'[Image: "{b.path}"'.encode())
    first.fork("Fork").say(c.digest)
    first.subagent("Child", c, d).subagent("Grandchild", d, own).spill(b"s" * 3000)
    home.session("Second", e, home.file("two.txt", file.content), cwd="/work/other")
    home.session("Binned", e).move(path / "session-trash/a")
    for image in (a, d):
        home.variant(image, 500)
    return home


def bytes_in(folder):
    return sum(
        {path.stat().st_ino: path.stat().st_size for path in files(folder).values()}.values()
    )


@pytest.mark.parametrize("rank", range(3))
def test_retained_size_is_what_a_purge_then_frees(tmp_path, rank):
    home = build(tmp_path / "home")
    row, before = ask(home, "usage")["conversations"][rank], bytes_in(home)
    assert ask(home, "purge", row["id"])["frees"] == row["retained"]
    assert (
        ask(home, "purge", row["id"], "--apply", "--keep", "0")["freed"]["bytes"] == row["retained"]
    )
    assert before - bytes_in(home) == row["retained"]
    assert row["shared"] > 0


def test_a_project_retains_what_its_conversations_share(tmp_path):
    home = build(tmp_path / "home")
    ids = [
        one["id"] for one in ask(home, "usage")["conversations"] if one["project"] == "/work/shop"
    ]
    project = ask(home, "usage", "--by", "project")["projects"][0]
    assert (project["project"], project["conversations"], project["shared"]) == (
        "/work/shop",
        2,
        70_000,
    )
    assert (
        project["retained"] == ask(home, "purge", *ids, "--apply", "--keep", "0")["freed"]["bytes"]
    )


def test_every_byte_is_in_the_right_part(home):
    session = home.session("Live", home.file("a.txt", b"a" * 1000))
    session.spill(b"s" * 200)
    binned = home.session("Binned")
    binned.move(home.path / "recyclebin/a")
    shutil.rmtree(home.path / "storages")
    write(session.folder / "session.jsonl", b"o" * 30)
    write(home.path / "dsh-runtimes/node", b"r" * 4000)
    write(home.path / "profiles/web/node_modules/p/index.js", b"r" * 500)
    write(home.path / "llm-deepseek/files-v3.json", b"c" * 60)
    write(home.path / "AGENTS.md", b"x" * 7)
    assert ask(home, "usage")["parts"] == {
        "logs": session.log.stat().st_size,
        "older_logs": 30,
        "attachments": 1000,
        "caches": 60,
        "spill": 200,
        "trash": 0,
        "plugin_bins": binned.log.stat().st_size,
        "runtimes": 4500,
        "other": 7,
    }
    home.file("orphan.txt", b"t" * 90_000)
    sweep(home)
    assert 90_000 < ask(home, "usage")["parts"]["trash"] < 91_000


@linux_only
def test_the_total_agrees_with_du(tmp_path):
    home = build(tmp_path / "home")
    sweep(home)
    os.symlink(tmp_path / "user", home.path / "link")
    usage = ask(home, "usage")
    du = subprocess.check_output(["du", "-s", "-B1", home.path])
    assert usage["disk_bytes"] == int(du.split()[0])
    listed = subprocess.check_output(["find", home.path, "!", "-type", "d", "-print0"])
    du = subprocess.check_output(["du", "-bc", "--files0-from=-"], input=listed)
    assert usage["bytes"] == int(du.split()[-2])


@pytest.fixture
def crowded(tmp_path, temp):
    """Shaped like a user's 1.1 GB home, at a thousandth of its size."""
    home = HomeBuilder(tmp_path / "user/.dsh")
    image = home.image("a.png", padding=170_000)
    home.variant(image, 50_000), home.image("orphan.png")
    session = home.session(
        "一个很长很长的标题, and then a great deal more of it", image, cwd="/一个很长的项目名"
    )
    session.say(f"See {home.image('mentioned.png').path}")
    session.shell_output(temp / "dsh-subprocess-Ab12Cd", bytes(700))
    home.shell_output(temp / "dsh-subprocess-zzzzzz", bytes(900_000))
    orphaned = home.session("Deleted")
    orphaned.subagent("Orphaned"), orphaned.delete()
    home.register([session], archived=[session])

    def package(folder, size, *needs):
        manifest = line({"dependencies": dict.fromkeys(needs, "1")})
        (
            write(folder / "package.json", manifest),
            write(folder / "index.js", bytes(size - len(manifest))),
        )

    web = home.path / "profiles/web"
    write(web / "package.json", line({"dependencies": {"dsh-ocr": "1", "@a/dsh-theme": "1"}}))
    package(web / "node_modules/dsh-ocr", 10_000, "onnx", "react")
    package(web / "node_modules/.pnpm/onnx@1/node_modules/onnx", 160_000, "dsh-ocr")
    package(web / "node_modules/@a/dsh-theme", 30_000, "react")
    package(web / "node_modules/react", 70_000)
    for name, size in {
        "dsh-runtimes/dsh-primary-runtime/runtime.json": 400_000,
        "dsh-runtimes/dsh-primary-runtime.previous/runtime.json": 200_000,
        "rewind-snapshots/a/b": 40_000,
        "plugin-data/gallery/a": 20_000,
        "logs/startup-1.log": 15_000,
    }.items():
        write(home.path / name, bytes(size))
    return home


def test_every_large_part_has_a_name_and_a_plugin_counts_with_what_only_it_needs(crowded, no_dsh):
    items = ask(crowded, "usage")["items"]
    assert [(one["kind"], one["name"], one["bytes"]) for one in items if one["bytes"] > 9999][
        1:
    ] == [
        ("runtime", "dsh-runtimes/dsh-primary-runtime", 400_000),
        ("old_runtime", "dsh-runtimes/dsh-primary-runtime.previous", 200_000),
        ("plugin", "dsh-ocr", 170_000),
        ("shared_packages", "profiles/web/node_modules", 70_000),
        ("request_images", "cache/attachments", 50_000),
        ("unknown", "rewind-snapshots", 40_000),
        ("plugin", "@a/dsh-theme", 30_000),
        ("plugin_data", "plugin-data/gallery", 20_000),
        ("diagnostic_logs", "logs", 15_000),
    ]
    assert {one["kind"]: one["bytes"] for one in items if not one["part"]} == {
        "temp_unclaimed": 900_000,
        "temp_claimed": 700,
    }
    said = run(crowded, "usage").stdout
    assert all(one["name"] in said for one in items[1:10])
    assert "dsh plugin --profile web remove dsh-ocr" in said


def test_mark_and_usage_fit_80_columns_count_alike_and_end_with_true_steps(crowded, no_dsh, temp):
    for command in (["mark"], ["usage"], ["usage", "--by", "project"]):
        said = run(crowded, *command).stdout
        lines = set(said.splitlines()) - {f"{temp}:"}  # a path by itself cannot be wrapped
        assert max(map(cell_len, lines)) <= 80, said
        assert "2 conversations" in said and "dsh-gc purge --orphaned-subagents" in said
    usage = ask(crowded, "usage", "--grace", "0")
    assert ask(crowded, "mark")["conversations"] == len(usage["conversations"]) == 2
    names = [one["step"] for one in usage["steps"]]
    assert names == ["all-temp", "archived", "largest", "sweep", "all-caches", "orphaned-subagents"]
    plain_sweep = usage["steps"][3]["bytes"]
    for step in usage["steps"]:
        frees = ask(crowded, *step["arguments"], "--grace", "0")["frees"]
        assert step["bytes"] == frees - (plain_sweep if step["step"].startswith("all-") else 0)
