"""What goes with a purge."""

from tests.support import ask, purged, run, snapshot, swept


def test_subagents_go_to_any_depth_with_what_only_they_held_and_forks_stay(home):
    shared, inherited, own = (home.image(f"{name}.png") for name in ("shared", "inherited", "own"))
    file = home.file("shared.txt")
    other_name = home.file("my name for it.txt", file.content)
    home.session("Other", shared, file)
    parent = home.session("Parent", inherited)
    inherited_spill = parent.spill()
    fork = parent.fork("Fork")
    parent.say("After the fork", shared, other_name)
    child = parent.subagent("Child")
    grandchild = child.subagent("Grandchild", own)
    going = {parent.log, child.log, grandchild.log, own.path, other_name.path}
    going |= {home.variant(own), child.spill()}
    home.image("an orphan, which is for a sweep.png")
    before = snapshot(home)

    preview = run(home, "purge", parent.id, "-v").stdout
    assert 'image shared.png is still needed by "Other"' in preview
    assert f'"Fork" ({fork.id[:16]}) is a fork' in preview
    assert "model provider" in preview
    assert purged(home, parent.id[:16]) == going
    assert inherited_spill.exists()
    run(home, "undo")
    assert snapshot(home) == before


def test_logs_only_leaves_files_that_the_trash_then_holds(home):
    image = home.image("own.png")
    session = home.session("Purged", image)
    assert purged(home, session.id, "--logs-only") == {session.log}
    assert swept(home) == set()
    assert ask(home, "mark")["held_by_trash"]["files"] == 1
    home.session("Stays")
    run(home, "trash", "empty", "--apply")
    assert swept(home) == {image.path}


def test_a_session_in_the_trash_brings_nothing_back_by_itself(home):
    image = home.image("own.png")
    run(home, "purge", home.session("Purged", image).id, "--apply")
    assert ask(home, "sweep", "--apply")["restored"]["files"] == 0
    home.session("Wants it too", image)
    assert ask(home, "sweep", "--apply")["restored"]["files"] == 1


def test_an_attachment_may_be_named_like_our_own_files(home):
    file = home.file(".dsh-gc.toml")
    session = home.session("Purged", file)
    run(home, "check")
    assert purged(home, session.id) == {session.log, file.path, file.object}
