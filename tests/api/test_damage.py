"""A damaged log stops only what it could need."""

import pytest

from dsh_gc.sample.builder import frame, write
from dsh_gc.scan.lookups.validity import log_fault
from tests.support import OWN, ask, codes, damage, files, listed, purged, run, sweep, swept, trashed


@pytest.fixture
def broken(home):
    return damage(home.session("Broken"))


def test_other_conversations_go_and_their_files_wait_with_the_reason(home, session, broken):
    doomed = home.session("Doomed", image := home.image("a.png"), home.file("a.txt"))
    doomed.spill()
    assert "while a log is damaged" in run(home, "purge", "--title", "Doomed").stdout
    assert purged(home, "--title", "Doomed", "--keep", "0") == {doomed.log}
    sweep(home, code=3)
    run(home, "purge", broken.id, "--keep", "0", "--apply")
    assert image.path in swept(home)


def test_while_a_header_is_unreadable_only_ids_select(home, session):
    damage(home.session("Headless"), "header")
    doomed = home.session("Doomed", days_ago=90)
    for selector in (["--older-than", "30d"], ["--title", "Doomed"], ["--free", "1KB"]):
        assert "lineage_unknown" in codes(ask(home, "purge", *selector, code=3)["refusals"])
        assert purged(home, *selector, code=3) == set()
    assert purged(home, doomed.id) == {doomed.log}


@pytest.mark.parametrize("how", ["frame", "header"])
def test_each_of_several_damaged_conversations_can_be_deleted_for_good(home, session, how):
    for one in [damage(home.session(title), how) for title in "ABC"]:
        assert purged(home, one.id) == {one.log}
        run(home, "trash", "empty", "--apply")
    assert (listed(home), trashed(home)) == (["Stays"], [])


def test_only_trash_that_holds_no_stored_file_is_emptied(home, session):
    image = home.image("a.png")
    for one in (home.session("With a file", image), home.session("Without")):
        run(home, "purge", one.id, "--apply")
    damage(session)
    assert codes(ask(home, "trash", "empty", "--apply", code=5)["spared"]) == ["damage_may_need_it"]
    (left,) = ask(home, "trash", "list")["runs"]
    assert [one["title"] for one in left["conversations"]] == ["With a file"]
    run(home, "trash", "empty", "--apply", code=3)
    run(home, "undo", left["run"])
    assert image.path.read_bytes() == image.content


@pytest.mark.parametrize("place", ["beside it", "subfolder", "backups"])
@pytest.mark.parametrize("is_behind", [True, False])
def test_a_damaged_copy_is_a_warning_unless_it_may_have_more(home, session, place, is_behind):
    orphan, early = home.image("orphan.png"), session.log.read_bytes()
    for number in range(9):
        session.say(f"Message {number}")
    late = session.log.read_bytes()
    copy = {
        "beside it": session.folder / f"{session.log.name}.bak",
        "subfolder": session.folder / "old" / session.log.name,
        "backups": home.path / "backups" / session.id / session.log.name,
    }[place]
    write(copy, (early if is_behind else late) + b"junk" * 20)
    write(session.log, late if is_behind else early)
    assert swept(home, code=0 if is_behind else 3) == ({orphan.path} if is_behind else set())
    assert listed(home, code=0 if is_behind else 3) == ["Stays"]


def test_a_copy_in_a_subfolder_hides_neither_the_session_nor_its_own_files(home, session):
    doomed = home.session("Doomed", image := home.image("a.png"))
    copy = write(doomed.folder / "copy" / doomed.log.name, doomed.log.read_bytes())
    assert sorted(listed(home)) == ["Doomed", "Stays"]
    assert purged(home, "--title", "Doomed") == {doomed.log, copy, image.path}


def test_a_session_whose_folder_holds_another_is_not_taken_with_it(home, session):
    outer, inner = home.session("Outer"), home.session("Inner")
    inner.move(outer.folder / "kept here")
    run(home, "purge", outer.id, "--keep", "0", "--apply", code=2)
    assert inner.log.exists()


