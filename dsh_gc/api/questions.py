"""The jobs that only explain a mark. Each loads what it needs when it is asked."""

from __future__ import annotations

from typing import TYPE_CHECKING

from dsh_gc.api.phases.hosts import STOPPED_DSH
from dsh_gc.dsh.host import Host
from dsh_gc.model.answers.listing import ConversationList, Order
from dsh_gc.model.home.mark import Mark
from dsh_gc.model.settings import Selectors
from dsh_gc.model.watcher import Watcher

if TYPE_CHECKING:
    from dsh_gc.model.answers.usage import Gallery, Summary, Usage
    from dsh_gc.model.answers.why import Answer, Subgraph
    from dsh_gc.model.answers.window import Glimpse


def summary(mark: Mark, *, host: Host = STOPPED_DSH) -> Summary:
    from dsh_gc.explain.advice import summarise

    return summarise(mark, host)


def conversations(
    mark: Mark,
    selectors: Selectors,
    order: Order = Order.ACTIVITY,
    *,
    watcher: Watcher | None = None,
    host: Host = STOPPED_DSH,
) -> ConversationList:
    from dsh_gc.api.phases.selecting import find_matches
    from dsh_gc.explain.listing import describe_selection
    from dsh_gc.planning.selection import select_to_read

    records = host.cache_records(mark.survey.places)
    matches = find_matches(mark, selectors, records, watcher or Watcher())
    selection = select_to_read(mark, matches, selectors, records)
    return describe_selection(mark, selection, records, order)


def why(mark: Mark, query: str, *, host: Host = STOPPED_DSH) -> Answer:
    from dsh_gc.explain.why import explain

    return explain(mark, query, host)


def usage(mark: Mark, *, by_project: bool = False, host: Host = STOPPED_DSH) -> Usage:
    from dsh_gc.explain.usage import account

    return account(mark, by_project, host)


def gallery(mark: Mark, most: int) -> Gallery:
    from dsh_gc.explain.thumbnails import garbage_thumbnails

    return garbage_thumbnails(mark, most)


def glimpse(mark: Mark, id: str, run: str | None) -> Glimpse:
    from dsh_gc.explain import glimpse

    return glimpse.glimpse(mark, id, run)


def pictures(mark: Mark, watcher: Watcher) -> Gallery:
    from dsh_gc.explain.thumbnails import unreferenced_pictures

    return unreferenced_pictures(mark, watcher)


def graph(mark: Mark, session: str | None) -> Subgraph:
    from dsh_gc.explain.subgraph import subgraph

    return subgraph(mark, session)
