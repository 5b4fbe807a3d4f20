"""Which conversations fit, for `list`, `purge` and `export` alike."""

from dsh_gc.mark.families import Lineage
from dsh_gc.model.host import CacheRecords
from dsh_gc.model.mark import Mark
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
        from dsh_gc.scan.emptiness import is_empty

        empty = [family for family in matches.families if all(map(is_empty, family.sessions))]
        matches = matches._replace(families=empty)
    if selectors.containing:
        from dsh_gc.explain.searching import is_exact, search
        from dsh_gc.scan.texts import Wanted

        wanted = Wanted(selectors.containing, selectors.match_case)
        found, warnings = search(mark, matches.families, wanted, records, watcher)
        loose = {f for f, hits in found.hits.items() if is_unseen and not any(map(is_exact, hits))}
        matches = matches._replace(
            families=[family for family in found.hits if family not in loose],
            warnings=[*warnings, *matches.warnings],
            search=found,
            loose=[family for family in found.hits if family in loose],
        )
    return matches
