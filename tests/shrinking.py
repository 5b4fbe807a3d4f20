"""Conversations that are worth shrinking, and what their logs hold afterwards."""

from tests.pictures import screenshot
from tests.support import ask, events

SIZE = (1000, 600)


LONG = "".join(f"第 {n} 行 of the output\n" for n in range(2000))


def shot(home, name, size=SIZE, mode="RGB"):
    upload = home.image(name, screenshot(name, size, mode))
    upload.block["attachment"] |= {"width": size[0], "height": size[1]}
    return upload


def go_on(session, turns=3):
    for _ in range(turns):
        session.use_tool("Fine")
    return session


def shrink(home, *arguments, code=0):
    return ask(home, "shrink", *arguments, "--apply", code=code)


def blocks(session):
    prompts = (one["data"] for one in events(session) if one["type"] == "user/message")
    return [block for one in prompts for block in one["content"][1:]]


def results(session):
    found = (one["data"]["message"] for one in events(session) if one["type"] == "tool/result")
    return ["".join(block.get("text", "") for block in one["content"]) for one in found]
