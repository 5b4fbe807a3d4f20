"""What the user asked for."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from dsh_gc.base.codes import Code
from dsh_gc.base.errors import UsageError
from dsh_gc.base.messages import Message
from dsh_gc.base.paths import PathLike
from dsh_gc.model import margins


@dataclass(frozen=True, kw_only=True)
class Options:
    """The command line's options. Lists add to those in `config.toml`; None leaves it to decide."""

    roots: Sequence[PathLike] = ()
    spill_roots: Sequence[PathLike] = ()
    ignore: Sequence[str] = ()
    grace: timedelta | None = None
    keep: timedelta | None = None
    ignore_mentions: bool | None = None
    all_caches: bool | None = None
    salvage: bool | None = None
    trust_roots: bool | None = None
    jobs: int | None = None
    rescan: bool = False
    trust: Sequence[str] = ()
    all_temp: bool | None = None


@dataclass(frozen=True, kw_only=True)
class Settings:
    home: str
    roots: tuple[str, ...] = ()
    spill_roots: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    grace: timedelta = margins.GRACE
    keep: timedelta = margins.KEEP
    ignore_mentions: bool = False
    all_caches: bool = False
    salvage: bool = False
    all_temp: bool = False
    trust: tuple[str, ...] = ()
    trust_roots: bool = False
    jobs: int | None = None
    rescan: bool = False


@dataclass(frozen=True, kw_only=True)
class Purge:
    """The sessions to remove, and how much goes with them. Selectors intersect."""

    ids: Sequence[str] = ()
    archived: bool = False
    older_than: timedelta | None = None
    larger_than: int | None = None
    orphaned_subagents: bool = False
    logs_only: bool = False
    written_files: bool = False

    def __post_init__(self) -> None:
        if isinstance(self.ids, str):
            raise UsageError(Message(Code.LIST_NEEDED, name="Purge.ids"))
        limits = (self.older_than, self.larger_than)
        if not (self.ids or self.archived or self.orphaned_subagents) and limits == (None, None):
            raise UsageError(Message(Code.NO_SELECTOR))
        if self.logs_only and self.written_files:
            raise UsageError(Message(Code.TWO_SCOPES))
