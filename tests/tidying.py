"""Homes for the tests of `tidy`."""

import random

from tests.support import ask, configure, events


def rules(home, text, before=""):
    return configure(home, f"{before}\n[tidy]\n" + text.replace("; ", "\n"))


def heavy(home, title, days_ago, size=100_000):
    """Shrinking takes nearly all of its size, which is in one old tool output."""
    session = home.session(title, days_ago=days_ago)
    session.output = session.spill(random.Random(title).randbytes(size // 2).hex().encode())
    for _ in range(3):
        session.use_tool("Fine")
    return session


def solid(home, title, days_ago, size=100_000):
    """Shrinking takes none of its size, which is in an attached file."""
    file = home.file(f"{title}.bin", random.Random(title).randbytes(size))
    session = home.session(title, file, days_ago=days_ago)
    session.output = file.path
    return session


def tidy(home, *flags, code=0):
    return ask(home, "tidy", "--apply", *flags, code=code)


def taken(answer, key="conversations"):
    return {one["title"]: (one["action"], one["rule"]) for one in answer[key]}


def is_whole(session):
    return session.log.exists() and events(session) == session.events
