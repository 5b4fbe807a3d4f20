"""How a user says yes to a plan that is derived again before it is applied."""

from collections.abc import Iterator
from typing import NamedTuple

from blake3 import blake3

from dsh_gc.model.home.conversations import members
from dsh_gc.model.home.live import Live
from dsh_gc.model.home.nodes import Session
from dsh_gc.model.kinds import Kind, Trait
from dsh_gc.model.runs.plan import Plan
from dsh_gc.model.runs.steps import AddEntries, Amend, Append, Create, Delete, Move, Replace
from dsh_gc.model.runs.trash_steps import Expire


class Preview(NamedTuple):
    """A plan as DSH's window showed it. A running DSH keeps writing, so its id would not last."""

    id: str
    extent: frozenset[str]

    @classmethod
    def of(cls, plan: Plan) -> "Preview":
        return cls(plan.id, frozenset(map(_short, _losses(plan))))

    def covers(self, plan: Plan) -> bool:
        """A plan may shrink, and must not grow."""
        return Preview.of(plan).extent <= self.extent


Approval = str | Preview  # a text is the start of the plan's id


def _losses(plan: Plan) -> Iterator[str]:
    """All that a user could mind. DSH makes its caches again, so those do not count."""
    survey = plan.mark.survey
    yield f"{plan.command} {survey.settings.home} {survey.settings.keep}"
    for move in plan.of(Move):
        if move.kind is Kind.WRITTEN_FILE:
            yield f"{move.path} {move.files[0].modified}"
        elif Trait.CACHE not in move.kind.traits:
            yield move.path
    if not survey.settings.keep:  # then what was said since the preview could not come back
        for session in members([one.conversation for one in plan.notes.purged]):
            yield f"{session.path} {_progress(session, survey.live)}"
    yield from (item.trashed for item in plan.leaving_trash)
    yield from (f"{one.storage} {one.place} {one.key}" for one in plan.entries)
    for kind in (Expire, AddEntries, Append):
        yield from (line for step in plan.of(kind) for line in step.fingerprint())
    # Not their bytes: closing a session adds its last events to the log that is rewritten.
    yield from (f"{step.path} {step.target}" for step in plan.of(Replace))
    yield from plan.terms
    yield from (
        f"{one.storage} {one.key}" for s in plan.of(Amend) for one in s.after if one not in s.before
    )
    yield from (step.path for step in plan.of(Delete) if step.kind is Kind.SESSION_FILE)
    derived = Trait.CACHE | Trait.IN_TEMP
    new = (step for step in plan.of(Create) if not step.kind.traits & derived)
    yield from (line for step in new for line in step.fingerprint())


def _progress(session: Session, live: Live | None) -> str:
    """The log of a turn under way grows all the time, and the user was warned of that turn."""
    if live and session.id in live.busy:
        return f"{live.prompts.get(session.id)} prompts"
    return f"{session.log.size} bytes"


def _short(text: str) -> str:
    return blake3(text.encode(errors="surrogatepass")).hexdigest(length=12)
