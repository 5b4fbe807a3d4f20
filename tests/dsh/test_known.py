"""Other homes on this store, and bins at known places."""

import json
import os
from pathlib import Path

import pytest

from dsh_gc.base.paths import plain
from dsh_gc.dsh.known import desktop_homes
from dsh_gc.sample.builder import HomeBuilder, write
from tests.support import (
    ask,
    codes,
    configure,
    holding,
    paste,
    patch,
    posix_only,
    run,
    sweep,
    swept,
)


@pytest.fixture
def orphan(home):
    home.session("Healthy")
    return home.image("orphan.png").path


def share(other, home, how):
    if how == "dshHome":
        row = {"id": "attachment-local", "config": {"dshHome": str(home.path)}}
        return patch(other, json.dumps([row]), "web")
    if os.name == "nt":
        pytest.skip("needs symlinks")
    (other.path / how).parent.mkdir(parents=True, exist_ok=True)
    return (other.path / how).symlink_to(home.path / how)


@pytest.mark.parametrize(
    "how", ["dshHome", "attachments", "attachments/v1", "attachments/v1/objects"]
)
@pytest.mark.parametrize("place", ["next door", "user/.dsh", "desktop"])
def test_a_home_that_reaches_this_store_is_a_root(home, orphan, tmp_path, place, how):
    other = HomeBuilder(
        Path(plain(desktop_homes()[0])) if place == "desktop" else tmp_path / place, seed=1
    )
    theirs = other.session("Theirs", home.image("needed.png"))
    share(other, home, how)
    assert swept(home) == {orphan}
    assert ask(home, "purge", theirs.id, code=2)["code"] == "session_not_listed"


def test_a_home_with_a_store_of_its_own_is_no_root_and_its_damage_stops_nothing(
    home, orphan, tmp_path
):
    other = HomeBuilder(tmp_path / "next door", seed=1)
    session = other.session("Theirs", other.image("orphan.png"))
    write(session.log, session.log.read_bytes() + b"junk at the end")
    assert swept(home) == {orphan}


def test_a_neighbours_other_roots_and_its_trash_count_and_so_does_its_damage(
    home, orphan, tmp_path
):
    other = HomeBuilder(tmp_path / "next door", seed=1)
    share(other, home, "dshHome")
    other.session("Exported", home.image("exported.png")).move(tmp_path / "exports/a")
    configure(other, f"root = ['{tmp_path / 'exports'}']")
    purged, stays = other.session("Purged", home.image("purged.png")), other.session("Stays")
    run(other, "purge", purged.id, "--logs-only", "--apply", "--trust-roots")
    assert swept(home) == {orphan}
    assert ask(home, "trash", "list")["without_journal"] == []
    write(stays.log, stays.log.read_bytes() + b"junk at the end")
    sweep(home, code=3)
    sweep(home, "--ignore", other.path)


def test_a_dsh_on_a_neighbour_counts_as_running(home, orphan, tmp_path):
    other = HomeBuilder(tmp_path / "next door", seed=1)
    share(other, home, "dshHome")
    with holding(other.session("Open")):
        sweep(home, "--keep", "0", code=4)


def test_logs_that_may_be_another_homes_do_not_vouch_for_this_one(home, tmp_path):
    home.image("needed.png")
    home.session("Of some home").move(tmp_path / "user/.dsh-tui/sessions/--p--/a")
    assert codes(sweep(home, code=3)["refusals"]) == ["no_logs"]


@pytest.mark.parametrize(
    "bin", ["dsh-log-memory-backups/1", ".dsh-tui/sessions/--p--", ".dsh/sessions-manager-trash"]
)
def test_a_bin_in_the_users_folder_is_a_root(home, orphan, tmp_path, bin):
    home.session("Binned", home.image("needed.png")).move(tmp_path / "user" / bin / "a")
    assert swept(home) == {orphan}


@pytest.mark.parametrize("told_by", ["registry", "log", "journal"])
def test_a_bin_in_a_project_is_a_root_whoever_tells_of_the_project(home, orphan, tmp_path, told_by):
    project = tmp_path / "项目"
    binned = home.session("Binned", home.image("needed.png"), cwd=str(project))
    binned.move(project / ".agents/cleaner/trash/20261201/a")
    if told_by == "registry":
        home.register([binned])
    else:
        other = home.session("In the same project", cwd=str(project))
    if told_by == "journal":
        run(home, "purge", other.id, "--apply")
    assert swept(home) == {orphan}


