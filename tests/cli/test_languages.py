"""Which language is spoken, and that it is spoken throughout."""

import json
import os
import re

import pytest
from click.testing import CliRunner
from rich.cells import cell_len

import dsh_gc
from dsh_gc.cli import cli
from dsh_gc.cli.commands import chosen_language
from dsh_gc.report.language import Language, speaking
from dsh_gc.sample.builder import write
from tests.scripted import Scripted
from tests.support import (
    configure,
    holding,
    next_tick,
    offered,
    paste,
    patch,
    posix_only,
    remove,
    run,
    spawn,
    windows_only,
)

VARIABLES = ("DSH_GC_LANG", "LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG")
# What stays as it is: commands, options, quoted values, paths and ids, and a few names.
NO_PROSE = re.compile(
    r"dsh(-gc)? [ -~]*|(?<!\w)--?[a-z-]+( \[.*?\])?|'[^']*'|\[[A-Z]+\]|[!-~]*[/\\_\d.][!-~]*"
    r"|transport failed|DeepSeek Harness|Windows|cmd|^  [a-z]+  |(?<![a-z])[A-Z]+(?![a-z])"
    r"|(?<![a-z])(dsh-gc|profiles?|storages|web|desktop|zip|tar|dot|activity|conversation\]|shop)(?![a-z])",
    re.MULTILINE,
)


def english_in(text):
    return re.findall(r"[A-Za-z]{2,}", NO_PROSE.sub("", text))


@pytest.fixture
def chinese(monkeypatch):
    monkeypatch.setenv("DSH_GC_LANG", "zh")


@posix_only
@pytest.mark.parametrize(
    ("settings", "words", "language"),
    [
        ("", "", "en"),
        ("LANG=zh_CN.UTF-8", "", "zh"),
        ("LANG=zh_TW.Big5", "", "zh"),
        ("LANG=zh_CN LC_MESSAGES=fr_FR", "", "en"),
        ("LC_ALL=zh_CN.GBK LC_MESSAGES=en_US", "", "zh"),
        ("LANGUAGE=fr:zh_CN:en LANG=en_US.UTF-8", "", "zh"),
        ("LANGUAGE=zh LC_ALL=C", "", "en"),
        ("DSH_GC_LANG=en LANGUAGE=zh LANG=zh_CN", "", "en"),
        ("DSH_GC_LANG=ZH-cn LC_ALL=C", "", "zh"),
        ("DSH_GC_LANG=zh", "mark --lang en", "en"),
        ("DSH_GC_LANG=en", "--lang en mark --lang=zh", "zh"),
        ("", "why -- --lang zh", "en"),
    ],
)
def test_the_flag_wins_then_our_variable_then_the_systems(monkeypatch, settings, words, language):
    for name in VARIABLES:
        monkeypatch.delenv(name, raising=False)
    for setting in settings.split():
        monkeypatch.setenv(*setting.split("="))
    assert chosen_language(words.split()) == language


@windows_only
def test_windows_goes_by_its_display_language(monkeypatch):
    monkeypatch.delenv("DSH_GC_LANG")
    for number, language in {0x0804: "zh", 0x0409: "en", 0x040C: "en"}.items():
        monkeypatch.setattr(
            "dsh_gc.base.windows._kernel.GetUserDefaultUILanguage", lambda n=number: n
        )
        assert chosen_language() == language


