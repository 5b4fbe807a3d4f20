"""The one loop that takes steps."""

from collections.abc import Iterable
from typing import Any

from dsh_gc.execute.backwards import Finishing, Undoing
from dsh_gc.execute.site import Site
from dsh_gc.execute.steps import HANDLERS
from dsh_gc.execute.steps.handler import Handler
from dsh_gc.model.runs.steps import Step
from dsh_gc.model.runs.trash_steps import Finish, Undo


def take(steps: Iterable[Step], site: Site) -> None:
    for planned in steps:
        if step := planned.without(site.staying_paths, site.staying_sessions):
            handler = _HANDLERS[type(step)](step, site)
            try:
                if not _is_skipped(handler) and handler.check():
                    handler.apply()
                    site.receipt.done.append(step)
            except OSError as error:
                handler.fail(error)


def _is_skipped(handler: Handler[Any]) -> bool:
    """Ctrl-C stops between two steps, but a conversation that has gone takes its files along."""
    site = handler.site
    is_bound = site.is_all_or_nothing or site.receipt.purged_sessions
    return site.stop.is_set() and handler.may_be_skipped and not is_bound


_HANDLERS: dict[type[Step], type[Handler[Any]]] = {**HANDLERS, Undo: Undoing, Finish: Finishing}
