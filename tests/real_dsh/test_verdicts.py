"""`check --read-data` says that DSH will not open a log just when the real one will not."""

import json
import random
from copy import deepcopy

import pytest

from dsh_gc.sample.builder import frame, line, write
from tests.real_dsh.runtime import check
from tests.support import ask, decoded

pytestmark = pytest.mark.real_dsh
DEEP = b"[" * 1200 + b"]" * 1200


def numbered(events):
    return [event | {"seq": seq} for seq, event in enumerate(events)]


def first(events, kind):
    return next(at for at, event in enumerate(events) if event["type"] == kind)


def appending(**more):
    def change(events):
        events.append({"type": "x/y", "seq": events[-1]["seq"] + 1, "time": 1, "data": {}} | more)

    return change


def renaming(kind):
    """Takes an event away, and leaves no gap."""
    return lambda events: events[first(events, kind)].update(type="x/y", ignorable=True)


CHANGES = {
    "as it is": (True, lambda events: None),
    "cut in a turn": (
        True,
        lambda events: events.__delitem__(slice(first(events, "step/end"), None)),
    ),
    "a plugin's ignorable event": (True, appending(ignorable=True)),
    "a plugin's other event": (False, appending()),
    "deeply nested": (True, appending(ignorable=True, data={"deep": "DEEP"})),
    "an unknown key": (False, appending(ignorable=True, more=1)),
    "seq skips": (False, lambda events: events.pop(3)),
    "seq goes back": (False, lambda events: events.extend(events[-2:])),
    "no turn": (False, renaming("turn/start")),
    "no call": (False, renaming("tool/call")),
    "another call": (
        False,
        lambda events: events[first(events, "tool/call")]["data"].update(name="?"),
    ),
    "no source": (
        False,
        lambda events: events[first(events, "user/message")]["data"].pop("source"),
    ),
}


def copy_of(real, label, name, change):
    """A session of its own, whose log is that one's with a change."""
    log = max(real.folder(label).glob("session*.zstd"), key=lambda log: (len(log.name), log))
    text = decoded(log).replace(real.id(label).encode(), name.encode())
    header, *events = map(json.loads, text.splitlines())
    change(events)
    content = frame(line(header)) + frame(b"".join(map(line, events)).replace(b'"DEEP"', DEEP))
    return write(log.parent.with_name(name) / log.name, content)


def verdicts(real):
    """The sessions that DSH fails on, and those that dsh-gc names."""
    errors = check(real.path)["errors"]
    folders = {folder.name for folder in real.path.glob("sessions/*/*")}
    failing = {name for name in folders if any(f"{name}:" in error for error in errors)}
    answer = ask(real, "check", "--read-data", "--salvage", code=1 if failing else 0)
    return failing, {one["session"]["id"] for one in answer["unopenable"]}


def test_each_known_fault_is_named_and_nothing_else(real):
    names = {kind: f"case-{number:02}" for number, kind in enumerate(CHANGES)}
    for kind, (_, change) in CHANGES.items():
        copy_of(real, "tools", names[kind], change)
    logs = [
        copy_of(real, "tools", name, lambda _: None) for name in ("torn", "flipped", "headless")
    ]
    sound = logs[1].read_bytes()
    logs[0].write_bytes(logs[0].read_bytes() + frame(b"{}\n" * 99)[:-9])
    logs[1].write_bytes(sound[:-99] + bytes(9) + sound[-90:] + frame(b"{}\n"))
    logs[2].write_bytes(frame(b"{}\n"))
    broken = {names[kind] for kind, (opens, _) in CHANGES.items() if not opens}
    failing, named = verdicts(real)
    assert failing == named == broken | {"flipped", "headless"}


def test_no_random_change_gives_a_false_alarm(real):
    """DSH has more rules than dsh-gc knows, so it may reject more, but never fewer."""
    chance = random.Random(1)

    def change(events):
        at, other = chance.sample(range(len(events)), 2)
        match chance.choice(["swap", "repeat", "drop", "drop a field"]):
            case "swap":
                events[at], events[other] = events[other], events[at]
            case "repeat":
                events.append(deepcopy(events[at]))
            case "drop":
                events[at] = {"type": "x/y", "time": 1, "data": {}, "ignorable": True}
            case _ if events[at]["data"]:
                del events[at]["data"][chance.choice(sorted(events[at]["data"]))]
        events[:] = numbered(events)

    for number in range(120):
        copy_of(real, chance.choice(["tools", "images"]), f"case-{number:03}", change)
    failing, named = verdicts(real)
    assert named <= failing
    assert len(named) > 0.9 * len(failing) > 20


def test_dsh_opens_the_logs_of_the_demo(home):
    session = home.session("Made to order")
    session.spill()
    session.fork("Fork").subagent("Child")
    assert check(home.path)["errors"] == []


def test_one_log_that_is_not_compressed_is_named_and_the_advice_mends_it(home, tmp_path):
    home.session("Compressed")
    plain = home.session("Plain", log_name="session.v4.jsonl")
    assert check(home.path)["errors"]
    (found,) = ask(home, "check", "--read-data", code=1)["unopenable"]
    assert (found["path"], found["code"]) == (str(plain.log), "other_compression")
    ask(home, "purge", plain.id, "--export", tmp_path / "a.zip", "--apply")
    ask(home, "import", tmp_path / "a.zip", "--apply")
    verdict = check(home.path)
    assert (verdict["errors"], plain.id in verdict["sessions"]) == ([], True)
