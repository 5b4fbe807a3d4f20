"""A disk with no free byte, and stores and session roots that are mounts."""

import json
import sqlite3
from contextlib import closing

import pytest

from tests.support import codes, files, linux_only, offered, snapshot, with_mounts

pytestmark = linux_only

FULL = """
    cp -a home copy; mount -t tmpfs -o size=1m none home; cp -a copy/. home; rm -r copy
    fill() { cat /dev/zero >>home/filler 2>/dev/null || true; }
    export TMPDIR=$PWD/home/temp; mkdir $TMPDIR
"""


@pytest.fixture
def archived(home):
    shared, own = home.image("shared.png"), home.image("own.png", padding=50_000)
    stays, archived = home.session("Stays", shared), home.session("Archived", shared, own)
    archived.subagent("Child", home.file("a.txt"))
    home.register([stays, archived], archived=[archived])
    return archived


def test_a_full_disk_is_freed_with_keep_0_which_is_offered(home, archived, tmp_path):
    orphan = home.image("orphan.png", padding=50_000)
    with closing(sqlite3.connect(home.path / "sessions.sqlite")) as database, database:
        database.execute("CREATE TABLE events (data)")
        database.execute("INSERT INTO events VALUES (?)", [home.image("in it.png").digest])
    script = f"""
        fill; "$@" sweep --grace 0 --home home 2>preview
        "$@" sweep --grace 0 --apply --home home >refused || test $? = 5
        test -e {orphan.path}
        fill; "$@" sweep --grace 0 --keep 0 --apply --home home
        fill; "$@" purge --archived --keep 0 --apply --home home
        "$@" check --home home; cp -a home after
    """
    with_mounts(FULL + script, tmp_path)
    for name in ("preview", "refused"):
        said = (tmp_path / name).read_text()
        assert offered(said, "--keep 0")[:3] == ["sweep", "--keep", "0"]
        assert "same command" not in said
    left = files(tmp_path / "after")
    assert sum(name.startswith("attachments/") for name in left) == 2
    assert not any(archived.id.encode() in path.read_bytes() for path in left.values())


def test_the_trash_is_emptied_on_a_full_disk(home, archived, tmp_path):
    script = """
        "$@" purge --archived --apply --home home
        fill; "$@" trash empty --apply --home home
        test -z "$(find home -size +30k ! -name filler)"
    """
    with_mounts(FULL + script, tmp_path)


MOUNTS = [
    "mount --bind $place $place",
    "cp -a $place copy; mount -t tmpfs none $place; cp -a copy/. $place",
]


@pytest.mark.parametrize(
    ("place", "mount"),
    [
        ("attachments", MOUNTS[0]),
        ("attachments/v1/objects", MOUNTS[0]),
        ("sessions", MOUNTS[0]),
        ("sessions", MOUNTS[1]),
        ("sessions/--work-shop--", MOUNTS[0]),
        ("plugin-data", MOUNTS[0]),
    ],
)
def test_a_purge_and_its_undo_work_across_a_mount(home, archived, tmp_path, place, mount):
    (home.path / "plugin-data").mkdir()
    before = snapshot(home)
    script = f"""
        place=home/{place}; {mount}
        "$@" purge --archived --apply --home home --json >purged
        test ! -e {archived.log}
        "$@" undo --home home; cp -a home after
    """
    with_mounts(script, tmp_path)
    purged = json.loads((tmp_path / "purged").read_bytes())
    assert (purged["trashed"]["files"], purged["warnings"]) == (7, [])
    assert snapshot(tmp_path / "after", skip=["session.lock"]) == before


@pytest.mark.parametrize(
    ("mount", "code"),
    [
        ("mount --bind -o ro home/attachments home/attachments", "read_only"),
        ("mount --bind {folder} {folder}", "no_place_for_trash"),
    ],
)
def test_what_cannot_work_is_in_the_preview_and_no_retry_is_advised(
    home, archived, tmp_path, mount, code
):
    script = f"""
        {mount.format(folder=archived.folder)}
        "$@" purge --archived --home home --json >preview
        "$@" purge --archived --home home --apply || test $? = 5
    """
    said = with_mounts(script, tmp_path).stdout
    assert code in codes(json.loads((tmp_path / "preview").read_bytes())["warnings"])
    assert "Not done" in said and "again" not in said


def test_a_storage_that_is_a_mount_point_is_named_by_the_preview_and_by_the_run(
    home, archived, tmp_path
):
    script = """
        mount --bind home/storages/workspace.json home/storages/workspace.json
        "$@" purge --archived --home home; "$@" purge --archived --home home --apply || test $? = 1
    """
    said = with_mounts(script, tmp_path).stderr.splitlines()
    assert (["workspace.json" in one for one in said], archived.log.exists()) == ([True] * 2, True)


def test_an_undo_that_has_no_room_for_its_entries_does_not_stop_a_purge(home, archived, tmp_path):
    other = home.session("Large", home.image("large.png", padding=50_000))
    script = f"""
        "$@" purge --archived --apply --home home
        fill; "$@" undo --home home || test $? = 5
        "$@" purge {other.id} --keep 0 --apply --home home || test $? = 5
        test ! -e {other.log}
        "$@" undo --home home; grep -q {archived.id} home/storages/workspace.json
    """
    with_mounts(FULL + script, tmp_path)
