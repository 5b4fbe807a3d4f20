"""What a release stored must open in every later one. Add to these samples; never change them."""

import json
from hashlib import sha256

import pytest

from dsh_gc.sample.builder import line, write
from tests.archives import zipped
from tests.runs import undo_one
from tests.support import OWN, ask, decoded, run, sweep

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


JOURNAL_2 = """{
  "format": 2, "command": "purge", "time_ns": 1798200000000000000,
  "keep_until_ns": 1798804800000000000, "ignore_mentions": false,
  "trashes": ["plugin-data/dsh-gc/trash"],
  "moves": [
    ["session", "sessions/--p--/old", 0, 30],
    ["spill", "spill/session-cba06b5736fa/0123456789ab-bash.txt", 0, 6]
  ],
  "creations": [[
    "session", "sessions/--p--/new/session.jsonl",
    "ca3d163bab055381827226140568f3bef7eaac187cebd76878e0b63e9e442356", 384, null
  ]],
  "appends": [["sessions/--p--/long/session.jsonl", 3, "5b5d0a"]],
  "entries_for": [],
  "undoing": [],
  "stuck": false,
  "conversations": [
    {"id": "old", "project": "/p", "sessions": ["old"], "items": [0, 1]},
    {"id": "new", "project": null, "sessions": ["new", "long"], "items": [2, 3]}
  ],
  "folder_modes": {"spill/session-cba06b5736fa": 448},
  "entries": [{
    "session": "old", "storage": "storages/workspace.json",
    "place": ["global", "archivedSessionIds"], "position": 0, "key": "old", "value": null
  }]
}"""
JOURNAL_3 = """{
  "format": 3, "command": "purge", "time_ns": 1798200000000000000,
  "keep_until_ns": 1798804800000000000, "ignore_mentions": false,
  "trashes": ["plugin-data/dsh-gc/trash"],
  "folder_modes": {"spill/session-cba06b5736fa": 448},
  "conversations": [
    {"id": "old", "project": "/p", "sessions": ["old"], "items": [4, 5]},
    {"id": "new", "project": null, "sessions": ["new", "long"], "items": [1, 2, 3]}
  ],
  "undoing": [], "stuck": false, "takes_files": true,
  "steps": [
    ["add_entries", "storages/workspace.json", ["new"]],
    ["create", "session", "sessions/--p--/new/session.jsonl",
     "ca3d163bab055381827226140568f3bef7eaac187cebd76878e0b63e9e442356", 384, null],
    ["append", "sessions/--p--/long/session.jsonl", 3, "5b5d0a"],
    ["replace", ["37517e5f3dc66819f61f5a7bb8ace1921282415f10551d2defa5c3eb0985b570", 3],
     ["ca3d163bab055381827226140568f3bef7eaac187cebd76878e0b63e9e442356", 3], false,
     "sessions/--p--/swapped/session.jsonl", [],
     "sessions/--p--/swapped/session.jsonl", 0, 2, 3],
    ["move", "session", "sessions/--p--/old", 0, 0, 30],
    ["move", "spill", "spill/session-cba06b5736fa/0123456789ab-bash.txt", 0, 1, 6],
    ["remove_entries", "storages/workspace.json", [{
      "session": "old", "storage": "storages/workspace.json",
      "place": ["global", "archivedSessionIds"], "position": 0, "key": "old", "value": null,
      "packed": "", "size": 0
    }]]
  ]
}"""
SPILL = "spill/session-cba06b5736fa/0123456789ab-bash.txt"


def plant(home, journal, state="kept", spill=f"{OWN}/trash/{RUN}/1"):
    home.register([home.session("Stays")])
    write(home.path / OWN / f"journals/{RUN}.{state}.json", journal.encode())
    write(home.path / OWN / f"trash/{RUN}/0/session.jsonl", line({"type": "session", "id": "old"}))
    write(home.path / spill, b"output")


def assert_old_is_back(home):
    assert (home.path / SPILL).read_bytes() == b"output"
    assert [one["id"] for one in ask(home, "list", "--archived")["conversations"]] == ["old"]


