"""Every message has a code that lasts, and all its words in one catalogue."""

import ast
import re
from pathlib import Path
from string import Formatter

import dsh_gc
from dsh_gc.base.messages import Message, catalogue
from dsh_gc.report.display import Display
from dsh_gc.sample.builder import write
from tests.support import ask, next_tick, remove

PACKAGE = Path(dsh_gc.__file__).parent
ENTRIES = {code: entry for code, entry in catalogue().items() if code != "DIAGNOSES"}


def nodes(kind):
    for path in PACKAGE.rglob("*.py"):
        yield from (one for one in ast.walk(ast.parse(path.read_bytes())) if isinstance(one, kind))


def messages():
    """Each place where the source makes a message: its code, and its parameters' names."""
    for call in nodes(ast.Call):
        if ast.unparse(call.func) == "Message":
            yield call.args[0].value, {keyword.arg for keyword in call.keywords}


def fields(sentence):
    return {name for _, name, _, _ in Formatter().parse(sentence) if name}


def in_window(entry):
    other = entry.get("window") or entry
    return ENTRIES[other]["window"] if isinstance(other, str) else other


def test_every_code_is_used_and_its_sentences_take_the_parameters_given():
    made = list(messages())
    assert {code for code, _ in made} == ENTRIES.keys()
    for code, parameters in made:
        entry, window = ENTRIES[code], in_window(ENTRIES[code])
        assert fields(entry["en"]) == fields(entry["zh"]) == parameters, code
        assert fields(window["en"]) == fields(window["zh"]) <= parameters, code


def test_every_code_that_the_source_looks_for_exists():
    comparisons = [one for one in nodes(ast.Compare) if ast.unparse(one.left).endswith(".code")]
    assert len(comparisons) > 20
    for comparison in comparisons:
        wanted = ast.literal_eval(comparison.comparators[0])
        assert set([wanted] if isinstance(wanted, str) else wanted) <= ENTRIES.keys()


def test_a_message_inside_another_has_the_same_language_and_listener():
    message = Message("dsh_running", evidence=Message("dsh_lease"))
    assert message.text("zh", in_window=True).startswith(
        "另一个 DSH 正在使用这些数据（它打开了一个会话）"
    )
    assert ENTRIES["dsh_lease"]["en"] in message.text()


def test_the_manual_lists_no_code_that_is_gone():
    page = (Path(__file__).parents[2] / "docs/codes.md").read_text(encoding="utf-8")
    listed = re.findall(r"`(\w+)`", " ".join(re.findall(r"^\| (`.*?) \|", page, re.MULTILINE)))
    assert len(listed) > 290
    assert set(listed) <= ENTRIES.keys()


def test_the_index_stores_a_flaw_as_its_code(home, tmp_path):
    session = home.session("Damaged")
    write(session.log, session.log.read_bytes() + b"junk at the end")
    next_tick()
    cold, warm = (ask(home, "mark", code=3)["refusals"] for _ in range(2))
    assert cold == warm
    assert [(one["code"], one["detail"][-21:]) for one in warm] == [
        ("no_frame", "no frame starts there")
    ]
    (index,) = (tmp_path / "index").iterdir()
    assert b"no_frame" in index.read_bytes()
    assert b"damaged at" not in index.read_bytes()


def test_json_gives_a_code_beside_each_sentence(home, monkeypatch):
    image, lost = home.image("shared.png"), home.image("lost.png")
    pinned, session = home.session("Pinned", image), home.session("Purged", image)
    home.register([pinned, session], archived=[pinned, session], pinned=[pinned])
    write(home.path / "session-trash/a/session.jsonl.zstd", b"")
    preview = ask(home, "purge", "--archived")
    codes = {key: [one["code"] for one in preview[key]] for key in ("warnings", "kept", "skipped")}
    assert codes == {"warnings": ["empty_log"], "kept": ["held_by_others"], "skipped": ["pinned"]}
    assert ask(home, "purge", "nope", code=2)["code"] == "unknown_session"
    assert ask(home, "purge", "--nope", code=2)["code"] == "wrong_usage"

    pinned.say("Lost", lost)
    copy = write(home.path / "copy", lost.content)
    remove(lost.path)
    lost.path.parent.rmdir()
    write(lost.path.parent, b"in the way")
    failures = ask(home, "check", "--repair", "--from", copy, code=1)["failures"]
    assert [(one["name"], one["code"]) for one in failures] == [("lost.png", "system_error")]

    monkeypatch.setenv("DSH_SHELL", "1")
    monkeypatch.setenv("DSH_HOME", str(home.path))
    assert ask(home, "mark")["dsh_running"]["code"] == "dsh_shell"


def test_every_command_that_ends_a_sentence_gets_the_home():
    display = Display(home_flags=["--home", "elsewhere"])
    offers = {
        code: names
        for code, names in messages()
        if re.search(r": dsh-gc (?!demo)[a-z -]+\Z", ENTRIES[code]["en"])
    }
    assert len(offers) > 10
    for code, names in offers.items():
        numbers = re.findall(r"\{(\w+):(?:,|size)", ENTRIES[code]["en"])
        values = {name: 1 if name in numbers else "x" for name in names}
        said = display.sentence(Message(code, **values))
        assert "--home elsewhere" in said, code
