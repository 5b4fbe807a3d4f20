"""The engine that stays: what it remembers never shows, and when it has to go."""

import os
import random
import shutil
import time
from contextlib import closing
from pathlib import Path

import pytest

import dsh_gc
from dsh_gc.api.engine import Engine
from dsh_gc.model import margins
from dsh_gc.sample.builder import HomeBuilder, write
from tests.scripted import Scripted, WithEngine
from tests.support import remove, run


class Changing:
    """A home, and the things that can happen to it. Half of its logs are not compressed."""

    def __init__(self, folder, chance):
        self.home, self.chance = HomeBuilder(folder / "home"), chance
        spare = HomeBuilder(folder / "spare")
        self.images = [spare.image(f"{number}.png") for number in range(8)]
        self.sessions = []
        for _ in range(6):
            self.upload(), self.begin(), self.resize()
        self.home.session("Always there")

    def _image(self):
        return self.chance.choice(self.images)

    def _session(self):
        present = [one for one in self.sessions if one.log.exists()]
        return self.chance.choice(present) if present else self.begin()

    def _stored(self):
        return self.chance.choice(sorted(self.home.store.glob("*objects/*/*")) or [self.upload()])

    def begin(self):
        name = self.chance.choice(["session.v4.jsonl", "session.v4.jsonl.zstd"])
        self.sessions.append(self.home.session("Begun", self._image(), log_name=name))
        return self.sessions[-1]

    def upload(self):
        return self.home.image(f"{self.chance.randrange(8)}.png").path

    def resize(self):
        self.home.variant(self._image())

    def attach(self):
        file = self.home.file(self.chance.choice("ab") + ".txt", b"the same bytes")
        self._session().say("Look", self.chance.choice([file, self._image()]))

    def mention(self):
        self._session().say(self._image().digest)

    def spill(self):
        self._session().spill(self._image().digest.encode())

    def delete(self):
        self._session().delete(by_hand=True)

    def lose_a_file(self):
        remove(self._stored())

    def put_in_a_bin(self):
        session = self._session()
        shutil.move(session.folder, self.home.path / f"bin-{session.id}")

    def swap_a_digest(self):
        old, new = (self._image().digest.encode() for _ in range(2))
        for session in (one for one in self.sessions if one.log.exists()):
            _keeping_times(session.log, session.log.read_bytes().replace(old, new))

    def retitle(self):
        log, title = self._session().log, b"%05d" % self.chance.randrange(10**5)
        _keeping_times(log, log.read_bytes().replace(b'"Begun"', b'"%s"' % title))

    def flip_a_byte(self):
        content = bytearray((log := self._session().log).read_bytes())
        content[self.chance.randrange(len(content))] ^= 1
        _keeping_times(log, content)

    def cut_a_file_short(self):
        _keeping_times(path := self._stored(), path.read_bytes()[:-1])


def _keeping_times(path, content):
    """In place, so that its inode and its folder stay as they are too."""
    before = path.stat()
    path.chmod(0o600)
    path.write_bytes(content)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


CHANGES = [name for name in vars(Changing) if not name.startswith("_")]


@pytest.mark.portable
@pytest.mark.parametrize("seed", range(3))
def test_the_engine_that_stayed_plans_what_a_fresh_one_does(tmp_path, monkeypatch, seed):
    changing = Changing(tmp_path, chance := random.Random(seed))
    changes, plans = chance.sample([*CHANGES, "purge", "undo"] * 2, 2 * len(CHANGES) + 4), set()
    with closing(WithEngine(changing.home)) as stayed:
        for step, change in enumerate(changes):
            ids = [changing._session().id]
            if change in CHANGES:
                getattr(changing, change)()
            elif change == "purge" and "value" in stayed.ask("purge", ids=ids):
                stayed.ask("purge", **stayed.approved("purge", ids=ids))
            elif runs := sorted(changing.home.path.glob("plugin-data/*/journals/*.kept.json")):
                stayed.ask("undo", run=runs[-1].name.partition(".")[0], apply=True)
            if chance.random() < 0.7:  # only then does the index vouch for what has changed
                time.sleep(margins.FINE_TICK.total_seconds() * 1.2)
            for job, request in [("purge", {"ids": ids}), ("sweep", {"young": True})]:
                with monkeypatch.context() as patch:
                    patch.setenv("DSH_GC_CACHE", str(tmp_path / f"index {step} {job}"))
                    fresh = Scripted(changing.home).ask(job, **request)
                assert _settled(stayed.ask(job, **request)) == _settled(fresh), changes[: step + 1]
                plans.add(fresh.get("value", {}).get("plan"))
    assert stayed.starts == 1 and len(plans) > 15


def _settled(answer):
    return answer | {"extent": sorted(answer.get("extent") or ())}


def test_it_reads_neither_a_log_nor_the_index_again(scene, tmp_path):
    time.sleep(margins.FINE_TICK.total_seconds() * 1.2)
    scene.dsh.job("purge", ids=[scene.doomed.id])
    shutil.rmtree(tmp_path / "index")
    scene.dsh.calls.clear()
    receipt = scene.dsh.apply("purge", ids=[scene.doomed.id])  # which marks the trash too
    assert receipt["deleted"] == [scene.doomed.id]
    totals = [call["total"] for call in scene.dsh.calls if call["call"] == "scanned"]
    assert totals == []


@pytest.mark.parametrize(
    ("job", "request_", "ends"),
    [
        ("purge", {"apply": True}, False),
        ("purge", {"for_good": True}, False),
        ("purge", {"for_good": True, "apply": True}, True),
        ("search", {"containing": "Doomed"}, True),
        ("redact", {"containing": "Doomed"}, True),
    ],
)
def test_it_ends_once_it_has_seen_what_must_not_be_kept(scene, job, request_, ends):
    request = {key: value for key, value in request_.items() if key != "apply"}
    request |= {"ids": [scene.doomed.id]} if job == "purge" else {}
    with closing(WithEngine(scene.home)) as dsh:
        answer = dsh.ask(job, **dsh.approved(job, **request) if "apply" in request_ else request)
        assert "value" in answer and answer["must_end"] == ends
        dsh.job("status")
    assert dsh.starts == 1 + ends


def test_it_ends_after_emptying_the_trash(scene):
    run(scene.home, "purge", scene.doomed.id, "--apply")
    assert scene.dsh.ask("empty", **scene.dsh.approved("empty"))["must_end"]


def test_it_holds_no_lock_between_jobs(scene):
    with closing(WithEngine(scene.home)) as dsh:
        dsh.apply("purge", ids=[scene.doomed.id])
        run(scene.home, "undo")
        assert dsh.job("purge", ids=[scene.doomed.id])["conversations"] and dsh.starts == 1


@pytest.mark.portable
def test_after_an_upgrade_the_new_program_does_the_next_job(scene, tmp_path):
    package = shutil.copytree(Path(dsh_gc.__file__).parent, tmp_path / "source/dsh_gc")
    with closing(WithEngine(scene.home, cwd=package.parent)) as dsh:
        dsh.job("status"), dsh.job("status")
        assert dsh.starts == 1
        write(package / "base/version.py", b'__version__ = "99.0.0"\n')
        dsh.job("status")
        assert dsh.starts == 2


def test_it_does_not_rest_in_much_memory(monkeypatch):
    for limit, stays in ((10**12, True), (10**6, False)):
        monkeypatch.setattr(margins, "IDLE_MEMORY", limit)
        assert Engine().can_rest() == stays
