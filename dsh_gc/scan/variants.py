"""Finding the image that each variant was made from, without trying any pair twice."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from functools import partial
from itertools import chain

from blake3 import blake3

from dsh_gc.dsh.variants import measure_image, possible_names, sent_to_deepseek
from dsh_gc.model.home.memory import Placement
from dsh_gc.model.home.nodes import Findings, Image, OldVariant
from dsh_gc.model.home.references import Attached, pack_digests, split_digests, unpack_digests
from dsh_gc.model.home.survey import Store


def place_variants(
    store: Store, findings: Sequence[Findings], home: str, earlier: Placement
) -> tuple[dict[str, str], Placement]:
    """The sources among the images that anything refers to, and what the next survey can reuse."""
    if not store.variants:
        return {}, Placement()
    listed = dict(sent_to_deepseek(home))
    basis = _basis(store, findings, listed)
    placement = earlier if basis == earlier.basis else _place(store, findings, listed, earlier)
    unused = set(unpack_digests(placement.unused))
    ids = {node.id for node in store.variants} if listed else ()
    pairs = chain(_proven(placement), ((id, one) for id, one in listed.items() if id in ids))
    sources = {id: source for id, source in dict(pairs).items() if source not in unused}
    return sources, placement._replace(basis=basis)


def _basis(store: Store, findings: Iterable[Findings], listed: Mapping[str, str]) -> bytes:
    """A digest of all that a placement is worked out from."""
    hasher = blake3(ascii(listed).encode())
    for (kind, _), stock in store.stocks.items():
        hasher.update(kind.__name__.encode() + stock.fingerprint)
    for found in findings:
        if found.attached or found.mentioned:
            hasher.update(found.attached.fingerprint() + blake3(found.mentioned).digest())
    return hasher.digest()


def _proven(placement: Placement) -> Iterator[tuple[str, str]]:
    return zip(unpack_digests(placement.placed), unpack_digests(placement.sources), strict=True)


def _place(
    store: Store, findings: Sequence[Findings], listed: Mapping[str, str], earlier: Placement
) -> Placement:
    unplaced = {node.id for node in store.variants}
    proven = {id: source for id, source in _proven(earlier) if id in unplaced}
    listed = {id: source for id, source in listed.items() if id in unplaced}
    unplaced.difference_update(proven, listed)

    has_old_place = any(isinstance(node, OldVariant) for node in store.variants)
    tried = set(split_digests(earlier.tried if has_old_place <= earlier.has_old_place else b""))
    new = unplaced.difference(unpack_digests(earlier.unplaced))
    candidates = dict(_candidates(store, findings)) if unplaced else {}
    for key in sorted(candidates, key=tried.__contains__):  # a new variant is mostly of a new image
        for image in candidates[key]() if (new if key in tried else unplaced) else ():
            for name in unplaced.intersection(possible_names(image, has_old_place)):
                proven[name] = image.digest
                unplaced.remove(name)
                new.discard(name)

    sources = {*proven.values(), *listed.values()}
    return Placement(
        pack_digests(proven),
        pack_digests(proven.values()),
        pack_digests(sorted(unplaced)),
        pack_digests(sorted(sources - _stored_and_named(sources, store, findings))),
        b"".join(sorted(candidates)),
        has_old_place,
    )


def _candidates(
    store: Store, findings: Sequence[Findings]
) -> Iterator[tuple[bytes, Callable[[], Iterable[Attached]]]]:
    """Each with a key that changes with it. Where a log tells no size, the image is opened."""
    unsized: set[str] = set()
    for found in findings:
        if found.attached:
            yield found.attached.fingerprint(), found.attached.__iter__
        unsized.update(found.mentions(), found.attached.other_digests())
    for node in store.objects:
        if isinstance(node, Image) and node.digest in unsized:
            yield blake3(ascii(node.file).encode()).digest(), partial(_measured, node)


def _measured(node: Image) -> list[Attached]:
    return [Attached(node.digest, "", True, measure_image(node.file.path), node.size)]


def _stored_and_named(digests: Set[str], store: Store, findings: Iterable[Findings]) -> Set[str]:
    unnamed = set(digests)
    for found in findings:
        if found.attached or found.mentioned:
            unnamed.difference_update(found.attached.digests(), found.mentions())
    stored = (node.digest for node in store.objects if isinstance(node, Image))
    return set(filter(digests.__contains__, stored)) - unnamed
