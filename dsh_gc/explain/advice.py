"""What a mark can tell beyond its verdicts: who keeps the most, and what else would free space."""

from typing import NamedTuple

from dsh_gc.dsh.storages import cache_records
from dsh_gc.families import Lineage, freed_by, members
from dsh_gc.files import total_size
from dsh_gc.holds import holds_on
from dsh_gc.marking import Mark, Tally, Verdict, tallies, wanted_back
from dsh_gc.nodes import Root, Stored
from dsh_gc.planning.selection import Purge, select


class Saving(NamedTuple):
    selector: str
    conversations: int
    bytes: int


class Summary(NamedTuple):
    mark: Mark
    conversations: int
    subagents: int
    elsewhere: int  # sessions in bins and backups
    tallies: dict[Verdict, Tally]
    mentioners: list[tuple[Root, Tally]]  # the roots whose mentions alone keep the most
    savings: list[Saving]
    trash: Tally
    wanted_back: int


def summarise(mark: Mark) -> Summary:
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
            records = cache_records(survey.places.storages, {session.id for session in sessions})
            savings.append(Saving(selector, len(families), freed_by(mark, sessions, records)))
    held = [item for journal in survey.trash.journals for item in journal.held()]
    return Summary(
        mark=mark,
        conversations=len(lineage.copies) - subagents,
        subagents=subagents,
        elsewhere=sum(not session.listed for session in survey.sessions),
        tallies=tallies(mark),
        mentioners=_mentioners(mark),
        savings=savings,
        trash=Tally(len(held), sum(item.frees for item in held)),
        wanted_back=len(wanted_back(mark)),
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
