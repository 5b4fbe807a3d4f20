"""A year of use, with the plugin's timer, against a model that knows only what it built."""

import json
import random
import re
from dataclasses import dataclass

import pytest

from dsh_gc.sample.builder import HomeBuilder
from tests.scripted import Scripted
from tests.support import OWN, ask, files, stored
from tests.tidying import heavy, is_whole, rules, solid

pytestmark = [pytest.mark.usefixtures("brisk"), pytest.mark.portable]
MOST = 1_500_000


@dataclass(eq=False)
class Known:
    builder: object
    active: int
    returned: int = -999
    trashed: tuple = ()  # the run, and the day
    is_shrunk: bool = False


def size_of(home):
    paths = [
        path for name, path in files(home).items() if not re.match(r"storages/\w+\.json", name)
    ]
    return sum({path.stat().st_ino: path.stat().st_size for path in paths}.values())


@pytest.mark.parametrize("seed", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_a_year_keeps_the_home_under_its_cap_and_breaks_no_rule(home, wait, spend, seed):
    chance, dsh, known = random.Random(seed), Scripted(home), list[Known]()
    pinned, archived, scheduled, seen = set(), set(), set(), set()
    text = "sweep = true; shrink-after = '30d'; archived-after = '20d'; older-than = '180d'"
    rules(home, f"{text}; max-size = '{MOST // 1000}KB'")

    def use(day):
        here = [one for one in known if not one.trashed]
        if chance.random() < 0.5 or not here:
            make = chance.choice([heavy, solid])
            session = make(home, f"Day {day}", -day, chance.randrange(20_000, 120_000))
            known.append(Known(session, day))
            return
        one, event = chance.choice(here), chance.randrange(12)
        if event < 3 and not one.is_shrunk:
            one.builder.time += (day - one.active) * 86_400_000
            one.builder.say("More")
            one.active = day
        elif event < 6 and len(marks := (pinned, scheduled, archived)[event - 3]) < 2:
            marks.add(one)
        elif event == 6:
            chance.choice([pinned, scheduled]).clear()
        elif event == 7 and (gone := [k for k in known if k.trashed and day - k.trashed[1] < 7]):
            one = chance.choice(gone)
            done = dsh.job("undo", run=one.trashed[0], ids=[one.builder.id], apply=True)
            assert (done["failures"], one.builder.log.exists()) == ([], True)
            one.trashed, one.returned = (), day
            seen.add("restored")

    def judge(one, day, run):
        has_gone = not one.builder.log.exists()
        if not has_gone and (one.is_shrunk or is_whole(one.builder)):
            return
        assert one not in pinned | scheduled and one.builder.id not in dsh.open
        assert day - one.active >= 7
        assert day - one.returned >= (20 if one in archived else 30)
        seen.add("deleted" if has_gone else "shrunk")
        one.is_shrunk |= not has_gone
        one.trashed = (run, day) if has_gone else ()

    runs, jumped = {}, None
    for day in range(365):
        use(day)
        here = [one for one in known if not one.trashed]
        builders = [[one.builder for one in here if one in some] for some in (archived, pinned)]
        HomeBuilder(home.path).register([one.builder for one in here], *builders)
        tasks = {one.builder.id: {"sessionId": one.builder.id} for one in here if one in scheduled}
        home.storage("schedule", 1, {"tasks": tasks})
        dsh.open = [chance.choice(here).builder.id]
        if day == 200:  # the clock is wrong for one run
            young = {run for run, made in runs.items() if day - made < 6} & runs_in(home)
            jumped = (wait(days=1000), dsh.job("timer", apply=True), wait(days=-1000))[1]["run"]
            for one in here:
                judge(one, day, jumped)
            assert young and young <= runs_in(home)
        answer = dsh.ask("timer", apply=True)
        assert not answer["schedule"]["is_held_up"]
        for one in (one for one in here if not one.trashed):
            judge(one, day, answer["value"]["run"])
        assert size_of(home) <= MOST
        listed = stored(home, "workspace")["tables"]["workspaces"].values()
        assert {id for one in listed for id in one["sessionIds"]} == {
            one.builder.id for one in here if not one.trashed
        }
        journals = runs_in(home)
        runs |= dict.fromkeys(journals - runs.keys(), day)
        assert {run for run, made in runs.items() if day - made < 7} - journals <= undone(home)
        assert all(day - runs[run] <= 8 for run in journals - {jumped})  # that has a late date
        wait(hours=14), spend(hours=10, minutes=1)

    assert seen == {"deleted", "shrunk", "restored"}
    assert ask(home, "check", "--read-data")["damage"] == []
    assert (
        len(json.loads((home.path / OWN / "tidied.json").read_bytes())["shrunk"]) < len(known) / 2
    )


def runs_in(home):
    return {path.name[:20] for path in (home.path / OWN).glob("journals/*")}


def undone(home):
    paths = sorted((home.path / OWN).glob("receipts/*"), key=lambda one: one.stat().st_mtime_ns)
    return {run for path in paths[-30:] for run in json.loads(path.read_bytes())["undone_runs"]}
