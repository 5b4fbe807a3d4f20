"""Every message has a code that lasts, and words only at the edge."""

import ast
import re
from pathlib import Path
from string import Formatter

import dsh_gc
from dsh_gc.base.codes import Code
from dsh_gc.base.messages import Message
from dsh_gc.report.display import Display
from dsh_gc.report.english import SENTENCES
from dsh_gc.sample.builder import write
from tests.support import ask, next_tick, remove

PACKAGE = Path(dsh_gc.__file__).parent


def messages():
    """Each place where the source makes a message: its code, and its parameters' names."""
    for path in PACKAGE.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Call) and ast.unparse(node.func) == "Message":
                yield Code[node.args[0].attr], {keyword.arg for keyword in node.keywords}


def test_every_code_is_used_and_its_sentence_takes_just_the_parameters_given():
    made = list(messages())
    assert {code for code, _ in made} == set(Code) == SENTENCES.keys()
    for code, parameters in made:
        fields = {name for _, name, _, _ in Formatter().parse(SENTENCES[code]) if name}
        assert fields == parameters, code


def test_the_manual_lists_every_code_and_none_that_is_gone():
    page = (Path(__file__).parents[2] / "docs/codes.md").read_text(encoding="utf-8")
    cells = re.findall(r"^\| (`.*?) \|", page, re.MULTILINE)
    assert sorted(re.findall(r"`(\w+)`", " ".join(cells))) == sorted(Code)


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
        code: fields
        for code, fields in messages()
        if re.search(r": dsh-gc (?!demo)[a-z -]+\Z", SENTENCES[code])
    }
    assert len(offers) > 10
    for code, fields in offers.items():
        numbers = re.findall(r"\{(\w+):(?:,|size)", SENTENCES[code])
        values = {name: 1 if name in numbers else "x" for name in fields}
        said = display.sentence(Message(code, **values))
        assert "--home elsewhere" in said, code
