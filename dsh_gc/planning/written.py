"""Which workspace files `--written-files` takes: those that only the purged sessions made."""

from collections.abc import Container

from dsh_gc.base.codes import Code
from dsh_gc.base.messages import Message
from dsh_gc.base.paths import ancestor, is_inside
from dsh_gc.model.written import Authorship, WrittenFile


def obstacle(written: WrittenFile, by_survivors: Container[str] = ()) -> Message | None:
    """Why a file must stay, if it must. `by_survivors` has the real paths that others wrote."""
    if written.authorship == Authorship.INHERITED:
        return Message(Code.WRITTEN_BY_PARENT)
    if written.authorship == Authorship.EDITED:
        return Message(Code.WRITTEN_ONLY_EDITED)
    if written.project is None:
        return Message(Code.WRITTEN_ELSEWHERE)
    if not is_inside(ancestor(written.path, 1), written.project):
        return Message(Code.WRITTEN_OUTSIDE_PROJECT)
    if written.is_behind_link:
        return Message(Code.WRITTEN_BEHIND_LINK)
    if written.is_in_home:
        return Message(Code.WRITTEN_IN_HOME)
    if written.unreadable:
        return Message(Code.WRITTEN_UNREADABLE, why=written.unreadable)
    if written.file is None:
        return Message(Code.WRITTEN_GONE)
    if not written.is_regular:
        return Message(Code.WRITTEN_NOT_REGULAR)
    if not written.is_as_written:
        return Message(Code.WRITTEN_CHANGED)
    if written.real_path in by_survivors:
        return Message(Code.WRITTEN_BY_SURVIVOR)
    return None
