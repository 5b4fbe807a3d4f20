"""Session roots and stores that a home's configuration puts elsewhere."""

import json
from hashlib import sha256

import pytest

from dsh_gc.base.messages import Message
from dsh_gc.base.problems import Cause, Problem
from dsh_gc.sample.builder import HomeBuilder, line, write
from tests.support import ask, codes, configure, offered, paste, patch, run, sweep, swept

ROOT = "- id: session-persistence-jsonl\n  config:\n    root: {}\n"


@pytest.fixture
def orphan(home):
    home.session("Healthy")
    return home.image("orphan.png").path


@pytest.fixture
def outside(home, tmp_path):
    home.session("Elsewhere", home.image("needed.png")).move(tmp_path / "会话/--p--/a")
    return tmp_path / "会话"


@pytest.mark.parametrize("patch", ["cordis.patch.yml", "profiles/web/cordis.patch.yml"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_root_in_a_patch_is_read_however_it_was_saved(home, orphan, outside, patch, encoding):
    write(home.path / patch, ROOT.format(outside).replace("\n", "\r\n").encode(encoding))
    assert swept(home) == {orphan}


def test_a_root_in_a_bundle_is_read(home, orphan, outside):
    profile = home.path / "profiles/web"
    write(
        profile / "package.json",
        b"\xef\xbb\xbf" + line({"dsh": {"profile": {"bundles": ["@a/b"]}}}),
    )
    write(
        profile / "node_modules/@a/b/package.json", line({"dsh": {"bundle": {"patch": "./p.yml"}}})
    )
    row = {
        "id": "x",
        "name": "@deepseek-ai/dsh-session-persistence-jsonl",
        "config": {"root": str(outside)},
    }
    group = {"id": "group", "group": True, "config": [row]}
    write(profile / "node_modules/@a/b/p.yml", line([{"insert": [group]}]))
    assert swept(home) == {orphan}


@pytest.mark.parametrize("call", ["dshHomePath('logs', 'kept')", 'dshHomePath("logs/kept")'])
def test_a_root_by_home_path_is_read_even_in_a_derived_folder(home, orphan, call):
    home.session("There", home.image("needed.png")).move(home.path / "logs/kept/--p--/a")
    write(home.path / "cordis.patch.yml", ROOT.format(f"!!js {call}").encode())
    assert swept(home) == {orphan}


EXPRESSIONS = [
    "process.env.PLACE",
    "process.env.PLACE ?? dshHomePath('sessions')",
    "process.env.UNSET || process.env['PLACE']?.trim() || dshHomePath('sessions')",
    "(process.env.UNSET ?? {text})",
    "dshHomePath('sessions') ?? {text} ?? {absent}",
    "process.env.FROM_FILE || dshHomePath(`sessions`)",
]


@pytest.mark.parametrize("expression", EXPRESSIONS)
def test_every_branch_of_an_expression_is_a_root(
    home, orphan, outside, monkeypatch, tmp_path, expression
):
    monkeypatch.setenv("PLACE", str(outside))
    write(home.path / ".env", f"KEY=1\r\nFROM_FILE='{outside}'\r\n".encode("utf-8-sig"))
    texts = {"text": outside, "absent": tmp_path / "absent"}
    code = expression.format(
        **{k: json.dumps(str(v), ensure_ascii=False) for k, v in texts.items()}
    )
    patch(home, ROOT.format(f"!!js {json.dumps(code, ensure_ascii=False)}"))
    assert swept(home) == {orphan}


def test_a_branch_that_dsh_does_not_take_is_read_and_never_purged(home, outside):
    script = f"dshHomePath('sessions') ?? {json.dumps(str(outside), ensure_ascii=False)}"
    patch(home, ROOT.format(f"!!js {json.dumps(script, ensure_ascii=False)}"))
    assert codes(ask(home, "mark", code=3)["refusals"]) == ["no_logs"]  # of its own
    assert ask(home, "purge", "--older-than", "0", "--trust-roots")["conversations"] == []
    assert swept(home, "--trust-roots") == set()


def test_an_id_that_a_broken_patch_hides_is_not_just_called_unknown(home, orphan):
    patch(home, UNSURE["broken"])
    said = run(home, "purge", "elsewhere", code=2).stderr
    assert "not a valid patch" in paste(offered(said.rpartition("To see why")[2]), code=3).stderr


def test_a_named_doubt_is_accepted_alone_by_the_command_that_is_offered(home, orphan):
    patch(home, UNSURE["root by code"])
    accepting = offered(run(home, "sweep", "--apply", "--grace", "0", code=3).stderr, "--trust ")
    assert "--apply" not in accepting
    assert paste(accepting).stderr == ""
    configure(home, f"trust = ['{accepting[accepting.index('--trust') + 1]}']")
    assert swept(home) == {orphan}
    for later in ("another backend", "root by code around a home path"):
        patch(home, UNSURE[later])
        assert len(sweep(home, code=3)["refusals"]) == 1


def test_a_doubt_has_the_same_name_in_every_release():
    what = Message("the_session_root")
    doubt = Problem(Cause.UNVERIFIED, "/p", Message("place_set_by_code", what=what, value="x()"))
    facts = '["/p", ["place_set_by_code", {"value": "x()", "what": ["the_session_root", {}]}]]'
    assert doubt.doubt == "place-set-by-code-" + sha256(facts.encode()).hexdigest()[:6]


def test_trusting_all_roots_warns_of_each_doubt_however_many(home, orphan):
    for number in range(6):
        patch(home, ROOT.format(f"!!js root{number}()"), f"profile{number}")
    said = run(home, "sweep", "--trust-roots").stderr
    assert all(f"root{number}()" in said for number in range(6))


def test_the_in_project_plugins_folders_are_read(home, orphan, tmp_path):
    session = home.session("In a project", home.image("needed.png"))
    root = tmp_path / "project/.dsh/sessions"
    session.move(root / session.id)
    roots = [str(root), str(tmp_path / "user/.dsh/sessions")]  # the second was never used
    listing = json.dumps({"version": 1, "roots": roots}, indent=1).replace("\n", "\r\n")
    write(home.path / "session-persistence-in-project/roots.json", listing.encode("utf-8-sig"))
    assert swept(home) == {orphan}
    assert ask(home, "mark")["conversations"] == 2


UNSURE = {
    "root by code": ROOT.format("!!js process.env.SESSIONS"),
    "root by code around a home path": ROOT.format("!!js dshHomePath('a') + suffix"),
    "unknown branch": ROOT.format("!!js dshHomePath('sessions') ?? pick()"),
    "relative branch": ROOT.format("""!!js dshHomePath('sessions') ?? './logs'"""),
    "template": ROOT.format("""!!js '`/logs/${name}`'"""),
    "whole config by a variable": "- id: sessions\n  config: !!js process.env.HOME\n",
    "relative root": ROOT.format("./sessions"),
    "root with a tilde": ROOT.format("~/sessions"),
    "root that is no path": ROOT.format('"/a\\ud800"'),
    "unknown value": ROOT.format("!!timestamp x"),
    "config by code": "- id: sessions\n  config: !!js load()\n",
    "store by code": "- id: attachment-local\n  config: {dshHome: !!js pick()}\n",
    "stock backend off": "- id: session-persistence-jsonl\n  disabled: true\n",
    "another backend": "- insert: [{id: db, name: '@x/dsh-session-persistence-mysql'}]\n",
    "broken": "- id: session-persistence-jsonl\n\tconfig: [\n",
}


@pytest.mark.portable
@pytest.mark.parametrize("patch", UNSURE.values(), ids=UNSURE)
def test_a_place_that_cannot_be_known_is_refused_until_trusted(home, orphan, patch):
    write(home.path / "cordis.patch.yml", patch.encode())
    assert "--trust-roots" in run(home, "sweep", "--apply", "--grace", "0", code=3).stderr
    assert swept(home, "--trust-roots") == {orphan}


@pytest.mark.parametrize("content", [b"{", b"[1]", b'{"roots": ["/gone/.dsh/sessions"]}'])
def test_a_doubtful_list_of_project_roots_is_refused(home, orphan, content):
    write(home.path / "session-persistence-in-project/roots.json", content)
    assert swept(home, code=3) == set()


@pytest.mark.parametrize(
    "patch",
    [
        "- id: theme\n\tbroken: [\n",
        "- id: session-query-sqlite\n  config: {path: !!js anything()}\n",
        "- id: spill-local\n  config: {root: !!js tmp()}\n",
        "- insert: [{id: db, name: dsh-session-persistence-pg, disabled: true}]\n",
        "- &loop {id: session-title, insert: [*loop]}\n",
        "# no sessions here\n",
    ],
)
def test_a_patch_about_other_things_is_no_reason_to_refuse(home, orphan, patch):
    write(home.path / "cordis.patch.yml", patch.encode())
    assert swept(home) == {orphan}


def test_a_store_set_outside_the_home_is_swept_only_once_trusted(home, tmp_path):
    other = HomeBuilder(tmp_path / "shared")
    needed, orphan = other.image("needed.png"), other.image("orphan.png")
    home.session("Uses it", needed)
    write(
        home.path / "cordis.patch.yml",
        line([{"id": "attachment-local", "config": {"dshHome": str(other.path)}}]),
    )
    sweep(home, code=3)
    sweep(home, "--trust-roots")
    assert (needed.path.exists(), orphan.path.exists()) == (True, False)


def test_a_spill_root_in_a_patch_is_ours(home, orphan, tmp_path):
    deleted = home.session("Deleted")
    spill = deleted.spill(root=tmp_path / "spill")
    deleted.delete()
    write(
        home.path / "cordis.patch.yml",
        line([{"id": "spill-local", "config": {"root": str(tmp_path / "spill")}}]),
    )
    sweep(home)
    assert not spill.exists()


def test_a_root_that_is_gone_is_refused_even_when_roots_are_trusted(home, orphan, tmp_path):
    write(home.path / "cordis.patch.yml", ROOT.format(tmp_path / "unplugged").encode())
    assert swept(home, "--trust-roots", code=3) == set()
    assert swept(home, "--ignore", tmp_path / "unplugged") == {orphan}


def test_a_row_is_known_by_the_id_that_an_earlier_patch_gave_it(home, orphan, outside):
    row = {"id": "mine", "name": "@deepseek-ai/dsh-session-persistence-jsonl"}
    write(home.path / "profiles/web/cordis.patch.yml", line([{"insert": [row]}]))
    write(home.path / "cordis.patch.yml", line([{"id": "mine", "config": {"root": str(outside)}}]))
    assert swept(home) == {orphan}
