"""An archive is untrusted: a wrong one changes nothing, and none writes outside its places."""

import json
import zipfile

import pytest
import zstandard
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from dsh_gc.cli import cli
from dsh_gc.sample.builder import frame, line, write
from tests.archives import as_dsh_exports, conversation, forge, zipped
from tests.support import ask, codes, files, listed, run, stamps, stored


@pytest.fixture
def archive(home, tmp_path):
    run(home, "export", conversation(home).head.id, "-o", path := tmp_path / "user" / "old.zip")
    return path


def assert_is_refused(other, archive, words=""):
    before = stamps(other.path)
    error = ask(other, "import", archive, "--apply", code=2)
    assert (error["code"], stamps(other.path)) == ("archive_unusable", before)
    assert words in error["error"]


@pytest.mark.portable
def test_a_cut_or_flipped_archive_is_refused_or_gives_the_same_files(other, archive):
    whole, plan = archive.read_bytes(), ask(other, "import", archive)["plan"]

    @settings(max_examples=150)
    @given(
        st.integers(0, len(whole) - 1) | st.integers(len(whole) - 1500, len(whole) - 1),
        st.integers(0, 255),
    )
    def check(position, mask):
        rest = bytes([whole[position] ^ mask]) + whole[position + 1 :] if mask else b""
        archive.write_bytes(whole[:position] + rest)
        arguments = ["import", str(archive), "--json", "--full-ids", "--home", str(other.path)]
        answer = json.loads(CliRunner().invoke(cli, arguments, catch_exceptions=False).stdout)
        assert answer.get("code") == "archive_unusable" or answer["plan"] == plan

    check()


def first(manifest, *keys):
    value = manifest["conversations"][0]
    for key in keys:
        value = value[key][0]
    return value


def header(**fields):
    def change(manifest, contents):
        member = first(manifest, "sessions", "files")["member"]
        text = zstandard.ZstdDecompressor().decompressobj().decompress(contents[member])
        contents[member] = frame(line(json.loads(text) | fields))

    return change


def reframed(manifest, contents):
    member = first(manifest, "sessions", "files")["member"]
    text = zstandard.ZstdDecompressor().decompressobj().decompress(contents[member])
    contents[member] = frame(text + b"{}\n")


FORGERIES = {
    "newer format": lambda m, c: m.update(format=2),
    "no conversations": lambda m, c: m.update(conversations=[]),
    "a session twice": lambda m, c: first(m)["sessions"].append(first(m, "sessions")),
    "no sessions": lambda m, c: first(m).update(sessions=[]),
    "wrong shape": lambda m, c: first(m).update(spill="x"),
    "absent member": lambda m, c: c.pop(first(m, "spill")["member"]),
    "other image": lambda m, c: c.update({first(m, "attachments")["member"]: b"other"}),
    "digest as a path": lambda m, c: first(m, "attachments").update(sha256="../../x"),
    "pin of another": lambda m, c: first(m, "entries").update(key="another"),
    "task of another": lambda m, c: first(m)["entries"][-1]["value"].update(sessionId="another"),
    "not a number": lambda m, c: first(m)["entries"][-1]["value"].update(status=float("nan")),
    "no log": lambda m, c: first(m, "sessions", "files").update(path="notes.txt"),
    "other id": header(id="another"),
    "other version": header(version=3),
    "retired field": header(sandboxMode="x"),
    "empty project": header(cwd=""),
    "more than the header in the first frame": reframed,
}


@pytest.mark.parametrize("change", FORGERIES.values(), ids=FORGERIES)
def test_an_archive_that_dsh_gc_would_not_write_is_refused(other, archive, change):
    forge(archive, change)
    assert_is_refused(other, archive)


