"""What a mark can tell beyond its verdicts: who holds the most, and what else would free space."""

from dsh_gc.base.files import total_size
from dsh_gc.dsh.host import Host
from dsh_gc.mark.families import Lineage, freed_by
from dsh_gc.mark.holds import holds_on
from dsh_gc.model.answers import Saving, Summary
from dsh_gc.model.families import members
from dsh_gc.model.mark import Mark, Tally, Verdict
from dsh_gc.model.nodes import Root, Stored
from dsh_gc.model.settings import Purge
from dsh_gc.planning.selection import select


def summarise(mark: Mark, host: Host) -> Summary:
    survey, lineage = mark.survey, Lineage(mark)
    subagents = sum(copies[0].is_subagent for copies in lineage.copies.values())
    purges = {
        "archived": Purge(archived=True),
        "orphaned-subagents": Purge(orphaned_subagents=True),
    }
    savings = []
    for selector, purge in purges.items():
        if families := select(mark, lineage, purge, {}).families:
            sessions = members(families)
            records = host.cache_records(survey.places, {session.id for session in sessions})
            savings.append(Saving(selector, len(families), freed_by(mark, sessions, records)))
    held = [item for run in survey.trash.runs for item in run.items]
    return Summary(
        mark=mark,
        conversations=len(lineage.copies) - subagents,
        subagents=subagents,
        elsewhere=sum(not session.listed for session in survey.sessions),
        mentioners=_mentioners(mark),
        savings=savings,
        trash=Tally(len(held), sum(item.frees for item in held)),
    )


def _mentioners(mark: Mark) -> list[tuple[Root, Tally]]:
    alone: dict[Root, list[Stored]] = {}
    for node in mark.verdicts[Verdict.MENTIONED]:
        if len(holds := holds_on(mark, [node])) == 1:
            alone.setdefault(holds[0].root, []).append(node)
    rows = [
        (root, Tally(len(nodes), total_size(node.file for node in nodes)))
        for root, nodes in alone.items()
    ]
    return sorted(rows, key=lambda row: (-row[1].bytes, row[0].path))[:5]
