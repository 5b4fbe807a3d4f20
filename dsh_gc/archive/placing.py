"""Where each file of an archive belongs in a home.

A log's place comes from its header, an attachment's from its digest, and a spill file's from its
key. Every other name in the archive must be one that DSH could have written.
"""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from dsh_gc.archive.sessions import SessionPlacer
from dsh_gc.base.filesystem import is_users_own
from dsh_gc.base.messages import Message
from dsh_gc.base.paths import join, plain, segments
from dsh_gc.base.problems import reason
from dsh_gc.dsh.logs.writing import is_plain_name
from dsh_gc.dsh.names import link_path, object_path
from dsh_gc.dsh.projects import Route, is_listable, is_within, routed
from dsh_gc.dsh.spill import is_temp_folder, own_place, temp_folder
from dsh_gc.dsh.workspaces import is_here, likely_folder, workspace_folder
from dsh_gc.model.answers.archives import Arrival, ArrivingSession, Destination, Standing, Target
from dsh_gc.model.archive import Archive, PackedAttachment, PackedConversation, PackedSpill
from dsh_gc.model.home.nodes import Header
from dsh_gc.model.home.survey import Survey
from dsh_gc.model.kinds import Kind
from dsh_gc.model.runs.steps import Create
from dsh_gc.rewrite.outlines import Known
from dsh_gc.rewrite.steps import Rewriter

_READ_ONLY = 0o400


class Placer:
    def __init__(
        self,
        archive: Archive,
        target: Target,
        survey: Survey,
        routes: Sequence[Route],
        rewriter: Rewriter,
    ) -> None:
        self._target, self._survey, self._routes = target, survey, routes
        self._rewriter, self._sessions = rewriter, SessionPlacer(archive, target, rewriter)
        self._lengths = {archive.entries[name]: one.size for name, one in archive.members.items()}
        self._have = {spill.key: spill for spill in survey.spills if spill.ours}

    def arrival(self, packed: PackedConversation) -> Arrival:
        left_out: list[str] = []
        own = {one: place for one in packed.spills if (place := self._own_place(one.path))}
        left_out += (one.path for one in packed.spills if one not in own)
        paths, destinations = {key: path for _, key, path in own.values()}, []
        try:
            headers = [self._sessions.header_of(session) for session in packed.sessions]
            # A conversation that is here stays in its project.
            here = self._sessions.project_here(headers[0])
            routes = [Route(headers[0].cwd, here)] if here and headers[0].cwd else []
            routes += self._routes
            if here:  # its archive may lack spill that this home has
                paths = {key: spill.file.path for key, spill in self._have.items()} | paths
            destinations = list(self._destinations(headers, routes)) if not here else []
            sessions = [
                self._sessions.place(one, routes, paths, left_out) for one in packed.sessions
            ]
            records = self._records(head := sessions[0], packed.title)
        except OSError as error:
            return Arrival(packed, destinations=destinations, fault=reason(error))
        files = [new for one in packed.attachments for new in self._attachment(one, left_out)]
        is_arriving = any(one.standing in (None, Standing.LONGER) for one in sessions)
        names_own = self._sessions.unedited.isdisjoint(one.id for one in packed.sessions)
        for spill, place in own.items():
            files += self._spill(spill, place, is_arriving, names_own)
        caveats = [Message("name_not_imported", name=name) for name in left_out]
        if own and is_arriving and not names_own:
            caveats.append(Message("spill_not_renamed", id=packed.id))
        project = head.header.cwd
        if here and (wanted := routed(headers[0].cwd or "", self._routes)) not in (
            here,
            headers[0].cwd,
        ):
            caveats.append(
                Message("stays_in_its_project", id=packed.id, project=here, wanted=wanted)
            )
        workspace = project and workspace_folder(project, is_given=project != headers[0].cwd)
        return Arrival(packed, sessions, files, records, workspace, destinations, None, caveats)

    def _records(self, head: ArrivingSession, title: str | None) -> list[Create]:
        if not head.log or head.header.is_subagent:
            return []
        copy = head.log.copy
        length = copy.file.seek(0, os.SEEK_END) if copy else self._lengths[str(head.log.member)]
        known = Known(title, length) if title else None
        return list(self._rewriter.cache_records(head.header.id, head.log, known))

    def _destinations(
        self, headers: Sequence[Header], routes: Sequence[Route]
    ) -> Iterator[Destination]:
        """A subagent's folder matters only if DSH would not list it."""
        project, *others = (header.cwd for header in headers)
        foreign = (one for one in others if one and not is_listable(one))
        apart = [one for one in foreign if not (project and is_within(one, project))]
        for origin in filter(None, [project, *apart]):
            if (folder := routed(origin, routes)) != origin or not is_here(origin):
                likely = likely_folder(origin, self._survey.tags.projects)
                yield Destination(origin, folder, is_here(folder), likely)

    def _attachment(self, one: PackedAttachment, left_out: list[str]) -> Iterator[Create]:
        store, kind = self._target.store, Kind.IMAGE if one.is_image else Kind.FILE
        stored = object_path(store, one.digest, image=one.is_image)
        yield (new := replace(self._sessions.copy(kind, stored, one.member), mode=_READ_ONLY))
        for name in () if one.is_image else one.names:
            if is_plain_name(name):
                path = link_path(store, one.digest, name)
                yield replace(new, kind=Kind.LINK, path=path, link_to=stored, size=0)
            else:
                left_out.append(name)

    def _own_place(self, origin: str) -> tuple[Kind, str, str] | None:
        """Where it was, if that is in a folder that this home's configuration names."""
        places = self._survey.places
        if not (place := own_place(places.home, origin)):
            return None
        kind, key, path = place
        if not is_plain_name(segments(path)[-1]):
            return None
        same = (join(root, *segments(path)[-2:]) for root in places.spill_roots)
        return kind, key, next((one for one in same if plain(one) == origin), path)

    def _spill(
        self, spill: PackedSpill, own: tuple[Kind, str, str], is_arriving: bool, names_own: bool
    ) -> Iterable[Create]:
        """A log that is not rewritten names the old place, so the file goes there too."""
        kind, key, path = own
        paths = [path]
        if not is_arriving and key in self._have:
            paths = [self._have[key].file.path]
        elif not (is_arriving and names_own) and (old := _place_in_temp(kind, spill.path)):
            paths.append(old)
        # Shell output may have grown.
        lacking = (one for one in paths if not self._sessions.starts_with(one, spill.member))
        return [self._sessions.copy(kind, one, spill.member) for one in lacking]


def _place_in_temp(kind: Kind, origin: str) -> str | None:
    """In a temp folder that users share, another could have put something in its place."""
    name, *below = re.split(r"[\\/]+", origin)[-2 if kind is Kind.SHELL_OUTPUT else -3 :]
    folder = join(temp_folder(), name)
    if not is_temp_folder(name) or os.path.islink(folder) or plain(join(folder, *below)) != origin:
        return None
    return join(folder, *below) if not os.path.exists(folder) or is_users_own(folder) else None
