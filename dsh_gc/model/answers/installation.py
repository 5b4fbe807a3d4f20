"""The answer of `plugin install`, `status` and `uninstall`."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from dsh_gc.base.paths import join
from dsh_gc.model.home.places import own_folder


class Standing(StrEnum):
    INSTALLED = "installed"
    ABSENT = "not_installed"
    OLD = "old_copy"  # of another version, or changed, or gone
    MOVED = "dsh_gc_moved"  # what it starts is gone, or is not this dsh-gc
    SWITCHED_OFF = "switched_off"
    ELSEWHERE = "loaded_elsewhere"  # by a bundle or another patch, which is not ours to edit

    @property
    def needs_install(self) -> bool:
        return self in (Standing.ABSENT, Standing.OLD, Standing.MOVED)


class Installation(NamedTuple):
    profile: str
    standing: Standing
    patch: str
    copy: str | None = None
    command: Sequence[str] = ()
    has_changed: bool = False


def copies_folder(home: str) -> str:
    return join(own_folder(home), "plugin")
