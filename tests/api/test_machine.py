"""Users, DSH and dsh-gc take turns at random, against a model of a few sets."""

import shutil
import tempfile
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

import dsh_gc
from dsh_gc.api import checking, collecting, importing
from dsh_gc.model.settings import Arriving
from dsh_gc.sample.builder import HomeBuilder, frame
from tests.faults import Fault, Killed
from tests.support import NOW, OWN, ask, corrupt, decoded, events, files, offloads, remove

NAMES = st.sampled_from(["a.png", "b.png", "c.png", "d.png", "x1.txt", "x2.txt", "y1.txt"])
PICK = st.integers(0, 99)
CLEANING = st.sampled_from(["empty", "sweep", "expire"])
CRASH = st.none() | st.integers(0, 30)


@dataclass(eq=False)
class Known:
    """What the model knows of a session."""

    builder: object
    listed_at: Path
    parent: "Known | None" = None  # of a subagent
    needs: dict = field(default_factory=dict)  # paths, with their bytes

    @property
    def exists(self):
        return self.builder.log.exists()

    @property
    def is_listed(self):
        return self.exists and self.builder.folder == self.listed_at


def machine(tmp_path, wait):
    class Machine(RuleBasedStateMachine):
        @initialize()
        def start(self):
            self.home = HomeBuilder(Path(tempfile.mkdtemp(dir=tmp_path)) / "home")
            self.sessions, self.archives, self.losses = [], [], 0
            self.excused = {"log_has_gone_on"}
            self.anchor = self.home.session("Never removed")
            self.add(self.home.session("First"))

        def add(self, builder, parent=None, needs=()):
            self.sessions.append(Known(builder, builder.folder, parent, dict(needs)))

        def pick(self, number):
            present = [one for one in self.sessions if one.exists]
            session = present[number % len(present)]
            session.builder.events = events(session.builder)  # a revival may have added one
            return session

        def has_sessions(self):
            return any(one.exists for one in self.sessions)

        def store(self, name):
            if name.endswith(".png"):
                return self.home.image(name)
            return self.home.file(name, name[0].encode() * 50)  # x1 and x2 are one file

        def meddle(self):
            """An interrupted run reports what is neither in its trash nor in its place."""
            if any(self.home.path.glob(f"{OWN}/journals/*.open.json")):
                self.excused.add("lost_from_trash")

        def attempt(self, crash, job, *excused):
            try:
                with suppress(Killed), Fault(10**9 if crash is None else crash).striking():
                    outcomes = {failure.code for failure in job().failures}
                    assert outcomes <= self.excused.union(excused)
            except dsh_gc.Error as error:
                if error.code not in excused:
                    raise

        def clean(self, how, crash, *excused):
            """One of the jobs that delete for good."""
            path, for_good = self.home.path, dsh_gc.Options(grace=timedelta(0), keep=timedelta(0))
            wait(days=8 * (how == "expire"))
            job = {
                "empty": lambda: collecting.empty_trash(path),
                "sweep": lambda: dsh_gc.apply(path, for_good),
                "expire": lambda: dsh_gc.apply(path, purge=dsh_gc.Purge(title="None such")),
            }[how]
            self.attempt(crash, job, *excused)

        @rule(name=NAMES)
        def upload(self, name):
            self.store(name)

        @rule()
        def begin(self):
            self.add(self.home.session("New"))

        @precondition(has_sessions)
        @rule(number=PICK, name=NAMES, how=st.sampled_from(["attach", "mention", "spill"]))
        def refer(self, number, name, how):
            session, upload = self.pick(number), self.store(name)
            if how == "attach":
                session.builder.say("Look", upload)
            elif how == "mention":
                session.builder.say(str(upload.path))
            else:
                text = f'[{upload.block["type"].title()}: "{upload.path}"'.encode()
                session.needs[session.builder.spill(text)] = text
            session.needs |= {upload.path: upload.content, upload.object: upload.content}

        @precondition(has_sessions)
        @rule(number=PICK, is_fork=st.booleans())
        def branch(self, number, is_fork):
            parent = self.pick(number)
            if is_fork:
                self.add(parent.builder.fork("Fork"), needs=parent.needs)
            else:
                self.add(parent.builder.subagent("Subagent"), parent)

        @precondition(has_sessions)
        @rule(number=PICK)
        def delete_by_hand(self, number):
            session = self.pick(number)
            session.builder.delete()
            self.meddle()
            self.sessions.remove(session)

        @precondition(has_sessions)
        @rule(number=PICK)
        def move_to_a_bin_or_back(self, number):
            session = self.pick(number)
            binned = self.home.path / "session-trash" / session.builder.id
            session.builder.move(binned if session.is_listed else session.listed_at)
            self.meddle()

        @rule(hours=st.sampled_from([1, 25, 24 * 8]))
        def let_time_pass(self, hours):
            wait(hours=hours)

        @rule(crash=CRASH, for_good=st.booleans())
        def sweep(self, crash, for_good):
            before = {one for one in self.sessions if one.exists}
            options = dsh_gc.Options(grace=timedelta(0), keep=timedelta(0) if for_good else None)
            self.attempt(crash, lambda: dsh_gc.apply(self.home.path, options))
            assert all(one.exists for one in before)

        @precondition(has_sessions)
        @rule(number=PICK, crash=CRASH, logs_only=st.booleans())
        def purge(self, number, crash, logs_only):
            head = self.pick(number)
            if not head.is_listed:
                return
            before = {one for one in self.sessions if one.exists}
            conversation = [head]
            for (
                one
            ) in conversation:  # an interrupted purge is put back first, so the absent may count
                conversation += [
                    c for c in self.sessions if c.parent is one and c.builder.folder == c.listed_at
                ]
            request = dsh_gc.Purge(ids=[head.builder.id], logs_only=logs_only)
            self.attempt(crash, lambda: dsh_gc.apply(self.home.path, purge=request))
            assert all(one.exists for one in before.difference(conversation))
            assert crash is not None or not head.exists

        @rule(crash=CRASH)
        def undo(self, crash):
            self.attempt(crash, lambda: dsh_gc.undo(self.home.path), "latest_run_is_final")

        def in_trash(self):
            absent = [one for one in self.sessions if not one.exists]
            runs = ask(self.home, "trash", "list")["runs"]
            ids = {one["id"] for run in runs if run["sessions"] for one in run["conversations"]}
            return [one for one in absent if one.builder.id in ids]

        @precondition(lambda self: not all(one.exists for one in self.sessions))
        @rule(number=PICK, crash=CRASH, for_good=st.booleans())
        def undo_or_delete_one(self, number, crash, for_good):
            self.attempt(None, lambda: dsh_gc.apply(self.home.path))  # to recover
            if not (trashed := self.in_trash()):
                return
            before = {one for one in self.sessions if one.exists}
            session = trashed[number % len(trashed)]
            job = collecting.empty_trash if for_good else dsh_gc.undo
            # A killed deletion leaves a run that reports its losses, which the model does not know.
            self.attempt(
                None if for_good else crash,
                lambda: job(self.home.path, sessions=[session.builder.id]),
            )
            assert all(one.exists for one in before)
            assert session.exists != for_good or crash is not None

        @precondition(has_sessions)
        @rule(number=PICK)
        def move_out(self, number):
            if (head := self.pick(number)).is_listed:
                archive = self.home.path.with_name(f"{self.home.uuid()}.zip")
                request = dsh_gc.Purge(ids=[head.builder.id], export=archive)
                options = dsh_gc.Options(keep=timedelta(0))
                self.attempt(None, lambda: dsh_gc.apply(self.home.path, options, purge=request))
                self.archives.append((archive, head))

        @precondition(lambda self: self.archives)
        @rule(number=PICK, crash=CRASH)
        def move_back(self, number, crash):
            archive, head = self.archives.pop(number % len(self.archives))
            self.attempt(
                crash,
                lambda: importing.apply(self.home.path, archive, Arriving(with_tasks=True))[1],
            )
            self.nothing_referenced_is_lost()
            self.attempt(
                None, lambda: importing.apply(self.home.path, archive, Arriving(with_tasks=True))[1]
            )
            assert head.exists

        @precondition(has_sessions)
        @rule(number=PICK, crash=CRASH)
        def lose_an_image_and_revive(self, number, crash):
            session, self.losses = self.pick(number), self.losses + 1
            session.builder.say("Look", image := self.home.image(f"lost {self.losses}.png"))
            remove(image.path)
            self.attempt(crash, lambda: checking.revive(self.home.path)[1])

        @precondition(has_sessions)
        @rule(number=PICK, crash=CRASH, how=CLEANING)
        def clean_while_only_the_trash_has_an_image_whole(self, number, crash, how):
            session, self.losses = self.pick(number), self.losses + 1
            self.store(name := f"corrupt {self.losses}.png")
            self.attempt(None, lambda: dsh_gc.apply(self.home.path, NOW))
            session.builder.say("Look", image := self.store(name))
            corrupt(image.path)
            self.clean(how, crash, "only_sound_copy")
            checking.repair(self.home.path, read_data=True)
            session.needs[image.path] = image.content

        @precondition(has_sessions)
        @rule(number=PICK, crash=CRASH, how=CLEANING, has_header=st.booleans(), other=PICK)
        def clean_while_a_log_hides_all_that_it_needs(self, number, crash, how, has_header, other):
            self.attempt(None, lambda: dsh_gc.apply(self.home.path))  # to recover
            session, doomed = self.pick(number), self.pick(other)
            if not session.is_listed:
                return
            sound = session.builder.log.read_bytes()
            header = decoded(session.builder.log).splitlines(keepends=True)[0]
            session.builder.log.write_bytes(frame(header if has_header else b"?\n") + b"junk" * 9)
            kin = session
            while kin and kin is not doomed:
                kin = kin.parent
            if doomed.is_listed and not kin:
                request = dsh_gc.Purge(ids=[doomed.builder.id])
                self.attempt(None, lambda: dsh_gc.apply(self.home.path, purge=request))
                assert not doomed.exists
            self.clean(how, crash, "refused", "damage_may_need_it")
            session.builder.log.write_bytes(sound)

        @invariant()
        def no_image_is_offloaded_twice(self):
            for session in (one for one in self.sessions if one.exists):
                seqs = [event["seq"] for event in events(session.builder)]
                assert seqs == list(range(len(seqs)))
                named = [target["seq"] for one in offloads(session.builder) for target in one]
                assert len(named) == len(set(named))

        @invariant()
        def nothing_referenced_is_lost(self):
            for session in (one for one in self.sessions if one.exists):
                for path, content in session.needs.items():
                    assert path.read_bytes() == content

        def teardown(self):
            """All garbage goes in the end."""
            for _ in range(3):  # a purged session holds its files until it has left the trash
                wait(days=8)
                self.attempt(None, lambda: dsh_gc.apply(self.home.path))
            collecting.empty_trash(self.home.path)
            self.nothing_referenced_is_lost()
            needed = {path for one in self.sessions if one.exists for path in one.needs}
            left = {*files(self.home.store).values(), *files(self.home.path / "spill").values()}
            left -= {*files(self.home.store / ".dsh-gc-corrupt").values()}  # the user's to delete
            # A mention of a file keeps every name that it has.
            assert [one for one in left - needed if one.name not in ("x1.txt", "x2.txt")] == []
            assert {path.parent for path in left} == {path.parent for path in needed}
            assert files(self.home.path / "plugin-data/dsh-gc/trash") == {}
            shutil.rmtree(self.home.path, ignore_errors=True)

    return Machine


@pytest.mark.portable
def test_nothing_referenced_is_lost_and_all_garbage_goes_in_the_end(tmp_path, wait, brisk):
    limits = settings(max_examples=60, stateful_step_count=40, phases=[Phase.generate])
    run_state_machine_as_test(machine(tmp_path, wait), settings=limits)
