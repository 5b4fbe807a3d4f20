"""A home that changes at random."""

import os
import shutil

from dsh_gc.sample.builder import HomeBuilder, line, write
from tests.support import remove


class Changing:
    """A home, and the things that can happen to it. Half of its logs are not compressed."""

    def __init__(self, folder, chance):
        self.home, self.chance = HomeBuilder(folder / "home"), chance
        spare = HomeBuilder(folder / "spare")
        self.images = [spare.image(f"{number}.png") for number in range(8)]
        self.sessions = []
        for _ in range(6):
            self.upload(), self.begin(), self.resize()
        self.home.session("Always there")

    def _image(self):
        return self.chance.choice(self.images)

    def _session(self):
        present = [one for one in self.sessions if one.log.exists()]
        return self.chance.choice(present) if present else self.begin()

    def _stored(self):
        return self.chance.choice(sorted(self.home.store.glob("*objects/*/*")) or [self.upload()])

    def begin(self):
        name = self.chance.choice(["session.v4.jsonl", "session.v4.jsonl.zstd"])
        self.sessions.append(self.home.session("Begun", self._image(), log_name=name))
        return self.sessions[-1]

    def upload(self):
        return self.home.image(f"{self.chance.randrange(8)}.png").path

    def resize(self):
        self.home.variant(self._image())

    def tell_deepseek(self):
        variants = sorted(self.home.path.glob("**/request-images/*/*"))
        record = {"variantId": self.chance.choice(variants or [self.upload()]).name}
        record["attachmentId"] = self.chance.choice([self._image().digest, "blake3:abc", "abcd"])
        write(self.home.path / "llm-deepseek/files-v3.json", line({"records": [record]}))

    def attach(self):
        file = self.home.file(self.chance.choice("ab") + ".txt", b"the same bytes")
        self._session().say("Look", self.chance.choice([file, self._image()]))

    def mention(self):
        self._session().say(self._image().digest)

    def spill(self):
        self._session().spill(self._image().digest.encode())

    def delete(self):
        self._session().delete(by_hand=True)

    def lose_a_file(self):
        remove(self._stored())

    def put_in_a_bin(self):
        session = self._session()
        shutil.move(session.folder, self.home.path / f"bin-{session.id}")

    def swap_a_digest(self):
        old, new = (self._image().digest.encode() for _ in range(2))
        for session in (one for one in self.sessions if one.log.exists()):
            _keeping_times(session.log, session.log.read_bytes().replace(old, new))

    def retitle(self):
        log, title = self._session().log, b"%05d" % self.chance.randrange(10**5)
        _keeping_times(log, log.read_bytes().replace(b'"Begun"', b'"%s"' % title))

    def flip_a_byte(self):
        content = bytearray((log := self._session().log).read_bytes())
        content[self.chance.randrange(len(content))] ^= 1
        _keeping_times(log, content)

    def cut_a_file_short(self):
        _keeping_times(path := self._stored(), path.read_bytes()[:-1])


def _keeping_times(path, content):
    """In place, so that its inode and its folder stay as they are too."""
    before = path.stat()
    path.chmod(0o600)
    path.write_bytes(content)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


CHANGES = [name for name in vars(Changing) if not name.startswith("_")]
