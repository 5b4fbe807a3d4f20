"""The steps that move a conversation to another project, with spill that is this home's own."""

import os
from collections.abc import Iterable, Iterator

from dsh_gc.base.messages import Message
from dsh_gc.base.paths import is_inside, segments
from dsh_gc.base.problems import ObstacleError, reason
from dsh_gc.dsh.logs.relocation import Relocation
from dsh_gc.dsh.names import is_compressed
from dsh_gc.dsh.projects import Route, is_listable, is_within, routed
from dsh_gc.dsh.spill import is_temp_folder, own_place
from dsh_gc.mark.databases import held_by_databases
from dsh_gc.mark.graph import reach
from dsh_gc.model.answers.moves import Moved
from dsh_gc.model.home.conversations import Conversation
from dsh_gc.model.home.graph import Edge
from dsh_gc.model.home.mark import Mark
from dsh_gc.model.home.nodes import Spill
from dsh_gc.model.runs.sources import Source
from dsh_gc.model.runs.steps import Change, Create
from dsh_gc.rewrite.steps import Rewriter


def own_spills(spills: Iterable[Spill], home: str) -> dict[str, str]:
    """By their keys, the paths of those that no other home can take."""
    lasting = (
        one
        for one in spills
        if one.ours and (is_inside(one.root, home) or not is_temp_folder(segments(one.root)[-1]))
    )
    return {one.key: one.file.path for one in lasting}


class Mover:
    def __init__(self, mark: Mark, rewriter: Rewriter, project: str) -> None:
        self._mark, self._rewriter, self._project = mark, rewriter, project
        self._held, self._spills = held_by_databases(mark.survey), set(mark.survey.spills)
        self._copies: dict[str, Create] = {}  # forks share their spill

    def move(self, conversation: Conversation) -> Moved:
        """All of it, or none."""
        try:
            if databases := [self._held[id] for id in sorted(conversation.ids) if id in self._held]:
                raise ObstacleError(Message("held_by_database", path=databases[0]))
            if len(conversation.ids) < len(conversation.sessions):
                raise ObstacleError(Message("is_in_two_folders"))
            paths, copies = self._with_own_spill(conversation)
            logs = list(self._logs(conversation, paths))
        except OSError as error:
            return Moved(conversation, obstacle=reason(error))
        if not logs:
            return Moved(conversation, obstacle=Message("already_in_project"))
        return Moved(conversation, [*copies, *logs])

    def _with_own_spill(self, conversation: Conversation) -> tuple[dict[str, str], list[Create]]:
        """A copy of a home shares its temp folder with the original, whose sweeps go there."""
        home = self._mark.survey.places.home
        named = (
            reach(self._mark.graph, conversation.sessions, {Edge.OWNS, Edge.SPILL}) & self._spills
        )
        spills = sorted(
            (one for one in named if isinstance(one, Spill)), key=lambda one: one.file.path
        )
        paths, copies = own_spills(spills, home), []
        for spill in spills:
            place = own_place(home, spill.file.path)
            if place and spill.key not in paths and not os.path.lexists(place[2]):
                kind, key, path = place
                paths[key] = path
                if key not in self._copies:
                    new = self._rewriter.creation(kind, path, Source(spill.file.path))
                    self._copies[key] = new
                copies.append(self._copies[key])
        return paths, copies

    def _logs(self, conversation: Conversation, spills: dict[str, str]) -> Iterator[Change]:
        head = conversation.head
        routes = [Route(head.project, self._project)] if head.project else []
        if head.project and is_within(
            self._project, head.project
        ):  # it may be working there already
            routes.append(Route(self._project, self._project))
        for session in reversed(conversation.sessions):
            if not (header := session.log_findings.header):
                raise ObstacleError(Message("log_is_damaged"))
            project = header.cwd and routed(header.cwd, routes)
            if session is head or not is_listable(project):
                project = self._project
            edit, log = Relocation(project, routes, spills), session.log
            source = self._rewriter.relocated(
                Source(log.path), header, edit, is_compressed(log.path)
            )
            if source.rewrite:
                yield self._rewriter.replacement(log, source, header._replace(cwd=project))
                yield from (
                    () if session.is_subagent else self._rewriter.cache_records(session.id, source)
                )
