"""Giving each path and id in an answer the name by which a user knows it."""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import Any

from dsh_gc.base.errors import Error
from dsh_gc.base.paths import plain, segments
from dsh_gc.model.home.mark import Mark
from dsh_gc.model.home.names import FileNames
from dsh_gc.model.home.nodes import Session, Stored
from dsh_gc.plugin.link import Reporter
from dsh_gc.report.data import Json


class Namer:
    def __init__(self, reporter: Reporter, take_mark: Callable[[], object]) -> None:
        """`take_mark` is for a job that took none, as an undo does not."""
        self._reporter, self._take_mark = reporter, take_mark

    def __call__(self, value: Any) -> Any:
        if isinstance(value, list):
            return list(map(self, value))
        if not isinstance(value, dict):
            return value
        named = {key: one if key == "parameters" else self(one) for key, one in value.items()}
        about = value.get("parameters", {}) | {"path": value.get("path") or _path_in(value)}
        if value.get("session") or not (about["path"] or about.get("id")):
            return named
        return named | self._subject(about["path"], about.get("id"))

    def _subject(self, path: str, id: str | None) -> Json:
        mark, subjects = self._mark, self._reporter.subjects
        if session := (id and subjects.by_id(id)) or (path and subjects.at(path)):
            parents = list(map(_brief, subjects.parents(session)))
            return {"session": _brief(session) | {"parents": parents, "listed": session.listed}}
        if mark and (node := self._stored_at(mark, path)):
            return {"session": None, "file": {"kind": node.kind, "name": self._names.of(node)}}
        return {"session": None}

    @cached_property
    def _mark(self) -> Mark | None:
        if not self._reporter.last_mark:
            with suppress(Error, KeyboardInterrupt):
                self._take_mark()
        return self._reporter.last_mark

    @cached_property
    def _names(self) -> FileNames:
        assert self._mark
        return FileNames(self._mark)

    def _stored_at(self, mark: Mark, path: str) -> Stored | None:
        rows = (row for part in segments(path)[-2:] for row in mark.survey.store.with_digest(part))
        return next((row for row in rows if plain(row.file.path) == path), self._others.get(path))

    @cached_property
    def _others(self) -> dict[str, Stored]:
        """By where each is, and by where it was if that is the trash."""
        assert self._mark
        survey = self._mark.survey
        origins = {plain(item.path): node for node, (_, item) in survey.trash.stored.items()}
        return origins | {
            plain(one.file.path): one for one in (*survey.spills, *survey.trash.stored)
        }


def _path_in(said: Json) -> str:
    return str(said.get("parameters", {}).get("path", ""))


def _brief(session: Session) -> Json:
    return {"id": session.id, "title": session.title}
