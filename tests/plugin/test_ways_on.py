"""Whatever stops a job, the window names it, says why in plain words, and can go on."""

import re

import pytest

from dsh_gc.base.messages import catalogue
from dsh_gc.model import margins
from dsh_gc.plugin import BUNDLE
from dsh_gc.sample.builder import write
from tests.base.test_messages import ENTRIES, fields, in_window
from tests.plugin.test_bundle import exported
from tests.support import OWN, codes, damage, patch, remove, run

FOR_A_TERMINAL = re.compile(
    r"--[a-z]|\brun:|运行：|command line|命令行|terminal|终端|\.toml|\.yml|by hand|手动"
    r"|dsh-gc (mark|sweep|purge|list|check|trash|undo|plugin|usage|why|move)\b"
    r"|\b(Fix|Edit|Mend|Unpack|Rename|Save it|Delete it|Upgrade)\b"
)
OUR_WORDS = re.compile(
    r"\b(sweep|swept|purge|spill|journal|cache record|orphan|the log only)", re.I
)
# These are about a folder that the user has just typed.
WITH_A_PATH = {"map_not_absolute", "folder_of_other_system", "folder_absent"}
SHOWN = {code: in_window(one) for code, one in ENTRIES.items() if one.get("window") is not False}


def breaks_the_rule(sentence):
    return FOR_A_TERMINAL.search(sentence) or OUR_WORDS.search(sentence)


def test_no_sentence_of_the_window_sends_the_user_to_a_terminal_or_a_file():
    sentences = [one[language] for one in SHOWN.values() for language in ("en", "zh")]
    sentences += (one for both in exported("words/phrases.js", "PHRASES").values() for one in both)
    assert len(sentences) > 1000
    assert list(filter(breaks_the_rule, sentences)) == []
    assert sum(bool(breaks_the_rule(one["en"])) for one in ENTRIES.values()) > 50  # it can fail


def test_none_has_an_id_or_a_path_in_place_of_a_title():
    bare = {"id", "run", "head", "other", "older", "path", "trashed"}
    assert {code for code, words in SHOWN.items() if fields(words["en"]) & bare} == WITH_A_PATH


def test_each_that_points_to_a_place_has_the_button_and_each_button_works():
    pointing = re.compile(
        r"\b(Repair|Trash|Storage|repaired|restored first|undone first|open it)\b"
    )
    assert [
        code
        for code, entry in ENTRIES.items()
        if isinstance(words := entry.get("window"), dict)
        if pointing.search(words["en"]) and "button" not in entry
    ] == []
    buttons = {entry["button"] for entry in catalogue().values() if "button" in entry}
    handled = re.findall(r"^  (\w+)[:(]", (BUNDLE / "page/ways.js").read_text("utf-8"), re.M)
    assert buttons <= set(handled)
    assert {f"way.{name}" for name in handled} <= exported("words/phrases.js", "PHRASES").keys()


def test_going_on_holds_for_one_damaged_log_and_one_job(scene):
    damage(scene.stays)
    plan = scene.dsh.job("purge", ids=[scene.doomed.id])
    (obstacle,) = plan["damage"]
    assert (obstacle["session"]["title"], plan["refusals"]) == ("Stays", [])
    waive = [obstacle["waiver"]]
    scene.dsh.apply("purge", ids=[scene.doomed.id], waive=waive)
    assert (scene.own.path.exists(), scene.shared.path.exists()) == (False, True)

    assert codes(scene.dsh.job("empty")["refusals"]) == [obstacle["code"]]
    damage(scene.home.session("Damaged since"))
    (other,) = scene.dsh.job("empty", waive=waive)["refusals"]
    assert other["session"]["title"] == "Damaged since"
    assert scene.dsh.apply("empty", waive=[*waive, other["waiver"]])["freed"]


def test_a_warning_about_unseen_sessions_can_be_accepted_there_too(scene):
    patch(scene.home, "- id: session-persistence-jsonl\n  config:\n    root: !!js f()\n", "tui")
    (refusal,) = scene.dsh.job("sweep")["refusals"]
    assert not scene.dsh.job("sweep", waive=[refusal["waiver"]])["refusals"]