@pytest.mark.parametrize("command", ["mark", "sweep", "list", "check"])
def test_a_message_about_a_log_names_its_conversation_and_parent(home, session, command):
    child = damage(session.subagent("Helper"))
    code = 1 if command == "check" else 3
    said = run(home, command, code=code).stderr
    assert ('"Helper"' in said, '"Stays"' in said) == (True, True)
    (refusal,) = ask(home, command, code=code)["refusals"]
    parents = [{"id": session.id, "title": "Stays"}]
    assert refusal["session"] == {"id": child.id, "title": "Helper", "parents": parents}


@pytest.mark.parametrize(
    ("how", "code"),
    [("frame", "no_frame"), ("header", "header_rejected"), ("seq", "event_out_of_order")],
)
def test_check_names_a_log_that_dsh_will_not_open(home, session, how, code):
    broken = damage(home.session("Broken"), how)
    (found,) = ask(home, "check", "--read-data", code=1)["unopenable"]
    assert (found["session"]["id"], found["code"]) == (broken.id, code)
    said = run(home, "check", "--read-data", code=1).stdout
    assert ('"Broken"' in said, "network" in said) == (True, False)


def test_only_a_check_that_read_every_event_points_at_the_network(home, session):
    session.append(("plugin/own", {}))
    assert "network" not in run(home, "check").stdout
    write(session.log, frame(b'{"type":"session","version":9,"id":"%s"}\n' % session.id.encode()))
    session.log.rename(session.log.with_name("session.v9.jsonl.zstd"))
    answer = ask(home, "check", "--read-data")
    assert (answer["unopenable"], answer["partly_checked"]) == ([], 1)
    assert "network" not in run(home, "check", "--read-data").stdout


def test_check_offers_no_purge_for_what_a_newer_dsh_may_have_written(home, session):
    session.append(("newer/event", {}))
    said = run(home, "check", "--read-data", code=1).stdout
    assert ("newer" in said, "dsh-gc purge" in said) == (True, False)


@pytest.mark.parametrize("name", ["session.v4.jsonl.zstd", "session.v4.jsonl"])
def test_a_log_that_a_crash_has_torn_anywhere_is_no_fault(home, name):
    session = home.session("Torn", log_name=name)
    start = session.log.stat().st_size
    session.use_tool("done")
    whole = session.log.read_bytes()
    for end in range(start, len(whole)):
        session.log.write_bytes(whole[:end])
        assert log_fault(str(session.log)) is None, end


def test_one_that_is_named_leaves_the_trash_and_only_its_files_wait(home, session):
    doomed = home.session("Doomed", image := home.image("a.png"))
    run(home, "purge", doomed.id, "--apply")
    sound = session.log.read_bytes()
    damage(session)
    run(home, "trash", "empty", "--session", doomed.id, "--apply", code=5)
    assert [path.read_bytes() for path in files(home.path / OWN / "trash").values()] == [
        image.content
    ]
    write(session.log, sound)
    run(home, "trash", "empty", "--apply")
    assert trashed(home) == []


def test_an_event_too_deep_to_parse_hides_no_fault_after_it(home, session):
    deep = b'{"type":"x/y","seq":2,"time":1,"ignorable":true,"data":%s}\n' % (
        b"[" * 9999 + b"]" * 9999
    )
    write(session.log, session.log.read_bytes() + frame(deep))
    run(home, "check", "--read-data")
    damage(session, "seq")
    run(home, "check", "--read-data", code=1)


def test_under_damage_a_row_frees_no_more_than_the_whole_purge(home):
    damage(home.session("Damaged"))
    preview = ask(home, "purge", home.session("Purged", home.image("stays.png")).id)
    assert [one["frees"] for one in preview["conversations"]] == [preview["frees"]]
