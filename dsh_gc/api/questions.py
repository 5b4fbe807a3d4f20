"""The jobs that only explain a mark. Each loads what it needs when it is asked."""

from dsh_gc.api.hosts import STOPPED_DSH
from dsh_gc.dsh.host import Host
from dsh_gc.model.answers import Answer, Subgraph, Summary
from dsh_gc.model.mark import Mark
from dsh_gc.model.usage import Gallery, Usage


def summary(mark: Mark, *, host: Host = STOPPED_DSH) -> Summary:
    from dsh_gc.explain.advice import summarise

    return summarise(mark, host)


def why(mark: Mark, query: str, *, host: Host = STOPPED_DSH) -> Answer:
    from dsh_gc.explain.why import explain

    return explain(mark, query, host)


def usage(mark: Mark, *, by_project: bool = False, host: Host = STOPPED_DSH) -> Usage:
    from dsh_gc.explain.retained import rank_conversations, rank_projects
    from dsh_gc.explain.space import measure_space

    records = host.cache_records(mark.survey.places)
    ranking = rank_projects(mark, records) if by_project else rank_conversations(mark, records)
    return Usage(mark, measure_space(mark), ranking)


def gallery(mark: Mark) -> Gallery:
    from dsh_gc.explain.thumbnails import garbage_gallery

    return garbage_gallery(mark)


def graph(mark: Mark, session: str | None) -> Subgraph:
    from dsh_gc.explain.subgraph import subgraph

    return subgraph(mark, session)
