"""The kinds of secret that `--secrets` knows by their form."""

import re
from collections.abc import Iterator
from enum import Enum, StrEnum, auto
from functools import cache
from typing import NamedTuple


class Keys(Enum):
    ANY = auto()  # stands where a text to look for would


class KeyKind(StrEnum):
    MODEL_PROVIDER = "model_provider"
    CLOUD = "cloud"
    CODE_HOST = "code_host"
    PRIVATE_KEY = "private_key"
    URL_PASSWORD = "url_password"


class Form(NamedTuple):
    kind: KeyKind
    anchor: str  # a text that each has at its start
    pattern: str  # from there on. Its group is the secret


class Key(NamedTuple):
    start: int
    end: int
    kind: KeyKind


_TOKEN, _ALNUM, _BASE64 = "[A-Za-z0-9_-]", "[A-Za-z0-9]", "[A-Za-z0-9+/=]"
_ASSIGNED = r"""[\\"' ]{0,9}[=:][\\"' ]{0,9}"""
_TOKENS = {
    KeyKind.MODEL_PROVIDER: {
        "sk-": rf"(?={_TOKEN}{{0,99}}?{_ALNUM}{{16}}){_TOKEN}{{20,300}}",  # DeepSeek's, and most
        "AIza": rf"{_TOKEN}{{35}}",
        "xai-": rf"{_ALNUM}{{40,200}}",
        "gsk_": rf"{_ALNUM}{{40,200}}",
        "hf_": rf"{_ALNUM}{{34}}",
    },
    KeyKind.CLOUD: {
        "AKI": rf"(?:A[A-Z0-9]{{16}}|D{_ALNUM}{{32}})",  # Amazon's, and Tencent's
        "ASIA": "[A-Z0-9]{16}",
        "LTAI": rf"{_ALNUM}{{12,20}}",
    },
    KeyKind.CODE_HOST: {
        **{f"gh{letter}_": rf"{_ALNUM}{{36,255}}" for letter in "pous"},
        "github_pat_": r"\w{60,255}",
        "glpat-": rf"{_TOKEN}{{20,200}}",
    },
}
_AFTER_WORDS = (
    (KeyKind.CLOUD, "secret_access_key", rf"{_ASSIGNED}({_BASE64}{{40}})(?!{_BASE64})"),
    (KeyKind.CLOUD, "SECRET_ACCESS_KEY", rf"{_ASSIGNED}({_BASE64}{{40}})(?!{_BASE64})"),
    (KeyKind.CLOUD, "AccountKey=", rf"({_BASE64}{{88}})"),
    (KeyKind.URL_PASSWORD, "://", r"""[^\s:/@"'\\]{0,99}:([^\s/"'\\,;]{4,200})@[\w[]"""),
    (  # up to its last line, or to where a tool has cut it short
        KeyKind.PRIVATE_KEY,
        "-----BEGIN ",
        r"[A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
        r"""(?:[\s\\nrt"',+:0-9]|(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{1,80}+){0,99}?"""
        rf"(?<!\\)({_BASE64}{{40,}}+(?:[\s\\nrt\"',+:0-9]{{1,20}}?{_BASE64}{{20,}}+)*+"
        rf"(?:[\s\\nrt:0-9]{{1,20}}?{_BASE64}{{1,19}}(?=[\s\\nrt:0-9]{{0,20}}-----END))?)",
    ),
)
_STARTS_WORD = r"(?:(?<![A-Za-z0-9_-])|(?<=\\[nrt])|(?<=\\u[0-9a-fA-F]{4}))"
FORMS = (
    *(
        Form(kind, anchor, rf"(?a){_STARTS_WORD}({anchor}{rest})(?!{_ALNUM})")
        for kind, forms in _TOKENS.items()
        for anchor, rest in forms.items()
    ),
    *(Form(kind, anchor, anchor + rest) for kind, anchor, rest in _AFTER_WORDS),
)

_PLACEHOLDER = re.compile(r"example|your|placeholder|redacted|dummy|x{5}|0{8}", re.IGNORECASE)
_NO_PASSWORD = re.compile(
    r"[%{<[(*.].*|\$[{(].*|\$[a-z_]+[0-9]?|.*[}>*]|(my|the|some|top)?[_-]?(pass(word|wd)?|pwd|secret|token|key|x+)[0-9]{0,3}"
    r"|[A-Z]+(_[A-Z]+)+|changeme|x-oauth-basic",
    re.IGNORECASE,
)
# DSH cuts a title short, and with it a key.
CUT_SHORT = (
    rf"{_STARTS_WORD}(?:{'|'.join(anchor for forms in _TOKENS.values() for anchor in forms)})"
    rf"{_TOKEN}{{4,}}|://[^\s:/@]*:[^\s/@]+(?=\s|\Z)"
    rf"|(?i:secret_access_key|AccountKey){_ASSIGNED}{_BASE64}{{4,}}"
)
_compiled = cache(re.compile)  # on first use, since most commands look for no key


def keys_in(text: str) -> list[Key]:
    """In order."""
    return sorted(key for form in FORMS for key in _keys_of(form, text))


def kind_at(text: str, start: int) -> KeyKind | None:
    """Of the key that starts here."""
    first = max(start - 512, 0)
    return next(
        (k.kind for k in keys_in(text[first : start + 512]) if k.start + first == start), None
    )


def is_key_at(form: Form, text: str, anchor: int) -> bool:
    return bool(
        (found := _compiled(form.pattern).match(text, anchor)) and _is_real(found[1], form.kind)
    )


def _keys_of(form: Form, text: str) -> Iterator[Key]:
    at = 0
    while (at := text.find(form.anchor, at)) >= 0:
        found = _compiled(form.pattern).match(text, at)
        if found and _is_real(found[1], form.kind):
            yield Key(*found.span(1), form.kind)
        at = found.end() if found else at + 1


def _is_real(secret: str, kind: KeyKind) -> bool:
    if kind is KeyKind.URL_PASSWORD:
        return not (_NO_PASSWORD.fullmatch(secret) or _PLACEHOLDER.search(secret))
    is_random = len(set(secret)) > 9 and re.search("[0-9A-Z]", secret) is not None
    return is_random and (kind is KeyKind.PRIVATE_KEY or not _PLACEHOLDER.search(secret))