def test_so_can_a_list_of_pins_that_cannot_be_read(scene):
    write(scene.home.path / "storages/workspace.json", b"{")
    (refusal,) = scene.dsh.job("purge", ids=[scene.doomed.id])["refusals"]
    done = scene.dsh.apply("purge", ids=[scene.doomed.id], waive=[refusal["waiver"]])
    assert done["deleted"] == [scene.doomed.id]


def test_going_on_cannot_be_stored(scene):
    damage(scene.stays)
    (refusal,) = scene.dsh.job("sweep")["refusals"]
    write(scene.home.path / OWN / "config.toml", f"trust = ['{refusal['waiver']}']".encode())
    assert scene.dsh.job("sweep")["refusals"] == [refusal]


def test_an_undo_that_fails_names_the_conversation_and_the_picture(scene):
    done = scene.dsh.apply("purge", ids=[scene.doomed.id])
    write(scene.own.path, b"something else")
    failures = scene.dsh.job("undo", run=done["run"], apply=True)["failures"]
    names = [(one["session"] or {}).get("title") or one["file"]["name"] for one in failures]
    assert "own.png" in names


def test_an_error_has_its_parameters(scene):
    error = scene.dsh.ask("purge", ids=["nope"])["error"]
    assert (error["code"], error["parameters"]) == ("unknown_session", {"id": "nope"})


def test_what_a_check_of_every_byte_found_stays_until_it_is_mended(scene):
    sound = scene.own.path.read_bytes()
    remove(scene.own.path), write(scene.own.path, sound[:-1] + b"?")
    assert scene.dsh.job("overview")["broken"] == []
    remembered = {"suspects": scene.dsh.ask("check")["suspects"]}
    (broken,) = scene.dsh.job("overview", remembered)["broken"]
    assert (broken["title"], broken["faults"][0]["fault"]) == ("Child", "corrupt")
    write(scene.own.path, sound)
    assert scene.dsh.job("overview", remembered)["broken"] == []


@pytest.mark.parametrize("is_trashed", [False, True])
def test_a_glimpse_has_both_ends_and_the_pictures(scene, is_trashed):
    session = scene.home.session("Long", scene.home.image("a.png"), scene.home.image("b.png"))
    for n in range(9):
        session.say(f"Message {n} " + "长" * 1000 * (n == 8))
    where = {"run": scene.dsh.apply("purge", ids=[session.id])["run"]} if is_trashed else {}
    scene.dsh.calls = []
    found = scene.dsh.job("glimpse", id=session.id, **where)
    texts = [one["text"] for one in (*found["first"], *found["last"])]
    assert texts == ["Long", "Message 0", "Message 7", "Message 8 " + "长" * 390 + "…"]
    assert (found["between"], [bool(one["webp"]) for one in found["thumbnails"]]) == (6, [True] * 2)
    assert {call["call"] for call in scene.dsh.calls} <= {"open", "flush", "scanned"}


def test_the_reserve_is_made_when_dsh_starts_and_goes_with_the_plugin(scene):
    write(scene.home.path / "profiles/web/cordis.patch.yml", b"[]")
    run(scene.home, "plugin", "install")
    scene.dsh.job("recover", apply=True)
    assert (reserve := scene.home.path / OWN / "reserve").stat().st_size == margins.RESERVE
    run(scene.home, "plugin", "uninstall")
    assert not reserve.exists()


def test_looking_at_a_full_disk_keeps_the_reserve_and_a_deletion_spends_it(scene, monkeypatch):
    (reserve := scene.home.path / OWN / "reserve").parent.mkdir(parents=True)
    scene.dsh.job("recover", apply=True)
    with monkeypatch.context() as full:
        full.setattr("dsh_gc.execute.reserve._free", lambda home: 0)
        request = scene.dsh.approved("purge", ids=[scene.doomed.id])
        assert reserve.stat().st_size == margins.RESERVE
        scene.dsh.job("purge", **request)
        assert reserve.stat().st_size == 0
    scene.dsh.job("overview")
    assert reserve.stat().st_size == margins.RESERVE
