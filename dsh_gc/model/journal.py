"""The journal of a run: what it moves to the trash, and from where. Only the format is here.

A run's state is in its journal's file name, so changing it takes a rename and no free space.
"""

import json
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple

from dsh_gc.base.paths import ancestor, join, locate, parent, relative
from dsh_gc.model.commands import Command
from dsh_gc.model.host import StorageEntry
from dsh_gc.model.nodes import Session
from dsh_gc.model.places import OWN_PREFIX, own_folder

FORMAT = 1
VOLUME_TRASH = OWN_PREFIX + "-trash"


class State(StrEnum):
    OPEN = "open"  # files are on their way in or out; whoever finds this puts them all back
    FINISHED = "kept"
    EXPIRING = "expiring"  # deleting has begun, so there is no way back


class Item(NamedTuple):
    kind: str
    origin: str
    trashed: str
    frees: int


@dataclass(frozen=True, eq=False)
class Journal:
    home: str
    run: str
    state: State
    command: Command
    time: int
    keep_until: int
    ignore_mentions: bool
    items: tuple[Item, ...]
    folder_modes: dict[str, int]  # of the folders that the run may leave empty and remove
    entries: tuple[StorageEntry, ...]

    @property
    def path(self) -> str:
        return join(journal_folder(self.home), f"{self.run}.{self.state}.json")

    @property
    def changes_sessions(self) -> bool:
        """Whether undoing it touches what a running DSH has in memory."""
        return bool(self.entries) or any(item.kind == Session.kind for item in self.items)

    @property
    def folders(self) -> set[str]:
        """This run's part of the trash on each volume."""
        return {parent(item.trashed) for item in self.items}


def journal_folder(home: str) -> str:
    return join(own_folder(home), "journals")


def home_trash(home: str) -> str:
    return join(own_folder(home), "trash")


def encode(journal: Journal) -> bytes:
    """Paths inside the home are relative to it, so that a home can move with its trash."""
    home = journal.home
    folders = {folder: number for number, folder in enumerate(sorted(journal.folders))}
    document = {
        "format": FORMAT,
        "command": journal.command,
        "time_ns": journal.time,
        "keep_until_ns": journal.keep_until,
        "ignore_mentions": journal.ignore_mentions,
        "trashes": [relative(ancestor(folder, 1), home) for folder in folders],
        # An item lies at <its trash>/<run>/<its position in this list>.
        "items": [
            (kind, relative(origin, home), folders[parent(trashed)], frees)
            for kind, origin, trashed, frees in journal.items
        ],
        "folder_modes": {relative(path, home): mode for path, mode in journal.folder_modes.items()},
        "entries": [
            entry._replace(storage=relative(entry.storage, home))._asdict()
            for entry in journal.entries
        ],
    }
    return json.dumps(document).encode()


def decode(document: dict[str, Any], home: str, run: str, state: State) -> Journal:
    if document["format"] != FORMAT:
        raise ValueError(document["format"])

    folders = [join(locate(trash, home), run, "") for trash in document["trashes"]]
    return Journal(
        home=home,
        run=run,
        state=state,
        command=Command(document["command"]),
        time=int(document["time_ns"]),
        keep_until=int(document["keep_until_ns"]),
        ignore_mentions=bool(document["ignore_mentions"]),
        items=tuple(
            Item(kind, locate(origin, home), f"{folders[trash]}{position}", int(frees))
            for position, (kind, origin, trash, frees) in enumerate(document["items"])
        ),
        folder_modes={locate(path, home): mode for path, mode in document["folder_modes"].items()},
        entries=tuple(
            StorageEntry(
                **entry
                | {"storage": locate(entry["storage"], home), "place": tuple(entry["place"])}
            )
            for entry in document["entries"]
        ),
    )
