"""What the plans of a sweep and of a purge have in common."""

from collections.abc import Iterable

from dsh_gc.model.journal import State
from dsh_gc.model.mark import Mark
from dsh_gc.model.nodes import Link, Spill, Stored
from dsh_gc.model.plan import Removal
from dsh_gc.model.trash import TrashedRun

# Up to the store or the spill root: `files/ab/<digest>/<name>`, `session-…/<name>`.
_DEPTHS = {Link.kind: 4, Spill.kind: 2}


def removals(nodes: Iterable[Stored], sizes: Iterable[int]) -> list[Removal]:
    return [
        Removal(node.kind, node.file.path, (node.file,), frees, _DEPTHS.get(node.kind, 3))
        for node, frees in zip(nodes, sizes, strict=True)
    ]


def due(mark: Mark) -> list[TrashedRun]:
    """The runs whose time in the trash is up."""
    return [
        run
        for run in mark.survey.trash.runs
        if run.journal.state == State.EXPIRING
        or (run.journal.state == State.FINISHED and run.journal.keep_until <= mark.survey.now)
    ]
