"""An import into another machine's folders, and a conversation that comes back."""

import json
import shlex
from pathlib import Path

import pytest

from dsh_gc.sample.builder import HomeBuilder, frame, line, write
from tests.archives import (
    as_dsh_exports,
    conversation,
    follow,
    header_of,
    log_of,
    members,
    named_files,
    workspaces,
    zipped,
)
from tests.support import (
    ask,
    codes,
    damage,
    events,
    files,
    listed,
    offered,
    paste,
    posix_only,
    remove,
    run,
    state,
    swept,
)


@pytest.fixture
def code(tmp_path):
    (tmp_path / "code" / "shop").mkdir(parents=True)
    return tmp_path / "code"


def exported(home, name):
    run(home, "export", "--all", "-o", archive := home.path.parent / f"{name}.zip")
    return archive


@pytest.mark.parametrize(
    ("project", "old"),
    [
        ("D:\\work\\shop", "d:/WORK/"),
        ("D:\\shop", "D:"),
        ("\\\\nas\\share\\shop", "//NAS/share"),
        ("\\\\wsl$\\Ubuntu\\home\\shop", "\\\\wsl.localhost\\Ubuntu\\home"),
        ("\\\\?\\C:\\a=b\\shop", "C:\\a=b"),
        ("/home/用户/shop", "/home/用户"),
    ],
)
def test_a_map_takes_any_spelling(home, other, code, project, old):
    session = home.session(f"About {project}", cwd=project)
    session.append(("working-directory/change", {"cwd": project + "/src"}))
    other.register([])
    run(other, "import", exported(home, "a"), "--map", f"{old}={code}", "--apply")
    there = follow(session, other)
    assert header_of(there.log)["cwd"] == str(code / "shop")
    assert events(there)[:-1] == session.events[:-1]
    assert events(there)[-1]["data"] == {"cwd": str(code / "shop" / "src")}
    assert workspaces(other) == {str(code / "shop"): [session.id]}
    run(other, "check", "--read-data")


def test_the_nearest_map_wins_and_one_that_fits_nothing_is_told(home, other, code):
    for name in ("shop", "shopping"):
        home.session(name, cwd=f"/work/{name}")
    maps = [f"/work={code}", f"/work/shop={code}", f"/wor={code}"]
    done = ask(other, "import", exported(home, "a"), *(f"--map={one}" for one in maps), "--apply")
    projects = {one["title"]: one["project"] for one in ask(other, "list")["conversations"]}
    assert projects == {"shop": str(code), "shopping": str(code / "shopping")}
    assert codes(done["warnings"]) == ["project_absent", "map_unused"]


@pytest.mark.parametrize("given", ["no sign", "=/new", "/old=", "D:work=/new"])
def test_a_map_that_is_none_is_refused(other, made, archive, given):
    said = run(other, "import", archive, "--map", given, code=2).stderr
    assert ("not a whole path" if given == "D:work=/new" else "as OLD=NEW") in said


@posix_only
def test_one_that_dsh_would_not_list_needs_the_map_that_is_offered(home, other, code):
    home.session("From Windows", cwd="D:\\work\\shop"), home.session("Fine", cwd=str(code))
    other.register([other.session("Resident", cwd=str(code / "shop"))])
    archive = exported(home, "a")
    offer = f"--map 'D:\\work\\shop={code / 'shop'}'"
    assert offer in run(other, "import", archive).stdout
    assert offer in run(other, "import", archive, "--apply", code=5).stdout
    assert set(listed(other)) == {"Resident", "Fine"}
    run(other, "import", archive, *shlex.split(offer), "--apply")
    assert "From Windows" in listed(other)
    assert (
        ask(other, "import", archive, "--map", "/a=D:\\b", code=2)["code"]
        == "folder_of_other_system"
    )


def test_one_whose_folder_is_absent_arrives_and_that_is_said_first(other, made, archive, code):
    said = run(other, "import", archive, "--apply").stdout
    assert "will fail until moved" in said.splitlines()[0]
    paste([str(code) if word == "PATH" else word for word in offered(said, "move")] + ["--apply"])
    assert header_of(log_of(other, made.head.id))["cwd"] == str(code)
    assert (
        ask(other, "undo", said.split(" added")[0].split()[-1], code=1)["code"]
        == "log_rewritten_since"
    )


def test_a_log_of_an_old_format_is_not_mapped_and_keeps_its_spill_where_it_says(
    home, other, code, temp
):
    session = home.session("Old", log_name="session.v3.jsonl.zstd", version=3)
    spill = session.spill(b"output", temp / "dsh-spill-abc123")
    run(home, "purge", session.id, "--export", archive := temp / "a.zip", "--keep", "0", "--apply")
    refused = ask(other, "import", archive, "--map", f"/work={code}", "--apply", code=5)
    assert codes(refused["skipped"]) == ["format_too_old"]
    assert "spill_not_renamed" in codes(ask(other, "import", archive, "--apply")["warnings"])
    assert [one.read_bytes() for one in (spill, *files(other.path / "spill").values())] == [
        b"output"
    ] * 2


