import json
import os
import sqlite3
import zipfile
from contextlib import closing
from types import SimpleNamespace

import pytest

from dsh_gc.sample.builder import HomeBuilder, write
from tests.secrets import KEY, holders, redact, retitle, task
from tests.shrinking import blocks, go_on, results, shot
from tests.support import (
    ask,
    codes,
    damage,
    decoded,
    events,
    files,
    holding,
    listed,
    offered,
    paste,
    run,
    state,
    stored,
    swept,
)

PART = ("--containing", KEY[12:24])
OTHER = "sk-" + KEY[3:30] + "Another9one7Here"


def stream_of(text, kind="text-chunks"):
    pieces = [text[at : at + 5] for at in range(0, len(text), 5)]
    run = {"type": kind, "time0": 1, "index": 0}
    return [run | {"dt": [0] * (len(some) - 1), "texts": some} for some in (pieces[:3], pieces[3:])]


def answer(session, blocks, stream, kind="assistant/message", **source):
    turn = {"turn": session.turns + 1}
    step, message = turn | {"step": 1}, session._message("assistant", blocks, kind="model")
    message["source"] |= {"provider": "demo", "model": "demo", **source}
    data = step | {"stream": stream} | ({"message": message} if blocks else {})
    ending = turn | {"reason": {"kind": "completed"}}
    session.append(
        ("turn/start", turn),
        ("step/start", step),
        (kind, data),
        ("step/end", step),
        ("turn/end", ending),
    )


def leaky(home, temp):
    file = home.file(f"{KEY}.env", f"A=1\r\nKEY={KEY}\r\n".encode("utf-8-sig"))
    head = retitle(home.session(f"My key {KEY}", file), f"My key {KEY[:20]}")
    write(
        head.folder / "session.v3.jsonl.zstd",
        head.encode(decoded(head.log).replace(b'"version":4', b'"version":3')),
    )
    head.say(f"It is {KEY}, see {file.path}")
    head.use_tool(json.dumps({"out": f"a\n{KEY}"}), "bash", json.dumps({"command": f"echo\n{KEY}"}))
    answer(head, [], stream_of(f"Abandoned: {KEY}"), "assistant/attempt")
    spill = head.spill(b"\xff\0 " + KEY.encode() + b" \xfe\n", temp / "dsh-spill-abc123")
    output = head.shell_output(temp / "dsh-subprocess-abc123", f"x\n{KEY}\n".encode())
    write(head.folder / "session.v4.jsonl.zstd.bak", head.log.read_bytes())
    write(head.folder / "notes.md", f"记住 {KEY}".encode("gbk"))
    fork, child = head.fork("Fork"), head.subagent(f"Check {KEY}")
    deleted = home.session(f"{KEY} again", own := home.file("own.txt", KEY.encode("utf-16")))
    home.file("never sent.txt", KEY.encode())
    clean = home.session("Clean")
    home.register([head, fork, deleted, clean], pinned=[head])
    tasks = {"t1": task(head, f"Renew {KEY}"), "t2": task(deleted, KEY), "t3": task(clean, "Hi")}
    home.storage("schedule", 1, {"tasks": tasks})
    cached = {
        one.id: {"rows": {"title": title}}
        for one, title in [(head, KEY[:20]), (deleted, KEY), (clean, "Clean")]
    }
    home.storage("session_projcache", 3, {"sessions": cached})
    run(home, "purge", deleted.id, "--apply")
    return SimpleNamespace(**locals())


def assert_nowhere(tmp_path):
    assert holders(KEY[:10], tmp_path) == holders(KEY[20:], tmp_path) == []


