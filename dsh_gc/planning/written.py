"""Which workspace files `--written-files` takes: those that only the purged sessions made."""

from collections.abc import Container

from dsh_gc.base.messages import Message
from dsh_gc.base.paths import ancestor, is_inside
from dsh_gc.model.home.written import Authorship, WrittenFile


def obstacle(written: WrittenFile, by_survivors: Container[str] = ()) -> Message | None:
    """Why a file must stay, if it must. `by_survivors` has the real paths that others wrote."""
    if written.authorship == Authorship.INHERITED:
        return Message("written_by_parent")
    if written.authorship == Authorship.EDITED:
        return Message("written_only_edited")
    if written.project is None:
        return Message("written_elsewhere")
    if not is_inside(ancestor(written.path, 1), written.project):
        return Message("written_outside_project")
    if written.is_behind_link:
        return Message("written_behind_link")
    if written.is_in_home:
        return Message("written_in_home")
    if written.unreadable:
        return Message("written_unreadable", why=written.unreadable)
    if written.file is None:
        return Message("written_gone")
    if not written.is_regular:
        return Message("written_not_regular")
    if not written.is_as_written:
        return Message("written_changed")
    if written.real_path in by_survivors:
        return Message("written_by_survivor")
    return None
