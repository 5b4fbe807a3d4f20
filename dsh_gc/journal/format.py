"""A journal as bytes. Format 1 has only moves, and does not say whose they are."""

import json
from dataclasses import replace
from typing import Any

from dsh_gc.base.paths import ancestor, join, locate, parent, relative
from dsh_gc.model.home.host import StorageEntry
from dsh_gc.model.runs.commands import Command
from dsh_gc.model.runs.journal import Append, ConversationItems, Creation, Journal, Moved, State
from dsh_gc.model.shapes import PATH, has_shape

FORMAT = 2

_SHAPES: dict[str, Any] = {
    "time_ns": int,
    "keep_until_ns": int,
    "ignore_mentions": bool,
    "trashes": [PATH],
    "moves": [(str, PATH, int, int)],
    "creations": [(str, PATH, str, int, str | None)],
    "appends": [(PATH, int, str)],
    "conversations": [{"id": str, "project": str | None, "sessions": [str], "items": [int]}],
    "entries_for": [str],
    "undoing": [str],
    "stuck": bool,
    "takes_files": bool,
    "folder_modes": dict,
    "entries": [{"session": str, "storage": PATH, "place": [str], "position": int, "key": str}],
}


def encode(journal: Journal) -> bytes:
    """Paths inside the home are relative to it, so that a home can move with its trash."""
    home = journal.home
    folders = {folder: number for number, folder in enumerate(sorted(journal.folders))}
    paths = journal.paths if journal.conversations else []
    positions = {path: position for position, path in enumerate(paths)}
    document = {
        "format": FORMAT,
        "command": journal.command,
        "time_ns": journal.time,
        "keep_until_ns": journal.keep_until,
        "ignore_mentions": journal.ignore_mentions,
        "trashes": [relative(ancestor(folder, 1), home) for folder in folders],
        # A moved item lies at <its trash>/<run>/<its position in this list>.
        "moves": [
            (kind, relative(origin, home), folders[parent(trashed)], frees)
            for kind, origin, trashed, frees in journal.moves
        ],
        "creations": [
            (kind, relative(path, home), digest, mode, set_aside and relative(set_aside, home))
            for kind, path, digest, mode, set_aside in journal.creations
        ],
        "appends": [
            (relative(path, home), length, content.hex())
            for path, length, content in journal.appends
        ],
        # An item's position counts through the moves, then the creations, then the appends.
        "conversations": [
            {
                "id": one.id,
                "project": one.project,
                "sessions": sorted(one.sessions),
                "items": sorted(positions[path] for path in one.paths if path in positions),
            }
            for one in journal.conversations
        ],
        "entries_for": journal.entries_for,
        "undoing": sorted(journal.undoing),
        "stuck": journal.is_stuck,
        "takes_files": journal.takes_files,
        "folder_modes": {relative(path, home): mode for path, mode in journal.folder_modes.items()},
        "entries": [
            entry._replace(storage=relative(entry.storage, home))._asdict()
            for entry in journal.entries
        ],
    }
    return json.dumps(document).encode()


def decode(content: bytes, home: str, run: str, state: State) -> Journal:
    """Raises ValueError, LookupError, TypeError or AttributeError unless it is a known format."""
    document = _upgraded(json.loads(content))
    document.setdefault("takes_files", False)
    if not has_shape(document, _SHAPES):
        raise TypeError(run)
    folders = [join(locate(trash, home), run, "") for trash in document["trashes"]]
    journal = Journal(
        home=home,
        run=run,
        state=state,
        command=Command(document["command"]),
        time=document["time_ns"],
        keep_until=document["keep_until_ns"],
        ignore_mentions=document["ignore_mentions"],
        entries_for=document["entries_for"],
        undoing=frozenset(document["undoing"]),
        is_stuck=document["stuck"],
        takes_files=document["takes_files"],
        moves=[
            Moved(kind, locate(origin, home), f"{folders[trash]}{position}", frees)
            for position, (kind, origin, trash, frees) in enumerate(document["moves"])
        ],
        creations=[
            Creation(kind, locate(path, home), digest, mode, aside and locate(aside, home))
            for kind, path, digest, mode, aside in document["creations"]
        ],
        appends=[
            Append(locate(path, home), length, bytes.fromhex(content))
            for path, length, content in document["appends"]
        ],
        folder_modes={
            locate(path, home): mode & 0o7777 for path, mode in document["folder_modes"].items()
        },
        entries=[
            StorageEntry(
                **one | {"storage": locate(one["storage"], home), "place": tuple(one["place"])}
            )
            for one in document["entries"]
        ],
    )
    paths = journal.paths
    conversations = [
        ConversationItems(
            id=one["id"],
            project=one["project"],
            sessions=frozenset(one["sessions"]),
            paths=frozenset(paths[position] for position in one["items"]),
        )
        for one in document["conversations"]
    ]
    return replace(journal, conversations=conversations)


def _upgraded(document: dict[str, Any]) -> dict[str, Any]:
    if document["format"] == 1:
        return document | {
            "moves": document["items"],
            "creations": [],
            "appends": [],
            "conversations": [],
            "entries_for": [],
            "undoing": [],
            "stuck": False,
        }
    if document["format"] != FORMAT:
        raise ValueError(document["format"])
    return document
