"""A search looks everywhere, says where it found the text, and what it could not read."""

import json
from unicodedata import normalize

import pytest

import dsh_gc
from dsh_gc.sample.builder import line, write
from tests.archives import members, zipped
from tests.support import ask, codes, damage, files, listed, next_tick, run, selected

SECRET = "Pässword-ſ1"


def hits(home, text=SECRET, *flags, code=0):
    return ask(home, "list", "--containing", text, *flags, code=code)["hits"]


def stream(*pieces):
    record = {"type": "text-chunks", "index": 0, "texts": list(pieces)}
    return "assistant/attempt", {"turn": 1, "step": 1, "stream": [record]}


@pytest.fixture
def loose(home):
    """Each has the text, and none just as it is given in a log, spill or shell output."""
    home.session("Case").say(SECRET.upper())
    home.session("File", home.file("a.env", f"KEY={SECRET}".encode()))
    home.session("Split").append(stream(SECRET[:3], SECRET[3:]))
    write(home.session("Cache").record, line({"firstPrompt": SECRET}))
    return {"Case", "File", "Split", "Cache"}


def test_case_and_the_space_around_are_ignored_unless_asked(home, loose):
    assert set(listed(home, "--containing", f" {SECRET}\t")) == loose
    assert set(listed(home, "--containing", SECRET, "--match-case")) == loose - {"Case"}
    assert ask(home, "list", "--match-case", code=2)["code"] == "match_case_alone"


def test_lines_are_found_across_the_numbers_of_a_file_that_was_read(home):
    numbered = "<content>\n7: -----BEGIN KEY-----\n8: AbCd0123\n9: -----END\n</content>"
    home.session("Read").use_tool(numbered, "read")
    assert listed(home, "--containing", "BEGIN KEY-----\nAbCd0123") == ["Read"]


@pytest.mark.parametrize("place", ["logs/dsh.log", "storages/session_projcache.json"])
def test_dshs_own_logs_and_caches_are_searched(home, session, place):
    path = write(home.path / place, json.dumps({"title": SECRET}).encode())
    assert [hit["path"] for hit in hits(home)] == [str(path)]


def test_a_hit_says_who_and_when_and_masks_the_whole_word(home):
    session = home.session("Tasks")
    session.say("See the task-list first")
    session.use_tool("export KEY=sk-0123456789abcdef; done")
    found = hits(home, "sk-")
    assert [hit["speaker"] for hit in found] == ["user", "tool"]
    assert all(hit["time"] and hit["conversation"] == session.id for hit in found)
    assert found[0]["excerpt"] == "See the __***____ first"
    said = run(home, "list", "--containing", "sk-").output + json.dumps(found)
    assert ("said by you" in said, "0123" in said) == (True, False)


def test_a_hit_in_a_file_names_it_and_one_in_the_trash_its_conversation(home, session):
    doomed = home.session("Doomed", home.file("密码.txt", SECRET.encode()))
    assert [hit["name"] for hit in hits(home)] == ["密码.txt"]
    run(home, "purge", doomed.id, "--apply")
    (hit,) = hits(home)
    assert (hit["in_trash"], hit["session"]["title"]) == (True, "Doomed")
    assert '"Doomed"' in run(home, "list", "--containing", SECRET).stdout


def test_what_could_not_be_searched_is_counted(home, session):
    assert "Everything could be searched" in run(home, "list", "--containing", SECRET).stdout
    session.say("Look", home.image("a.png"), home.image("b.png"), home.file("a.exe", b"\0\xff"))
    damage(home.session("Broken"))
    gaps = ask(home, "list", "--containing", SECRET, code=3)["not_searched"]
    assert {gap: n for gap, n in gaps.items() if n} == {"images": 2, "binary": 1, "damaged": 1}
    assert "2 images, 1 binary file" in run(home, "list", "--containing", SECRET, code=3).stdout


