"""The commands in the docs run, and print what the docs show."""

import os
import re
import shlex
from pathlib import Path

import pytest

from dsh_gc.sample.story import build_demo_home
from tests.secrets import holders
from tests.support import ask, listed, offered, paste, remove, run, spawn

pytestmark = pytest.mark.portable
PROJECT = Path(__file__).parents[2]
READMES = ["README.md", "README.zh-CN.md"]


def text_of(page):
    return (PROJECT / page).read_text(encoding="utf-8")


def sections():
    for page in [*READMES, "docs/recipes.md"]:
        for section in text_of(page).split("\n## "):
            blocks = "".join(re.findall(r"```(?:sh|console)\n(.*?)```", section, re.DOTALL))
            if commands := re.findall(r"^(?:\$ )?dsh-gc (.*)", blocks, re.MULTILINE):
                yield f"{page}: {section.splitlines()[0]}", commands


SECTIONS = dict(sections())


@pytest.fixture
def demo(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    build_demo_home(tmp_path / "user/.dsh")
    return tmp_path / "user/.dsh"


def follow(commands, demo, drive):
    """Runs them with the demo's values in place of the words in capitals."""
    ids = {one["title"]: one["id"] for one in ask(demo, "list")["conversations"]}
    examples = {
        "SESSION": ids["Try a two-step login"],
        "ANOTHER": ids["Fix the login page"],
        "PLAN": ask(demo, "sweep")["plan"][:12],
        "BACKUP": drive,
        **dict.fromkeys(("OLD", "PROJECT"), "shop"),
        "OLD=NEW": f"/work={drive}",
        "NEW": drive,
    }
    output = ""
    for command in commands:
        if command == "OFFERED":
            paste(offered(output, "--apply"), stdin="GET /login")
            continue
        words = shlex.split(command.replace("DRIVE", drive.name), comments=True)
        words = [examples.get(word, word) for word in words]
        if "--to" in words:
            words[words.index("--to") + 1] = drive
        output = run(demo, *words, stdin="GET /login").stdout


@pytest.mark.parametrize("commands", SECTIONS.values(), ids=SECTIONS)
def test_each_command_runs(demo, temp, commands):
    follow(commands, demo, temp)


LOGIN, FORK, REPORT, OLD = (
    "Fix the login page",
    "Try a two-step login",
    "整理季度报告",
    "Redesign the checkout",
)
LEFT_BY = {
    "Delete one project's conversations, except two": {LOGIN, FORK, REPORT},
    "Bring just one back": {FORK, REPORT},
    "Its image is gone for good": {LOGIN, FORK, REPORT, OLD},
    "Move old conversations to another drive": {LOGIN, FORK, REPORT, OLD},
}


@pytest.mark.parametrize("recipe", LEFT_BY)
def test_a_recipe_does_its_job(demo, temp, recipe):
    if "gone for good" in recipe:
        remove(Path(ask(demo, "why", "login.png")["files"][0]["path"]))
        run(demo, "check", code=1)
    follow(SECTIONS[f"docs/recipes.md: {recipe}"], demo, temp)
    assert set(listed(demo)) == LEFT_BY[recipe]
    run(demo, "check", "--read-data")


@pytest.mark.parametrize(
    ("recipe", "secret"),
    [("I typed a password", "GET /login"), ("I pasted a secret screenshot", "two-step.png")],
)
def test_a_recipe_erases_its_secret_and_keeps_the_conversations(demo, temp, recipe, secret):
    assert holders(secret, demo)
    follow(SECTIONS[f"docs/recipes.md: {recipe}"], demo, temp)
    assert (holders(secret, demo), set(listed(demo))) == ([], {LOGIN, FORK, REPORT, OLD})
    run(demo, "check", "--read-data")


@pytest.mark.parametrize("page", READMES)
def test_the_readme_shows_real_output(demo, page, monkeypatch):
    monkeypatch.setenv("DSH_GC_LANG", "zh" if "zh" in page else "en")
    shown = re.search(r"\$ dsh-gc mark\n(.*?)```", text_of(page), re.DOTALL)[1]
    printed = spawn("mark", env=os.environ | {"PYTHONIOENCODING": "utf-8"}).stdout.decode()
    assert printed.replace("\r\n", "\n").replace("\\", "/") == shown


@pytest.mark.parametrize("page", ["README", "docs/recipes"])
def test_the_chinese_has_the_same_sections_and_commands(page):
    def outline(text):
        blocks = re.findall(r"```(?:sh|bat|crontab)\n(.*?)```", text, re.DOTALL)
        return text.count("\n## "), [re.sub(" *#.*", "", block) for block in blocks]

    assert outline(text_of(f"{page}.zh-CN.md")) == outline(text_of(f"{page}.md"))


def test_the_library_example_runs(demo):
    example = re.search(r"```python\n(.*?)```", text_of("docs/scripting.md"), re.DOTALL)[1]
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
