"""What `redact` takes beside the text itself, and what it must leave."""

import base64
import json
import random

import pytest

from tests.secrets import KEY, holders, redact, retitle
from tests.shrinking import results
from tests.support import ask, decoded, events, listed, run

BASE64 = "q7Rt2LmX9vKd/4HsB8nWc3Yp" + "+Zf6Gj1TeA5uNo0i"
COMMIT = "9fceb02d0ae598e95dc970b74767f19372d61af8"
SETTINGS = f"PORT=3000\nDB_HOST=127.0.0.1\nPASSWORD=hunter2\nAPI_KEY={KEY}"


def shown(plan):
    """Each match's length, with the sessions that are listed under it."""
    return sorted(
        (one["length"], sorted({place["session"]["id"] for place in one["places"]}))
        for one in plan["matches"]
    )


@pytest.mark.parametrize("what", [("--containing", KEY[20:26]), ("--secrets",)])
def test_a_key_also_goes_where_it_is_cut_or_has_no_label(home, what):
    first = home.session(f"{KEY} and https://me:Zk39sjdhQ@host/ and postgres://a:postgres@host")
    pieces = retitle(home.session(f"Cut: {KEY[:19]}… and …{KEY[26:]}"), f"{'long ' * 6}{KEY[:9]}")
    pieces.say(f"Not {KEY[:18]}z, nor postgres, but Zk39sjdhQ")
    preview = run(home, "redact", *what, "--verbose").output
    assert pieces.id[:12] in preview and KEY[:8] not in preview
    redact(home, *what)
    assert [holders(one, home.path) for one in (KEY[:19], KEY[26:], f"long {KEY[:9]}")] == [[]] * 3
    assert (b"Zk39sjdhQ" in decoded(pieces.log) + decoded(first.log)) != ("--secrets" in what)
    assert f"Not {KEY[:18]}z, nor postgres".encode() in decoded(pieces.log)


@pytest.mark.parametrize(
    ("text", "other"),
    [
        ("D:\\work\\customer-projects\\notes.txt", "D:\\work\\customer-projects\\app"),
        ("import requests as rq\ntoken = 1", "import requests as rq"),
        ("/home/alice/work/shop2/a1b2c3/prod.env", "cd /home/alice/work/shop2/a1b2c3"),
        ("alice1990@northwind-traders.com", "See northwind-traders.com"),
        ("customer-projects-2024-final", "In projects-2024-final"),
        (f"DEEPSEEK_API_KEY={KEY}", "Set DEEPSEEK_API_KEY in your shell"),
        ("services/payments/api/a1b2c3d4", "See services/payments/api"),
        ("customer-projects-a1b2c3d4", "See customer-projects"),
        ("production-db-9Xk2", "Deploy to production"),
        ('createPaymentGatewayClient("hunter2pass")', "Test createPaymentGatewayClientV2"),
        ("createPaymentGatewayClient=Zk39sjdhQ77xPm4Tr8Wq2Ln5", "See createPaymentGatewayClient"),
        ("createPaymentGatewayClientFactory", "See createPaymentGatewayClient"),
        (f"https://git.example/raw/{COMMIT}/a.txt?token=Zk39sjdhQ", f"Revert {COMMIT}"),
        (SETTINGS, "Run with PORT=3000 and DB_HOST=127.0.0.1 or DB_HOST=127.0.0.100"),
    ],
)
def test_what_only_resembles_a_part_of_the_text_stays(home, text, other):
    head = home.session(other)
    head.say(text)
    redact(home, "--containing", text)
    assert events(head)[:2] == head.events[:2] and events(head) != head.events


def test_a_title_has_the_text_with_single_spaces(home):
    head = retitle(home.session("correct  horse\nbattery"), "A correct horse battery")
    assert "horse" not in run(home, "redact", "--containing", "correct  horse\nbattery").output
    redact(home, "--containing", "correct  horse\nbattery")
    assert listed(home) == ["A [redacted]"] and b"horse" not in decoded(head.log)


@pytest.mark.parametrize(
    ("key", "given"),
    [
        ("hf_" + "qWeRtYuIoPaSdFgHjKlZxCvBnMqAzWsXed", slice(-9, -1)),
        ("AKIA" + "QWERTYUPLKJHGF3D", slice(4, 12)),
        ("a1b2c3.Zk39sjdhQ77xPm4Tr8Wq2Ln5", slice(None)),
        (BASE64, slice(None)),
        ("7204518836:AAHq7Rt2LmX9vKd4HsB8nWc3Y", slice(None)),
        ("xY28Q~q7Rt2LmX9vKd4HsB8nWc3Yp!Zf6Gj1", slice(None)),
        ("https://hooks.example/T01/q7Rt2LmX9vKd4HsB8nWc3Yp", slice(None)),
        ("kqzvhxmw7bjrtnp4dgfycs9wlxeuqa2m", slice(None)),
    ],
)
def test_a_cut_copy_of_a_key_of_any_form_goes(home, key, given):
    head = retitle(home.session(f"Use {key}"), f"Use {key}"[:40])
    head.use_tool(f"{key[:-1]}… and …{key[1:]}")
    assert redact(home, "--containing", key[given])["remains"] == []
    assert results(head) == ["[redacted]… and …[redacted]"] and listed(home) == ["Use [redacted]"]


