"""A journal as bytes. It is written in format 3, and formats 1 and 2 become that as they are read.

Paths inside the home are relative to it, so that a home can move with its trash.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
from msgspec import Struct

from dsh_gc.base.paths import join, locate, parent, relative, segments
from dsh_gc.base.records import Count, PathText, decode_record, encode_record
from dsh_gc.model.home.host import StorageEntry
from dsh_gc.model.kinds import Kind
from dsh_gc.model.runs.commands import Command
from dsh_gc.model.runs.journal import Journal, State
from dsh_gc.model.runs.sources import Content
from dsh_gc.model.runs.steps import (
    AddEntries,
    Append,
    Beginning,
    Change,
    ConversationPart,
    Create,
    Move,
    Overwrite,
    Regroup,
    RemoveEntries,
    Renew,
    Replace,
    Trashing,
)


class _Move(Struct, array_like=True, tag="move"):
    kind: Kind
    path: PathText
    trash: Count  # its position in `trashes`. The item lies at <trash>/<run>/<number>
    number: Count
    frees: Count


class _Replace(Struct, array_like=True, tag="replace"):
    old: tuple[str, Count]  # the SHA-256 and the size
    new: tuple[str, Count]
    stands: bool
    target: PathText
    records: list[PathText]
    path: PathText
    trash: Count
    number: Count
    frees: Count


class _Create(Struct, array_like=True, tag="create"):
    kind: Kind
    path: PathText
    sha256: str
    mode: Count
    set_aside: PathText | None


class _Overwrite(Struct, array_like=True, tag="overwrite"):
    path: PathText
    is_log: bool


class _Renew(Struct, array_like=True, tag="renew"):
    path: PathText
    beginnings: list[tuple[PathText, str, Count, str, Count]]
    deleted: list[PathText]


class _Append(Struct, array_like=True, tag="append"):
    path: PathText
    length: Count
    hex: str


class _Entry(Struct):
    session: str
    storage: PathText
    place: tuple[str, ...]
    position: Count
    key: str
    value: Any
    packed: str = ""  # format 1 has even a record of the legacy cache as its value
    size: Count = 0


class _RemoveEntries(Struct, array_like=True, tag="remove_entries"):
    path: PathText
    entries: list[_Entry]


class _AddEntries(Struct, array_like=True, tag="add_entries"):
    path: PathText
    sessions: list[str]


class _Regroup(Struct, array_like=True, tag="regroup"):
    path: PathText
    sessions: list[str]
    before: list[_Entry]
    made: list[str]


_Step = (
    _Move
    | _Replace
    | _Create
    | _Overwrite
    | _Renew
    | _Append
    | _RemoveEntries
    | _AddEntries
    | _Regroup
)


class _Conversation(Struct):
    id: str
    project: str | None
    sessions: list[str]
    items: list[Count]  # positions among the steps


class _AnyFormat(Struct, kw_only=True, tag_field="format"):
    command: Command
    time_ns: Count
    keep_until_ns: Count
    ignore_mentions: bool
    trashes: list[PathText]
    folder_modes: dict[PathText, int]
    conversations: list[_Conversation] = []
    undoing: list[str] = []
    stuck: bool = False
    takes_files: bool = False


class _Format3(_AnyFormat, kw_only=True, tag=3):
    steps: list[_Step]


_OldMove = tuple[
    str, PathText, Count, Count
]  # kind, path, trash, frees. Its number is its position


class _Format2(_AnyFormat, kw_only=True, tag=2):
    moves: list[_OldMove]
    creations: list[tuple[Kind, PathText, str, Count, PathText | None]]
    appends: list[tuple[PathText, Count, str]]
    entries_for: list[str]
    entries: list[_Entry]


class _Format1(_AnyFormat, kw_only=True, tag=1):
    items: list[_OldMove]
    entries: list[_Entry]


def encode_journal(journal: Journal) -> bytes:
    home, steps = journal.home, journal.steps
    trashes = {folder: number for number, folder in enumerate(journal.folders)}
    positions = {step.path: n for n, step in enumerate(steps)} if journal.conversations else {}
    stored = _Format3(
        command=journal.command,
        time_ns=journal.time,
        keep_until_ns=journal.keep_until,
        ignore_mentions=journal.ignore_mentions,
        trashes=[relative(parent(folder), home) for folder in trashes],
        folder_modes={relative(path, home): mode for path, mode in journal.folder_modes.items()},
        conversations=[
            _Conversation(
                id, project, sorted(ids), sorted(positions[p] for p in paths if p in positions)
            )
            for id, project, ids, paths in journal.conversations
        ],
        undoing=sorted(journal.undoing),
        stuck=journal.is_stuck,
        takes_files=journal.takes_files,
        steps=[_encoded(step, home, trashes) for step in steps],
    )
    return encode_record(stored)


def _encoded(step: Change, home: str, trashes: Mapping[str, int]) -> _Step:
    path = relative(step.path, home)
    if isinstance(step, Trashing):
        item = path, trashes[parent(step.trashed)], int(segments(step.trashed)[-1]), step.frees
        if not isinstance(step, Replace):
            return _Move(step.kind, *item)
        target, *records = (relative(one, home) for one in (step.target, *step.records))
        return _Replace(step.old, step.new, step.stands, target, records, *item)
    match step:
        case Create(set_aside=aside):
            return _Create(step.kind, path, step.digest, step.mode, aside and relative(aside, home))
        case Overwrite():
            return _Overwrite(path, step.is_log)
        case Renew():
            logs = [(relative(log, home), *old, *new) for log, old, new in step.beginnings]
            return _Renew(path, logs, [relative(one, home) for one in step.deleted])
        case Append():
            return _Append(path, step.length, step.content.hex())
        case RemoveEntries():
            return _RemoveEntries(path, _encoded_entries(step.entries, path))
        case AddEntries():
            return _AddEntries(path, sorted(step.sessions))
        case Regroup():
            before = _encoded_entries(step.before, path)
            return _Regroup(path, sorted(step.sessions), before, list(step.made))
    raise TypeError(step)


def _encoded_entries(entries: Sequence[StorageEntry], path: str) -> list[_Entry]:
    return [_Entry(*entry._replace(storage=path)) for entry in entries]


def _decoded_entries(rows: Sequence[_Entry], path: str) -> list[StorageEntry]:
    return [StorageEntry(*msgspec.structs.astuple(row))._replace(storage=path) for row in rows]


def decode_journal(content: bytes, home: str, run: str, state: State) -> Journal:
    """Raises ValueError or IndexError unless it is of a known format."""
    formats: Any = _Format1 | _Format2 | _Format3
    stored: _Format1 | _Format2 | _Format3 = decode_record(content, formats)
    folders = [join(locate(trash, home), run) for trash in stored.trashes]
    rows = stored.steps if isinstance(stored, _Format3) else _upgraded(stored)
    steps = [_decoded(row, home, folders) if row else None for row in rows]
    return Journal(
        home=home,
        run=run,
        state=state,
        command=stored.command,
        time=stored.time_ns,
        keep_until=stored.keep_until_ns,
        ignore_mentions=stored.ignore_mentions,
        steps=list(filter(None, steps)),
        folders=folders,
        conversations=[
            ConversationPart(
                one.id,
                one.project,
                frozenset(one.sessions),
                frozenset(step.path for position in one.items if (step := steps[position])),
            )
            for one in stored.conversations
        ],
        undoing=frozenset(stored.undoing),
        takes_files=stored.takes_files,
        is_stuck=stored.stuck,
        folder_modes={locate(p, home): mode & 0o7777 for p, mode in stored.folder_modes.items()},
    )


def _decoded(row: _Step, home: str, folders: Sequence[str]) -> Change:
    path = locate(row.path, home)
    match row:
        case _Move():
            return Move(
                path, row.kind, row.frees, trashed=join(folders[row.trash], str(row.number))
            )
        case _Replace():
            trashed = join(folders[row.trash], str(row.number))
            return Replace(
                path,
                Kind.EARLIER_LOG,
                row.frees,
                trashed=trashed,
                target=locate(row.target, home),
                records=tuple(locate(one, home) for one in row.records),
                old=Content(*row.old),
                new=Content(*row.new),
                stands=row.stands,
            )
        case _Create(set_aside=aside):
            return Create(
                path, row.kind, row.sha256, row.mode, set_aside=aside and locate(aside, home)
            )
        case _Overwrite():
            return Overwrite(path, row.is_log)
        case _Renew():
            logs = [
                Beginning(locate(one[0], home), Content(*one[1:3]), Content(*one[3:]))
                for one in row.beginnings
            ]
            return Renew(path, logs, [locate(one, home) for one in row.deleted])
        case _Append():
            return Append(path, row.length, bytes.fromhex(row.hex))
        case _RemoveEntries():
            return RemoveEntries(path, _decoded_entries(row.entries, path))
        case _Regroup():
            before = _decoded_entries(row.before, path)
            return Regroup(path, frozenset(row.sessions), before, (), row.made)
        case _AddEntries():
            return AddEntries(path, frozenset(row.sessions))


def _upgraded(old: _Format1 | _Format2) -> list[_Step | None]:
    """In the order by which its conversations count. None is a move that has left the trash."""
    rows: list[_Step | None] = [
        None if kind == "settled" else _Move(Kind(kind), path, trash, number, frees)
        for number, (kind, path, trash, frees) in enumerate(
            old.items if isinstance(old, _Format1) else old.moves
        )
    ]
    if isinstance(old, _Format2):
        rows += (_Create(*creation) for creation in old.creations)
        rows += (_Append(*append) for append in old.appends)
        rows += [_AddEntries("storages", old.entries_for)] if old.entries_for else []
    for path in sorted({entry.storage for entry in old.entries}):
        rows.append(_RemoveEntries(path, [one for one in old.entries if one.storage == path]))
    return rows
