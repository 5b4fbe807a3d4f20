import base64
import json
import random
import sysconfig
from pathlib import Path

import pytest

from dsh_gc.model.keys import keys_in
from tests.secrets import holders, redact, retitle
from tests.support import ask, run

CHANCE = random.Random(1)
LETTERS = "ABCDEFGHJKLMNPQRSTUVWXYZ23456789abcdefghijkmnopqrstuvwz"


def some(length, letters=LETTERS):
    return "".join(CHANCE.choices(letters, k=length))


BODY = base64.encodebytes(CHANCE.randbytes(400)).decode().strip()
SECRETS = [  # each with what is before and after it
    ("model_provider", "KEY=", "sk-" + some(32, "0123456789abcdef"), ""),
    ("model_provider", '"', "sk-ant-api03-" + some(40) + "_-" + some(53), '"'),
    ("model_provider", "密钥是", "AIza" + some(35), "。"),
    ("model_provider", "", "hf_" + some(34), "\n"),
    ("cloud", "id: ", "AKIA" + some(16, LETTERS[:32]), ""),
    ("cloud", "aws_secret_access_key = ", some(20) + "/+" + some(18), "\n"),
    ("cloud", "", "LTAI" + some(20), ""),
    ("cloud", ";AccountKey=", some(86) + "==", ";"),
    ("code_host", "token\n", "ghp_" + some(36), ""),
    ("code_host", "(", "github_pat_" + some(22) + "_" + some(59), ")"),
    ("code_host", "", "glpat-" + some(20), ""),
    ("url_password", "postgres://app:", "Tr0ub4dor%263", "@db.internal/shop"),
    (
        "private_key",
        "-----BEGIN RSA PRIVATE" + " KEY-----\n",
        BODY,
        "\n-----END RSA PRIVATE KEY-----",
    ),
]


@pytest.mark.parametrize(("kind", "before", "secret", "after"), SECRETS, ids=range(len(SECRETS)))
def test_each_kind_is_found_masked_and_erased(home, kind, before, secret, after):
    text = before + secret + after
    assert [(text[start:end], found) for start, end, found in keys_in(text)] == [(secret, kind)]
    head = retitle(home.session(text), " ".join(text.split())[:40])
    numbered = "\n".join(f"{n}: {line}" for n, line in enumerate(text.split("\n"), 9))
    head.use_tool(numbered, "write", json.dumps({"content": text, "lines": text.split("\n")}))
    head.spill(json.dumps({"key": text}).encode())
    found = ask(home, "list", "--secrets")
    assert {one["secret"] for one in found["hits"]} == {kind}
    assert secret[6:14] not in json.dumps(found) + run(home, "list", "--secrets").output
    assert redact(home, "--secrets")["remains"] == []
    for part in (secret[6:14], secret[-8:]):
        assert holders(part, home.path) == []


@pytest.mark.parametrize(
    "text",
    [
        "sk-" + "x" * 40,
        "sk-your-api-key-goes-here-1234567890abcdef",
        "AKIA" + "IOSFODNN7EXAMPLE",
        "task-" + some(32),
        "sk-learn-is-a-library-for-machine-learning",
        "sha256:" + some(64, "0123456789abcdef"),
        "https://user:password@example.com https://u:${TOKEN}@host ftp://a:<secret>@b",
        "https://me:GITHUB_TOKEN@github.com http://localhost:8080/@scope redis://:%s@host",
        "-----BEGIN PRIVATE" + " KEY-----\n...\n-----END PRIVATE KEY-----\n" + BODY,
        "-----BEGIN PUBLIC KEY-----\n" + BODY,
    ],
    ids=range(10),
)
def test_placeholders_and_digests_are_no_keys(text):
    assert keys_in(text) == []


def test_pythons_own_library_has_none_outside_its_tests():
    library = Path(sysconfig.get_path("stdlib"))
    sources = [*library.glob("*.py"), *library.glob("[a-rux]*/*.py")]
    if len(sources) < 300:
        pytest.skip("this Python has no source")
    assert [one.name for one in sources if keys_in(one.read_text("utf-8", "replace"))] == []


def test_a_password_is_masked_beside_its_url_too(home):
    home.session("Database").say("db: postgres://app:Zk39sjdhQ@host pw Zk39sjdhQ")
    assert "Zk39" not in run(home, "list", "--secrets").output
