"""The report, in headless Chromium."""

import json
import os
import struct
import zlib
from datetime import datetime, timedelta

import pytest

from dsh_gc.base.files import format_size
from dsh_gc.explain import thumbnails
from dsh_gc.sample.pictures import screenshot
from tests.support import offered, paste, run

pytestmark = pytest.mark.skipif(os.name == "nt", reason="not set up for Windows' browsers")
HOSTILE = '<img src="x" onerror="document.title=1"></td><script>document.title=1</script>'


@pytest.fixture
def browse(home, tmp_path, browser):
    """Opens the report. Afterwards, the page must have asked for nothing and logged no error."""
    seen = []

    def browse(flags=("--grace", "0"), **options):
        run(home, "report", tmp_path / "report.html", *flags)
        page = browser.new_page(**options)
        page.on("request", lambda request: seen.append(request.url))
        page.on("console", lambda message: seen.append(message.text))
        page.on("pageerror", lambda error: seen.append(str(error)))
        page.goto((tmp_path / "report.html").as_uri())
        return page

    yield browse
    assert {one for one in seen if not one.startswith("data:")} == {
        (tmp_path / "report.html").as_uri()
    }


def titles(page):
    return page.locator("tbody td > bdi").all_inner_texts()


def test_after_back_no_other_conversation_is_ticked(home, browse):
    for n, title in enumerate(["Small", "Middling", "Large"]):
        home.session(title, home.image(f"{n}.png", padding=n * 40_000))
    page = browse()
    page.get_by_role("button", name="Retained").click()
    page.get_by_role("checkbox", name="Small").check()
    page.goto("data:text/html,Elsewhere")
    page.go_back()
    ticked = page.locator("tbody tr:has(input:checked) td > bdi").all_inner_texts()
    assert set(ticked) <= {"Small"}
    assert page.locator("#ticked").is_visible() == bool(ticked)


def test_the_table_sorts_searches_and_gives_a_command_that_works(home, browse):
    home.session("Small")
    home.session(HOSTILE, home.image("b.png", padding=9000)).subagent("查找资料")
    home.session("Large", home.image("c.png", padding=80_000))
    page = browse()
    assert titles(page) == ["Large", HOSTILE, "Small"]
    assert page.title().startswith("dsh-gc")
    page.get_by_role("button", name="Retained").click()
    assert titles(page) == ["Small", HOSTILE, "Large"]
    page.get_by_role("button", name="Title").click()
    assert titles(page) == [HOSTILE, "Large", "Small"]
    page.fill("#search", "资料")
    assert titles(page) == [HOSTILE]
    for word, found in {
        "purge": 0,
        "home": 0,
        "subagent": 0,
        "KB": 0,
        "work": 0,
        "shop": 3,
        "work/shop": 3,
    }.items():
        page.fill("#search", word)
        assert len(titles(page)) == found, word


def pasted(command):
    return json.loads(paste([*offered(command), "--json", "--full-ids"]).stdout)


def test_a_command_names_its_home_and_the_ticked_ones_share_one(
    home, browse, tmp_path, monkeypatch
):
    ids = {title: home.session(title).id for title in ("Red one", "Red two", "Blue")}
    home.register([pinned := home.session("Red and pinned")], pinned=[pinned])
    monkeypatch.setattr("dsh_gc.api.terminal.is_default_home", lambda home: True)
    page = browse(permissions=["clipboard-read", "clipboard-write"])
    monkeypatch.chdir(tmp_path / "user")

    def copied(within):
        within.get_by_role("button", name="Copy").click()
        within.get_by_role("button", name="Copied").wait_for()
        preview = pasted(page.evaluate("navigator.clipboard.readText()"))
        assert preview["home"] == str(home.path)
        return {one["id"] for one in preview["conversations"]}

    assert copied(page.get_by_role("row", name="Blue")) == {ids["Blue"]}
    assert page.locator("#ticked").is_hidden()
    page.fill("#search", "red")
    page.get_by_title("Tick all that match").check()
    page.fill("#search", ids["Blue"])
    assert copied(page.locator("#ticked")) == {ids["Red one"], ids["Red two"]}
    assert "2 not shown above" in page.inner_text("#ticked")
    page.get_by_role("button", name="Clear").click()
    assert page.locator("#ticked").is_hidden()
    assert 'gave the id:\n  "Red and pinned"' in run(home, "purge", pinned.id).stdout


