"""A mark takes over from the last one what has not changed, and only that."""

import random
import shutil
from collections import Counter
from dataclasses import replace

import pytest

from dsh_gc import Verdict
from dsh_gc.api.marking import look_up, take_mark
from dsh_gc.api.phases.config import load_settings
from dsh_gc.api.phases.hosts import STOPPED_DSH
from dsh_gc.api.phases.places import places_for
from dsh_gc.mark.graph import edges_of
from dsh_gc.model.home.graph import Edge
from dsh_gc.model.home.memory import Memory
from dsh_gc.model.home.nodes import Session
from dsh_gc.model.watcher import Watcher
from dsh_gc.sample.builder import line, write
from dsh_gc.scan import walk
from tests.changing import CHANGES, Changing
from tests.support import NOW, attempt, next_tick, remove, run


def mark(home, memory, options=NOW):
    settings = load_settings(home.path, options)
    situation = look_up(places_for(settings, STOPPED_DSH), STOPPED_DSH)
    return take_mark(settings, situation, STOPPED_DSH, Watcher(), memory)


def value(node):
    if isinstance(node, Session):
        return node.files, node.findings, node.title, node.last_event, node.listed
    return type(node), node.file


def whole(found):
    return (
        Counter(map(value, found.graph)),
        Counter((value(one), value(other), kind) for one, other, kind in edges_of(found.graph)),
        {verdict: list(map(value, nodes)) for verdict, nodes in found.verdicts.items()},
        [(value(holder), reference) for holder, reference in found.missing],
        found.survey.sources,
        [one.item.trashed for one in found.wanted_back],
    )


@pytest.mark.parametrize("seed", range(4))
def test_after_any_changes_it_has_the_graph_of_a_first_mark(tmp_path, monkeypatch, seed):
    changing, memory = Changing(tmp_path, chance := random.Random(seed)), Memory()
    home, shared = changing.home, 0
    for step in range(40):
        earlier = set(mark(home, memory).graph)
        for change in (changes := chance.sample([*CHANGES, "sweep", "purge", "undo"], 2)):
            if change in CHANGES:
                getattr(changing, change)()
            else:  # a damaged log may refuse it
                words = {"sweep": ["--grace", "0"], "purge": [changing._session().id]}.get(change)
                attempt(home, change, *([*words, "--apply"] if words else []))
        later = mark(home, memory)
        with monkeypatch.context() as patch:
            patch.setenv("DSH_GC_CACHE", str(tmp_path / f"index {step}"))
            assert whole(later) == whole(mark(home, Memory())), (step, changes)
        shared += len(earlier.intersection(later.graph))
    assert shared > 60


@pytest.mark.portable
def test_only_what_has_changed_is_made_again(home):
    stays, goes = home.image("stays.png"), home.image("goes.png")
    quiet, robbed, talks = home.session("A", stays), home.session("B", goes), home.session("C")
    resized, removed, added = (stays.path.with_name(stays.digest[:2] + c * 62) for c in "012")
    write(resized, b"1"), write(removed, b"1")
    next_tick()
    first = mark(home, memory := Memory())
    write(resized, b"22"), write(added, b"1"), remove(removed), remove(goes.path)
    talks.say("More")
    second = mark(home, memory)

    new = {*second.survey.sessions, *second.survey.store.objects}.difference(first.graph)
    names = {one.id if isinstance(one, Session) else one.digest for one in new}
    assert names == {talks.id, resized.name, added.name}
    sessions = {one.id: one for one in second.survey.sessions}
    before, after = (one.graph.tables[Edge.ATTACHED] for one in (first, second))
    assert after[sessions[quiet.id]] is before[sessions[quiet.id]]
    assert sessions[robbed.id] in before and sessions[robbed.id] not in after


def test_a_session_holds_a_file_that_comes_back_while_its_log_stays_the_same(home, tmp_path):
    image = home.image("a.png")
    home.session("Stays", image)
    shutil.move(image.path, tmp_path / "away")
    memory = Memory()
    assert len(mark(home, memory).missing) == 1
    shutil.move(tmp_path / "away", image.path)
    later = mark(home, memory)
    assert later.missing == [] and later.survey.store.objects[0] in later.live


def test_a_rescan_finds_an_edit_that_no_time_shows(home, monkeypatch):
    old, new, describe = home.image("a.png"), home.image("b.png"), walk.describe
    log = home.session("Stays", old, log_name="session.v4.jsonl").log
    monkeypatch.setattr(
        walk, "describe", lambda *a, **k: describe(*a, **k)._replace(modified=1, changed=1)
    )
    mark(home, memory := Memory())
    log.write_bytes(log.read_bytes().replace(old.digest.encode(), new.digest.encode()))
    assert mark(home, memory, replace(NOW, rescan=True)).paths(Verdict.IN_USE) == [str(new.path)]


def test_a_damaged_session_has_the_title_that_dsh_has_for_it_now(home):
    session, memory = home.session("Begun"), Memory()
    write(session.log, b"junk")
    record = session.record.read_bytes()
    for title in ("First", "Second"):
        write(session.record, record.replace(b"Begun", title.encode()))
        assert [one.title for one in mark(home, memory).survey.sessions] == [title]


@pytest.mark.parametrize("odd", ["blake3:abc", "abcd"])
def test_a_variant_follows_dshs_list_of_what_it_sent(home, odd):
    image, variant = home.image("a.png"), home.variant(home.image("b.png"))
    home.session("Stays", image)
    for source, is_used in ((odd, False), (image.digest, True), (odd, False)):
        record = {"variantId": variant.name, "attachmentId": source}
        write(home.path / "llm-deepseek/files-v3.json", line({"records": [record]}))
        assert (str(variant) in mark(home, Memory()).paths(Verdict.IN_USE)) == is_used


def test_a_damaged_digest_in_a_journal_stops_no_mark(home):
    home.session("Stays")
    digest = home.image("orphan.png").digest
    run(home, "sweep", "--grace", "0", "--apply")
    (journal,) = home.path.glob("plugin-data/*/journals/*.json")
    text = journal.read_text().replace(f"{digest[:2]}/{digest}", f"{digest[:2]}/{digest[:-1]}g")
    journal.write_text(text)
    (trashed,) = mark(home, Memory()).survey.trash.runs
    assert [item.path[-1] for item in trashed.items] == ["g"]