def test_spill_is_renamed_where_dsh_announces_it_and_nowhere_else(home, other, temp):
    session = home.session("Long output")
    spill = session.spill(b"output", temp / "dsh-spill-abc123")
    outputs = [home.shell_output(temp / "dsh-subprocess-abc123", text) for text in (b"1", b"2")]
    dropped = "[some output was dropped from memory; full output: "
    session.use_tool(f"{dropped}{outputs[0]}, {outputs[1]}]")
    session.say("Quoted")
    quoted = json.dumps({"fullSnapshot": {"locator": str(spill)}})
    source = {
        "content": [{"type": "text", "text": quoted}],
        "source": {"kind": "session-reference"},
    }
    session.append(("user/message", session.events[-1]["data"] | source))
    said = len(session.events)
    stored = "Full result stored at: "
    session.say(f"It told me: {stored}{spill}. Use read")
    session.use_tool("Read", "read", json.dumps({"file_path": f"{stored}{spill}. Use read"}))
    for text in (
        f"{stored}/mnt/b. NEVER delete it. Read `{spill}. Use grep`",
        f"{stored}/data/r.csv, 3 rows failed, see '{spill}. Use read",
        f"{stored}/data/r.csv (3 rows failed). Log stored at:{spill}. Use read",
        f"{stored}/data/r.csv。3 行失败，详见：{spill}. Use read",
        f"Full report stored at: {spill}. Use read",
        f"{dropped}/tmp/build.log] files [{outputs[0]}]",
        f"Report stored at: {spill}. Use read",
        f"locator check: a.log, {outputs[0]}, b.log",
        f"{dropped}(unavailable)] scanned: [a.log, /srv/app.log:3 ERRORS:{outputs[0]}]",
        stored + "/" * 200_000,
        dropped + f"{outputs[0]}, " * 2000,
    ):
        session.use_tool(text)
    run(other, "import", exported(home, "a"), "--apply")
    arrived = events(follow(session, other))
    own = other.path / "spill"
    assert named_files(log_of(other, session.id))[:2] == [
        own / spill.parent.name / spill.name,
        Path(f"{own / outputs[0].name}, {own / outputs[1].name}"),
    ]
    locator = json.loads(arrived[said - 1]["data"]["content"][0]["text"])["fullSnapshot"]["locator"]
    assert Path(locator).read_bytes() == b"output" and Path(locator).is_relative_to(own)
    assert arrived[said:] == session.events[said:]
    assert swept(other) == set()


@pytest.fixture
def away(home, other, code):
    """A conversation that was taken to another folder of another home, and went on there."""
    made = conversation(home)
    write(made.head.folder / "session.v3.jsonl.zstd", made.head.log.read_bytes())
    run(other, "import", exported(home, "out"), "--map", f"/work={code}", "--apply")
    made.there = follow(made.head, other)
    made.there.say("On the train", other.image("new.png"))
    made.there.spill(b"new output")
    made.there.subagent("New child", cwd=str(code / "shop"))
    made.back = exported(other, "back")
    return made


@pytest.mark.parametrize("was_opened", [False, True])
def test_it_comes_back_into_its_own_project_and_an_undo_deletes_nothing(home, away, was_opened):
    if was_opened:
        away.head.append(("session/end-seed", {}))
    before = state(home)
    done = ask(home, "import", away.back, "--apply")
    assert [(one["title"], one["continued"]) for one in done["conversations"]] == [("Moves", True)]
    assert {header_of(log)["cwd"] for log in home.path.glob("sessions/*/*/*.zstd")} == {
        "/work/shop"
    }
    assert len(events(away.head)) == len(away.there.events)
    assert [path.read_bytes() for path in named_files(away.head.log)] == [b"new output"]
    assert named_files(away.head.log)[0].is_relative_to(home.path)
    run(home, "check", "--read-data")
    assert set(codes(ask(home, "import", away.back)["skipped"])) == {"already_imported"}

    longer = away.head.log.read_bytes()
    name = ask(home, "undo")["run"]
    logs = {name: found[0] for name, found in state(home).items() if name.startswith("sessions/")}
    assert logs == {
        name: found[0] for name, found in before.items() if name.startswith("sessions/")
    }
    assert ask(home, "undo")["undone_runs"] == []
    run(home, "undo", name)
    assert away.head.log.read_bytes() == longer


def test_if_both_went_on_nothing_changes(home, away):
    away.head.say("At the desk")
    before = state(home)
    assert "Either both have gone on" in " ".join(
        run(home, "import", away.back, "--apply", code=5).stdout.split()
    )
    assert state(home) == before


def test_a_longer_copy_in_dshs_own_export_comes_back(home, other, archive):
    session = home.session("Plain")
    run(other, "import", exported(home, "a"), "--apply")
    session.say("Later")
    run(other, "import", zipped(archive, as_dsh_exports(session)), "--apply")
    assert events(follow(session, other)) == session.events