@pytest.mark.parametrize("journal", [JOURNAL_1, JOURNAL_2, JOURNAL_3], ids=["1", "2", "3"])
def test_a_finished_run_is_listed_and_undone(home, journal):
    plant(home, journal)
    (listed,) = ask(home, "trash", "list")["runs"]
    assert (listed["sessions"], listed["bytes"], listed["until"]) == (1, 36, "2027-01-01T12:00:00Z")
    run(home, "undo")
    assert_old_is_back(home)


@pytest.mark.parametrize("command", ["undo", "sweep --apply"])
@pytest.mark.parametrize("journal", [JOURNAL_1, JOURNAL_2, JOURNAL_3], ids=["1", "2", "3"])
def test_an_interrupted_run_is_put_back(home, journal, command):
    plant(home, journal, "open", spill=SPILL)
    assert ask(home, *command.split())["undone_runs"] == [RUN]
    assert_old_is_back(home)


def test_a_run_of_format_1_that_comes_back_in_part_can_be_finished(home):
    plant(home, JOURNAL_1)
    twin = home.session("In the way", id="old")
    run(home, "undo", code=5)
    twin.delete()
    run(home, "undo")
    assert_old_is_back(home)


def test_format_2_says_which_items_are_whose(home):
    plant(home, JOURNAL_2)
    new = write(home.path / "sessions/--p--/new/session.jsonl", b"{}\n")
    long = write(home.path / "sessions/--p--/long/session.jsonl", b"{}\n[]\n")
    undo_one(home.path, "new")  # only the undo of an import takes what was created
    assert (new.exists(), long.read_bytes(), (home.path / SPILL).exists()) == (
        True,
        b"{}\n",
        False,
    )
    undo_one(home.path, "old")
    assert_old_is_back(home)


def test_format_3_has_an_earlier_log_in_a_folder_of_its_own(home):
    plant(home, JOURNAL_3)
    swapped = write(home.path / "sessions/--p--/swapped/session.jsonl", b"{}\n")
    write(home.path / OWN / f"trash/{RUN}/2/session.jsonl", b"[]\n")
    undo_one(home.path, "new")
    assert (swapped.read_bytes(), (home.path / SPILL).exists()) == (b"[]\n", False)


def test_each_run_leaves_a_receipt_of_format_1(home):
    home.session("Stays")
    orphan = home.image("orphan.png")
    stored = json.loads((home.path / OWN / f"receipts/{sweep(home)['run']}.json").read_bytes())
    assert stored.keys() >= RECEIPT_1_KEYS
    assert (stored["format"], stored["trashed_bytes"]) == (1, len(orphan.content))


LOG = b'{"type":"session","version":4,"id":"old","createdAt":1,"cwd":"/p"}\n'
MANIFEST_1 = """{
  "generator": "dsh-gc", "format": 1,
  "conversations": [{
    "id": "old", "title": "\\u65e7", "project": "/p",
    "sessions": [
      {"id": "old", "files": [{"path": "session.v4.jsonl", "member": "log"}], "damaged": false}
    ],
    "attachments": [{"sha256": "FILE", "image": false, "names": ["a.txt"], "member": "file"}],
    "spill": [{"path": "/x/session-cba06b5736fa/0123456789ab-bash.txt", "member": "file"}],
    "entries": [{"session": "old", "kind": "pinned", "position": 0, "key": "old", "value": null}],
    "missing": []
  }],
  "members": [
    {"name": "log", "sha256": "LOG", "bytes": 67}, {"name": "file", "sha256": "FILE", "bytes": 4}
  ]
}"""


def test_an_archive_of_format_1_is_imported(other, tmp_path):
    digest = sha256(b"text").hexdigest()
    manifest = MANIFEST_1.replace("FILE", digest).replace("LOG", sha256(LOG).hexdigest())
    path = zipped(tmp_path / "1.zip", {"log": LOG, "file": b"text", "manifest.json": manifest})
    run(other, "import", path, "--apply")
    assert decoded(other.path / "sessions/--p--/old/session.v4.jsonl.zstd") == LOG
    assert (other.store / "files" / digest[:2] / digest / "a.txt").read_bytes() == b"text"
    assert (other.path / "spill/session-cba06b5736fa/0123456789ab-bash.txt").exists()
    assert ask(other, "list")["conversations"][0]["pinned"]
