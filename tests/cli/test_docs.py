"""The commands in the docs run, and print what the docs show."""

import os
import re
import shlex
from pathlib import Path

import pytest

from dsh_gc.sample.story import build_demo_home
from tests.support import ask, run, spawn

pytestmark = pytest.mark.portable
PROJECT = Path(__file__).parents[2]
READMES = ["README.md", "README.zh-CN.md"]


def text_of(page):
    return (PROJECT / page).read_text(encoding="utf-8")


def sections():
    for page in [*READMES, "docs/recipes.md"]:
        for number, section in enumerate(text_of(page).split("\n## ")):
            blocks = "".join(re.findall(r"```(?:sh|console)\n(.*?)```", section, re.DOTALL))
            if commands := re.findall(r"^(?:\$ )?dsh-gc (.*)", blocks, re.MULTILINE):
                yield pytest.param(commands, id=f"{page}-{number}")


@pytest.fixture
def demo(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    build_demo_home(tmp_path / "user/.dsh")
    return tmp_path / "user/.dsh"


@pytest.mark.parametrize("commands", list(sections()))
def test_each_command_runs(demo, tmp_path, commands):
    examples = {
        "SESSION": ask(demo, "why", "two-step.png")["files"][0]["held_by"][0]["holder"]["id"],
        "PLAN": ask(demo, "sweep")["plan"][:12],
        "BACKUP": tmp_path / "temp",
    }
    for command in commands:
        run(demo, *(examples.get(word, word) for word in shlex.split(command, comments=True)))


@pytest.mark.parametrize("page", READMES)
def test_the_readme_shows_real_output(demo, page):
    shown = re.search(r"\$ dsh-gc mark\n(.*?)```", text_of(page), re.DOTALL)[1]
    printed = spawn("mark", env=os.environ | {"PYTHONIOENCODING": "utf-8"}).stdout.decode()
    assert printed.replace("\r\n", "\n").replace("\\", "/") == shown


def test_the_library_example_runs(demo):
    example = re.search(r"```python\n(.*?)```", text_of("docs/commands.md"), re.DOTALL)[1]
    exec(example, {"__name__": "__main__"})
    assert len(list(demo.glob("plugin-data/dsh-gc/receipts/*"))) == 2


def test_the_sample_config_loads(demo):
    example = re.search(r"```toml\n(.*?)```", text_of("docs/commands.md"), re.DOTALL)[1]
    (demo / "plugin-data/dsh-gc/config.toml").write_text(example, encoding="utf-8")
    assert ask(demo, "sweep", code=3)["keep_seconds"] == 14 * 86_400  # its roots are not here


def test_shell_completion_answers():
    asking = {
        "_DSH_GC_COMPLETE": "bash_complete",
        "COMP_WORDS": "dsh-gc purge --ar",
        "COMP_CWORD": "2",
    }
    assert spawn(env=os.environ | asking).stdout.strip() == b"plain,--archived"


def test_every_link_leads_somewhere():
    for page in [*map(PROJECT.joinpath, READMES), *PROJECT.glob("docs/*.md")]:
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text_of(page)):
            path = page.parent / target if target else page
            assert path.exists(), (page, target)
            if anchor:
                headings = re.findall(r"^#+ (.*)", text_of(path), re.MULTILINE)
                assert anchor in [h.lower().replace(" ", "-").replace(".", "") for h in headings]
