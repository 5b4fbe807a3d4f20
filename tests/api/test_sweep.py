"""What a sweep takes, and what it leaves."""

import os
import shutil
import unicodedata
from datetime import timedelta

import pytest

import dsh_gc
from dsh_gc.base.paths import plain
from dsh_gc.model.runs.steps import Move
from dsh_gc.sample.builder import HomeBuilder, line, write
from tests.support import (
    NOW,
    ask,
    next_tick,
    posix_only,
    remove,
    run,
    stamps,
    sweep,
    swept,
)


def test_all_five_kinds_of_garbage_go_and_nothing_else(home):
    image, file = home.image("live.png"), home.file("live.txt")
    kept = home.session("Stays", image, file)
    kept.spill()
    home.variant(image)
    lost_image, lost_file = home.image("lost.png"), home.file("lost.txt")
    deleted = home.session("Deleted", image, lost_image, lost_file)
    spill = deleted.spill()
    deleted.delete()
    variant = home.variant(lost_image)
    garbage = {
        *(lost_image.path, lost_file.path, lost_file.object, spill, variant, home.staging()),
        home.file("second name.txt", lost_file.content).path,
        home.file("never sent.txt", file.content).path,
        write(variant.with_name(f"{variant.name}.{home.uuid()}.tmp"), b"half"),
    }

    assert swept(home) == garbage
    assert not lost_file.path.parent.exists()
    assert not spill.parent.exists()
    assert lost_image.path.parent.is_dir()
    assert swept(home) == set()


@pytest.mark.parametrize(
    "command",
    [
        "mark",
        "sweep",
        "trash list",
        "trash empty",
        "check",
        "usage",
        "graph",
        "why a.png",
        "purge --archived",
    ],
)
def test_without_apply_nothing_in_the_home_changes(home, command):
    session = home.session("Archived", home.image("a.png"))
    home.register([session], archived=[session])
    home.image("orphan.png")
    before = stamps(home.path)
    next_tick()
    run(home, *command.split(), *["--grace", "0"] * (command != "trash list"))
    assert stamps(home.path) == before


def test_a_fresh_copy_loses_nothing_and_is_told_why(home, session, wait):
    orphan = home.image("orphan.png")
    os.utime(orphan.path, (1e9, 1e9))  # as unpacking does: only the change time is new
    for command in (["mark"], ["sweep"], ["sweep", "--apply"]):
        output = run(home, *command).output
        assert "until tomorrow" in output
        assert "24h (the grace period)" in output
        assert "--grace 0" in output
    wait(hours=23)
    run(home, "sweep", "--apply")
    assert orphan.path.exists()
    wait(hours=2)
    run(home, "sweep", "--apply")
    assert not orphan.path.exists()


def test_a_repeated_upload_starts_the_grace_period_again(home, session, monkeypatch):
    old, repeated = home.image("old.png"), home.image("repeated.png")
    next_tick()
    between = dsh_gc.scan.survey.clock()
    next_tick()
    home.image("repeated.png")
    monkeypatch.setattr("dsh_gc.scan.survey.clock", lambda: between + 86_400 * 10**9)
    mark = dsh_gc.mark(home.path)
    assert mark.paths(dsh_gc.Verdict.GARBAGE) == [str(old.path)]
    assert mark.paths(dsh_gc.Verdict.YOUNG) == [str(repeated.path)]


def test_a_young_spill_keeps_its_old_image(home, session, wait):
    image = home.image("old.png")
    deleted = home.session("Deleted")
    spill = deleted.spill(f'[Image: "{image.path}"; image/png; 1x1.]'.encode())
    deleted.delete()
    wait(days=2)
    os.utime(spill, ns=(0, dsh_gc.scan.survey.clock()))
    assert dsh_gc.mark(home.path).paths(dsh_gc.Verdict.GARBAGE) == []


