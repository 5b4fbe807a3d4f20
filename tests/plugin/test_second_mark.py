"""The second mark waits for a DSH only if that cannot be asked."""

from datetime import timedelta

import pytest

from dsh_gc.base.messages import Message
from dsh_gc.model import margins
from dsh_gc.model.home.host import Running
from tests.support import run


@pytest.fixture
def waits(monkeypatch):
    """In the place of the wait, DSH does what is in `waits.during`."""

    class Waits(list):
        during = staticmethod(lambda: None)

    def sleep(seconds):
        if seconds == 77:
            waits.append(seconds), waits.during()

    waits = Waits()
    monkeypatch.setattr(margins, "FLUSH_WAIT", timedelta(seconds=77))
    monkeypatch.setattr("time.sleep", sleep)
    return waits


@pytest.mark.parametrize("point", ["planned", "journalled", "closed", "moved"])
@pytest.mark.parametrize("where", ["stored", "in a buffer"])
def test_a_reference_that_dsh_has_only_in_memory_is_seen_at_once(scene, waits, point, where):
    """The image's inode is not touched, as if DSH had found it between our check and our rename."""
    dsh, buffered = scene.dsh, []

    def act(call):
        if call.get("point") == point and where == "stored":
            dsh.unsent.append(scene.own.block["attachment"] | {"isImage": True})
        elif call.get("point") == point:
            buffered.append(scene.own)
        elif call["call"] == "flush" and buffered:
            scene.stays.say("Again", buffered.pop())

    request = dsh.approved("purge", ids=[scene.doomed.id])
    dsh.before = act
    assert dsh.job("purge", **request)["deleted"] == [scene.doomed.id]
    assert (scene.own.path.exists(), scene.file.path.exists(), waits) == (True, False, [])


def test_a_deletion_for_good_waits_for_a_dsh_that_cannot_be_seen(scene, waits):
    waits.during = lambda: scene.stays.say("Again", scene.own)
    scene.dsh.apply("purge", ids=[scene.doomed.id], for_good=True)
    assert scene.own.path.exists() and len(waits) == 1


def test_a_terminal_waits(scene, waits):
    waits.during = lambda: scene.stays.say("Again", scene.own)
    run(scene.home, "purge", scene.doomed.id, "--apply")
    assert scene.own.path.exists() and len(waits) == 1


@pytest.mark.parametrize("why", ["it tells of no uploads", "another has started"])
def test_the_plugin_waits_for_a_dsh_that_it_cannot_ask(scene, waits, monkeypatch, wait, why):
    dsh, orphan = scene.dsh, scene.home.image("orphan.png")
    wait(days=2)
    monkeypatch.setattr("dsh_gc.dsh.host.live.start_of", lambda pid: 2**62)
    if why == "it tells of no uploads":
        dsh.lacks = ["uploads"]
    else:
        other = Running(Message("dsh_process", pid=1), 2**62)
        find = "dsh_gc.dsh.host.live.find_others"
        dsh.at("moved", lambda: monkeypatch.setattr(find, lambda *_: other))
    waits.during = lambda: scene.stays.say("Again", orphan)
    dsh.apply("sweep")
    assert orphan.path.exists() and len(waits) == 1
