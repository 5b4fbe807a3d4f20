"""What a program that was written against a release may rely on."""

import pickle
import subprocess
import sys
from datetime import timedelta
from functools import partial

import pytest

import dsh_gc
from dsh_gc.base.filesystem import absolute
from dsh_gc.sample.builder import write
from tests.support import NOW, At, ask, next_tick, run
from tests.tidying import heavy, rules


@pytest.mark.parametrize("first", ["dsh_gc", "dsh_gc.mark.verdicts", "dsh_gc.api.marking"])
@pytest.mark.portable
def test_mark_is_the_function_whatever_is_imported_first(first):
    script = f"""
import {first}, dsh_gc.mark.holds
from dsh_gc import *
import importlib
assert callable(mark) and importlib.reload(dsh_gc).mark is mark
"""
    subprocess.run([sys.executable, "-c", script], stdin=subprocess.DEVNULL, check=True)


def test_a_refusal_has_its_facts_in_english(home):
    home.image("no log anywhere.png")
    (problem,) = dsh_gc.mark(home.path).refusals
    assert (problem.cause, problem.code, problem.path) == (
        "unverified",
        "no_logs",
        absolute(home.path),
    )
    assert problem.doubt.startswith("no-logs-")
    assert problem.detail.startswith("has attachments but no session log")
    assert problem.remedy.startswith("If sessions are kept anywhere else")
    assert pickle.loads(pickle.dumps(problem)).code == "no_logs"


def test_a_failure_has_its_facts_in_english(home):
    home.session("Stays")
    image = home.image("a.png")
    next_tick()
    receipt = dsh_gc.apply(home.path, NOW, watcher=At("planned", lambda: home.image("a.png")))
    assert [(one.path, one.code, one.reason) for one in receipt.failures] == [
        (str(image.path), "file_changed", "changed after dsh-gc scanned it, so it stays")
    ]


def test_an_exception_is_an_english_sentence_with_a_code(home):
    write(home.session("Damaged").log, b"junk")
    with pytest.raises(dsh_gc.RefusedError) as caught:
        dsh_gc.apply(home.path)
    for error in (caught.value, pickle.loads(pickle.dumps(caught.value))):
        assert (
            error.args
            == (str(error),)
            == ("Some conversations may not have been read. Nothing was removed.",)
        )
        assert (error.code, error.exit_code, len(error.problems)) == ("refused", 3, 1)


def test_a_watcher_can_stop_a_run_with_an_error_of_its_own(home):
    home.session("Stays")
    image = home.image("a.png")

    def stop():
        raise dsh_gc.RefusedError("Not {today}")

    with pytest.raises(dsh_gc.RefusedError, match=r"^Not \{today\}$"):
        dsh_gc.apply(home.path, NOW, watcher=At("moved", stop))
    assert image.path.exists()


def test_a_mark_can_be_sent_to_another_process(home):
    home.session("Stays", home.image("a.png"))
    orphan = home.image("orphan.png")
    sent = pickle.loads(pickle.dumps(dsh_gc.mark(home.path, NOW)))
    assert dsh_gc.plan(sent).paths == [str(orphan.path)]


@pytest.mark.parametrize(
    "given", [{"older_than": "90d"}, {"larger_than": "1MB"}, {"before": "2026-01-01"}, {"title": 1}]
)
def test_a_selector_of_the_wrong_type_is_refused_at_once(given):
    with pytest.raises(dsh_gc.UsageError, match=next(iter(given))):
        dsh_gc.Purge(**given)


def test_each_function_gives_what_its_command_prints(home, tmp_path):
    session = heavy(home, "Key hunter2-zebra", 40)
    rules(home, "shrink-after = '30d'")
    run(home, "export", "--all", "-o", archive := tmp_path / "a.zip")
    pairs = [
        (dsh_gc.list_conversations(home.path, containing="hunter2"), "list --containing hunter2"),
        (dsh_gc.usage(home.path, by_project=True), "usage --by project"),
        (dsh_gc.check(home.path, read_data=True), "check --read-data"),
        (dsh_gc.tidy(home.path), "tidy"),
        (dsh_gc.shrink(home.path, all=True), "shrink --all"),
        (dsh_gc.redact(home.path, containing="hunter2"), "redact --containing hunter2"),
        (dsh_gc.import_archive(archive, home.path), "import"),
    ]
    for given, command in pairs:
        printed = ask(home, *command.split(), *([archive] if command == "import" else []))
        assert printed.keys() - given.keys() == {"generator", "schema", "command", "exit_code"}
        assert given == {key: printed[key] for key in given}
    assert "hunter2" not in str(pairs[0][0])

    for call in (dsh_gc.shrink, partial(dsh_gc.redact, containing="hunter2")):
        with pytest.raises(dsh_gc.UsageError):
            call(home.path, apply=True)
    assert dsh_gc.shrink(home.path, ids=[session.id], apply=True)["applied"]
    assert not session.output.exists()
    plan = dsh_gc.redact(home.path, containing="hunter2")["plan"]
    assert dsh_gc.redact(home.path, containing="hunter2", apply=True, plan_id=plan)["remains"] == []
    dsh_gc.apply(home.path, dsh_gc.Options(keep=timedelta(0)), purge=dsh_gc.Purge(title="Key"))
    done = dsh_gc.import_archive(archive, home.path, maps={"/work/shop": tmp_path}, apply=True)
    assert [one["project"] for one in done["conversations"]] == [str(tmp_path)]
