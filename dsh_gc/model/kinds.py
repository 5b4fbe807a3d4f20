"""The kinds of file in a home, and all that the rest of dsh-gc needs to know about each."""

from enum import Flag, StrEnum, auto
from typing import Self


class Trait(Flag):
    NONE = 0
    REFERENCED = auto()  # a log may refer to it, so a damaged log may need it
    IN_TEMP = auto()  # it may lie in the temp folder, which the system empties as it likes
    CACHE = auto()  # DSH makes it again, so nobody misses it
    SKIPS_TRASH = auto()  # in a sweep
    FOLDER = auto()  # which is summed up as one file
    OWN_FOLDER = auto()  # DSH made its folder for it, and makes that again when it needs to


class Kind(StrEnum):
    """Each is spelled as in JSON and in journals.

    `depth` is how many folders up its store, spill root or temp folder is. If that is on another
    volume than the home, its trash is made there.
    """

    depth: int
    traits: Trait

    def __new__(cls, name: str, depth: int = 3, traits: Trait = Trait.NONE) -> Self:
        kind = str.__new__(cls, name)
        kind._value_, kind.depth, kind.traits = name, depth, traits
        return kind

    SESSION = "session", 2  # its whole folder
    SESSION_FILE = "session_file"  # what an import gives back to a session that is there
    EARLIER_LOG = "earlier_log"  # as it was before a run replaced it
    IMAGE = "image", 3, Trait.REFERENCED
    FILE = "file", 3, Trait.REFERENCED
    LINK = "link", 4, Trait.REFERENCED | Trait.OWN_FOLDER
    SPILL = "spill", 2, Trait.REFERENCED | Trait.IN_TEMP | Trait.OWN_FOLDER
    SHELL_OUTPUT = "shell_output", 2, Trait.REFERENCED | Trait.IN_TEMP
    TEMP_FOLDER = "temp_folder", 1, Trait.REFERENCED | Trait.IN_TEMP | Trait.FOLDER
    VARIANT = "variant", 3, Trait.CACHE | Trait.SKIPS_TRASH
    STAGING = "staging", 3, Trait.SKIPS_TRASH
    CACHE_RECORD = "cache_record", 3, Trait.CACHE
    RUNTIME = "runtime", 1, Trait.FOLDER
    WRITTEN_FILE = "written_file"  # in a project, by a session's tools
