"""Taking stock of the store: a node for each file, and the same node while it is unchanged."""

import math
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from contextlib import ExitStack, contextmanager
from functools import cache
from itertools import chain
from typing import Any

from dsh_gc.base.files import File
from dsh_gc.base.threads import can_fork
from dsh_gc.dsh.store import Listing, is_large, list_store
from dsh_gc.model.home.nodes import FileObject, Findings, Image, Link, OldVariant, Variant
from dsh_gc.model.home.places import Places
from dsh_gc.model.home.references import Attached
from dsh_gc.model.home.rows import Row, Shelf
from dsh_gc.model.home.survey import Stock, Store
from dsh_gc.scan.aside import aside


class Stocktaking:
    """Other processes list a large store, while this one lists and reads the logs."""

    def __init__(self, places: Places, earlier: Store, meanwhile: Callable[[], object]) -> None:
        self._places, self._earlier, self._meanwhile = places, earlier, meanwhile
        self._halves, self._began = list_store(places), math.inf
        self._store: Store | None = None

    @contextmanager
    def shared(self, jobs: int) -> Iterator[None]:
        """Without a fork, a new process would need longer to load than most listings take."""
        with ExitStack() as helpers:
            if can_fork() and jobs > 1 and is_large(self._places):
                self._began = time.time_ns()
                self._halves = [helpers.enter_context(aside(half)) for half in self._halves]
            yield

    def collect(self) -> Store:
        if self._store is None:
            self._meanwhile()
            self._began = min(self._began, time.time_ns())
            self._store = stocked(self._halves, self._earlier)
        return self._store

    def after(
        self, roots: Iterable[File], grown: Set[str], findings: Mapping[str, Findings]
    ) -> Store:
        """A log that was written meanwhile may name a file that came too late to be listed."""
        store, now = self.collect(), time.time_ns()
        late = grown | {one.path for one in roots if self._began < one.changed < now}
        read = filter(None, map(findings.get, late))
        if _lacks_any(store, (one for found in read for one in found.attached)):
            return stocked(list_store(self._places), store)
        return store


def _lacks_any(store: Store, references: Iterable[Attached]) -> bool:
    wanted = set[tuple[object, str]]()
    for one in references:
        wanted.add((Image if one.is_image or not one.name else FileObject, one.digest))
        if one.name and not one.is_image:
            wanted.add((one.name, one.digest))
    if wanted:
        wanted.difference_update((type(one), one.digest) for one in store.objects)
        wanted.difference_update((one.name, one.digest) for one in store.links)
    return bool(wanted)


def stocked(listings: Iterable[Listing], earlier: Store) -> Store:
    store, known = Store(), dict(earlier.stocks)
    numbers = list[int]()  # all shelves share them, to save memory
    lists: dict[type, Any] = dict.fromkeys((Variant, OldVariant), store.variants)
    lists[Link] = store.links
    for part in chain.from_iterable(listings):
        if isinstance(part, Store):
            store.staging += part.staging
            store.unmanaged |= part.unmanaged
            store.problems += part.problems
            continue
        kind, shelf = part
        numbers += range(len(numbers), count := len(shelf.sizes))
        fingerprint, stock = shelf.fingerprint(), known.pop((kind, shelf.folder), None)
        if not stock:
            stock = Stock(fingerprint, list(map(kind, [shelf] * count, numbers)))
        elif stock.fingerprint != fingerprint:
            stock = Stock(fingerprint, _restocked(kind, shelf, stock.rows))
        store.stocks[kind, shelf.folder] = stock
        lists.get(kind, store.objects).extend(stock.rows)
    return store


def _restocked(kind: type[Row], shelf: Shelf, earlier: Sequence[Row]) -> list[Row]:
    """What has changed goes on a small shelf, so that the folder is not in memory twice."""
    facts = cache(Shelf.facts)
    known = {facts(row.shelf)[row.number]: row for row in earlier}
    rows = list(map(known.get, shelf.facts()))
    small = shelf.only([number for number, row in enumerate(rows) if not row])
    new = (kind(small, number) for number in range(len(small.sizes)))
    return [row or next(new) for row in rows]