def test_a_mention_keeps_an_object_unless_mentions_are_ignored(home, session):
    image, file = home.image("a.png"), home.file("a.txt")
    home.variant(image)
    session.say(f"See {image.path} and {file.digest.upper()}")
    marked = ask(home, "mark", "--grace", "0")
    assert marked["only_mentioned"]["files"] == 4
    assert marked["mentioned_most_by"][0]["holder"]["id"] == session.id
    assert marked["missing"] == []
    assert swept(home) == set()
    assert len(swept(home, "--ignore-mentions")) == 4
    assert sweep(home)["restored"]["files"] == 0  # the policy of the run that moved them holds


def test_a_link_is_kept_by_its_name_in_any_case_or_unicode_form(home):
    sent = home.file("Café.txt", b"menu")
    other = home.file("other.txt", b"menu")
    sent.block["attachment"]["name"] = unicodedata.normalize("NFD", "CAFÉ.TXT")
    home.session("Menu", sent)
    assert swept(home) == {other.path}


def test_a_name_that_fits_no_link_keeps_them_all(home):
    file = home.file("Σ¡ú.txt")
    file.block["attachment"]["name"] = "季度.txt"
    home.session("Unzipped with the wrong code page", file)
    assert swept(home) == set()


def test_all_caches_takes_the_variants_of_live_images(home):
    image = home.image("live.png")
    home.session("Stays", image)
    variant = home.variant(image)
    assert swept(home) == set()
    assert swept(home, "--all-caches") == {variant}


def test_a_variant_of_an_unusual_route_is_placed_by_the_upload_record(home):
    image = home.image("live.png")
    home.session("Stays", image)
    cache = home.store / "request-images"
    write(cache / "aa" / ("a" * 64), b"uploaded")
    unknown = write(cache / "bb" / ("b" * 64), b"unknown")
    record = {"attachmentId": f"sha256:{image.digest}", "variantId": "sha256:" + "a" * 64}
    write(home.path / "llm-deepseek/files-v3.json", b"\xef\xbb\xbf" + line({"records": [record]}))
    assert swept(home) == {unknown}


def test_spill_keeps_images_and_other_spill_only_while_it_lives(home):
    image = home.image("only in the spill.png")
    owner = home.session("Owner")
    inner = owner.spill(f'\n[Image: "{image.path}"; image/png; 1x1. Use read_image]\n'.encode())
    owner.delete()
    parent = home.session("Parent")
    outer = parent.spill(f"stored at: {inner}. Use read".encode())
    fork = parent.fork("Fork")
    parent.delete()
    home.session("Unrelated")
    assert ask(home, "mark")["in_use"]["files"] == 3
    assert swept(home) == set()
    fork.delete()
    assert swept(home) == {image.path, inner, outer}


def test_a_session_keeps_its_own_spill_even_unnamed(home, session):
    spill = session.spill()
    write(spill.with_name("0123456789ab-grep-results.txt"), b"not logged yet")
    assert swept(home) == set()


def test_spill_outside_the_home_goes_only_from_roots_that_are_ours(home, session, tmp_path):
    roots = {
        name: tmp_path / "temp" / f"dsh-spill-{name}" for name in ("Ours00", "Theirs", "Forked")
    }
    roots |= {"elsewhere": tmp_path / "old temp/dsh-spill-Moved0", "flag": tmp_path / "flag"}
    roots |= {"custom": tmp_path / "custom"}
    deleted = home.session("Deleted")
    orphans = {name: deleted.spill(root=root) for name, root in roots.items()}
    deleted.delete()
    for name in ("Ours00", "elsewhere", "custom"):
        session.spill(root=roots[name])
    parent = home.session("Parent")
    parent.spill(root=roots["Forked"])
    parent.fork("Names a file in that root, but not in its own folder")
    parent.delete()

    assert ask(home, "mark", "--grace", "0")["not_ours"]["files"] == 3
    sweep(home, "--spill-root", roots["flag"])
    assert {name for name, path in orphans.items() if not path.exists()} == {
        "Ours00",
        "elsewhere",
        "flag",
    }


