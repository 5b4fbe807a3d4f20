"""The real DSH writes conversations, and judges them once they are shrunk or redacted."""

import base64
import json
import random
import re
import subprocess
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from tests.archives import log_of
from tests.pictures import screenshot
from tests.real_dsh.mockmodel import prose
from tests.real_dsh.runtime import MODEL, REGISTRY, boot, check
from tests.real_dsh.tabs import Tab
from tests.real_dsh.turns import turn
from tests.real_dsh.web import completes_a_turn, eventually, serve
from tests.secrets import KEY, holders, redact
from tests.support import ask, attempt, decoded, files, run

pytestmark = pytest.mark.real_dsh
OPTIONS = {"provider": "deepseek-official", "model": MODEL}


def say(runtime, id, text, *blocks, calls=()):
    runtime.model.scripts[text] = list(calls)
    result = runtime.harness.run([{"type": "text", "text": text}, *blocks], session_id=id)
    assert result.finish_reason == "completed"


def attach(runtime, kind, name, content):
    data = base64.b64encode(content).decode()
    return {"type": kind, "attachment": runtime.call(f"save{kind.title()}", name=name, data=data)}


def du(*folders):
    sizes = subprocess.run(["du", "-sb", *folders], capture_output=True, check=True).stdout
    return sum(int(line.split()[0]) for line in sizes.splitlines())


def events_of(home, id):
    return [json.loads(one) for one in decoded(log_of(home, id)).splitlines()[1:]]


def what_was_said(events):
    prompts = [one["data"] for one in events if one["type"] == "user/message"]
    texts = [block for one in prompts for block in one["content"] if block["type"] == "text"]
    return texts, [one["data"]["message"] for one in events if one["type"] == "assistant/message"]


def goes_on(home, project, ids):
    """Gives all that the model was then sent."""
    with boot(home, cwd=project) as runtime:
        for id in ids:
            runtime.harness.resume_session(id)
            assert turn(runtime, id) == "completed"
            yield runtime.model.last_request


def write_heavy(folder):
    home, project = folder / "home", folder / "project"
    home.mkdir(), project.mkdir()
    spill = {"id": "spill-local", "config": {"root": str(home / "spill")}}
    with boot(home, [spill, REGISTRY], project) as runtime:
        for n in range(10):
            (project / f"build{n}.log").write_text(prose(f"build{n}", 30_000))
            shots = [
                attach(runtime, "image", f"{n}-{k}.png", screenshot(4 * n + k)) for k in range(4)
            ]
            calls = [("grep", {"pattern": ".", "path": f"build{n}.log"})]
            calls += [("read", {"file_path": f"build{n}.log", "limit": 400})]
            say(runtime, "heavy", f"What failed in build {n}?", *shots, calls=calls)
        for text in ("Thanks.", "Anything else?", "Good night."):
            say(runtime, "heavy", text)
        runtime.call("register", path=str(project), sessions=["heavy"], archive=[])


@pytest.fixture
def heavy(once, tmp_path):
    """One conversation with 40 screenshots, and with long results of tools."""
    folder = once("heavy", write_heavy)[0]
    subprocess.run(["cp", "-a", folder / "home", tmp_path / "heavy"], check=True)
    return SimpleNamespace(path=tmp_path / "heavy", project=folder / "project")


def test_it_shrinks_tenfold_as_the_preview_says_and_goes_on(heavy):
    parts = [heavy.path / one for one in ("sessions", "attachments", "spill", "plugin-data")]
    (heavy.path / "plugin-data").mkdir()
    before, said = du(*parts), what_was_said(events_of(heavy.path, "heavy"))
    sizes = lambda: sum(one.stat().st_size for part in parts for one in files(part).values())  # noqa: E731
    activity, bytes_before = ask(heavy, "list")["conversations"][0]["last_activity"], sizes()
    (step,) = (one for one in ask(heavy, "usage")["steps"] if one["step"] == "shrink")
    preview = ask(heavy, "shrink", "heavy")
    run(heavy, "shrink", "heavy", "--apply", "--plan", preview["plan"])
    run(heavy, "trash", "empty", "--apply")

    assert du(*parts) < before / 10
    assert preview["frees"] == pytest.approx(bytes_before - sizes(), rel=0.05)
    assert step["bytes"] == pytest.approx(preview["frees"], rel=0.2)
    assert files(heavy.path / "spill") == {}
    assert what_was_said(events_of(heavy.path, "heavy")) == said
    assert ask(heavy, "list")["conversations"][0]["last_activity"] == activity
    assert ask(heavy, "shrink", "heavy")["conversations"] == []
    assert "shrink" not in [one["step"] for one in ask(heavy, "usage")["steps"]]
    assert check(heavy.path)["errors"] == []
    (request,) = goes_on(heavy.path, heavy.project, ["heavy"])
    assert request.count(b'"file_id"') == 40 and b"dsh-gc removed" in request


