"""Short ids. A full digest in our output would end up in an agent's log, and hold its object."""

import re
from collections.abc import Iterable
from itertools import pairwise, takewhile
from operator import eq

SHORTEST = 4  # that a user may give

_PREFIX = "session-"
_RANDOM = re.compile(r"(session-)?[0-9a-f-]{16,}")
_DIGEST = re.compile(r"[0-9a-fA-F]{64,}")
_SPILL = re.compile(r"(session-[0-9a-f]{8})[0-9a-f]{4}(?![0-9a-f-])([\\/]+[0-9a-f]{8})?[0-9a-f]*")


_SHELL_OUTPUT = re.compile(r"(dsh-subprocess-[0-9]+-[0-9]+-[0-9a-f]{8})[0-9a-f]{4}")


def shorten(text: str, spared: str = "") -> str:
    """Cut every digest and spill name in a text to a length that is no reference.

    A digest that is in `spared` stays whole.
    """
    text = _DIGEST.sub(lambda digest: digest[0] if digest[0] in spared else digest[0][:12], text)
    return _SHELL_OUTPUT.sub(r"\1", _SPILL.sub(r"\1\2", text))


def short_session_ids(ids: Iterable[str]) -> dict[str, str]:
    """Of each random id, eight characters after any `session-`, or as many as tell it apart."""
    ordered = sorted(set(ids), key=_body)
    lengths = dict.fromkeys(ordered, 8)
    for one, other in pairwise(ordered):
        if _body(one)[:8] == _body(other)[:8]:
            needed = 1 + len(list(takewhile(bool, map(eq, _body(one), _body(other)))))
            lengths[one], lengths[other] = max(lengths[one], needed), needed
    return {
        id: id[: len(id) - len(_body(id)) + lengths[id]] for id in ordered if _RANDOM.fullmatch(id)
    }


def match_sessions(given: str, ids: Iterable[str]) -> list[str]:
    """The ids that a user may mean, with or without `session-`.

    Only a random id has a short form. Otherwise `job-1`, once purged, would come to mean `job-10`.
    """
    known = set(ids)
    if given in known:
        return [given]
    is_long_enough = len(_body(given)) >= SHORTEST
    return sorted(
        id
        for id in known
        if _body(id) == given
        or (
            is_long_enough
            and _RANDOM.fullmatch(id)
            and given in (id[: len(given)], _body(id)[: len(given)])
        )
    )


def _body(id: str) -> str:
    return id.removeprefix(_PREFIX)