def test_a_cut_copy_of_a_known_kind_of_key_goes_however_plain_it_looks(home):
    head = home.session(key := "AKIA" + "QWERTYUPLKJHGF3D")
    head.use_tool(f"{key[:19]}…")
    redact(home, "--secrets")
    assert results(head) == ["[redacted]…"]


def test_a_title_loses_whole_matches_and_no_others(home):
    for title in ("password Zk39sj", "password Zk39sjdhQ77xP", "Benchmark prices", "Mark Price"):
        home.session(title)
    redact(home, "--containing", "password Zk39")
    home.session("Head").say("Mark Price")
    retitle(home.session("Mark Price"), "Benchmark prices and the mark price")
    redact(home, "--containing", "Mark Price", "--match-case")
    kept = ["Benchmark prices", "Benchmark prices and the mark price", "Head"]
    assert sorted(listed(home)) == [*kept, *["[redacted]"] * 3]


def test_a_private_key_that_is_left_keeps_the_line_that_all_share(home):
    def key(seed):
        body = base64.encodebytes(random.Random(seed).randbytes(200)).decode()
        first = "b3BlbnNzaC1rZXktdjEAAAAABG5vbmUAAAAEbm9uZQAAAAAAAAABAAAAMwAAAAtzc2gtZW"
        kind = "OPENSSH PRIVATE KEY-----"
        return f"-----BEGIN {kind}\n{first}\n{body}-----END {kind}"

    head = home.session("Keys")
    head.say(key(1)), head.say(key(2))
    redact(home, "--secrets", "--only", 1)
    assert events(head)[-1] == head.events[-1] and key(1)[120:150].encode() not in decoded(head.log)


def test_nothing_goes_for_a_text_that_is_not_there(home):
    head = home.session("Rename createPaymentGatewayClient please")
    done = redact(home, "--containing", 'createPaymentGatewayClient("hunter2pass")')
    assert done["matches"] == [] and events(head) == head.events


@pytest.mark.parametrize("has_whole", [True, False])
def test_a_piece_of_the_given_key_is_a_match_of_its_own(home, has_whole):
    whole, cut, other = (home.session(title) for title in ("Whole", "Cut", "Other end"))
    whole.say(KEY if has_whole else "Hello"), cut.say(f"{KEY[:20]}…"), other.say(f"…{KEY[-22:]}")
    plan = ask(home, "redact", "--containing", KEY)
    assert shown(plan) == [(20, [cut.id]), (22, [other.id]), *[(len(KEY), [whole.id])] * has_whole]
    chosen = (f"--only={one['number']}" for one in plan["matches"] if one["length"] != 22)
    assert redact(home, "--containing", KEY, *chosen)["remains"] == []
    assert holders(KEY[:20], home.path) == [] and events(other) == other.events


def test_a_text_of_several_lines_takes_its_key_and_its_lines_that_stand_alone(home):
    head, bare = home.session(title := "Ask the users for a new password"), home.session("Bare")
    head.say(SETTINGS)
    head.use_tool("Written", "write", json.dumps({"lines": SETTINGS.splitlines()}))
    bare.say(f"curl -H 'Bearer {KEY}', or old_{KEY}")
    assert any(bare.id in ids for _, ids in shown(ask(home, "redact", "--containing", SETTINGS)))
    assert redact(home, "--containing", SETTINGS)["remains"] == []
    assert holders(KEY[:16], home.path) == holders("hunter2", home.path) == []
    assert title in listed(home)


def test_a_preview_shows_no_word_of_the_text(home):
    token = "Zk39sjdhQ77xPm4Tr8Wq2Ln5"
    text = "id AKIA" + f"QWERTYUPLKJHGF3D pw Tr0ub4dor for {token}"
    retitle(home.session(text), text[:40])
    home.session(f"Try {token}").say(f"{text} ({token})")
    preview = run(home, "redact", "--containing", text).output
    assert "Try" in preview and "Tr0ub" not in preview and token[:6] not in preview


def test_a_cut_title_is_listed_under_its_own_key(home):
    keys = [f"sk-proj-{one}" for one in (KEY[3:], COMMIT)]
    first, second = (retitle(home.session(key), key[:40]) for key in keys)
    plan = ask(home, "redact", "--containing", "sk-proj-")
    assert shown(plan) == [(len(keys[0]), [first.id]), (len(keys[1]), [second.id])]


