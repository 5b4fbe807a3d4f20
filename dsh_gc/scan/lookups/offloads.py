"""Reading a log again, in the rare case that one of its images is lost."""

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
from dsh_gc.dsh.names import log_version
from dsh_gc.model.home.nodes import Image, Session
from dsh_gc.model.home.survey import Store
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


def read_surface(session: Session) -> tuple[Surface, CheckedLog] | Message:
    """What its next turn would send, and where its log ends. Or why an event cannot be added."""
    if log_version(session.log.path) != CONFIRMED_VERSION:
        return Message("version_not_confirmed", version=CONFIRMED_VERSION)
    try:
        log = CheckedLog(whole_lines_of(session.log.path))
        return Surface(log), log
    except OSError as error:
        return reason(error)
    except NOT_UNDERSTOOD:
        return Message("log_not_understood")
