"""Seeded homes in the shape of users' homes, which know their own garbage.

From published homes: frames have a median of 290 bytes decoded, a p90 of 770 and a p99 of 22 KB;
logs compress 2.7 to 1; and nine sessions in ten are subagents, many with no parent left.
"""

import math
import random
from bisect import bisect
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from dsh_gc.sample.builder import HomeBuilder, frame, line


@dataclass(frozen=True)
class Size:
    sessions: int
    decoded: int
    objects: int


@dataclass(frozen=True)
class Home:
    path: Path
    garbage: list
    named: dict  # the sessions that name each digest
    conversations: dict  # each conversation's sessions, by its id
    shape: dict  # of the logs, as measured


SIZES = {
    "tiny": Size(20, 2 * 10**6, 200),
    "typical": Size(200, 200 * 10**6, 2_000),
    "large": Size(2_000, 2 * 10**9, 20_000),
    "huge": Size(20_000, 20 * 10**9, 200_000),
}

SECRET = "sk-3f9a1c77e2b04d58"  # said once, in the first conversation

_FRAME_QUANTILES = [
    (0, 110),
    (0.5, 290),
    (0.9, 770),
    (0.97, 4_000),
    (0.99, 22_000),
    (0.9999, 80_000),
    (1, 2_400_000),
]
_SYLLABLES = [c + v for c in "bcdfghlmnprstvw" for v in ("a", "e", "i", "o", "er", "on")]


@cache
def _prose():
    chance = random.Random(0)
    words = ["".join(chance.choices(_SYLLABLES, k=1 + n % 3)) for n in range(3000)]
    weights = [1 / rank**1.3 for rank in range(1, len(words) + 1)]
    sentences = [" ".join(chance.choices(words, weights, k=12)) + ".\n" for _ in range(60_000)]
    # Tool output repeats itself: the same code is read, edited and shown again.
    return "".join(sentences[max(n - chance.choice((0, 0, 3, 11, 29)), 0)] for n in range(60_000))


def _frame_size(chance):
    draw = chance.random()
    upper = bisect(_FRAME_QUANTILES, draw, key=lambda point: point[0])
    (p0, low), (p1, high) = _FRAME_QUANTILES[upper - 1 : upper + 1]
    return int(low * (high / low) ** ((draw - p0) / (p1 - p0)))


def filler_event(chance, seq):
    """One batch of the kind that fills a log. One in 500 names a digest that is no attachment."""
    size = _frame_size(chance)
    event = {"type": "assistant/message", "seq": seq, "time": 1_790_000_000_000 + seq * 137}
    data = {"turn": 1 + seq // 40, "step": seq % 40}
    if size > 200:
        data["callId"] = f"call_{chance.randbytes(16).hex()}"
    if chance.random() < 0.002:
        data["integrity"] = f"sha256:{chance.randbytes(32).hex()}"
    length = max(size - len(line({**event, "data": {**data, "text": ""}})), 0)
    start = chance.randrange(len(_prose()) - length)
    return line({**event, "data": {**data, "text": _prose()[start : start + length]}})


class Filler:
    """Frames to draw from. Each is compressed alone, so reuse makes nothing easier to decode."""

    def __init__(self, chance):
        texts = [filler_event(chance, seq) for seq in range(60_000)]
        self._frames = [(frame(text), len(text)) for text in texts]
        self._chance, self._owed, self.sizes = chance, 0, []

    def append(self, log, decoded):
        self._owed += decoded
        with log.open("ab") as file:
            while self._owed > 0:
                compressed, size = self._chance.choice(self._frames)
                file.write(compressed)
                self.sizes.append(size)
                self._owed -= size


def build(path, size, seed=1):
    """Write a home, and return what is true of it."""
    home, chance = HomeBuilder(path, seed), random.Random(seed)
    garbage, uploads = [], []
    for number in range(size.objects):
        is_orphan = chance.random() < 0.1
        if chance.random() < 0.15:
            upload = home.file(f"文件 {number}.txt", chance.randbytes(chance.randrange(100, 3000)))
            parts = [upload.object, upload.path]
            if chance.random() < 0.1:
                garbage.append(home.file(f"never sent {number}.txt", upload.content).path)
        else:
            upload = home.image(f"image-{number}.png")
            parts = [upload.path] + ([home.variant(upload)] if chance.random() < 0.25 else [])
        if is_orphan:
            garbage += parts
        else:
            uploads.append(upload)
    garbage += [home.staging() for _ in range(size.objects // 200)]

    # Each upload is used once and one in five twice. One use in a hundred is only by path.
    uses = [[] for _ in range(size.sessions)]
    for upload in uploads:
        for _ in range(2 if chance.random() < 0.2 else 1):
            chance.choice(uses).append(upload)
    weights = [chance.lognormvariate(0, 1.2) for _ in range(size.sessions)]
    scale = size.decoded / sum(weights)
    filler, parents, conversations, orphans, named = Filler(chance), [], {}, [], {}
    for number, (used, weight) in enumerate(zip(uses, weights, strict=True)):
        title, cwd = f"Task {number}: 修复第 {number} 个问题", f"/work/project-{number % 12}"
        if number % 10 == 0:
            parents.append(session := home.session(title, cwd=cwd, days_ago=chance.randrange(300)))
            conversations[session.id] = {session.id}
        elif chance.random() < 0.33:
            session = home.session(title, cwd=cwd, origin="subagent", parentSession=home.uuid())
            orphans.append(session.id)
        else:
            session = (parent := chance.choice(parents)).subagent(title)
            conversations[parent.id].add(session.id)
        for upload in used:
            named.setdefault(upload.digest, set()).add(session.id)
            filler.append(session.log, weight * scale / (len(used) + 1))
            if chance.random() < 0.01 and upload.block["type"] == "image":
                session.say(f"Look at {upload.path}")
            else:  # DSH logs a prompt twice: when it is queued, and when it is sent
                session.append(("agent/inbox/spliced", {"inserted": [{"content": [upload.block]}]}))
                session.say("Look at this.", upload)
        filler.append(session.log, weight * scale / (len(used) + 1))
        if chance.random() < 0.25:
            session.spill(_prose()[:60_000].encode())
    for _ in range(size.sessions // 20):
        deleted = home.session("Deleted by hand")
        garbage.append(deleted.spill())
        deleted.delete()
    parents[0].say(f"The key is {SECRET}.")
    home.register(parents, archived=parents[::10])

    sizes = sorted(filler.sizes)
    compressed = sum(log.stat().st_size for log in logs(path))
    shape = {
        "decoded": sum(sizes),
        "ratio": round(sum(sizes) / compressed, 2),
        **{f"p{p}": sizes[math.ceil(len(sizes) * p / 100) - 1] for p in (50, 90, 99)},
    }
    conversations |= {id: {id} for id in orphans}
    return Home(path, sorted(map(str, garbage)), named, conversations, shape)


def logs(path):
    return sorted(path.glob("sessions/*/*/*.zstd"))