def test_bytes_count_once_and_only_with_the_last_link(home, session, tmp_path):
    live = home.file("live.txt", b"l" * 1000)
    session.say("Here", live)
    home.file("unused.txt", live.content)
    home.file("one.txt", b"o" * 300)
    home.file("two.txt", b"o" * 300)
    os.link(home.file("backed up.txt", b"b" * 5000).object, tmp_path / "backup")
    marked = ask(home, "mark", "--grace", "0")
    assert (marked["in_use"]["bytes"], marked["garbage"]["bytes"]) == (1000, 300)
    receipt = sweep(home)
    assert (receipt["freed"]["bytes"], receipt["trashed"]["bytes"]) == (0, 300)
    assert ask(home, "trash", "empty", "--apply")["freed"]["bytes"] == 300
    assert not os.stat(live.path).st_mode & 0o200


def test_apply_refuses_a_plan_that_is_no_longer_the_one_approved(home, session):
    first = home.image("first.png")
    approved = ask(home, "sweep", "--grace", "0")["plan"][:12]
    sweep(home, "--plan", approved, "--keep", "0", code=3)
    second = home.image("second.png")
    assert swept(home, "--plan", approved, code=3) == set()
    remove(second.path)
    assert swept(home, "--plan", approved) == {first.path}


@posix_only
def test_a_symlink_in_the_store_is_neither_garbage_nor_missing(home, tmp_path):
    used, unused = home.image("used.png"), home.image("unused.png")
    home.session("Annexed", used)
    for image in (used, unused):
        image.path.symlink_to(shutil.move(image.path, tmp_path / image.digest))
    assert swept(home) == set()
    assert ask(home, "check")["damage"] == []


def test_the_library_does_the_same_job(home, session):
    orphan = home.image("orphan.png")
    plan = dsh_gc.plan(dsh_gc.mark(home.path, NOW))
    assert (plan.paths, plan.frees) == ([str(orphan.path)], len(orphan.content))
    receipt = dsh_gc.apply(home.path, NOW, plan_id=plan.id)
    assert (receipt.trashed_files, receipt.is_complete, orphan.path.exists()) == (1, True, False)
    assert dsh_gc.undo(home.path, receipt.run).restored_files == 1
    assert all(getattr(dsh_gc, name) for name in dsh_gc.__all__)
    with pytest.raises(dsh_gc.UsageError):
        dsh_gc.mark(home.path, dsh_gc.Options(grace=timedelta(days=-1)))


def test_a_mention_in_spill_that_nothing_needs_holds_nothing(home):
    home.session("Stays")
    image, gone = home.image("a.png"), home.session("Gone")
    spill = gone.spill(image.digest.encode())
    gone.delete()
    assert swept(home) == {spill, image.path}


def test_only_spill_of_no_home_has_its_trash_above_its_root(home, temp, no_dsh):
    (gone := home.session("Gone")).spill()
    theirs = (
        HomeBuilder(temp.parent / "x/home", 1)
        .session("Theirs")
        .spill(root=temp / "dsh-spill-abc123")
    )
    home.session("Stays"), gone.delete(), home.image("a.png")
    plan = dsh_gc.plan(dsh_gc.mark(home.path, dsh_gc.Options(grace=timedelta(0), all_temp=True)))
    deeper = {plain(one.path): one.depth for one in plan.of(Move) if one.depth}
    assert (deeper, len(plan.of(Move)) >= 3) == ({str(theirs): 3}, True)


@pytest.mark.parametrize("keep", ["7d", "0"])
def test_a_record_of_the_old_cache_alone_is_in_the_trash_unless_nothing_is_kept(home, keep):
    home.session("Stays")
    home.storage("session_projcache", 3, {"sessions": {"gone": {"title": "Gone" * 99}}})
    done = sweep(home, "--keep", keep)
    assert done["storage_entries"]["removed"] == 1
    assert (done["trashed"]["bytes"] > 0, bool(done["trashed"]["until"])) == (keep == "7d",) * 2
