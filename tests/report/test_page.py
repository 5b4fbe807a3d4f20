"""The report, in headless Chromium."""

import os
import struct
import zlib

import pytest

from dsh_gc.explain import thumbnails
from dsh_gc.sample.pictures import screenshot
from tests.support import run

pytestmark = pytest.mark.skipif(os.name == "nt", reason="not set up for Windows' browsers")
HOSTILE = '<img src="x" onerror="document.title=1"></td><script>document.title=1</script>'


@pytest.fixture
def browse(home, tmp_path):
    """Opens the report. Afterwards, the page must have asked for nothing and logged no error."""
    from tests.browser import chromium  # Wine has no Playwright

    seen = []
    with chromium() as browser:

        def browse(**options):
            run(home, "report", tmp_path / "report.html", "--grace", "0")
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
    assert (
        "1 conversation would free" in run(home, *page.inner_text("tbody code").split()[1:3]).stdout
    )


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
    page.locator("figure img").scroll_into_view_if_needed()
    assert (
        page.locator("figure img").evaluate(
            "async (i) => { await i.decode(); return i.naturalWidth }"
        )
        == 160
    )
    assert page.locator("figure .blank").count() == 2


def test_a_large_home_is_shown_a_part_at_a_time(home, browse, monkeypatch):
    monkeypatch.setattr(thumbnails, "MAX_THUMBNAILS", 5)
    for number in range(120):
        home.session(f"Number {number}")
        home.image(f"{number}.png")
    page = browse()
    assert (len(titles(page)), page.locator("figure").count()) == (50, 5)
    assert "these are the 5 largest" in page.inner_text("body")
    page.click("#more")
    assert len(titles(page)) == 120


def test_the_page_follows_light_and_dark(home, browse):
    home.session("Stays")
    colour = "getComputedStyle(document.body).backgroundColor"
    colours = [browse(color_scheme=scheme).evaluate(colour) for scheme in ("light", "dark")]
    assert colours == ["rgb(255, 255, 255)", "rgb(20, 24, 29)"]
