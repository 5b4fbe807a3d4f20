"""What earlier runs hold in the trash, as nodes that the graph can reach."""

import os
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from dsh_gc.dsh.spill import key_of
from dsh_gc.errors import Problem
from dsh_gc.files import File, describe
from dsh_gc.journal import Item, Journal, State, read_journals
from dsh_gc.nodes import FileObject, Findings, Image, Link, Session, Spill, Stored
from dsh_gc.scan.roots import make_session
from dsh_gc.scan.scanner import Scanner
from dsh_gc.scan.walk import list_folders


class Trashed(NamedTuple):
    journal: Journal
    item: Item


@dataclass
class Trash:
    journals: list[Journal]
    problems: list[Problem]
    stored: dict[Stored, Trashed] = field(default_factory=dict)
    sessions: list[Session] = field(default_factory=list)
    _unread: list[tuple[Trashed, File]] = field(default_factory=list)

    def read(self, scanner: Scanner) -> None:
        """Add the sessions and spill files. What is wrong with them stops nothing."""
        spills = [file for (_, item), file in self._unread if item.kind == Spill.kind]
        findings = _readable(scanner.scan(spills, spills=True))
        folders = {
            file.path: list_folders([file.path], journal.home).roots
            for (journal, item), file in self._unread
            if item.kind == Session.kind and journal.state != State.EXPIRING
        }
        findings |= _readable(scanner.scan(file for files in folders.values() for file in files))
        for trashed, file in self._unread:
            run, origin = trashed.journal.run, trashed.item.origin
            if trashed.item.kind == Spill.kind:
                found = findings.get(file.path, Findings())
                self.stored[Spill(file, key_of(origin) or "", (found,), True)] = trashed
            elif files := folders.get(file.path):
                session = make_session(
                    file.path, files, findings, listed=False, run=run, origin=origin
                )
                self.sessions.append(session)


def list_trash(home: str) -> Trash:
    trash = Trash(*read_journals(home))
    for journal in trash.journals:
        for item in journal.items:
            with suppress(FileNotFoundError):
                file, trashed = describe(item.trashed), Trashed(journal, item)
                *_, folder, name = item.origin.rsplit(os.sep, 2)
                match item.kind:
                    case Image.kind:
                        trash.stored[Image(file, name)] = trashed
                    case FileObject.kind:
                        trash.stored[FileObject(file, name)] = trashed
                    case Link.kind:
                        trash.stored[Link(file, folder, name)] = trashed
                    case Spill.kind | Session.kind:
                        trash._unread.append((trashed, file))
    return trash


def _readable(results: dict[str, Findings | OSError]) -> dict[str, Findings]:
    return {path: found for path, found in results.items() if isinstance(found, Findings)}