def test_an_undo_after_a_further_turn_gives_back_every_original_and_keeps_the_turn(heavy):
    stored = {
        n: p.read_bytes() for n, p in files(heavy.path).items() if n.startswith(("att", "spi"))
    }
    original = log_of(heavy.path, "heavy").read_bytes()
    run(heavy, "shrink", "heavy", "--apply")
    list(goes_on(heavy.path, heavy.project, ["heavy"]))
    length = len(events_of(heavy.path, "heavy"))
    run(heavy, "undo")
    assert log_of(heavy.path, "heavy").read_bytes().startswith(original)
    assert len(events_of(heavy.path, "heavy")) == length
    assert {name: (heavy.path / name).read_bytes() for name in stored} == stored
    assert b"dsh-gc removed" not in next(goes_on(heavy.path, heavy.project, ["heavy"]))


def write_leaky(home, project, temp):
    home.mkdir(), project.mkdir()
    (project / "big.log").write_text(f"token={KEY}\n{prose('big', 12_000)}{KEY}\n")
    with boot(home, [REGISTRY], project, TMPDIR=str(temp)) as runtime:
        runtime.model.opening = f"The key is {KEY}. "
        env = attach(runtime, "file", "prod.env", f"A=1\r\nKEY={KEY}\r\n".encode())
        calls = [
            ("write", {"file_path": "config.py", "content": f'# 密钥\n{KEY}\nKEY = "{KEY}"\n'}),
            ("read", {"file_path": "config.py"}),
            ("grep", {"pattern": ".", "path": "big.log"}),
            ("subagent", {"description": "Check a key", "prompt": f"Is {KEY} valid?"}),
        ]
        say(runtime, "leaky", f"Use {KEY} please", env, calls=calls)
        runtime.call("settle")
        runtime.call("fork", source="leaky", sessionId="fork", agentOptions=OPTIONS)
        notes = attach(runtime, "file", "notes.txt", f"Remember {KEY}".encode("utf-16"))
        say(runtime, "deleted", f"{KEY} is mine", notes)
        runtime.model.opening = ""
        say(runtime, "clean", "No key here.")
        runtime.call("register", path=str(project), sessions=IDS, archive=[])


IDS = ["leaky", "fork", "deleted", "clean"]


@pytest.mark.parametrize(
    "what", [("--containing", KEY[20:32]), ("--secrets",)], ids=["part", "any"]
)
def test_a_key_is_afterwards_in_no_file_and_every_conversation_goes_on(tmp_path, temp, what):
    home, project = tmp_path / "leaky", tmp_path / "project"
    write_leaky(home, project, temp)
    run(home, "purge", "deleted", "--apply")
    everywhere = (home, temp, tmp_path / "index")
    had = " ".join(str(one.relative_to(tmp_path)) for one in holders(KEY[:12], *everywhere))
    for place in ("/leaky/", "/fork/", "dsh-spill", "prod.env", "/trash/", "projcache", "index/"):
        assert place in had
    clean = log_of(home, "clean").read_bytes()

    preview = run(home, "redact", *what).output
    done = redact(home, *what)
    assert KEY[:12] not in preview + json.dumps(done)
    assert (done["remains"], done["project_files"]) == ([], [str(project / "config.py")])
    for start in range(0, len(KEY) - 10, 5):
        assert holders(KEY[start : start + 10], *everywhere) == []
    assert log_of(home, "clean").read_bytes() == clean
    answers = [
        one["data"]["message"] for one in events_of(home, "leaky") if "stream" in one["data"]
    ]
    assert answers and "signature" not in json.dumps(answers)

    run(home, "undo", "--session", "deleted")
    run(home, "check", "--read-data")
    assert (check(home)["errors"], holders(KEY[:10], *everywhere)) == ([], [])
    for request in goes_on(home, project, IDS):
        assert KEY[:10].encode() not in request
    assert b"signed" in request  # reasoning that was not changed keeps its signature


@pytest.mark.web
def test_a_fork_is_unused_until_something_is_said_in_it(live, dsh):
    id = dsh.steer("fork", id=live.id("tools"))["sessionId"]
    unused = lambda: [one["id"] for one in ask(live, "list", "--unused-forks")["conversations"]]  # noqa: E731
    assert eventually(unused) == [id]
    assert completes_a_turn(dsh, id)
    eventually(lambda: unused() == [])


def test_a_home_that_dsh_wrote_has_no_secrets(real):
    found = ask(real, "list", "--secrets")
    assert (found["hits"], len(found["looked_for"])) == ([], 5)


WORDS = [
    "message",
    "assistant",
    "completed",
    "workspace",
    "session",
    "deepseek",
    "result",
    "reason",
]


