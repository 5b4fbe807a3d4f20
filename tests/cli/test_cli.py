import json
import os
import subprocess
import sys

import pytest

from dsh_gc.cli import cli
from dsh_gc.sample.builder import HomeBuilder, write
from tests.support import ask, configure, posix_only, run, snapshot, spawn, swept


def test_help_imports_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "dsh_gc", "--help"]
    result = subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL, check=True)
    imported = {row.split(b"|")[-1].strip() for row in result.stderr.splitlines()}
    assert b"click" in imported
    assert not imported & {b"networkx", b"PIL", b"jinja2"}
    assert all(name.encode() in result.stdout for name in cli.commands)


def test_the_demo_runs_in_a_new_folder_and_never_in_a_used_one(tmp_path):
    result = spawn("demo")
    assert result.returncode == 0, result
    (folder,) = (tmp_path / "temp").iterdir()
    assert b"put back 14 files" in result.stdout
    before = snapshot(folder)
    assert spawn("demo", folder).returncode == 2
    assert snapshot(folder) == before


@pytest.mark.parametrize("name", ["user", "nowhere"])
def test_a_folder_that_is_no_home_says_so(tmp_path, name):
    error = ask(tmp_path / name, "sweep", "--apply", code=2)["error"]
    assert all(part in error for part in ("is not a DSH home", "--home", "dsh-gc demo"))
    assert list((tmp_path / "user").iterdir()) == []


@pytest.mark.parametrize(
    ("value", "folder"), [(None, ".dsh"), ("  ", ".dsh"), ("~/other", "other")]
)
def test_the_default_home_is_dshs(tmp_path, monkeypatch, value, folder):
    HomeBuilder(tmp_path / "user" / folder)
    if value:
        monkeypatch.setenv("DSH_HOME", value)
    assert json.loads(spawn("mark", "--json").stdout)["home"] == str(tmp_path / "user" / folder)


@pytest.mark.parametrize(
    "flags", ["--grace 5", "--grace 3m", "--grace=-1h", "--keep 99999999w", "--jobs 0", "--nope"]
)
def test_a_wrong_option_is_exit_2_and_still_json(home, flags):
    assert flags.replace("=", " ").split()[0] in ask(home, "sweep", *flags.split(), code=2)["error"]


def test_a_refusal_is_json_too(home):
    home.image("no log anywhere.png")
    for command in (["mark"], ["sweep"], ["sweep", "--apply"]):
        assert [one["cause"] for one in ask(home, *command, code=3)["refusals"]] == ["unverified"]


def test_the_next_step_repeats_the_options_that_were_given(home, tmp_path):
    home.session("Stays")
    home.image("orphan.png")
    last = run(
        home, "sweep", "--grace", "0", "--root", tmp_path / "user", "--keep", "2w"
    ).stdout.splitlines()[-1]
    assert "dsh-gc sweep --keep 14d --apply --plan " in last
    assert last.endswith(f"--home {home.path} --grace 0 --root {tmp_path / 'user'}")


def test_a_gbk_console_gets_chinese_and_no_traceback(home):
    home.session("修复登录 😀")
    environment = os.environ | {"PYTHONIOENCODING": "gbk", "PYTHONUTF8": "0"}
    result = spawn("usage", "--home", home.path, env=environment)
    assert "修复登录 \\U0001f600" in result.stdout.decode("gbk")
    result = spawn("usage", "--json", "--home", home.path, env=environment)
    assert json.loads(result.stdout.decode("ascii"))["conversations"][0]["title"] == "修复登录 😀"


@posix_only
def test_a_long_job_shows_a_bar_only_in_a_terminal(home):
    import pty

    home.session("One"), home.session("Two")
    script = """if True:
        import time
        from dsh_gc.cli import main
        from dsh_gc.explain import advice
        real = advice.summarise  # which tells nobody how far it is
        advice.summarise = lambda *arguments: time.sleep(1.5) or real(*arguments)
        main()"""
    command = [sys.executable, "-c", script, "mark", "--rescan", "--home", home.path]
    assert subprocess.run(command, capture_output=True).stderr == b""
    ours, theirs = pty.openpty()
    subprocess.run(
        command, stdout=subprocess.DEVNULL, stderr=theirs, env=os.environ | {"TERM": "xterm"}
    )
    os.close(theirs)
    assert b"Working" in os.read(ours, 10_000)
    os.close(ours)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_config_sets_roots_and_policy_for_good(home, tmp_path, encoding):
    home.session("Stays")
    orphan = home.image("orphan.png")
    home.session("Outside", home.image("a.png")).move(tmp_path / "备份/a")
    home.session("Outside too", home.image("b.png")).move(tmp_path / "other/b")
    text = "format = 1\r\nroot = ['../备份']\r\nkeep = '0'\r\ngrace = '1w'\r\n"
    configure(home, text.encode(encoding))
    assert ask(home, "mark")["garbage"]["files"] == 0
    assert swept(home, "--root", tmp_path / "other") == {orphan.path}
    assert ask(home, "trash", "list")["runs"] == []


def test_a_flag_overrides_a_switch_in_the_config(home):
    home.session("Mentions").say(home.image("a.png").digest)
    configure(home, "ignore-mentions = true")
    assert swept(home, "--no-ignore-mentions") == set()
    assert len(swept(home)) == 1


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("roots = ['/a']", "'roots'"),
        ("[policy]\ngrace = '1h'", "'policy'"),
        ("root = '/a'", "'root'"),
        ("grace = 5", "'grace'"),
        ("grace = 24h", "grace = 24h"),
        ("salvage = 'no'", "'salvage'"),
        ("jobs = 0", "'jobs'"),
        ("format = 2", "'format'"),
        ('root = ["C:\\Users\\a"]', "root ="),
        ('root = ["D:\\temp"]', "'root'"),
        ("keep = '1d'\nkeep = '2d'", "keep ="),
        ("root = ['备份']".encode("gbk"), "UTF-8"),
        ("keep = '1d'".encode("utf-16"), "UTF-8"),
    ],
)
def test_a_broken_config_is_a_usage_error_that_names_the_key(home, text, named):
    configure(home, text)
    assert named in run(home, "sweep", "--apply", code=2).stderr


@posix_only
def test_a_name_that_is_not_utf8_goes_and_comes_back(home):
    home.session("Stays")
    if sys.platform == "darwin":
        pytest.skip("APFS has no such names")
    file = home.file(os.fsdecode(b"\xb1\xa8\xb8\xe6.txt"), b"unzipped from Windows")
    write(home.path / os.fsdecode(b"\xff.zip"), b"PK\x03\x04")
    for command in ("sweep -v", "sweep --apply", "graph"):
        assert spawn(*command.split(), "--grace", "0", "--home", home.path).returncode == 0
    run(home, "undo")
    assert file.path.exists()
