"""The conversations that live in a database, which dsh-gc reads and never edits."""

from dsh_gc.base.paths import is_inside, relative
from dsh_gc.dsh.names import is_backup_name
from dsh_gc.model.home.survey import Survey


def held_by_databases(survey: Survey) -> dict[str, str]:
    """The database that holds each session. A log with the same id is then a frozen copy."""
    held: dict[str, str] = {}
    in_use = (*survey.places.session_roots, *survey.places.databases)
    for root in survey.others:
        found = root.findings[0]
        ids = found.session_ids if root.path in survey.places.databases else found.conversations
        if ids and survey.is_own(root.path):
            is_backup = is_backup_name(relative(root.path, survey.settings.home))
            if not is_backup or any(is_inside(root.path, place) for place in in_use):
                held |= dict.fromkeys(ids, root.path)
    return held
