"""Every text has its Chinese, which says the same things, in the plugin's words."""

import gettext
import re
from string import Formatter

import pytest

from tests.base.test_messages import ENTRIES
from tests.plugin.test_bundle import exported
from tools import catalogue

pytestmark = pytest.mark.portable
TERMS = {
    "trash": "待删区|待删内容|trash",
    "subagent": "子智能体|subagents",
    "fork": "分叉",
    "archived": "已归档|--archived",
    "pinned": "置顶",
    "workspace": "工作区",
}


@pytest.fixture(scope="module")
def pairs():
    """Chinese has one form, which stands for the English plural."""
    return {entry["en"]: entry["zh"] for entry in ENTRIES.values()} | {
        one.id[1] if one.pluralizable else one.id: one.string[0] if one.pluralizable else one.string
        for one in catalogue.stored()
        if one.id
    }


def test_every_text_is_translated_and_compiled():
    """If not, run `python tools/catalogue.py`."""
    wanted = catalogue.updated()
    assert catalogue.untranslated(wanted) == []
    assert [one.id for one in catalogue.stored()] == [one.id for one in wanted]
    with catalogue.MO.open("rb") as file:
        compiled = gettext.GNUTranslations(file)
    for one in list(wanted)[1:]:
        said = (compiled.ngettext(*one.id, 2),) if one.pluralizable else compiled.gettext(one.id)
        assert said == one.string


def fields(text):
    """`.0` hides a field of click's that has no Chinese."""
    parts = Formatter().parse(text.replace(":.0}", "}"))
    return sorted((name, spec, how or "") for _, name, spec, how in parts if name is not None)


def test_placeholders_flags_and_commands_are_the_same(pairs):
    for english, chinese in pairs.items():
        assert fields(english) == fields(chinese), english
        if not english.startswith("check --"):  # the name of a kind of run
            flags = [set(re.findall(r"--[a-z-]+", text)) for text in (english, chinese)]
            assert flags[0] == flags[1], english
        if command := re.search(r": (dsh-gc [a-z -]+)\Z", english):
            assert chinese.endswith(f"：{command[1]}"), english


def test_each_thing_has_one_name_and_our_trash_is_no_recycle_bin(pairs):
    for english, chinese in pairs.items():
        for term, names in TERMS.items():
            if re.search(rf"\b{term}s?\b", english, re.I):
                assert re.search(names, chinese), english
        assert "回收站" not in chinese or "插件" in chinese, english


def test_what_the_plugin_says_too_is_said_alike(pairs):
    ours = {english.lower(): chinese for english, chinese in pairs.items()}
    phrases = exported("words/phrases.js", "PHRASES").values()
    theirs = {english.lower(): chinese for english, chinese in phrases}
    shared = ours.keys() & theirs.keys() - {"deleted", "imported", "and {n} more"}
    assert len(shared) > 15
    assert {key: ours[key] for key in shared} == {key: theirs[key] for key in shared}
