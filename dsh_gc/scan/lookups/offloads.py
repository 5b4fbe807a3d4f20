"""Reading a log again, in the rare case that one of its images is lost."""

import os
from collections.abc import Iterable
from contextlib import suppress

from dsh_gc.base.messages import Message
from dsh_gc.base.problems import reason
from dsh_gc.dsh.logs.offloads import (
    CONFIRMED_VERSION,
    NOT_UNDERSTOOD,
    CheckedLog,
    Surface,
    offloaded_images,
)
from dsh_gc.dsh.logs.writing import frame
from dsh_gc.dsh.names import generation, is_compressed
from dsh_gc.model.answers.check import Revival
from dsh_gc.model.home.nodes import Image, Session
from dsh_gc.model.home.survey import Store
from dsh_gc.model.runs.journal import Append
from dsh_gc.scan.decoding.frames import LimitError
from dsh_gc.scan.decoding.streams import lines_of, whole_lines_of


def offloaded_in(session: Session) -> set[str]:
    if any(found.has_offloads for found in session.findings):
        with suppress(OSError, LimitError):
            return offloaded_images(lines_of(session.log.path))
    return set()


def offloads_of_lost_images(sessions: Iterable[Session], store: Store) -> dict[Session, set[str]]:
    suspects = [one for one in sessions if any(found.has_offloads for found in one.findings)]
    present = {node.digest for node in store.objects if isinstance(node, Image)} if suspects else ()
    return {
        session: offloaded_in(session)
        for session in suspects
        if any(
            attached.is_image is not False and attached.digest not in present
            for found in session.findings
            for attached in found.attached
        )
    }


def revival_of(session: Session, lost: set[str]) -> Revival:
    """What to append so that this session goes on without those images, or why nothing can be."""
    path = session.log.path
    if generation(os.path.basename(path)) != CONFIRMED_VERSION:
        return Revival(
            session, obstacle=Message("version_not_confirmed", version=CONFIRMED_VERSION)
        )
    try:
        log = CheckedLog(whole_lines_of(path))
        surface = Surface(log)
    except OSError as error:
        return Revival(session, obstacle=reason(error))
    except NOT_UNDERSTOOD:
        return Revival(session, obstacle=Message("log_not_understood"))
    queued = Message("image_is_queued") if lost & surface.queued else None
    if not (targets := surface.targets(lost)):
        return Revival(session, obstacle=queued or Message("no_turn_needs_it"))
    event = log.offload_event(targets)
    content = b"".join(frame([event])) if is_compressed(path) else event
    append = Append(path, session.log.size, content)
    return Revival(session, append, sorted(lost & surface.sent), queued)
