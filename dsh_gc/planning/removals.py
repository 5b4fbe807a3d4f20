"""What the plans of a sweep and of a purge have in common."""

from collections.abc import Iterable

from dsh_gc.base.paths import parent
from dsh_gc.model.home.nodes import RUNTIME, TEMP_FOLDER, Link, ShellOutput, Spill, Stored
from dsh_gc.model.home.survey import Survey
from dsh_gc.model.runs.plan import Removal

# Up to the store, the spill root or the temp folder, as from `files/ab/<digest>/<name>`.
_DEPTHS = {Link.kind: 4, Spill.kind: 2, ShellOutput.kind: 2, RUNTIME: 1, TEMP_FOLDER: 1}


def removals(survey: Survey, nodes: Iterable[Stored], sizes: Iterable[int]) -> list[Removal]:
    return [
        Removal(node.kind, node.file.path, (survey.timed(node.file),), frees, _depth(node))
        for node, frees in zip(nodes, sizes, strict=True)
    ]


def _depth(node: Stored) -> int:
    """A spill root that is not ours is itself on its way out, and so can have no trash."""
    return 3 if type(node) is Spill and not node.ours else _DEPTHS.get(node.kind, 3)


def emptied_folders(nodes: Iterable[Stored]) -> list[str]:
    """Those that DSH makes for one file or one session, and makes again when it needs them."""
    return sorted({parent(n.file.path) for n in nodes if n.kind in (Link.kind, Spill.kind)})


def ended_folders(garbage: Iterable[Stored]) -> list[str]:
    """The temp folders of processes that have ended."""
    spills = (node for node in garbage if isinstance(node, Spill))
    return sorted({one.root for one in spills if isinstance(one, ShellOutput) or not one.ours})