def test_a_pipe_gets_utf_8_with_no_locale_installed(home, monkeypatch):
    for name in (*VARIABLES, "PYTHONIOENCODING", "PYTHONUTF8"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("DSH_GC_LANG" if os.name == "nt" else "LANG", "zh_CN.UTF-8")
    home.session("修复登录 😀")
    said = spawn("list", "--home", home.path).stdout.decode()
    assert "1 个会话" in said and "修复登录 😀" in said
    assert "没有 '--nope' 这个选项" in spawn("list", "--nope").stderr.decode()


def every_command(group=cli, path=()):
    yield path
    for name, command in getattr(group, "commands", {}).items():
        yield from every_command(command, (*path, name))


def test_all_help_is_chinese_and_fits():
    for path in every_command():
        said = paste([*path, "--help", "--lang", "zh"]).stdout
        assert english_in(said) == [], path
        assert max(map(cell_len, said.splitlines())) <= 80, path
        assert "Show this message and exit." in paste([*path, "--help"]).stdout


@pytest.mark.parametrize(
    "words",
    [
        "swep",
        "trash nope",
        "mark --nope",
        "mark --no-trus",
        "mark extra.1",
        "mark --home",
        "mark --json=1",
        "mark --jobs many",
        "mark --jobs 0",
        "mark --lang fr",
        "list --sort by",
        "sweep --grace 5",
        "check --apply",
        "why",
        "export",
        "--lang zh",
    ],
)
def test_a_usage_error_is_chinese_and_its_json_is_not(home, monkeypatch, words):
    monkeypatch.setenv("DSH_HOME", str(home.path))
    first, *rest = words.split()
    asked = [first, *rest] if first.startswith("-") else [first, "--json", *rest]
    answer = paste(asked, code=2).stdout
    monkeypatch.setenv("DSH_GC_LANG", "zh")
    said = paste(words.split(), code=2).stderr
    assert ("错误：" in said, english_in(said)) == (True, [])
    assert paste(asked, code=2).stdout == answer


def test_every_command_is_chinese_throughout(home, tmp_path, chinese):
    lost, shared = home.image("丢失.png"), home.image("共用.png")
    stays, old = home.session("保留", shared, lost), home.session(None, shared, home.file("a.csv"))
    old.subagent("子任务"), old.fork("分叉")
    home.register([stays, old], archived=[old], pinned=[stays])
    home.image("无主.png"), patch(home, "[]", "web"), remove(lost.path)
    archive, page = tmp_path / "a.zip", tmp_path / "a.html"
    commands = {
        "mark": 0,
        "usage -v": 0,
        "usage --by project": 0,
        "list -v": 0,
        "why 共用.png": 0,
        f"why {stays.id}": 0,
        "why 没有这个": 2,
        "check --read-data": 1,
        "check --drop-lost": 0,
        "sweep": 0,
        "tidy --apply": 0,
        "sweep --grace 0 --apply": 0,
        "undo": 0,
        "purge --project shop": 0,
        f"export --archived -o {archive}": 0,
        "purge --archived --apply": 0,
        "trash list": 0,
        "trash empty": 0,
        "trash empty --apply": 0,
        f"import {archive}": 0,
        f"import {archive} --apply": 0,
        f"report {page}": 0,
        f"graph -o {tmp_path / 'a.dot'}": 0,
        "plugin status": 0,
        "plugin install": 0,
        "plugin uninstall": 0,
        "mark -v": 0,
    }
    for command, code in commands.items():
        said = run(home, *command.split(), code=code).output
        assert english_in(said) == [], (command, said)
    text = re.sub(r"(?s)<(style|script).*?</\1>|<.*?>", "\n", page.read_text(encoding="utf-8"))
    assert english_in(text) == []
    with holding(stays):
        assert english_in(run(home, "purge", stays.id, "--apply", code=4).output) == []


@pytest.mark.parametrize(
    "line", ["键 = 七天", "a = 七天", "a = '七\n", 'a = "七', "[a", "[[a", "a = '七", "a = [1", "a"]
)
def test_a_mistake_in_the_config_is_told_in_chinese(home, chinese, line):
    configure(home, line)
    assert english_in(run(home, "mark", code=2).output) == []


def test_the_plugin_is_answered_in_english(home):
    pinned = home.session("Pinned")
    home.register([pinned], archived=[pinned], pinned=[pinned])
    with speaking(Language.CHINESE):
        (skipped,) = Scripted(home).job("purge", archived=True)["skipped"]
    assert skipped["reason"]["text"].startswith("it is pinned")


def test_a_receipt_says_that_a_purge_was_for_good(home, chinese):
    for keep, is_final in {"7d": False, "0": True}.items():
        said = run(home, "purge", home.session("会话").id, "--keep", keep, "--apply").stdout
        assert ("不可恢复" in said) == is_final


def test_the_demo_is_chinese_and_its_commands_can_be_pasted(tmp_path):
    said = paste(["demo", str(tmp_path / "demo"), "--lang", "zh"]).stdout
    assert english_in(said) == []
    assert "个会话" in paste(offered(said, "--archived")).stdout


def test_a_refusal_is_chinese_on_a_warm_index_that_english_made(home):
    log = home.session("损坏").log
    write(log, log.read_bytes()[:-1] + bytes([log.read_bytes()[-1] ^ 1]))
    next_tick()
    cold = run(home, "sweep", "--json", code=3)
    warm = run(home, "sweep", "--json", "--lang", "zh", code=3)
    assert warm.stdout == cold.stdout
    assert "checksum" in cold.stderr
    assert ("校验和不符" in warm.stderr, english_in(warm.stderr)) == (True, [])


def test_json_graphs_and_the_library_stay_english(home, chinese):
    image = home.image("shared.png")
    untitled, other = home.session(None, image), home.session("Other", image)
    home.register([untitled, other], pinned=[other])
    for command in ("graph", "graph --json", "purge --project shop --json", "usage --json"):
        said = [run(home, *command.split(), "--lang", one).stdout for one in ("zh", "en")]
        assert said[0] == said[1], command
    assert json.loads(run(home, "why", "x", "--json", code=2).stdout)["error"].isascii()
    with pytest.raises(dsh_gc.UsageError, match="is not a DSH home"):
        dsh_gc.mark(home.path / "nowhere")


def test_columns_line_up(home, chinese):
    home.session("English", days_ago=1), home.session("一个很长的中文标题" * 9, days_ago=300)
    rows = [row for row in run(home, "list").stdout.splitlines() if row.startswith("  ")]
    assert (len(rows), len(set(map(cell_len, rows)))) == (3, 1)
    assert re.search(r"\d{4}年\d+月\d+日", rows[1])
    assert "保留 14 天" in run(home, "purge", "--title", "English", "--keep", "2w").stdout


@pytest.mark.parametrize(("answer", "state"), [("y", "installed"), ("", "not_installed")])
def test_a_double_click_shows_the_space_offers_the_plugin_and_waits(
    home, monkeypatch, chinese, answer, state
):
    from dsh_gc.cli.welcome import welcome

    home.session("会话"), patch(home, "[]", "web")
    monkeypatch.setattr("dsh_gc.api.phases.config.desktop_homes", lambda: [str(home.path)])
    pauses = []
    monkeypatch.setattr("click.pause", pauses.append)
    with CliRunner().isolation(f"{answer}\n") as streams:
        welcome(cli)
        said = streams[0].getvalue().decode()
    assert ("会话日志" in said, english_in(said), pauses) == (True, [], ["按任意键关闭窗口。"])
    assert (
        json.loads(run(home, "plugin", "status", "--json").stdout)["profiles"][0]["state"] == state
    )
