"""Reading a log again, in the rare case that it has both offloads and an image that is lost."""

from collections.abc import Iterable
from contextlib import suppress

from dsh_gc.dsh.offloads import offloaded_images
from dsh_gc.model.nodes import Image, Session
from dsh_gc.model.survey import Store
from dsh_gc.scan.frames import LimitError
from dsh_gc.scan.streams import lines_of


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