@pytest.mark.parametrize("what", [PART, ("--secrets",)])
def test_every_copy_goes_and_all_else_stays(home, temp, tmp_path, what):
    scene = leaky(home, temp)
    before, preview = state(home), run(home, "redact", *what).output
    assert state(home) == before and KEY[5:15] not in preview and "provider has seen" in preview
    done = paste(offered(preview, "--apply"), stdin=KEY[12:24] + "\r\n").output
    assert "nowhere in the home" in done
    assert_nowhere(tmp_path)

    head = scene.head
    assert sorted(listed(home)) == ["Clean", "Fork", "My key [redacted]"]
    assert (
        scene.clean.log.read_bytes() == before[scene.clean.log.relative_to(home.path).as_posix()][0]
    )
    (link,) = home.store.glob("files/*/*/[[]redacted].env")
    assert link.read_bytes() == "A=1\r\nKEY=[redacted]\r\n".encode("utf-8-sig")
    assert blocks(head) == blocks(scene.fork) and link.parent.name in json.dumps(blocks(head))
    assert json.dumps(f"see {link}")[1:-1] in json.dumps(events(head))
    assert json.loads(results(head)[0]) == {"out": "a\n[redacted]"}
    (call, *_) = (one["data"] for one in events(head) if one["type"] == "tool/call")
    assert json.loads(call["arguments"]) == {"command": "echo\n[redacted]"}
    assert b'"texts":["Abandoned: [redacted]"]' in decoded(head.log)
    assert scene.spill.read_bytes() == b"\xff\0 [redacted] \xfe\n"
    assert scene.output.read_bytes() == b"x\n[redacted]\n"
    assert (head.folder / "notes.md").read_bytes() == "记住 [redacted]".encode("gbk")
    assert (head.folder / "session.v4.jsonl.zstd.bak").exists()
    assert list(stored(home, "session_projcache")["tables"]["sessions"]) == [scene.clean.id]

    assert ask(home, "undo", code=1)["code"] == "latest_run_is_final"
    run(home, "undo", "--session", scene.deleted.id)
    tasks = stored(home, "schedule")["tables"]["tasks"]
    assert {key: one["record"]["prompt"] for key, one in tasks.items()} == {
        "t1": "Renew [redacted]",
        "t2": "[redacted]",
        "t3": "Hi",
    }
    (own,) = home.store.glob("files/*/*/own.txt")
    assert own.read_text("utf-16") == "[redacted]"
    run(home, "check", "--read-data", "--repair")
    assert ask(home, "trash", "list")["runs"] == [] and len(swept(home)) == 2
    assert_nowhere(tmp_path)


def test_matches_are_listed_apart_and_can_be_narrowed(home):
    first, second = retitle(home.session(f"a {KEY} b"), f"a {KEY[:33]}"), home.session("Other")
    second.say(f"c {OTHER} d")
    matches = ask(home, "redact", *PART)["matches"]
    numbers = {one["places"][0]["session"]["id"]: one["number"] for one in matches}
    assert sorted(one["length"] for one in matches) == [len(KEY), len(OTHER)]
    assert redact(home, *PART, "--only", numbers[first.id])["remains"] == []
    assert holders(KEY[:33], home.path) == [] and events(second) == second.events
    assert ask(home, "redact", *PART, "--only", 2, code=2)["code"] == "no_such_match"


def test_a_key_between_paths_and_ids_goes(home):
    head = home.session("Chinese has no spaces")
    head.say(f"看/tmp/a，密钥是{KEY}，再看/x/{head.id} https://a/?key={KEY}&next=/s/{head.id}")
    head.use_tool("Set", "env", json.dumps({KEY: "one", OTHER: "two"}))
    os.link(head.log, head.folder / "session.v4.jsonl.zstd.bak")
    assert redact(home, *PART)["remains"] == [] and holders(KEY[:20], home.path) == []
    (call,) = (one["data"] for one in events(head) if one["type"] == "tool/call")
    assert list(json.loads(call["arguments"]).values()) == ["one", "two"]


def test_only_the_words_of_a_task_change(home):
    head, due = home.session("My surgery is on 2027-01-09"), "2027-01-09T10:40:35.165Z"
    record = {"prompt": "It is 2027-01-09", "scheduledAt": due, "rule": "at 2027-01-09"}
    home.storage("schedule", 1, {"tasks": {"t": task(head, "") | {"record": record}}})
    head.append(("schedule/change", {"scheduledAt": due}))
    remains = redact(home, "--containing", "2027-01-09", code=5)["remains"]
    assert set(codes(remains)) == {"is_in_structure"}
    after = stored(home, "schedule")["tables"]["tasks"]["t"]["record"]
    assert after == record | {"prompt": "It is [redacted]"} and events(head)[-1] == head.events[-1]


def test_a_damaged_backup_with_later_turns_stays(home):
    head = home.session(f"Use {KEY}")
    short = head.log.read_bytes()
    longer = bytearray(go_on(head).log.read_bytes())
    longer[len(short) + 30] ^= 1
    backup = write(head.folder / "session.v4.jsonl.zstd.bak", bytes(longer))
    write(head.log, short)
    assert codes(redact(home, *PART, code=5)["remains"]) == ["copy_has_own_turns"]
    assert backup.read_bytes() == longer


