"""The distinct matches of a secret, for a preview to list."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from dsh_gc.model.answers.hits import Place
from dsh_gc.model.answers.redactions import Match
from dsh_gc.model.keys import Keys, kind_at
from dsh_gc.model.secrets import ANCHOR, Known, excerpt
from dsh_gc.rewrite.redaction.eraser import Met, as_title

_AROUND = 600


@dataclass
class _Found:
    first: Met  # with only the text near it
    spellings: set[str]  # itself, and what is left of it where it was cut
    places: dict[Place, None] = field(default_factory=dict)
    is_whole: bool = False


class Matches:
    def __init__(self) -> None:
        self._found: dict[str, _Found] = {}

    def add(self, place: Place, met: Met) -> None:
        if met.match not in self._found:
            first, (start, end) = max(met.span[0] - _AROUND, 0), met.span
            near = met._replace(
                text=met.text[first : end + _AROUND], span=(start - first, end - first)
            )
            self._found[met.match] = _Found(near, {met.match})
        self._found[met.match].places[place] = None
        self._found[met.match].is_whole |= not met.may_be_cut_short

    def settle(self) -> list[str]:
        """All of them. What a title has left of one is no match of its own."""
        whole: dict[str, list[str]] = {}
        for match in (one for one, found in self._found.items() if found.is_whole):
            whole.setdefault(match[:ANCHOR], []).append(match)
        for start in [one for one, found in self._found.items() if not found.is_whole]:
            if longer := next(
                (m for m in whole.get(start[:ANCHOR], ()) if m.startswith(start)), None
            ):
                self._found[longer].spellings.add(start)
                self._found[longer].places |= self._found.pop(start).places
        return list(self._found)

    def add_piece(self, chosen: Sequence[str], place: Place, met: Met) -> None:
        """Afterwards, for a place that has only a part of one, or has it without its label."""
        pieces = map(as_title, (met.match, met.text[slice(*met.span)]))
        owners = (one for piece in pieces for one in chosen if piece in as_title(one))
        owner = met.match if met.match in self._found else next(owners, met.match)
        self.add(place, met._replace(match=owner))

    def spellings(self, matches: Sequence[str]) -> frozenset[str]:
        return frozenset().union(*(self._found[one].spellings for one in matches))

    def listed(self, secret: Known, spared: frozenset[str]) -> list[Match]:
        return [
            Match(
                number,
                excerpt(one.first.text, one.first.span, secret),
                len(match),
                kind_at(one.first.text, one.first.span[0]) if secret.sought is Keys.ANY else None,
                list(one.places),
                match not in spared,
            )
            for number, (match, one) in enumerate(self._found.items(), 1)
        ]
