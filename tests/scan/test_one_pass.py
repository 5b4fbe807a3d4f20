"""Logs are decoded no more often, and no further, than a job needs."""

import json
import random
import time

import pytest

from dsh_gc.model import margins
from dsh_gc.rewrite import outlines
from dsh_gc.scan.decoding import reader
from dsh_gc.scan.lookups import texts
from tests.support import ask, run


def test_a_search_decodes_each_log_once_with_or_without_an_index(home, monkeypatch):
    has_it = home.session("One", image := home.image("a.png"))
    has_it.say("The word is Marzipan. " * 300)  # more than a search looks at
    has_it.say("Later", late := home.image("b.png"))
    home.session("Two")
    time.sleep(margins.FINE_TICK.total_seconds() * 1.2)  # only then does the index vouch for them
    decoded, decode = [], reader.decode_whole
    for module in (reader, texts):
        monkeypatch.setattr(module, "decode_whole", lambda read: decoded.append(1) or decode(read))
    for _ in ("cold", "warm"):
        decoded.clear()
        found = ask(home, "list", "--containing", "Marzipan")["conversations"]
        assert ([one["id"] for one in found], len(decoded)) == ([has_it.id], 2)
    run(home, "sweep", "--apply", "--grace", "0")
    assert image.path.exists() and late.path.exists()


@pytest.mark.parametrize("log_name", ["session.v4.jsonl.zstd", "session.v4.jsonl"])
@pytest.mark.parametrize("prompt", ["near the end", "far from it"])
def test_an_import_finds_the_title_and_the_last_prompt(
    home, other, tmp_path, monkeypatch, log_name, prompt
):
    session, chance = home.session("First title", log_name=log_name), random.Random(0)
    for number in range(200):
        session.append(("assistant/message", {"text": chance.randbytes(3000).hex()}))
        if number == 50:
            session.append(("session/title", {"title": "改过的标题"}))
        if number == (197 if prompt == "near the end" else 100):
            session.say("The last prompt")
            said = next(one for one in reversed(session.events) if one["type"] == "user/message")
    other.session("There already")
    run(home, "export", session.id, "--output", tmp_path / "a.zip")
    passes, outlined = [], outlines._outlined
    monkeypatch.setattr(outlines, "_outlined", lambda *some: passes.append(1) or outlined(*some))
    run(other, "import", tmp_path / "a.zip", "--apply")
    record = other.path / session.record.relative_to(home.path)
    rows = json.loads(record.read_bytes())["record"]["rows"]
    assert rows["title"]["val"] == "改过的标题"
    assert rows["sessionListMetadata"]["val"] == {"blank": False, "lastPromptAt": said["time"]}
    assert len(passes) == (1 if prompt == "near the end" else 2)