def test_a_file_that_no_log_names_loses_only_the_key(home):
    (
        home.session("Kept"),
        home.file("thesis.txt", f"A thesis. {KEY}".encode()),
        home.file(KEY, b"Named"),
    )
    redact(home, *PART)
    found = {path.name: path.read_bytes() for path in home.store.glob("files/*/*/*")}
    assert found == {"thesis.txt": b"A thesis. [redacted]", "[redacted]": b"Named"}


@pytest.mark.parametrize("by", ["name", "original", "preview"])
def test_a_shrunk_image_goes_with_its_original(home, tmp_path, by):
    head = go_on(home.session("Kept", image := shot(home, "pw.png"), other := shot(home, "b.png")))
    shrunk = ask(home, "shrink", "--all", "--apply")["run"]
    preview = blocks(head)[0]["attachment"]["attachmentId"][7:]
    redact(home, "--file", {"name": "pw.png", "original": image.digest, "preview": preview}[by])
    assert holders(image.digest, tmp_path) == holders(preview, tmp_path) == []
    run(home, "undo", shrunk)
    assert blocks(head) == [{"type": "text", "text": "[redacted image]"}, other.block]
    assert other.path.exists() and not image.path.exists()


def test_selectors_limit_it_and_the_rest_is_named(home):
    head = home.session("Head", file := home.file("a.txt", KEY.encode()))
    head.say(KEY)
    fork = head.fork("Fork")
    done = redact(home, *PART, head.id, code=5)
    assert KEY.encode() not in decoded(head.log) and events(fork) == fork.events
    assert holders(KEY, home.path) == sorted([fork.log, file.path, file.object])
    assert set(codes(done["remains"])) == {"is_not_selected", "original_is_needed"}
    run(home, "check", "--read-data")


def test_what_it_does_not_edit_is_named_exactly(home):
    head = home.session(f"Use {KEY}", pdf := home.file("a.pdf", b"%PDF-1.4 " + KEY.encode()))
    old, broken = home.session(KEY, log_name="session.v3.jsonl.zstd"), damage(home.session(KEY))
    (binned := home.session(KEY)).move(home.path / "plugin-data/bin" / binned.id)
    credentials = write(home.path / ".credentials.yaml", f"KEY: {KEY}".encode())
    with zipfile.ZipFile(archive := home.path / "a.zip", "w", zipfile.ZIP_DEFLATED) as packed:
        packed.writestr("a.txt", KEY)
    with closing(sqlite3.connect(database := home.path / "a.db")) as connection, connection:
        connection.execute("create table t as select ? as text", [KEY])
    left = [old.log, broken.log, binned.log, credentials, archive, database, pdf.path]
    before = [path.read_bytes() for path in left]
    foreseen, done = ask(home, "redact", *PART), redact(home, *PART, code=5)
    assert codes(foreseen["remains"]) == codes(done["remains"])
    assert {one["path"] + (one["name"] or ""): one["code"] for one in done["remains"]} == {
        str(old.log): "format_too_old",
        str(broken.log): "is_in_damaged_log",
        str(binned.log): "is_not_ours_to_edit",
        str(credentials): "is_configuration",
        str(archive): "is_not_ours_to_edit",
        str(database): "is_not_ours_to_edit",
        str(pdf.path): "is_not_text",
    }
    assert [path.read_bytes() for path in left] == before and KEY.encode() not in decoded(head.log)
    assert KEY[5:15] not in run(home, "redact", *PART).output


def test_a_copy_that_cannot_be_rewritten_goes_unless_it_has_turns_of_its_own(home):
    head = home.session(f"Use {KEY}")
    aside = write(
        head.folder / ".dsh-gc-damaged/0-session.v4.jsonl.zstd", head.log.read_bytes() + b"junk"
    )
    longer = write(
        head.folder / "session.v2.jsonl", decoded(head.log).replace(b'"version":4', b'"version":2')
    )
    with longer.open("ab") as log:
        log.write(b'{"type":"turn/start","seq":2,"time":5,"data":{"turn":1}}\n')
    assert "are deleted" in run(home, "redact", *PART).stdout
    assert codes(redact(home, *PART, code=5)["remains"]) == ["copy_has_own_turns"]
    assert holders(KEY, home.path) == [longer] and not aside.exists()


