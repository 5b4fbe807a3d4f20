"""Which workspace files `--written-files` takes: those that only the purged sessions made."""

from collections.abc import Container

from dsh_gc.base.paths import ancestor, is_inside
from dsh_gc.model.written import Authorship, WrittenFile


def obstacle(written: WrittenFile, by_survivors: Container[str] = ()) -> str | None:
    """Why a file must stay, if it must. `by_survivors` has the real paths that others wrote."""
    if written.authorship == Authorship.INHERITED:
        return "its parent wrote it"
    if written.authorship == Authorship.EDITED:
        return "it was only edited or overwritten"
    if written.project is None:
        return "the session's directory is not on this machine"
    if not is_inside(ancestor(written.path, 1), written.project):
        return "it is outside the session's directory"
    if written.is_behind_link:
        return "it is reached through a link"
    if written.is_in_home:
        return "it is inside the DSH home"
    if written.unreadable:
        return f"it cannot be read: {written.unreadable}"
    if written.file is None:
        return "it is already gone"
    if not written.is_regular:
        return "it is not a regular file"
    if not written.is_as_written:
        return "it has changed since"
    if written.real_path in by_survivors:
        return "a surviving session also wrote it"
    return None