def test_a_match_that_is_left_keeps_the_key_inside_it(home):
    first, second = home.session("First"), home.session("Second")
    first.say(f"PROD_KEY={KEY}"), second.say(f"MY_TEST_KEY={KEY}")
    what = ("--containing", f"_KEY={KEY}")
    matches = ask(home, "redact", *what)["matches"]
    (number,) = (one["number"] for one in matches if one["length"] == len(KEY) + 9)
    done = redact(home, *what, "--only", number)
    assert shown(done) == [(len(KEY) + 9, [first.id]), (len(KEY) + 12, [second.id])]
    assert holders(KEY, home.path) == [second.log] and events(second) == second.events


def test_a_title_loses_all_that_it_has_of_a_text_with_a_key_inside(home):
    text = "id AKIA" + "QWERTYUPLKJHGF3D of northwind-traders"
    retitle(home.session(text), text[:40])
    redact(home, "--containing", text)
    assert listed(home) == ["[redacted]"]


@pytest.mark.parametrize("seed", range(3))
def test_every_conversation_that_changes_is_listed_under_a_match(home, seed):
    chance = random.Random(seed)
    key = base64.b64encode(chance.randbytes(30)).decode()
    text = chance.choice([key, f"token={key}", f"A=1\n{key}\nB={KEY}"])
    parts = [text, key, f"x_{key}", f"old_{KEY}", f"{key[:30]}…", f"…{key[9:]}", f"{KEY[:17]}…"]
    sessions = [home.session("Any") for _ in parts]
    for session, part in zip(sessions, parts, strict=True):
        session.say(f"See {part} here")
    plan = ask(home, "redact", "--containing", text)
    redact(home, "--containing", text)
    changed = {one.id for one in sessions if events(one) != one.events}
    assert changed == {id for _, ids in shown(plan) for id in ids} and len(changed) > 1


@pytest.mark.parametrize(
    "text", ["{}\n", "{}\r\n", "PORT=3000\nMISTRAL_API_KEY={}", 'PORT=3000\nTOKEN="{}"']
)
def test_a_token_goes_from_any_line_of_the_text(home, text):
    token = "Zk39sjdhQ77xPm4Tr8Wq2Ln5"
    head = home.session("Settings")
    head.say(text := text.format(token))
    head.use_tool(f"Bearer {token}, https://rpc.example/{token}/ and {text.strip()[:-2]}…")
    head.use_tool(f"https://rpc.example/{text.strip()[:-3]}/v1")
    redact(home, "--containing", text)
    assert holders(token[:16], home.path) == []


def test_a_cut_line_of_a_private_key_goes_but_not_a_start_that_another_key_shares(home):
    start, kind = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC", "PRIVATE KEY-----"
    body = base64.encodebytes(random.Random(1).randbytes(200)).decode()
    head = home.session("Keys")
    head.say(f"-----BEGIN {kind}\n{start}7q7Rt2LmX9vKd\n{body}-----END {kind}")
    head.use_tool(f"…{body[5:76]} …{start[4:]}7q7Rt2LmX9vKd")
    head.use_tool(other := f"{start}+Zf6Gj1TeA5uN")
    redact(home, "--secrets")
    assert results(head) == ["…[redacted] …[redacted]", other]


def test_a_title_that_is_the_start_of_a_lone_line_goes(home):
    line = "DATABASE_PASSWORD=CorrectHorseBatteryStaple9"
    retitle(home.session(line), line[:40])
    redact(home, "--containing", f"PORT=3000\n{line}")
    assert listed(home) == ["[redacted]"]


@pytest.mark.parametrize(
    "password", ["p@s(W0r)d#9", "aB3=x!Z:9q", "Pässwörd1", "пароль12", "Tr0ub4dor"]
)
@pytest.mark.parametrize(
    "form",
    ["{}", "--password={}", "'{}'", "密码：{}", "-p{}", "Uid=sa;Pwd={};", "db://me:{}@host/"],
)
def test_a_preview_shows_no_password_of_a_long_text(home, password, form):
    home.session(f"Try {password}").say(f"ssh -p {password} -k {KEY}")
    text = (
        "".join(f"export OPTION_{n}=true\n" for n in range(300))
        + f"login {form.format(password)} {KEY}"
    )
    preview = json.dumps(ask(home, "redact", "--containing", text), ensure_ascii=False)
    assert "Try" in preview and password not in preview


@pytest.mark.parametrize(
    "start", ["MIIEvQIBADANBgkqhkiG9w0BAQEFAASC", "MEECAQAwEwYHKoZIzj0CAQYIKoZI"]
)
def test_a_private_key_on_one_line_leaves_another_that_starts_alike(home, start):
    key = start + base64.b64encode(random.Random(1).randbytes(200)).decode()
    home.session("Leak").say(key)
    (other := home.session("Other")).say(f"{start}/{BASE64}")
    redact(home, "--containing", key)
    assert holders(key, home.path) == [] and events(other) == other.events


def test_a_preview_shows_no_short_password_after_an_escape(home):
    home.session("Try \\nhello").say(text := f"login hello {KEY}")
    preview = run(home, "redact", "--containing", text).output
    assert "Try" in preview and "hello" not in preview
