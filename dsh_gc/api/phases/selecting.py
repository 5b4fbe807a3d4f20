"""Which conversations fit, for `list`, `purge` and `export` alike."""

from dsh_gc.mark.lineage import Lineage
from dsh_gc.model.home.host import CacheRecords
from dsh_gc.model.home.mark import Mark
from dsh_gc.model.settings import Selectors
from dsh_gc.model.watcher import Watcher
from dsh_gc.planning.matching import Matches, match


def find_matches(
    mark: Mark,
    selectors: Selectors,
    records: CacheRecords,
    watcher: Watcher,
    is_unseen: bool = False,
) -> Matches:
    """Logs are read again only for the conversations that every other selector has left.

    A run that `is_unseen`, since no preview pins it, takes only those that have the exact text.
    """
    matches = match(mark, Lineage(mark), selectors, records)
    if selectors.empty:
        from dsh_gc.scan.lookups.emptiness import is_empty

        empty = [
            conversation
            for conversation in matches.conversations
            if all(map(is_empty, conversation.sessions))
        ]
        matches = matches._replace(conversations=empty)
    if selectors.unused_forks:
        from dsh_gc.explain.forks import unused_forks

        matches = matches._replace(conversations=unused_forks(mark, matches.conversations))
    if secret := selectors.secret:
        from dsh_gc.explain.searching import is_exact, search
        from dsh_gc.scan.lookups.wanted import wanted_for

        wanted = wanted_for(secret, selectors.match_case)
        found, warnings = search(mark, matches.conversations, wanted, records, watcher)
        loose = {f for f, hits in found.hits.items() if is_unseen and not any(map(is_exact, hits))}
        matches = matches._replace(
            conversations=[
                conversation for conversation in found.hits if conversation not in loose
            ],
            warnings=[*warnings, *matches.warnings],
            search=found,
            loose=[conversation for conversation in found.hits if conversation in loose],
        )
    return matches
