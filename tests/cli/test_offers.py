"""A command that is offered does what was shown, wherever it is pasted."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
from contextlib import nullcontext

import pytest

from dsh_gc.base.shells import Shell, quote
from dsh_gc.sample.builder import HomeBuilder, write
from tests.scripted import Scripted
from tests.support import holding, offered, paste, run


@pytest.mark.parametrize(
    ("command", "is_dsh_running"),
    [("sweep --keep 3d", False), ("purge --archived", True), ("trash empty", True)],
)
def test_it_has_the_plan_the_options_and_whole_paths(
    home, tmp_path, monkeypatch, wait, command, is_dsh_running
):
    stays, archived = home.session("Stays"), home.session("Archived")
    home.register([stays, archived], archived=[archived])
    run(home, "purge", home.session("Trashed").id, "--apply")
    home.image("orphan.png")
    home.session("Exported", image := home.image("a.png")).move(tmp_path / "my exports/a")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DSH_HOME", "home")
    wait(days=2)
    with holding(stays) if is_dsh_running else nullcontext():
        said = paste([*command.split(), "--root", "my exports", "--no-salvage"]).stdout
    arguments = offered(said, "--apply")
    assert {"--plan", "--no-salvage"} <= set(arguments)
    monkeypatch.chdir(tmp_path / "user")
    monkeypatch.delenv("DSH_HOME")
    paste(arguments)
    assert image.path.exists()
    paste(arguments, code=3)


def test_the_default_home_is_named_only_where_it_would_not_be_found(tmp_path, monkeypatch):
    default = HomeBuilder(tmp_path / "user/.dsh")
    assert "--home" not in run(default, "mark").stdout
    monkeypatch.setenv("DSH_HOME", str(tmp_path))
    assert "--home" in run(default, "mark").stdout


def test_no_apply_is_offered_where_no_plan_was_shown(home):
    home.session("Stays"), home.image("orphan.png")
    commands = ("mark", "usage", "sweep --apply --grace 0", "trash list", "undo")
    assert not any("--apply" in run(home, *command.split()).output for command in commands)


def test_a_home_named_by_a_digest_is_offered_whole(tmp_path):
    home = HomeBuilder(tmp_path / ("ab" * 32))
    home.session("Stays"), home.image("orphan.png")
    paste(offered(run(home, "sweep", "--grace", "0").stdout, "--apply"))


WORDS = [
    "a b",
    "it's",
    "$HOME `x`",
    "100% %PATH%",
    "a&b;c",
    "D:\\my files\\",
    "=ls",
    "~/x",
    "*",
    "会话 1",
]
PRINT = "import json, sys; print(json.dumps(sys.argv[1:]))"


@pytest.mark.parametrize("program", ["sh", "bash", "cmd"])
def test_a_real_shell_passes_each_quoted_word_on(program, tmp_path):
    if (program == "cmd") != (os.name == "nt") or not shutil.which(program):
        pytest.skip("not this system's shell")
    shell = Shell.CMD if program == "cmd" else Shell.POSIX
    script = write(tmp_path / "print.py", PRINT.encode())
    words = [word for word in WORDS if program != "cmd" or "%" not in word]  # Wine's keeps the ^
    command = " ".join(quote(str(word), shell) for word in (sys.executable, script, *words))
    call = f'cmd /s /c "{command}"' if program == "cmd" else [program, "-c", command]
    assert json.loads(subprocess.run(call, capture_output=True).stdout) == words


@pytest.mark.parametrize(
    ("shell", "quoted"),
    [
        (Shell.POWERSHELL, "'it''s ‘‘$a\\'"),
        (Shell.WINDOWS, "'it''s ‘‘$a\\'"),
        (Shell.FISH, "'it\\'s ‘$a\\\\'"),
    ],
)
def test_other_shells_are_quoted_by_their_documented_rules(shell, quoted):
    assert quote("it's ‘$a\\", shell) == quoted


def test_no_undo_is_offered_once_a_deletion_for_good_has_begun(home, monkeypatch):
    def refuse(entry, count):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr("dsh_gc.execute.disk.delete_entry", refuse)
    said = run(home, "purge", home.session("Gone").id, "--keep", "0", "--apply", code=5).stdout
    assert ("for good" in said, "dsh-gc undo" in said) == (True, False)
    assert offered(said, "trash empty")
    assert ("partly deleted" in said, "until" in said.partition("Not done")[0]) == (True, False)
    assert "dsh-gc undo" not in run(home, "trash", "list").stdout
    dsh = Scripted(home)
    assert dsh.apply("purge", ids=[home.session("Too").id], for_good=True)["until"] is None


@pytest.mark.parametrize("start", ["script", "module"])
def test_off_the_path_an_offered_command_starts_this_very_program(home, start, tmp_path):
    home.session("Stays")
    doomed = home.session("Doomed")
    script = shutil.which("dsh-gc", path=sysconfig.get_path("scripts"))
    if start == "script" and not script:
        pytest.skip("is not installed")
    program = [script] if start == "script" else [sys.executable, "-m", "dsh_gc"]
    options = {"env": os.environ | {"PATH": str(tmp_path)}, "text": True}
    said = subprocess.check_output([*program, "purge", doomed.id, "--home", home.path], **options)
    command = said.rpartition("exactly this:")[2].strip()
    subprocess.run(command, shell=True, check=True, **options)
    assert not doomed.log.exists()