@pytest.mark.parametrize("language", ["en", "zh"])
def test_titles_can_be_read_at_any_width(home, browse, language):
    home.session("A title of several words, 也有中文").subagent("Child")
    home.image("orphan.png"), home.file("一个很长的名字" * 9)
    page = browse(["--lang", language])
    for width in (400, 800, 960, 1251, 1400):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.locator("tbody td").nth(1).bounding_box()["width"] > 200, width
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_young_orphans_wait_until_a_date_and_need_not(home, browse):
    home.session("Stays")
    image = home.image("orphan.png")
    waiting = browse(["--grace", "24h"]).locator("#waiting")
    due = datetime.fromtimestamp(image.path.stat().st_ctime) + timedelta(days=1)
    assert f"until {due:%Y-%m-%d} " in waiting.inner_text()
    assert waiting.locator("img").count() == 1
    preview = pasted(waiting.locator("code").inner_text())
    assert [one["path"] for one in preview["to_trash"]] == [str(image.path)]


def test_other_garbage_the_trash_and_the_size_on_disk_are_named(home, browse):
    home.session("Stays")
    run(home, "purge", home.session("<i>Purged</i>").id, "--apply")
    home.file("季度 & 报告.csv")
    page = browse()
    assert "季度 & 报告.csv" in page.inner_text("#garbage")
    assert pasted(page.inner_text("#garbage code"))["command"] == "sweep"
    assert "<i>Purged</i>" in page.inner_text("#trash")
    assert len(pasted(page.inner_text("#trash code"))["to_expire"]) == 1
    blocks = sum(
        {
            path.stat().st_ino: path.stat().st_blocks for path in [home.path, *home.path.rglob("*")]
        }.values()
    )
    assert f"On disk it takes {format_size(blocks * 512)}" in page.inner_text("body")


def test_garbage_has_thumbnails_and_bad_images_have_a_placeholder(home, browse):
    home.session("Stays", home.image("live.png"))
    home.image("orphan.png")
    home.image("corrupt.png", screenshot("corrupt")[:300])
    good = screenshot("enormous")
    header = b"IHDR" + struct.pack(">II", 90_000, 90_000) + good[24:29]
    home.image(
        "enormous.png", good[:12] + header + struct.pack(">I", zlib.crc32(header)) + good[33:]
    )
    page = browse()
    small = page.locator("figure img").bounding_box()["width"]
    page.locator("figure button").press("Enter")
    assert page.locator("#viewer img").bounding_box()["width"] > 4 * small
    page.keyboard.press("Escape")
    assert page.locator("#viewer").is_hidden()
    assert page.locator("figure .blank").count() == 2


def test_a_large_home_is_shown_a_part_at_a_time(home, browse, monkeypatch):
    monkeypatch.setattr(thumbnails, "MAX_PICTURES", 5)
    for number in range(120):
        home.session(f"Number {number}")
        home.image(f"{number}.png")
    page = browse()
    assert (len(titles(page)), page.locator("figure").count()) == (50, 5)
    assert "These are the 5 largest" in page.inner_text("body")
    page.click("#more")
    assert len(titles(page)) == 120


def test_the_page_follows_light_and_dark(home, browse):
    home.session("Stays")
    colour = "getComputedStyle(document.body).backgroundColor"
    colours = [browse(color_scheme=scheme).evaluate(colour) for scheme in ("light", "dark")]
    assert colours == ["rgb(255, 255, 255)", "rgb(20, 24, 29)"]
