"""How a user says yes to a plan that is derived again before it is applied."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from blake3 import blake3

from dsh_gc.model.home.conversations import members
from dsh_gc.model.home.nodes import Session
from dsh_gc.model.kinds import Kind, Trait
from dsh_gc.model.runs.commands import Command
from dsh_gc.model.runs.plan import Plan
from dsh_gc.model.runs.steps import (
    AddEntries,
    Amend,
    Append,
    ConversationPart,
    Create,
    Delete,
    Move,
    Replace,
)
from dsh_gc.model.runs.trash_steps import Expire


class Preview(NamedTuple):
    """A plan as DSH's window showed it. A running DSH keeps writing, so its id would not last."""

    id: str
    extent: frozenset[str]

    @classmethod
    def of(cls, plan: Plan) -> "Preview":
        return cls(plan.id, frozenset(map(_short, (*_losses(plan), *_staying(plan)))))

    def covers(self, plan: Plan) -> bool:
        """A plan may shrink. It may grow only by the output of a turn that was shown as running."""
        shown = [one for one in plan.conversations if _short(_stopping(one)) in self.extent]
        granted = set(self._output_of(plan, shown)) if plan.command is Command.PURGE else set()
        return all(loss in granted or _short(loss) in self.extent for loss in _losses(plan))

    def _output_of(self, plan: Plan, running: Sequence[ConversationPart]) -> Iterator[str]:
        """The losses that turns add by themselves: new files, subagents, and the growth of logs."""
        reached = (path for one in running for path in one.paths)
        paths = {path for path in reached if _short(_stays(path)) not in self.extent}
        yield from (_moving(one) for one in plan.of(Move) if one.path in paths)
        sessions = members([one.conversation for one in plan.notes.purged])
        yield from (_length(one) for one in sessions if one.path in paths)


Approval = str | Preview  # a text is the start of the plan's id


def _losses(plan: Plan) -> Iterator[str]:
    """All that a user could mind. DSH makes its caches again, so those do not count."""
    survey = plan.mark.survey
    yield f"{plan.command} {survey.settings.home} {survey.settings.keep}"
    yield from map(_stopping, plan.at_work)
    yield from (_moving(one) for one in plan.of(Move) if Trait.CACHE not in one.kind.traits)
    if not survey.settings.keep:  # then what was said since the preview could not come back
        for conversation, _ in plan.notes.purged:
            yield from map(_length, conversation.sessions)
            if survey.live:
                id = conversation.head.id
                yield f"{id} {survey.live.prompts.get(id, 0)} prompts"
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


def _staying(plan: Plan) -> Iterator[str]:
    """The files that the user was told would stay, where a turn's output is approved unseen."""
    known = {path for one in (plan.at_work and plan.conversations) for path in one.paths}
    known.update(one.what for one in plan.notes.skipped if isinstance(one.what, str))
    return map(_stays, known.difference(one.path for one in plan.of(Move)))


def _stays(path: str) -> str:
    return f"{path} stays"


def _stopping(conversation: ConversationPart) -> str:
    return f"{conversation.id} is stopped"


def _moving(move: Move) -> str:
    is_users = move.kind is Kind.WRITTEN_FILE
    return f"{move.path} {move.files[0].modified}" if is_users else move.path


def _length(session: Session) -> str:
    return f"{session.path} {session.log.size} bytes"


def _short(text: str) -> str:
    return blake3(text.encode(errors="surrogatepass")).hexdigest(length=12)
