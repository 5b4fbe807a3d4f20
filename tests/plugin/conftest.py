from types import SimpleNamespace

import pytest

from dsh_gc.sample.builder import HomeBuilder
from tests.scripted import Scripted
from tests.support import state


def build(path):
    """A conversation that every storage names, with a subagent, beside one that stays."""
    home = HomeBuilder(path)
    shared, own, file = home.image("shared.png"), home.image("own.png"), home.file("own.txt")
    stays, doomed = home.session("Stays", shared), home.session("Doomed", shared, file)
    child = doomed.subagent("Child", own)
    home.register([doomed, stays], pinned=[doomed, stays])
    home.storage("schedule", 1, {"tasks": {"task": {"sessionId": doomed.id}}})
    home.storage("message_feedback", 0, {"sessions": {doomed.id: {"items": []}}})
    parts = {"stays": stays, "doomed": doomed, "child": child, "own": own, "shared": shared}
    return SimpleNamespace(home=home, dsh=Scripted(home), whole=state(home), file=file, **parts)


@pytest.fixture
def building(brisk):
    return build


@pytest.fixture
def scene(building, tmp_path):
    return building(tmp_path / "home")
