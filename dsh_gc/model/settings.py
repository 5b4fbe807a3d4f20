"""What the user asked for."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields
from datetime import datetime, timedelta
from numbers import Real
from typing import TYPE_CHECKING

from dsh_gc.base.errors import UsageError
from dsh_gc.base.messages import Message
from dsh_gc.base.paths import PathLike
from dsh_gc.model import margins
from dsh_gc.model.keys import Keys
from dsh_gc.model.policy import Policy

if TYPE_CHECKING:
    from dsh_gc.model.secrets import Secret

LONGEST_TEXT = 10_000
SHORTEST_TO_ERASE = 6
KEPT_TURNS, _MOST_TURNS = 3, 1_000_000

_TYPES: dict[type, tuple[str, ...]] = {
    timedelta: ("grace", "keep", "older_than"),
    datetime: ("before", "after"),
    Real: ("larger_than", "free", "jobs"),
    str: ("project", "title", "containing", "file"),
}
_LISTS = ("ids", "except_ids", "roots", "spill_roots", "ignore", "trust", "only")


def _require_types(request: object) -> None:
    """The command line has parsed its values. A program may give one as it would be typed there."""
    for key, value in vars(request).items():
        name = f"{type(request).__name__}.{key}"
        if key in _LISTS and (isinstance(value, str) or not isinstance(value, Iterable)):
            raise UsageError(Message("list_needed", name=name))
        for kind in (kind for kind, keys in _TYPES.items() if key in keys):
            if not isinstance(value, kind | None):
                wanted, given = "number" if kind is Real else kind.__name__, type(value).__name__
                raise UsageError(Message("wrong_type", name=name, kind=wanted, given=given))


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
    waived: Sequence[str] = ()  # in DSH's window, for one job. It has no flag and no key

    def __post_init__(self) -> None:
        _require_types(self)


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
    waived: Sequence[str] = ()
    jobs: int | None = None
    rescan: bool = False
    policy: Policy = Policy()  # noqa: RUF009
    secret: "Secret | None" = field(default=None, repr=False)  # a text that must not be stored


@dataclass(frozen=True, kw_only=True)
class Selectors:
    """A conversation must fit all that are given."""

    ids: Sequence[str] = ()
    archived: bool = False
    older_than: timedelta | None = None
    larger_than: int | None = None
    orphaned_subagents: bool = False
    project: str | None = None  # a folder's name, or its whole path
    title: str | None = None
    before: datetime | None = None
    after: datetime | None = None
    empty: bool = False
    unused_forks: bool = False
    containing: str | None = field(default=None, repr=False)  # it may be a password
    secrets: bool = False  # in the place of `containing`
    match_case: bool = False
    except_ids: Sequence[str] = ()
    free: int | None = None

    def __post_init__(self) -> None:
        _require_types(self)
        if self.match_case and self.containing is None:
            raise UsageError(Message("match_case_alone"))
        if self.secrets and self.containing is not None:
            raise UsageError(Message("text_and_secrets"))
        # As from an unset variable in a script. Every conversation would fit.
        for name in ("project", "title", "containing"):
            if (text := getattr(self, name)) is not None and not text.strip():
                raise UsageError(Message("selector_empty", option=f"--{name}"))
        if len(self.containing or "") > LONGEST_TEXT:
            raise UsageError(Message("text_too_long", most=LONGEST_TEXT))

    @property
    def secret(self) -> str | Keys | None:
        return Keys.ANY if self.secrets else self.containing

    @property
    def has_one(self) -> bool:
        """`--except` is none: a script whose list of ids is empty must not select the rest."""
        switches = (self.ids, self.archived, self.orphaned_subagents, self.empty, self.unused_forks)
        texts = (self.project, self.title, self.secret)
        limits = (self.older_than, self.larger_than, self.before, self.after, self.free)
        return any((*switches, *texts)) or any(limit is not None for limit in limits)

    def require_one(self) -> None:
        if not self.has_one:
            raise UsageError(Message("no_selector"))


@dataclass(frozen=True, kw_only=True)
class Purge(Selectors):
    """The conversations to remove, and how much goes with them."""

    logs_only: bool = False
    written_files: bool = False
    export: PathLike | None = None  # an archive to write and verify first

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require_one()
        if self.logs_only and self.written_files:
            raise UsageError(Message("two_scopes"))
        if self.export is not None and self.written_files:
            raise UsageError(Message("written_not_exported"))


@dataclass(frozen=True, kw_only=True)
class Arriving(Selectors):
    """The conversations to import, and how. With no selector, it is all of an archive's."""

    maps: Sequence[tuple[str, str]] = ()  # each old folder, with its new one
    with_tasks: bool = False
    profile: str | None = None


@dataclass(frozen=True, kw_only=True)
class Shrink(Selectors):
    """The conversations to shrink, and how far. With no selector, it is all."""

    keep_turns: int = KEPT_TURNS
    drop_images: bool = False
    drop_files: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if type(self.keep_turns) is not int or not 0 <= self.keep_turns <= _MOST_TURNS:
            raise UsageError(Message("turns_invalid", most=_MOST_TURNS))


@dataclass(frozen=True, kw_only=True)
class Redact(Selectors):
    """What to erase. With no other selector, it goes from the whole home."""

    file: str | None = None  # an attachment's name or id, in the place of `containing`
    only: Sequence[int] = ()  # of the matches, as a preview numbers them

    def __post_init__(self) -> None:
        super().__post_init__()
        if bool(self.secret) == bool(self.file) or (self.file and self.only):
            raise UsageError(Message("redact_what"))
        if self.containing and len(self.containing.strip()) < SHORTEST_TO_ERASE:
            raise UsageError(Message("too_short_to_erase", least=SHORTEST_TO_ERASE))

    @property
    def scope(self) -> "Selectors | None":
        """The conversations, unless it is the whole home."""
        names = {one.name for one in fields(Selectors)} - {"containing", "secrets", "match_case"}
        scope = Selectors(**{name: getattr(self, name) for name in names})
        return scope if scope.has_one or scope.except_ids else None
