"""A large store is listed by other processes, and a variant's source is looked for only once."""

import os
from dataclasses import replace
from unittest.mock import Mock

import pytest

import dsh_gc
from dsh_gc import Verdict
from dsh_gc.dsh import store
from dsh_gc.sample.builder import write
from dsh_gc.scan import pool, scanner, stock, survey, variants
from dsh_gc.scan.aside import aside
from tests.support import NOW, linux_only, next_tick, remove

TWO = replace(NOW, jobs=2)


@pytest.fixture
def forks(monkeypatch):
    """Every store counts as large. The tests' own runner has a thread, which holds nothing."""
    pids, fork = [], os.fork
    monkeypatch.setattr(stock, "is_large", lambda places: True)
    monkeypatch.setattr(stock, "can_fork", lambda: True)
    monkeypatch.setattr(os, "fork", lambda: pids.append(fork()) or pids[-1])
    return pids


def missing_after(change, home, forks, monkeypatch):
    """It comes between the listing of the store and that of the logs."""
    list_roots = survey.list_roots

    def change_first(*arguments):
        for pid in forks:
            os.waitid(os.P_PID, pid, os.WEXITED | os.WNOWAIT)
        next_tick()
        change()
        return list_roots(*arguments)

    monkeypatch.setattr(survey, "list_roots", change_first)
    return dsh_gc.mark(home.path, TWO).missing


def test_a_store_is_large_from_some_thousand_images(home):
    places = dsh_gc.mark(home.session("Stays").home.path).survey.places
    for number in range(2000):
        if number in (0, 500):
            assert not store.is_large(places)
        write(home.store / f"objects/{number % 256:02x}/{number}", b"")
    assert store.is_large(places)


@linux_only
@pytest.mark.parametrize("helpers", ["work", "die", "cannot start"])
def test_the_verdicts_are_the_same(home, forks, monkeypatch, helpers):
    image, file = home.image("a.png"), home.file("文件.txt")
    used = [image.path, home.variant(image), file.path, file.object]
    unused = [home.image("b.png").path, home.file("b.txt", file.content).path, home.staging()]
    home.session("Stays", image, file)
    if helpers == "die":
        monkeypatch.setattr("dsh_gc.scan.aside._send", lambda *_: os._exit(1))
    elif helpers == "cannot start":
        monkeypatch.setattr(os, "fork", Mock(side_effect=BlockingIOError))
    mark = dsh_gc.mark(home.path, TWO)
    assert mark.paths(Verdict.IN_USE) == sorted(map(str, used))
    assert mark.paths(Verdict.GARBAGE) == sorted(map(str, unused))
    assert len(forks) == (0 if helpers == "cannot start" else 2)
    assert not any(os.path.exists(f"/proc/{pid}") for pid in forks)


@linux_only
def test_a_helper_that_dies_in_the_middle_gives_no_part_of_a_listing(forks):
    with aside(bytes(1 << 20) for _ in range(3)) as values:
        next(values)
        os.kill(forks[0], 9)
        with pytest.raises(dsh_gc.Error) as error:
            list(values)
    assert error.value.message.code == "reader_died"


@linux_only
@pytest.mark.parametrize("kind", ["image", "file"])
@pytest.mark.parametrize("was_lost", [False, True])
def test_what_is_pasted_after_the_listing_is_not_missing(home, forks, monkeypatch, kind, was_lost):
    session, paste = home.session("Stays"), getattr(home, kind)
    if was_lost:
        session.say("Look", lost := paste("late.png"))
        remove(lost.path)
        dsh_gc.mark(home.path, replace(NOW, jobs=1))

    assert (
        missing_after(lambda: session.say("Look", paste("late.png")), home, forks, monkeypatch)
        == []
    )


@pytest.mark.parametrize("log", ["was listed before", "is new"])
def test_nor_is_it_if_the_store_was_listed_while_the_logs_were_decoded(home, monkeypatch, log):
    session = home.session("Stays", home.image("old.png"))  # a new store would change the home
    next_tick()

    def paste_before_decoding(work, tasks, jobs, meanwhile):
        monkeypatch.setattr(scanner, "work_on", pool.work_on)
        meanwhile()
        next_tick()
        (home.session("New") if log == "is new" else session).say("Look", home.image("late.png"))
        next_tick()
        return pool.work_on(work, tasks, jobs)

    monkeypatch.setattr(scanner, "work_on", paste_before_decoding)
    mark = dsh_gc.mark(home.path, TWO)
    assert (mark.missing, len(mark.paths(Verdict.IN_USE))) == ([], 2)


@linux_only
def test_an_image_that_is_pasted_late_is_not_taken_for_a_file_with_its_bytes(
    home, forks, monkeypatch
):
    content = (image := home.image("late.png")).path.read_bytes()
    session = home.session("Stays", home.file("late.png", content))
    remove(image.path)

    assert (
        missing_after(lambda: session.say("Look", home.image("late.png")), home, forks, monkeypatch)
        == []
    )


@linux_only
def test_a_log_that_only_gains_words_has_the_store_listed_once(home, forks, monkeypatch):
    session = home.session("Stays", home.image("a.png"), home.file("a.txt"))
    list_roots = survey.list_roots
    dsh_gc.mark(home.path, TWO)

    def talk_first(*arguments):
        next_tick()
        session.say("More")
        return list_roots(*arguments)

    monkeypatch.setattr(survey, "list_roots", talk_first)
    monkeypatch.setattr(stock, "list_store", lister := Mock(wraps=stock.list_store))
    assert len(dsh_gc.mark(home.path, TWO).paths(Verdict.IN_USE)) == 3 and lister.call_count == 1


def test_only_new_images_are_tried_for_the_variants_that_have_no_source(home, monkeypatch):
    old, new, late = (home.image(f"{name}.png") for name in ("old", "new", "late"))
    home.session("Old", old), home.variant(home.image("orphan.png"))
    tried, names = [], variants.possible_names
    monkeypatch.setattr(
        variants, "possible_names", lambda one, *more: tried.append(one.name) or names(one, *more)
    )

    def in_use():
        tried.clear()
        return set(dsh_gc.mark(home.path, NOW).paths(Verdict.IN_USE)), tried

    expected, waiting = {str(old.path)}, home.variant(late)
    assert in_use() == (expected, ["old.png"])
    assert in_use() == (expected, [])
    home.session("New", new)
    expected |= {str(new.path), str(home.variant(new))}
    assert in_use() == (expected, ["new.png"])
    home.session("Late", late)
    expected |= {str(late.path), str(waiting)}
    assert in_use() == (expected, ["late.png"])
    expected.add(str(home.variant(old)))
    assert in_use()[0] == expected
