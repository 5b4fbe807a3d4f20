"""What a release stored must open in every later one. Add to these samples; never change them."""

import json

from dsh_gc.sample.builder import line, write
from tests.support import OWN, ask, run, sweep

RUN = "20261225-120000-0a1b"
JOURNAL_1 = """{
  "format": 1, "command": "purge", "time_ns": 1798200000000000000,
  "keep_until_ns": 1798804800000000000, "ignore_mentions": false,
  "trashes": ["plugin-data/dsh-gc/trash"],
  "items": [
    ["session", "sessions/--p--/old", 0, 30],
    ["spill", "spill/session-cba06b5736fa/0123456789ab-bash.txt", 0, 6]
  ],
  "folder_modes": {"spill/session-cba06b5736fa": 448},
  "entries": [{
    "session": "old", "storage": "storages/workspace.json",
    "place": ["global", "archivedSessionIds"], "position": 0, "key": "old", "value": null
  }]
}"""
RECEIPT_1_KEYS = {
    *("format", "run", "command", "time", "trashed_files", "trashed_bytes", "deleted_files"),
    *("freed_bytes", "restored_files", "purged_sessions", "undone_runs", "expired_runs"),
    *("failures", "interrupted"),
}


def test_a_trash_of_format_1_is_listed_and_undone(home):
    home.register([home.session("Stays")])
    write(home.path / OWN / f"journals/{RUN}.kept.json", JOURNAL_1.encode())
    write(home.path / OWN / f"trash/{RUN}/0/session.jsonl", line({"type": "session", "id": "old"}))
    write(home.path / OWN / f"trash/{RUN}/1", b"output")
    (listed,) = ask(home, "trash", "list")["runs"]
    assert (listed["sessions"], listed["bytes"], listed["until"]) == (1, 36, "2027-01-01T12:00:00Z")
    run(home, "undo")
    assert (
        home.path / "spill/session-cba06b5736fa/0123456789ab-bash.txt"
    ).read_bytes() == b"output"
    assert [one["id"] for one in ask(home, "purge", "--archived")["conversations"]] == ["old"]


def test_each_run_leaves_a_receipt_of_format_1(home):
    home.session("Stays")
    orphan = home.image("orphan.png")
    stored = json.loads((home.path / OWN / f"receipts/{sweep(home)['run']}.json").read_bytes())
    assert stored.keys() >= RECEIPT_1_KEYS
    assert (stored["format"], stored["trashed_bytes"]) == (1, len(orphan.content))
