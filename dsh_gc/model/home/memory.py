"""What one mark leaves for the next. It saves work, and no file is spared a fresh `stat`."""

from dataclasses import dataclass
from typing import NamedTuple

from dsh_gc.base.files import File
from dsh_gc.model.home.mark import Mark
from dsh_gc.model.home.nodes import Findings

Stamp = tuple[File, ...]  # a file, and its write-ahead log if it has one


class Reading(NamedTuple):
    findings: Findings
    # For a log that ends on a whole record: its length then, and the BLAKE3 of those bytes.
    length: int = 0
    fingerprint: bytes = b""
    reusable: bool = True  # false if the findings depend on what the store held


class IndexRecord(NamedTuple):
    stamp: Stamp  # empty if the file's times could not vouch for what was read
    reading: Reading


class Placement(NamedTuple):
    """Which variants were made from which images, and what was tried in vain for the others."""

    placed: bytes = b""  # packed digests, like the next four
    sources: bytes = b""  # of each that is placed
    unplaced: bytes = b""
    unused: bytes = b""  # the sources that are not stored, or that nothing refers to
    tried: bytes = b""  # of each source of candidates, a digest that changes with it
    has_old_place: bool = False
    basis: bytes = b""  # while this stays the same, so does all the rest


class Index(NamedTuple):
    records: dict[str, IndexRecord]  # by path
    placement: Placement = Placement()


@dataclass
class Memory:
    """Of one run, or of the plugin's engine for as long as that stays."""

    index: Index | None = None  # as it is on the disk, or would be
    mark: Mark | None = None  # the next takes over each node, and its edges, that it finds the same
    # The process has seen what must not be kept: a secret, or something that is deleted for good.
    must_end: bool = False

    def clear_and_end(self) -> None:
        self.index, self.mark, self.must_end = None, None, True
