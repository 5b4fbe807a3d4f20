"""A garbage collector for DeepSeek Harness homes. Whatever is not in `__all__` is private."""

from importlib import import_module
from typing import TYPE_CHECKING

from dsh_gc.base.errors import BusyError, Error, RefusedError, UsageError
from dsh_gc.base.version import __version__
from dsh_gc.model.watcher import Watcher

if TYPE_CHECKING:
    from dsh_gc.api.collecting import apply, plan
    from dsh_gc.api.marking import mark
    from dsh_gc.api.undoing import undo
    from dsh_gc.library import (
        check,
        import_archive,
        list_conversations,
        redact,
        shrink,
        tidy,
        usage,
    )
    from dsh_gc.model.home.mark import Mark, Verdict
    from dsh_gc.model.runs.plan import Plan
    from dsh_gc.model.runs.receipt import Receipt
    from dsh_gc.model.settings import Options, Purge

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
    "check",
    "import_archive",
    "list_conversations",
    "mark",
    "plan",
    "redact",
    "shrink",
    "tidy",
    "undo",
    "usage",
]


_MODULES = {
    "Mark": "model.home.mark",
    "Options": "model.settings",
    "Plan": "model.runs.plan",
    "Purge": "model.settings",
    "Receipt": "model.runs.receipt",
    "Verdict": "model.home.mark",
    "apply": "api.collecting",
    "mark": "api.marking",
    "plan": "api.collecting",
    "undo": "api.undoing",
    "check": "library",
    "import_archive": "library",
    "list_conversations": "library",
    "redact": "library",
    "shrink": "library",
    "tidy": "library",
    "usage": "library",
}

# `mark` is a function here, and a folder too. Python binds a folder's name on its first import
# only, so that is done and undone now.
import_module("dsh_gc.mark")
globals().pop("mark", None)


def __getattr__(name: str) -> object:
    """Load the collector on first use, so that `--help` and scanning processes start quickly."""
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"dsh_gc.{_MODULES[name]}"), name)