def test_a_script_deletes_only_exact_hits_and_is_told_of_the_rest(home, loose, temp):
    home.session("Said").say(SECRET)
    home.session("Spill").spill(SECRET.encode())
    home.session("Shell").shell_output(temp / "dsh-subprocess-abc123", SECRET.encode())
    assert selected(home, "--containing", SECRET) == loose | {"Said", "Spill", "Shell"}
    done = ask(home, "purge", "--containing", SECRET, "--apply", code=5)
    assert set(listed(home)) == {one["session"]["title"] for one in done["failures"]} == loose
    assert set(codes(done["failures"])) == {"not_exact"}
    assert not dsh_gc.apply(home.path, purge=dsh_gc.Purge(containing=SECRET)).is_complete
    assert set(listed(home)) == loose


def test_an_approved_plan_takes_every_match(home, session, loose):
    plan = ask(home, "purge", "--containing", SECRET)["plan"]
    run(home, "purge", "--containing", SECRET, "--apply", "--plan", plan)
    assert listed(home) == ["Stays"]


def test_an_export_takes_only_exact_hits(home, loose, archive):
    (exact := home.session("Said")).say(SECRET)
    answer = ask(home, "export", "--containing", SECRET, "-o", archive, code=5)
    assert {one["title"] for one in answer["skipped"]} == loose
    assert [name for name in members(archive) if ".jsonl" in name and exact.id not in name] == []


def lone(home, kind, data):
    home.session("Has it").append((kind, data))


def attached(home, name, content):
    home.session("Has it", home.file(name, content))


HIDDEN = {
    "a plugin's id": lambda home: lone(home, "plugin/own", {"id": SECRET}),
    "a plugin's key": lambda home: lone(home, "plugin/own", {"env": {SECRET: 1}}),
    "decomposed": lambda home: home.session("Has it").say(normalize("NFD", SECRET)),
    "an attached log": lambda home: attached(
        home, "session.jsonl", line({"type": "session", "id": SECRET})
    ),
    "a cache's temp file": lambda home: write(
        home.session("Had it").record.with_name(".0123.tmp"), SECRET.encode()
    ),
}


@pytest.mark.parametrize("hide", HIDDEN.values(), ids=HIDDEN)
def test_a_text_is_found_in_odd_places_and_forms(home, hide):
    hide(home)
    assert hits(home)


def test_lines_are_found_across_the_numbers_of_grep(home):
    home.session("Grep").use_tool("1:AAAA\n2:BBBB")
    assert listed(home, "--containing", "AAAA\nBBBB") == ["Grep"]


def test_a_torn_tail_and_a_document_in_a_zip_are_no_all_clear(home, tmp_path):
    types = b'<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types"/>'
    document = zipped(tmp_path / "a.docx", {"[Content_Types].xml": types}).read_bytes()
    packed = zipped(tmp_path / "a.zip", {"a.docx": document}).read_bytes()
    session = home.session("Torn", home.file("a.zip", packed))
    session.say(SECRET)
    write(session.log, session.log.read_bytes()[:-20])
    gaps = ask(home, "list", "--containing", SECRET)["not_searched"]
    assert (gaps["damaged"], gaps["binary"]) == (1, 1)


@pytest.mark.parametrize("ending", ["", "…", " (1)"])
def test_a_title_that_has_the_start_of_the_text_does_not_show_it(home, tmp_path, ending):
    key = "sk-9f8e7d6c5b4a39281706f5e4d3c2b1a0"
    home.session(f"my key is {key[:30]}{ending}").say(key)
    next_tick()
    for flags in ([], ["--json"], ["-v"]):
        assert "9f8e" not in run(home, "list", "--containing", key, *flags).output
    assert not any(b"9f8e" in path.read_bytes() for path in files(tmp_path / "index").values())


def test_a_number_in_a_plugins_event_is_found_but_no_script_deletes_for_it(home):
    lone(home, "plugin/own", {"at": 1790000482913})
    run(home, "purge", "--containing", "482913", "--apply", code=5)
    assert listed(home, "--containing", "482913") == ["Has it"]


@pytest.mark.parametrize(("stored", "given"), [("NFC", "NFD"), ("NFD", "NFC")])
def test_a_title_is_masked_however_its_accents_are_composed(home, stored, given):
    home.session(normalize(stored, "key is pässwörd99 ok"))
    (title,) = listed(home, "--containing", normalize(given, "pässwörd99"))
    assert title == "key is *** ok"
