"""The journal of a run: what it moves to the trash, and from where. Only the format is here.

A run's state is in its journal's file name, so changing it takes a rename and no free space.
"""

import json
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple

from dsh_gc.dsh.home import OWN_PREFIX, own_folder
from dsh_gc.dsh.storages import StorageEntry
from dsh_gc.errors import Cause, Error, Problem, UsageError
from dsh_gc.files import absolute, entries, relative
from dsh_gc.nodes import Spill

FORMAT = 1
VOLUME_TRASH = OWN_PREFIX + "-trash"

_NAME = re.compile(r"([0-9]{8}-[0-9]{6}-[0-9a-f]{4})\.(open|kept|expiring)\.json")


class State(StrEnum):
    OPEN = "open"  # files are on their way in or out; whoever finds this puts them all back
    FINISHED = "kept"
    EXPIRING = "expiring"  # deleting has begun, so there is no way back


class Item(NamedTuple):
    kind: str
    origin: str
    trashed: str
    frees: int


@dataclass(frozen=True)
class Journal:
    home: str
    run: str
    state: State
    command: str
    time: int
    keep_until: int
    ignore_mentions: bool
    items: tuple[Item, ...]
    folder_modes: dict[str, int]  # of the folders that the run may leave empty and remove
    entries: tuple[StorageEntry, ...]

    @property
    def path(self) -> str:
        return os.path.join(journal_folder(self.home), f"{self.run}.{self.state}.json")

    @property
    def folders(self) -> set[str]:
        """This run's part of the trash on each volume."""
        return {item.trashed.rpartition(os.sep)[0] for item in self.items}

    def out_of_reach(self) -> str | None:
        """A trash whose drive seems to be unplugged. One in a temp folder may simply be gone."""
        folders = {
            item.trashed.rpartition(os.sep)[0] for item in self.items if item.kind != Spill.kind
        }
        trashes = (os.path.dirname(folder) for folder in sorted(folders))
        return next((trash for trash in trashes if not entries(os.path.dirname(trash))), None)

    def held(self) -> list[Item]:
        """The items that are in the trash now."""
        present = {entry.path for folder in self.folders for entry in entries(folder)}
        return [item for item in self.items if item.trashed in present]


def journal_folder(home: str) -> str:
    return os.path.join(own_folder(home), "journals")


def home_trash(home: str) -> str:
    return os.path.join(own_folder(home), "trash")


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
        "trashes": [relative(os.path.dirname(folder), home) for folder in folders],
        # An item lies at <its trash>/<run>/<its position in this list>.
        "items": [
            (kind, relative(origin, home), folders[trashed.rpartition(os.sep)[0]], frees)
            for kind, origin, trashed, frees in journal.items
        ],
        "folder_modes": {relative(path, home): mode for path, mode in journal.folder_modes.items()},
        "entries": [
            entry._replace(storage=relative(entry.storage, home))._asdict()
            for entry in journal.entries
        ],
    }
    return json.dumps(document).encode()


def read_journals(home: str) -> tuple[list[Journal], list[Problem]]:
    """Every run that still has a trash, oldest first, and the journals that cannot be used."""
    journals, problems = [], []
    for entry in entries(journal_folder(home)):
        if name := _NAME.fullmatch(entry.name):
            try:
                with open(entry.path, "rb") as file:
                    journals.append(_decode(json.load(file), home, name[1], State(name[2])))
            except FileNotFoundError:
                pass
            except (OSError, ValueError, LookupError, TypeError, AttributeError):
                detail = "is damaged or from a newer dsh-gc, so that run's trash is left alone"
                problems.append(Problem(Cause.WARNING, entry.path, detail))
    return sorted(journals, key=lambda journal: (journal.time, journal.run)), problems


def _decode(document: dict[str, Any], home: str, run: str, state: State) -> Journal:
    if document["format"] != FORMAT:
        raise ValueError("unknown format")

    def locate(path: str) -> str:
        is_absolute = path.startswith(("/", "\\")) or path[1:2] == ":"
        return absolute(path) if is_absolute else home + os.sep + path.replace("/", os.sep)

    folders = [os.path.join(locate(trash), run, "") for trash in document["trashes"]]
    return Journal(
        home=home,
        run=run,
        state=state,
        command=document["command"],
        time=int(document["time_ns"]),
        keep_until=int(document["keep_until_ns"]),
        ignore_mentions=bool(document["ignore_mentions"]),
        items=tuple(
            Item(kind, locate(origin), f"{folders[trash]}{position}", int(frees))
            for position, (kind, origin, trash, frees) in enumerate(document["items"])
        ),
        folder_modes={locate(path): mode for path, mode in document["folder_modes"].items()},
        entries=tuple(
            StorageEntry(
                **entry | {"storage": locate(entry["storage"]), "place": tuple(entry["place"])}
            )
            for entry in document["entries"]
        ),
    )


def choose_run(journals: Sequence[Journal], run: str | None) -> Journal | None:
    """The run to undo: the one named, or else the latest that has anything in the trash."""
    if run is None:
        undoable = (j for j in reversed(journals) if j.state != State.EXPIRING)
        return next(
            (j for j in undoable if j.state == State.OPEN or j.held() or j.out_of_reach()), None
        )
    matches = [j for j in journals if run and (j.run.startswith(run) or j.run[-4:] == run)]
    if len(matches) != 1:
        count = "No run" if not matches else "More than one run"
        raise UsageError(f"{count} in the trash fits {run!r}. To see them: dsh-gc trash list")
    if matches[0].state == State.EXPIRING:
        raise Error(f"Run {matches[0].run} is partly deleted already, so it cannot be undone.")
    return matches[0]
