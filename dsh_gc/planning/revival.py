"""The plan of `check --drop-lost`: repair what can be, and offload the images that cannot."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import replace

from dsh_gc.base.messages import Message
from dsh_gc.base.problems import Cause, Problem
from dsh_gc.dsh.logs.framing import frame
from dsh_gc.dsh.logs.offloads import CheckedLog, Surface
from dsh_gc.dsh.names import is_compressed
from dsh_gc.mark.databases import held_by_databases
from dsh_gc.mark.refusals import refusals_to_add
from dsh_gc.model.answers.check import Check, Fault, Revival
from dsh_gc.model.home.nodes import Session
from dsh_gc.model.runs.commands import Command
from dsh_gc.model.runs.plan import Plan
from dsh_gc.model.runs.steps import Append, ConversationPart, Create


def lost_images(check: Check, recoverable: Container[str]) -> dict[Session, set[str]]:
    """By the session that DSH lists. A fork has its own copy of each event, and so its own loss."""
    held = held_by_databases(check.mark.survey)
    lost: dict[Session, set[str]] = {}
    for holder, reference, fault in check.damage:
        is_gone = fault is not Fault.WRONG_SIZE and reference.digest not in recoverable
        is_lost_image = is_gone and reference.is_image is not False
        if (
            is_lost_image
            and isinstance(holder, Session)
            and holder.listed
            and holder.id not in held
        ):
            lost.setdefault(holder, set()).add(reference.digest)
    return lost


def revival_of(
    session: Session, lost: set[str], read: tuple[Surface, CheckedLog] | Message
) -> Revival:
    """What to append so that this session goes on without those images, or why nothing can be."""
    if isinstance(read, Message):
        return Revival(session, obstacle=read)
    surface, log = read
    queued = Message("image_is_queued") if lost & surface.queued else None
    if not (targets := surface.targets(lost)):
        return Revival(session, obstacle=queued or Message("no_turn_needs_it"))
    event = log.offload_event(targets)
    content = b"".join(frame([event])) if is_compressed(session.log.path) else event
    append = Append(session.log.path, session.log.size, content)
    return Revival(session, append, sorted(lost & surface.sent), queued)


def with_revivals(repair: Plan, revivals: Sequence[Revival], dangling: Iterable[str]) -> Plan:
    """An image that is only out of reach is not lost, so a store that cannot be read refuses."""
    mark = repair.mark
    places = mark.survey.places
    unread = (
        Problem(Cause.UNREADABLE, one.path, one.message) for one in mark.survey.store.problems
    )
    refusals = [*refusals_to_add(mark), *unread]
    refusals += (
        Problem(Cause.UNREADABLE, link, Message("images_out_of_reach")) for link in dangling
    )
    if not all(profile.can_offload for profile in places.profiles):
        refusals.append(Problem(Cause.UNREADABLE, places.home, Message("offloading_is_off")))
    appends = {one.session: one.append for one in revivals if one.append}
    return replace(
        repair,
        command=Command.REVIVE,
        refusals=tuple(refusals) if appends else (),
        warnings=mark.warnings,
        steps=[*repair.of(Create), *appends.values()],
        conversations=[
            ConversationPart(one.id, one.project, frozenset([one.id]), frozenset([append.path]))
            for one, append in appends.items()
        ],
    )