@pytest.mark.parametrize(
    "name", ["../../../../../escaped", "..", "a\\..\\..\\escaped", "{}/escaped", "x" * 300]
)
def test_no_name_in_an_archive_becomes_a_path(other, archive, tmp_path, name):
    name = name.format(tmp_path)
    member = name.replace("\\", "/")  # as zipfile spells it on Windows

    def change(manifest, contents):
        contents[member] = b"payload"
        conversation = first(manifest)
        conversation["spill"] += [
            {"path": path, "member": member}
            for path in (name, f"{tmp_path}/user/session-{'a' * 12}/{'b' * 12}-x")
        ]
        conversation["sessions"][0]["files"] += [
            {"path": path, "member": member}
            for path in (name, "SESSION.V4.JSONL", "a/session.jsonl")
        ]
        for attachment in conversation["attachments"]:
            attachment["names"].append(name)

    forge(archive, change)
    before = set(files(tmp_path, own=True).values())
    assert "name_not_imported" in codes(ask(other, "import", archive, "--apply")["warnings"])
    new = set(files(tmp_path, own=True).values()) - before
    assert all(path.is_relative_to(other.path) or "index" in path.parts for path in new)
    assert [path.parent.parent for path in new if path.read_bytes() == b"payload"] == [
        other.path / "spill"
    ]


def test_an_id_is_escaped_as_dsh_escapes_it(home, other, archive):
    session = home.session("Odd", id="../../x", cwd="/../..")
    zipped(archive, as_dsh_exports(session))
    run(other, "import", archive, "--apply")
    assert list(files(other)) == [session.log.relative_to(home.path).as_posix()]


def test_one_conversation_that_cannot_be_listed_does_not_keep_the_others_out(home, other, archive):
    run(home, "export", "--project", "shop", "-o", both := archive.with_name("both.zip"))
    forge(both, header(version=3))
    assert codes(ask(other, "import", both, "--apply", code=5)["failures"]) == ["not_imported"]
    assert len(listed(other)) == 1


def test_what_is_no_export_is_refused_with_its_cause(home, other, archive):
    image = home.image("a.png")
    session = home.session("Head", image)
    good = as_dsh_exports(session, uploads=[image])
    assert_is_refused(other, archive.with_name("absent.zip"))
    assert_is_refused(other, archive.parent)
    assert_is_refused(other, write(archive, b"text"), "no zip")
    assert_is_refused(other, zipped(archive, {"photo.png": b""}), "no conversation")
    assert_is_refused(other, zipped(archive, {"manifest.json": b"[]"}), "manifest")
    assert_is_refused(other, zipped(archive, good, zipfile.ZIP_BZIP2), "method")
    assert_is_refused(other, zipped(archive, good | {"session.v4.jsonl": b"{}\n"}), "header")
    assert_is_refused(
        other, zipped(archive, good | {"b/session.v4.jsonl": good["session.v4.jsonl"]})
    )
    assert_is_refused(
        other, zipped(archive, good | {f"media/sha256:{image.digest}.png": b""}), "SHA-256"
    )


def test_an_archive_past_a_limit_is_refused_by_its_directory_alone(other, archive):
    with zipfile.ZipFile(archive, "a") as bomb:
        bomb.writestr("bomb", b"")
        bomb.getinfo("bomb").file_size = 10**12
    assert_is_refused(other, archive, "expands past")


def test_no_archive_gives_dsh_an_entry_twice_or_a_task_that_it_would_reject(other, archive):
    def change(manifest, contents):
        entries = first(manifest)["entries"]
        entries[-1]["value"]["extra"] = 1
        entries += entries

    other.register([other.session("Resident")])
    forge(archive, change)
    assert "task_not_imported" in codes(ask(other, "import", archive, "--apply")["warnings"])
    (workspace,) = stored(other, "workspace")["tables"]["workspaces"].values()
    assert len(workspace["sessionIds"]) == 2
    assert not (other.path / "storages/schedule.json").exists()


def test_side_files_that_clash_or_lie_too_deep_are_left_out(other, archive):
    def change(manifest, contents):
        contents["side"] = b"side"
        paths = ("a", "A", "a/b", "c/d", "C", "e/" * 1500 + "f")
        first(manifest, "sessions")["files"] += [{"path": one, "member": "side"} for one in paths]

    forge(archive, change)
    run(other, "import", archive, "--apply")
    assert sorted(p.name for p in files(other).values() if p.read_bytes() == b"side") == ["a", "d"]