@pytest.mark.parametrize(
    "word", ["message", "assistant", "completed", "digest", "id", "spill", "stored"]
)
def test_no_text_alters_structure_ids_digests_or_the_paths_of_spill(home, word):
    head = home.session("Kept", image := home.image("a.png"))
    spill, child = head.spill(), head.subagent("Child")
    head.use_tool(
        f"started {child.id}",
        "read",
        json.dumps({"message": 1, "a": [str(image.path), str(spill)]}),
    )
    text = {"digest": image.digest[9:30], "id": child.id[:8], "spill": spill.name[:8]}.get(
        word, word
    )
    head.say(f"said: x{text}_y.")
    before = decoded(head.log)
    plan = ask(home, "redact", "--containing", text)["plan"]
    code = 0 if word in ("assistant", "completed") else 5
    run(home, "redact", "--containing", text, "--apply", "--plan", plan, code=code)
    assert decoded(head.log) == before.replace(f"x{text}_y".encode(), b"[redacted]")


def test_a_key_that_looks_like_a_digest_or_an_id_is_erased(home):
    head = home.session("Keys")
    for key in ("ab12" * 16, home.uuid()):
        head.say(f"KEY={key}")
        redact(home, "--containing", key[:12])
        assert holders(key, home.path) == []
        head.events = events(head)


@pytest.mark.parametrize(
    "text",
    ['pa"ss\\wo/rd 9', "正确的马电池订书钉", "Café au lait", "first line of it\nsecond line of it"],
)
def test_a_text_goes_however_it_is_spelled(home, text):
    head = home.session("Spelled")
    numbered = text.replace("\n", "\r\n2: ")
    for spelled in (text.upper(), numbered, json.dumps(text), json.dumps(json.dumps(text))):
        head.use_tool(f"<{spelled}>", "bash", json.dumps({"input": spelled}))
    assert redact(home, "--containing", text)["remains"] == []
    assert [one.strip('<>"\\') for one in results(head)] == ["[redacted]"] * 4


def test_only_changed_reasoning_loses_its_signature(home):
    head = home.session("Signed")
    content = [{"type": "reasoning", "text": one} for one in (f"Use {KEY}", "Think")]
    replay = {"blocks": [{"type": "reasoning", "signature": one} for one in ("A", "B")]}
    answer(head, content, stream_of(f"Use {KEY}", "reasoning-chunks"), replayState=replay)
    redact(home, *PART)
    data = events(head)[-3]["data"]
    assert [one.get("signature") for one in data["message"]["source"]["replayState"]["blocks"]] == [
        None,
        "B",
    ]
    assert data["stream"] == []


def test_a_match_at_any_place_of_a_long_output_goes(home):
    filler = [b" word" * 3000 + b"x" * n + b" " for n in range(150)]
    spill = home.session("Long").spill(KEY.encode().join(one + b"\n" for one in filler))
    redact(home, *PART)
    assert spill.read_bytes() == b"[redacted]".join(one + b"\n" for one in filler)


def test_a_quoted_session_has_it_in_short_strings(home):
    spill = home.session("Quotes").spill()
    spill.unlink()
    quoted = write(
        spill.with_name(spill.name[:13] + "session-reference-1.txt"),
        f'"Use {KEY[:9]}"\n"{KEY[9:]} now"\n'.encode(),
    )
    redact(home, *PART)
    assert json.loads(quoted.read_bytes()) == "Use [redacted] now"


@pytest.mark.parametrize("log_name", ["session.v4.jsonl.zstd", "session.v4.jsonl"])
def test_earlier_rewrites_can_still_be_undone_and_bring_nothing_back(home, tmp_path, log_name):
    head = home.session(f"Use {KEY}", image := shot(home, "a.png"), log_name=log_name)
    head.use_tool(f"{'a ' * 5000}{KEY}{' b' * 5000}")
    spill = head.spill(f"x {KEY}".encode())
    run(go_on(head).home, "shrink", "--all", "--keep-turns", 4, "--apply")
    head.say(f"Again {KEY}")
    run(home, "shrink", "--all", "--apply")
    head.say("Later")
    redact(home, *PART)
    assert_nowhere(tmp_path)
    for one in ask(home, "trash", "list")["runs"]:
        run(home, "undo", one["run"])
    assert events(head) == json.loads(json.dumps(head.events).replace(KEY, "[redacted]"))
    assert image.path.exists() and spill.read_bytes() == b"x [redacted]"
    assert_nowhere(tmp_path)