RESPELLINGS = {
    "in a folder": lambda name: f"导出 1/{name}",
    "backslashes": lambda name: "old\\" + name.replace("/", "\\"),
    "another code page": lambda name: name.encode("gbk").decode("cp437"),
}


@pytest.mark.parametrize("respell", RESPELLINGS.values(), ids=RESPELLINGS)
@pytest.mark.parametrize("by", ["dsh-gc", "dsh"])
def test_an_archive_that_was_zipped_again_gives_the_same(home, tmp_path, archive, respell, by):
    made = conversation(home)
    write(made.head.folder / "笔记" / "manifest.json", b"{}")
    run(home, "export", made.head.id, "-o", archive)
    if by == "dsh":
        zipped(archive, as_dsh_exports(made.head, uploads=[made.file]))
    contents = {respell(name): content for name, content in members(archive).items()}
    litter = {f"__MACOSX/{name.rpartition('/')[0]}/._x": b"\0\5" for name in contents}
    again = zipped(
        tmp_path / "again.zip", litter | {".DS_Store": b"1", "a/Thumbs.db": b"2"} | contents
    )
    results = []
    for one in (archive, again):
        run(target := HomeBuilder(tmp_path / "target"), "import", one, "--apply")
        results.append(state(target))
        for path in files(target, own=True).values():
            remove(path)
    assert results[0] == results[1] != {}


def test_two_exports_in_one_zip_are_not_taken_for_one(home, other, archive):
    home.session("First")
    first = members(exported(home, "a"))
    home.session("Second")
    both = {
        f"{n}/{name}": one[name]
        for n, one in enumerate([first, members(exported(home, "b"))])
        for name in one
    }
    assert "several exports" in ask(other, "import", zipped(archive, both), code=2)["error"]


@pytest.mark.parametrize(
    ("selectors", "titles"),
    [
        (["job-1"], ["Old"]),
        (["child"], ["New"]),
        (["--except", "job-1"], ["New"]),
        (["--project", "blog"], ["Old"]),
        (["--title", "new"], ["New"]),
        (["--archived"], ["Old"]),
        (["--older-than", "5d"], ["Old"]),
        (["--larger-than", "50KB"], ["New"]),
        (["--containing", "NEEDLE"], ["New"]),
        (["--containing", "in a file"], ["Old"]),
        (["--empty"], []),
    ],
)
def test_it_takes_ids_and_selectors(home, other, selectors, titles):
    old = home.session("Old", home.file("a.txt", b"in a file"), id="job-1", cwd="/blog", days_ago=9)
    new = home.session("New", home.image("a.png", padding=90_000), days_ago=9)
    new.subagent("A needle", id="child")
    home.register([old, new], archived=[old])
    run(other, "import", exported(home, "a"), *selectors, "--apply")
    assert listed(other) == titles


@pytest.mark.parametrize("how", ["frame", "seq", "zeros"])
def test_a_longer_log_that_dsh_would_not_open_replaces_none_that_it_would(
    home, other, archive, how
):
    session = home.session("Sound here")
    run(other, "import", exported(home, "a"), "--apply")
    session.say("Later")
    damage(session, how)
    write(session.log, session.log.read_bytes() + bytes(99 * (how == "zeros")))
    run(home, "export", session.id, "--salvage", "-o", archive)
    before = state(other)
    assert codes(ask(other, "import", archive, "--apply", code=5)["skipped"]) == [
        "longer_log_unsound"
    ]
    assert state(other) == before


def test_one_that_comes_back_without_its_spill_finds_this_homes(home, other, archive):
    session = home.session("Spilt")
    spill = session.spill()
    run(other, "import", exported(home, "a"), "--apply")
    (there := follow(session, other)).say("Later")
    run(home, "import", zipped(archive, as_dsh_exports(there)), "--apply")
    assert (named_files(session.log), len(events(session))) == ([spill], len(there.events))


def test_a_second_import_does_not_bring_the_older_generation_that_a_rewrite_dropped(home, other):
    session = home.session("Upgraded")
    header = header_of(session.log) | {"version": 3}
    write(session.folder / "session.v3.jsonl.zstd", frame(line(header)))
    session.spill()
    archive = exported(home, "a")
    for _ in range(2):
        run(other, "import", archive, "--apply")
        assert list(other.path.glob("sessions/*/*/session.v3*")) == []


@pytest.mark.parametrize("folder", ["[old] dsh", "kids'", "J. Smith, 张三"])
def test_spill_is_followed_through_a_home_with_any_name(home, other, tmp_path, temp, folder):
    session = home.session("Travels")
    session.spill(b"1"), session.shell_output(temp / "dsh-subprocess-abc123", b"2")
    between, archive = HomeBuilder(tmp_path / folder / "home"), exported(home, "a")
    for _ in range(2):
        run(between, "import", archive, "--apply")
    run(other, "import", exported(between, "b"), "--apply")
    paths = named_files(log_of(other, session.id))
    assert [(one.read_bytes(), one.is_relative_to(other.path)) for one in paths] == [
        (b"1", True),
        (b"2", True),
    ]
