"""Where a home's things are, and where dsh-gc's own are."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from dsh_gc.base.paths import join, parent, segments
from dsh_gc.base.problems import Problem

# Whatever dsh-gc puts outside its own folder has a name that starts so.
OWN_PREFIX = ".dsh-gc"
SET_ASIDE = OWN_PREFIX + "-damaged"  # in a session's folder. Neither DSH nor a mark looks there
EARLIER_RECORD = "record-"
RUN_ID = r"[0-9]{8}-[0-9]{6}-[0-9a-f]{4}"
_STAGED = re.compile(rf"\{OWN_PREFIX}-{RUN_ID}(-[0-9]+)?\.tmp")


def staged_beside(path: str, run: str) -> str:
    """Where a run writes a file until it is verified. DSH and the scan pass over such a name."""
    return join(parent(path), f"{OWN_PREFIX}-{run}.tmp")


def is_staged_name(name: str) -> bool:
    return _STAGED.fullmatch(name) is not None


def is_earlier_record(path: str) -> bool:
    """Whether a file beside an earlier log, in the trash, is a record of the projection cache."""
    return segments(path)[-1].startswith(EARLIER_RECORD)


def own_folder(home: str) -> str:
    """Where dsh-gc has its configuration, journals, trash and receipts."""
    return join(home, "plugin-data", "dsh-gc")


def config_path(home: str) -> str:
    return join(own_folder(home), "config.toml")


def receipt_folder(home: str) -> str:
    return join(own_folder(home), "receipts")


class StoragePlace(NamedTuple):
    """Where some profile has one of DSH's storages: a JSON file, or a database of them all."""

    unit: str
    path: str
    is_database: bool


class Profile(NamedTuple):
    """How one of DSH's profiles writes today."""

    name: str
    session_root: str | None  # None if it has no logs, or if their place is unknown
    compresses: bool | None
    store: str
    can_offload: bool


@dataclass
class Places:
    home: str
    session_roots: list[str] = field(default_factory=list)
    databases: list[str] = field(default_factory=list)
    store_homes: list[str] = field(default_factory=list)
    spill_roots: list[str] = field(default_factory=list)
    storages: list[str] = field(default_factory=list)
    # Other branches of an expression. DSH may never have used them, so nothing in them is removed.
    branches: list[str] = field(default_factory=list)
    store_branches: list[str] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    # Those in use today. `storages` also has the folders that a later patch has overridden.
    tag_storages: list[StoragePlace] = field(default_factory=list)
    tag_problems: list[Problem] = field(default_factory=list)
    profiles: list[Profile] = field(default_factory=list)
    other_homes: list[str] = field(default_factory=list)  # every other that could be found
    other_storages: list[str] = field(default_factory=list)  # theirs
    shared_bins: list[str] = field(default_factory=list)  # in this home, that serve every home
    neighbours: list["Places"] = field(default_factory=list)  # of those, the ones on this store
    named_roots: Sequence[str] = ()  # a neighbour's, from its own `config.toml`

    @property
    def stores(self) -> list[str]:
        return [join(home, "attachments", "v1") for home in self.store_homes]

    @property
    def caches(self) -> list[str]:
        return [join(home, "cache", "attachments") for home in self.store_homes]
