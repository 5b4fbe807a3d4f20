"""Which files shrinking can free: exactly, from what was read, and roughly, from a mark alone."""

from collections.abc import Iterable, Iterator, Mapping

from dsh_gc.dsh.names import log_version
from dsh_gc.mark.graph import reach, sources, targets
from dsh_gc.mark.lineage import removable
from dsh_gc.model.answers.shrinks import Needs
from dsh_gc.model.home.graph import STRONG
from dsh_gc.model.home.mark import Mark, Verdict
from dsh_gc.model.home.nodes import Attachment, Image, Node, Session, Spill, Stored
from dsh_gc.model.previews import TYPICAL_BYTES, preview_size
from dsh_gc.model.settings import KEPT_TURNS

_WORTH_IT = 100_000
_SHRINKABLE = (Image, Spill)


def let_go(mark: Mark, needs: Mapping[Session, Needs]) -> set[Node]:
    """What these sessions reach, and would no longer."""
    announced = set().union(*(one.announced for one in needs.values()))

    def is_needed(node: Node, own: Needs) -> bool:
        if isinstance(node, Spill):
            return not node.ours or node.key not in announced or node.key in own.spills
        return not isinstance(node, Attachment) or node.digest in own.digests

    graph, strong = mark.graph, mark.strong
    needed = (
        node
        for session, own in needs.items()
        for node in targets(graph, session, strong)
        if is_needed(node, own)
    )
    return reach(graph, needs, strong) - reach(graph, needed, strong)


def freeable(mark: Mark, needs: Mapping[Session, Needs]) -> list[Stored]:
    """Of that, what nothing else needs.

    An earlier log of theirs in the trash does not count, since it cannot come back first.
    """
    ids = {session.id for session in needs}
    trashed = (s for s in mark.survey.trash.sessions if not (s.is_earlier_log and s.id in ids))
    others = [root for root in (*mark.roots, *trashed) if root not in needs]
    return removable(mark, let_go(mark, needs) - reach(mark.graph, others, mark.strong))


def estimate(mark: Mark, sessions: Iterable[Session]) -> tuple[int, set[Session]]:
    """About how much shrinking these would free of their files, and which have any such."""
    by_id = {one.id: one for one in sessions if log_version(one.log.path) == 4}
    staying: dict[Node, set[str]] = {}
    total, holders = 0, set[Session]()
    for node in mark.verdicts[Verdict.IN_USE]:
        if not isinstance(node, _SHRINKABLE):
            continue
        if (size := node.size if isinstance(node, Image) else node.file.size) < _WORTH_IT:
            continue
        name = node.digest[:12] if isinstance(node, Image) else node.key[-12:]
        own = [one for one in sources(mark.graph, node, STRONG) if not isinstance(one, Spill)]
        shrunk = [one for one in own if isinstance(one, Session) and by_id.get(one.id) is one]
        for session in shrunk:
            if session not in staying:
                staying[session] = set(_staying(session, by_id))
        if len(shrunk) == len(own) > 0 and not any(name in staying[one] for one in shrunk):
            total += size - TYPICAL_BYTES * isinstance(node, Image)
            holders.update(shrunk)
    return total, holders


def _staying(session: Session, by_id: Mapping[str, Session]) -> Iterator[str]:
    """The short names of the files that shrinking would leave it."""
    found = session.log_findings
    yield from (digest[:12] for digest in found.mentions())
    yield from (
        digest[:12] for digest, size in found.attached.image_sizes() if not preview_size(size)
    )
    if not session.is_subagent:
        yield from (name for _, names in found.last_turns for name in names.split())
        return
    parent = by_id.get(session.parent or "")
    turns = parent.log_findings.last_turns if parent and not parent.is_subagent else ()
    began = session.header and session.header.created
    if turns and (len(turns) < KEPT_TURNS or (began or 0) >= turns[0][0]):
        yield from (digest[:12] for digest in found.attached.digests())
        yield from (name.key[-12:] for name in found.spills)
