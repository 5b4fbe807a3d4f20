"""The conversations whose project's folder is gone. DSH fails every turn of theirs."""

from dsh_gc.dsh.workspaces import is_here, likely_folder
from dsh_gc.model.answers.check import LostProject
from dsh_gc.model.home.nodes import Session
from dsh_gc.model.home.survey import Survey


def lost_projects(survey: Survey) -> list[LostProject]:
    heads: dict[str, list[Session]] = {}
    for session in survey.sessions:
        if session.listed and session.project and not session.is_subagent:
            heads.setdefault(session.project, []).append(session)
    return [
        LostProject(folder, heads[folder], likely_folder(folder, survey.tags.projects))
        for folder in sorted(heads)
        if not is_here(folder)
    ]
