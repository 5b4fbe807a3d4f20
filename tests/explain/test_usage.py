import os
import shutil
import subprocess

import pytest

from dsh_gc.sample.builder import HomeBuilder, write
from tests.support import ask, files, linux_only, sweep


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