@pytest.mark.parametrize("seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in (1, 2, 3))])
def test_dsh_accepts_whatever_is_rewritten_at_random(real, seed):
    """Also when the text is a word of DSH's own, or a part of a digest or of an id."""
    chance, ids = random.Random(seed), list(real.truth["sessions"])
    digests = [key[7:] for key in real.truth["images"]]
    names = re.compile(rb'"(?:type|id|callId|role|kind|cwd|seq)":("[^"]*"|[0-9]+)')

    def structure():
        lines = (one for id in ids for one in decoded(log_of(real.path, id)).splitlines())
        return [names.findall(one.partition(b'"data":')[0]) for one in lines]

    before = structure()
    for _ in range(6):
        some = chance.sample(ids, chance.randint(1, 4))
        match chance.choice(["shrink", "shrink", "text", "text", "text", "file", "undo"]):
            case "shrink":
                flags = chance.sample(["--drop-images", "--drop-files"], chance.randint(0, 2))
                flags += ["--keep-turns", chance.randint(0, 2), *chance.choice([some, ["--all"]])]
                run(real, "shrink", *flags, "--apply")
            case "text":
                filler = [word for word in prose(str(seed), 99).split() if len(word) > 5]
                parts = [one[8:20] for one in (chance.choice(digests), chance.choice(ids))]
                text = chance.choice([*chance.sample(WORDS, 4), *filler[:3], *parts])
                arguments = ["--containing", text, *chance.choice([some, []])]
                plan = ask(real, "redact", *arguments)["plan"]
                assert attempt(real, "redact", *arguments, "--apply", "--plan", plan) in (0, 5)
            case "file":
                stored = sorted(real.path.glob("attachments/v1/*objects/*/*"))
                redact(real, "--file", chance.choice(stored).name)
            case "undo":
                attempt(real, "undo")
    assert structure() == before
    verdict = check(real.path)
    assert (verdict["errors"], sorted(verdict["sessions"])) == ([], sorted(ids))
    labels = ("tools", "user-fork", "images", "files", "parent")
    assert len(list(goes_on(real.path, real.workspace, map(real.id, labels)))) == len(labels)


@pytest.mark.web
def test_shrinking_an_open_conversation_from_its_menu(browser, heavy, equipped, tmp_path):
    subprocess.run(["cp", "-a", equipped / "profiles", heavy.path], check=True)
    run(heavy, "plugin", "install")
    title = "What failed in build 0?"
    with serve(heavy.path, tmp_path / "scratch") as dsh:
        tab = Tab(browser, dsh)
        tab.open(title)
        tab.menu(title).get_by_role("menuitem", name="Shrink…").click()
        expect(tab.dialog).to_contain_text(re.compile(r"\d+ MB → [\d.]+ [KM]B"))
        expect(tab.dialog.get_by_role("img", name="After")).to_have_count(2)
        tab.confirm("Shrink", f"Shrank “{title}”.")
        tab.open(title)
        loaded = "[...document.images].map(one => one.naturalWidth).filter(width => width > 600)"
        assert set(eventually(lambda: tab.page.evaluate(loaded))) == {640}
        assert completes_a_turn(dsh, "heavy")
        tab.undo()
        assert completes_a_turn(dsh, "heavy")
        assert len(list(heavy.path.glob("spill/*/*"))) == 10
        steps = tab.open_storage("Space").locator(".gc-steps").first
        expect(steps).to_contain_text("Large pictures and output in older turns")
        assert tab.errors == []


@pytest.mark.web
def test_erasing_a_secret_from_the_window_reaches_a_running_dsh(browser, live, dsh, tmp_path):
    id, other = live.id("long"), "ghp_" + "Bn4Vx8Cz2Lk6Jh0Gf3Ds7Aq1We5Rt9YuIoP2"
    dsh.steer("rename", id=id, title=f"Key {KEY}")
    dsh.steer("schedule", id=id, seconds=9000, prompt=f"Renew {KEY}")
    dsh.steer("say", id=id, text=f"Try {KEY} or else {other}")
    eventually(lambda: dsh.steer("endings", id=id))
    tab = Tab(browser, dsh)
    panel = tab.open_storage("Sessions")
    tab.press("Look for secrets", panel)
    expect(panel.get_by_role("listitem")).to_contain_text(["a model provider’s key"])
    tab.press("Erase these secrets…", panel)
    tab.dialog.locator("section", has_text="a code host’s token").get_by_role("checkbox").uncheck()
    expect(tab.dialog).not_to_contain_text(KEY[:10])
    tab.dialog.get_by_role("checkbox", name="cannot be undone").check()
    tab.press("Erase for good")
    expect(tab.dialog).to_contain_text("finds it nowhere")
    tab.press("Close")

    panel.get_by_role("searchbox").fill(other[6:20].lower())
    tab.press("Search content too", panel)
    tab.press("Erase this text…", panel)
    tab.dialog.get_by_role("checkbox", name="cannot be undone").check()
    tab.press("Erase for good")
    expect(tab.dialog).to_contain_text("finds it nowhere")
    assert completes_a_turn(dsh, id)
    dsh.steer("schedule", id=id, seconds=9000)  # so that DSH writes what it has in memory
    tasks = (live.path / "storages/schedule.json").read_text(encoding="utf-8")
    assert "Renew [redacted]" in tasks and b"Try [redacted] or else" in dsh.model.last_request
    dsh.process.terminate(), dsh.process.wait()
    for text in (KEY[:10], other[:10]):
        assert holders(text, live.path, tmp_path / "scratch") == []
    assert tab.errors == []
