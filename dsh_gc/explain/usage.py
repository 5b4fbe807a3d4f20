"""The answer of `usage`: where the space is, who retains it, and what would free most."""

from dsh_gc.dsh.host import Host
from dsh_gc.explain.advice import largest_first, ways_to_free
from dsh_gc.explain.retained import rank_conversations, rank_projects
from dsh_gc.explain.space import measure_space
from dsh_gc.mark.databases import held_by_databases
from dsh_gc.mark.lineage import Lineage
from dsh_gc.model.answers.usage import Action, Ranking, Suggestion, Usage
from dsh_gc.model.home.mark import Mark


def account(mark: Mark, by_project: bool, host: Host) -> Usage:
    lineage, records = Lineage(mark), host.cache_records(mark.survey.places)
    steps = list(ways_to_free(mark, lineage, host))
    ranking: Ranking
    if by_project:
        ranking = rank_projects(mark, records)
    else:
        ranking = rank_conversations(mark, records)
        held = held_by_databases(mark.survey)
        purgeable = [one for one in ranking if one.conversation.ids.isdisjoint(held)]
        steps += (
            Suggestion(Action.LARGEST, one.retained, [one.conversation.head])
            for one in purgeable[:1]
        )
    return Usage(
        mark, measure_space(mark), ranking, len(lineage.all_conversations), largest_first(steps)
    )
