"""The plugin that the standalone build installs, in the real DSH."""

import pytest

from tests import test_standalone as build
from tests.real_dsh.tabs import Tab

pytestmark = [pytest.mark.real_dsh, pytest.mark.web, build.pytestmark]


def test_it_deletes_and_undoes(browser, start, live):
    build.start("plugin", "install", "--home", live.path)
    assert str(build.PROGRAM) in (live.path / "profiles/web/cordis.patch.yml").read_text("utf-8")
    with start() as dsh:
        tab = Tab(browser, dsh).show_all()
        tab.delete("long")
        assert live.id("long") not in dsh.steer("listed")
        tab.undo()
        assert live.id("long") in dsh.steer("listed")
