"""The one loop that takes steps."""

from collections.abc import Iterable
from typing import Any

from dsh_gc.base.messages import Message
from dsh_gc.base.problems import reason
from dsh_gc.dsh.names import session_at
from dsh_gc.execute.backwards import Finishing, Undoing
from dsh_gc.execute.site import Site
from dsh_gc.execute.steps import HANDLERS, handler_of
from dsh_gc.execute.steps.handler import ChangeHandler, Handler
from dsh_gc.model.kinds import Kind
from dsh_gc.model.runs.journal import Journal
from dsh_gc.model.runs.steps import Removal, Step, Together
from dsh_gc.model.runs.trash_steps import Finish, Undo


def take(steps: Iterable[Step], site: Site, journal: Journal | None = None) -> None:
    """`journal` already lists them, if they need one. Ctrl-C stops between two steps."""
    for planned in steps:
        if not (step := planned.without(site.staying_paths, site.staying_sessions)):
            continue
        if isinstance(step, Together):
            _take_together(step, site, journal)
        # A conversation that has gone takes its files along.
        elif step.is_vital or site.receipt.purged_sessions or not site.stop.is_set():
            handler = _HANDLERS[type(step)](step, site)
            try:
                if handler.check():
                    handler.apply()
                    site.receipt.done.append(step)
            except OSError as error:
                handler.fail(error)


def _take_together(group: Together, site: Site, journal: Journal | None) -> None:
    """Without a journal nothing can be reverted, so a conversation that is begun is not stopped."""
    handlers = [handler_of(step, site) for step in group.steps]
    done: list[ChangeHandler[Removal]] = []
    try:
        for handler in handlers:
            handler.check()
        for handler in handlers:
            if site.stop.is_set() and (journal or not done):
                raise InterruptedError
            handler.apply()
            done.append(handler)
    except OSError as error:
        while journal and done:
            done.pop().revert(journal)
        if not site.stop.is_set():
            why = Message("family_stays", why=reason(error)) if journal else error
            site.receipt.fail(handler.step.path, why)
        site.staying_paths |= group.part.paths
        site.staying_sessions |= group.part.sessions
    gone = {session_at(one.step.path) for one in done if one.step.kind is Kind.SESSION}
    site.staying_sessions -= gone
    site.receipt.purged_sessions += sorted(gone)


_HANDLERS: dict[type[Step], type[Handler[Any]]] = {**HANDLERS, Undo: Undoing, Finish: Finishing}