def test_with_no_home_at_the_default_place_the_others_are_named(tmp_path):
    homes = [Path(plain(desktop_homes()[0])), tmp_path / "user/.dsh-work"]
    for path in homes:
        HomeBuilder(path).session("Here")
    (tmp_path / "user/web shop/sessions").mkdir(parents=True)
    said = paste(["mark"], code=2).stderr
    assert all(str(path) in said for path in homes)
    assert "web shop" not in said


def test_spill_in_a_neighbours_trash_holds_its_image(home, orphan, tmp_path):
    other, image = HomeBuilder(tmp_path / "next door", seed=1), home.image("a.png")
    share(other, home, "dshHome")
    theirs, ours = other.session("Theirs"), home.session("Ours", image)
    theirs.spill(f'[Image: "{image.path}"'.encode())
    run(other, "purge", theirs.id, "--apply", "--trust-roots")
    run(home, "purge", ours.id, "--apply", "--keep", "0")
    assert image.path.exists()


def test_a_neighbours_broken_config_stops_a_sweep_and_no_undo(home, orphan, tmp_path):
    other = HomeBuilder(tmp_path / "next door", seed=1)
    share(other, home, "dshHome")
    sweep(home)
    configure(other, "root = [")
    run(home, "undo")
    assert swept(home, code=3) == set()


def test_only_a_sessions_folder_with_projects_in_it_is_the_old_sdks(home, orphan, tmp_path):
    ours, unrelated = (home.session("Here", cwd=str(tmp_path / name)) for name in "ab")
    home.session("Old", home.image("needed.png")).move(Path(ours.cwd, ".sessions/--p--/a"))
    write(Path(unrelated.cwd, ".sessions/session.jsonl.zstd"), b"junk")
    assert swept(home) == {orphan}


def test_any_branch_of_another_homes_store_makes_it_a_neighbour(
    home, orphan, tmp_path, monkeypatch
):
    other = HomeBuilder(tmp_path / "next door", seed=1)
    other.session("Theirs", home.image("needed.png"))
    monkeypatch.setenv("STORE", str(other.path))
    script = json.dumps(f"process.env.STORE ?? {json.dumps(str(home.path))}")
    patch(other, f"- {{id: attachment-local, config: {{dshHome: !!js {script}}}}}")
    assert swept(home) == {orphan}


@posix_only
def test_the_records_of_a_home_that_uses_our_storages_stay(home, orphan, tmp_path):
    other = HomeBuilder(tmp_path / "next door", seed=1)
    (other.path / "storages").symlink_to(home.path / "storages")
    other.session("Theirs")
    assert swept(home) == {orphan}


@pytest.fixture
def default(tmp_path):
    """The home that is taken when none is given."""
    return HomeBuilder(tmp_path / "user" / ".dsh")


@pytest.mark.parametrize("is_chosen", [False, True])
def test_another_home_with_conversations_is_named_unless_a_home_is_given(
    default, tmp_path, is_chosen
):
    usual = Path(plain(desktop_homes()[1]))
    if is_chosen:
        location = json.dumps({"home": str(tmp_path / "D" / "dsh")})
        write(usual / "desktop-next-location.json", location.encode())
    theirs = HomeBuilder(tmp_path / "D" / "dsh" if is_chosen else usual)
    assert paste(["list"]).stderr == ""
    theirs.session("Theirs")
    (warning,) = json.loads(paste(["list", "--json"]).stdout)["warnings"]
    assert (warning["code"], warning["path"]) == ("other_home_in_use", str(theirs.path))
    assert ask(default, "list")["warnings"] == []


def test_installing_the_plugin_in_an_unused_home_is_not_silent(default):
    patch(default, "[]\n", "web")
    assert codes(ask(default, "plugin", "install")["warnings"]) == ["home_unused"]
    default.session("Used")
    assert ask(default, "plugin", "install")["warnings"] == []
