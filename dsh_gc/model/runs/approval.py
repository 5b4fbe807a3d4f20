"""How a user says yes to a plan that is derived again before it is applied."""

from collections.abc import Iterator
from typing import NamedTuple

from blake3 import blake3

from dsh_gc.model.home.live import Live
from dsh_gc.model.home.nodes import CACHE_RECORD, Session, Variant
from dsh_gc.model.runs.plan import WRITTEN_FILE, Plan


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
    for removal in plan.moves:
        if removal.kind == WRITTEN_FILE:
            yield f"{removal.path} {removal.files[0].modified}"
        elif removal.kind not in (CACHE_RECORD, Variant.kind, Session.kind):
            yield removal.path
    for session in (one for purged in plan.purged for one in purged.conversation.sessions):
        yield session.path
        if not survey.settings.keep:  # then what was said since the preview could not come back
            yield f"{session.path} {_progress(session, survey.live)}"
    yield from (item.trashed for run in plan.expiring for item in run.items)
    yield from (run.journal.run for run in plan.expiring)
    yield from (item.trashed for erasure in plan.erasing for item in erasure.items)
    yield from (f"{one.storage} {one.place} {one.key}" for one in plan.entries)
    yield from (entry.content for entry in plan.new_entries)
    yield from (f"{new.creation.path} {new.creation.digest}" for new in plan.new_files)
    yield from (f"{append.path} {append.content.hex()}" for append in plan.appends)


def _progress(session: Session, live: Live | None) -> str:
    """The log of a turn under way grows all the time, and the user was warned of that turn."""
    if live and session.id in live.busy:
        return f"{live.prompts.get(session.id)} prompts"
    return f"{session.log.size} bytes"


def _short(text: str) -> str:
    return blake3(text.encode(errors="surrogatepass")).hexdigest(length=12)