def test_an_attachment_goes_with_its_variants_from_every_conversation(home, tmp_path):
    image, other = home.image("密码.png", padding=999), home.image("other.png")
    head = home.session("Head", image, other)
    head.use_tool("Seen", "read_image", json.dumps({"file_path": str(image.path)}))
    head.spill(f'[Image: "{image.path}"; image/png]'.encode())
    fork, variants = head.fork("Fork"), (home.variant(image), home.variant(other))
    fork.append(("image/offload", {"targets": [{"seq": 1, "imageIndexes": [1]}]}))
    run(home, "purge", (deleted := home.session("Deleted", image)).id, "--apply")
    assert "Fork" in run(home, "redact", "--file", "密码.PNG").stdout
    assert redact(home, "--file", "密码.png")["remains"] == []
    assert holders(image.digest, tmp_path) == [] and [one.exists() for one in variants] == [
        False,
        True,
    ]
    assert image.content not in [path.read_bytes() for path in files(tmp_path, own=True).values()]
    assert blocks(head) == [{"type": "text", "text": "[redacted image]"}, other.block]
    assert [one["type"] for one in blocks(fork)] == ["image", "text", "image"]
    run(home, "undo", "--session", deleted.id)
    run(home, "check", "--read-data")


def test_a_name_that_several_attachments_have_is_refused(home):
    first, second = (home.file("a.txt", content) for content in (b"one", b"two"))
    head, _ = home.session("First", first), home.session("Second", second)
    assert ask(home, "redact", "--file", "a.txt", code=2)["code"] == "ambiguous_attachment"
    assert ask(home, "redact", "--file", "b.txt", code=2)["code"] == "no_such_attachment"
    redact(home, "--file", "a.txt", head.id)
    assert (first.object.exists(), second.path.exists()) == (False, True)
    redact(home, "--file", second.digest[:12])
    assert files(home.store) == {}


def test_it_needs_a_plan_a_text_of_six_characters_and_a_stopped_dsh(home):
    head = home.session(f"Use {KEY}")
    before, plan = state(home), ask(home, "redact", *PART)["plan"]
    for arguments, code in {
        (*PART, "--apply"): "plan_needed",
        ("--containing", " sk-Zq "): "too_short_to_erase",
        (head.id,): "redact_what",
        (*PART, "--file", "a"): "redact_what",
        (*PART, "--secrets"): "text_and_secrets",
    }.items():
        assert ask(home, "redact", *arguments, code=2)["code"] == code
    ask(home, "redact", "--containing", "Use sk", "--apply", "--plan", plan, code=3)
    with holding(head):
        ask(home, "redact", *PART, "--apply", "--plan", plan, code=4)
    assert state(home) == before


def test_the_plans_id_does_not_depend_on_the_text(home):
    """Else it could be guessed. Only the times of the files that go are kept as they were."""
    head = home.session("Head", file := home.file("a.txt", f"KEY={KEY}".encode()))
    head.say(KEY)
    plan = ask(home, "redact", "--secrets")["plan"]
    other = KEY[:-3] + "abc"
    twin = HomeBuilder(home.path.with_name("twin")).file("a.txt", f"KEY={other}".encode())
    text = decoded(head.log).replace(KEY.encode(), other.encode())
    header, rest = text.replace(file.digest.encode(), twin.digest.encode()).split(b"\n", 1)
    write(head.log, head.encode(header + b"\n") + head.encode(rest))
    times = (file.path.stat().st_mtime_ns,) * 2
    file.path.chmod(0o600)
    os.utime(write(file.path, twin.content, 0o400), ns=times)
    for old in (file.path, file.object):
        new = home.path / str(old.relative_to(home.path)).replace(file.digest, twin.digest).replace(
            f"{os.sep}{file.digest[:2]}{os.sep}", f"{os.sep}{twin.digest[:2]}{os.sep}"
        )
        os.renames(old, new)
    assert ask(home, "redact", "--secrets")["plan"] == plan
