"""A garbage collector for DeepSeek Harness homes. Whatever is not in `__all__` is private."""

from importlib import import_module
from typing import TYPE_CHECKING

from dsh_gc.errors import BusyError, Error, RefusedError, UsageError
from dsh_gc.version import __version__
from dsh_gc.watcher import Watcher

if TYPE_CHECKING:
    from dsh_gc.api import apply, mark, plan, undo
    from dsh_gc.applying.receipt import Receipt
    from dsh_gc.marking import Mark, Verdict
    from dsh_gc.planning.plan import Plan
    from dsh_gc.planning.selection import Purge
    from dsh_gc.settings import Options

__all__ = [
    "BusyError",
    "Error",
    "Mark",
    "Options",
    "Plan",
    "Purge",
    "Receipt",
    "RefusedError",
    "UsageError",
    "Verdict",
    "Watcher",
    "__version__",
    "apply",
    "mark",
    "plan",
    "undo",
]


def __getattr__(name: str) -> object:
    """Load the collector on first use, so that `--help` and scanning processes start quickly."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = {"Options": "settings", "Verdict": "marking"}.get(name, "api")
    return getattr(import_module(f"dsh_gc.{module}"), name)
