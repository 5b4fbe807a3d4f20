"""The steps that several plans have in common."""

from collections.abc import Iterable

from dsh_gc.base.messages import Message
from dsh_gc.base.paths import parent
from dsh_gc.model.home.host import StorageEntry, by_storage
from dsh_gc.model.home.nodes import Session, Spill, Stored
from dsh_gc.model.home.survey import Survey
from dsh_gc.model.kinds import Trait
from dsh_gc.model.runs.plan import Skipped
from dsh_gc.model.runs.steps import Delete, Move, Removal, RemoveEntries, Stage


def moves_of(survey: Survey, nodes: Iterable[Stored], sizes: Iterable[int]) -> list[Move]:
    return [
        Move(node.file.path, node.kind, frees, (survey.timed(node.file),), _depth(node))
        for node, frees in zip(nodes, sizes, strict=True)
    ]


def _depth(node: Stored) -> int:
    """A spill root that is not ours is itself on its way out, and so can have no trash."""
    return 3 if type(node) is Spill and not node.ours else 0


def deletion(move: Removal, stage: Stage) -> Delete:
    return Delete(move.path, move.kind, move.frees, move.files, stage=stage)


def entry_removals(entries: Iterable[StorageEntry]) -> list[RemoveEntries]:
    """They come last, so that a run which is rolled back has seldom touched a storage."""
    return [RemoveEntries(*one, stage=Stage.COMMIT) for one in by_storage(entries)]


def emptied_folders(nodes: Iterable[Stored]) -> list[str]:
    return sorted(
        {parent(node.file.path) for node in nodes if Trait.OWN_FOLDER in node.kind.traits}
    )


def shortfalls(skipped: Iterable[Skipped]) -> list[tuple[str, Message]]:
    return [(what.path, why) for what, why in skipped if isinstance(what, Session)]
