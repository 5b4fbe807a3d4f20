"""Which conversations the rules of a policy take, and which they never may."""

from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence, Set
from datetime import timedelta
from typing import NamedTuple

from dsh_gc.base.files import File, total_size
from dsh_gc.mark.graph import reach
from dsh_gc.mark.lineage import own_files
from dsh_gc.mark.shrinkable import let_go
from dsh_gc.model import margins
from dsh_gc.model.answers.shrinks import Needs
from dsh_gc.model.answers.tidying import Guard, Past, Size
from dsh_gc.model.home.conversations import Conversation, members
from dsh_gc.model.home.host import CacheRecords
from dsh_gc.model.home.mark import Mark, Tally
from dsh_gc.model.home.nodes import Node, Session, Stored
from dsh_gc.model.policy import Rule
from dsh_gc.planning.shrinking import oldest


class Trial(NamedTuple):
    """What shrinking some conversations together would do."""

    gains: Mapping[Conversation, int]  # of each that gets smaller, the oldest first
    going: Set[Node]
    needs: Mapping[Session, Needs]


Trying = Callable[[Sequence[Conversation]], Trial]


class Choice(NamedTuple):
    deleted: dict[Conversation, Rule]
    shrunk: dict[Conversation, Rule]
    in_the_way: Mapping[Guard, Tally] = {}  # of `max-size`, if that cannot be reached


class Rules:
    def __init__(
        self,
        mark: Mark,
        past: Past,
        records: CacheRecords,
        conversations: Iterable[Conversation],
        fit: Collection[Conversation],
    ) -> None:
        """`fit` are those that a purge by selectors may take."""
        self._mark, self._past, self._records, self._fit = mark, past, records, set(fit)
        self._policy = mark.survey.settings.policy
        self._all = sorted(conversations, key=lambda one: (one.last_event or 0, one.head.id))

    def choose(self, trying: Trying) -> Choice:
        policy = self._policy
        deleted = {one: rule for one in self._all if (rule := self._deleting_rule(one))}
        staying = [one for one in self._all if one not in deleted]
        idle = [one for one in staying if self._is_idle(one, policy.shrink_after)]
        choice = Choice(deleted, dict.fromkeys(self._with_more_to_give(idle), Rule.SHRINK_AFTER))
        if policy.max_size and self._size(staying) > policy.max_size:
            return self._within(policy.max_size, staying, choice, trying)
        return choice

    def sizes(self, choice: Choice, gain: int) -> Size | None:
        if not self._policy.max_size:
            return None
        after = self._size(one for one in self._all if one not in choice.deleted) - gain
        return Size(self._size(self._all), after, choice.in_the_way)

    def _size(self, conversations: Iterable[Conversation]) -> int:
        """With every file that they need, and each file once."""
        mark, sessions = self._mark, members(list(conversations))
        stored = self._files(reach(mark.graph, sessions, mark.strong))
        return total_size([*own_files(sessions, self._records), *stored])

    def _within(
        self, most: int, staying: list[Conversation], choice: Choice, trying: Trying
    ) -> Choice:
        """Shrink from the oldest on until it fits. If all will not do, also delete likewise."""
        guards = {one: self._guard(one, margins.RETURNED) for one in staying}
        free = [one for one in staying if not guards[one]]
        trial = trying(list(dict.fromkeys([*choice.shrunk, *self._with_more_to_give(free)])))
        gains = trial.gains

        def fits_without(count: int) -> bool:
            left = set(staying).difference(free[:count])
            return self._lasting_size(left, trial) - sum(gains.get(one, 0) for one in left) <= most

        count = bisect_left(range(len(free) + 1), True, key=fits_without)
        shrunk = [one for one in gains if one not in choice.shrunk]
        if count == 0:
            excess = self._lasting_size(set(staying), trial) - most
            excess -= sum(gains.get(one, 0) for one in choice.shrunk)
            shrunk = oldest({one: gains[one] for one in shrunk}, excess)
        is_out_of_reach = count > len(free)
        deleted = dict.fromkeys(() if is_out_of_reach else free[:count], Rule.MAX_SIZE)
        shrinking = dict.fromkeys(shrunk, Rule.MAX_SIZE) | choice.shrunk
        return Choice(
            choice.deleted | deleted,
            {one: rule for one, rule in shrinking.items() if one not in deleted},
            self._tallies(guards) if is_out_of_reach else {},
        )

    def _lasting_size(self, left: Set[Conversation], trial: Trial) -> int:
        """Less what a fork can give up once its deleted source has left the trash."""
        graph, strong = self._mark.graph, self._mark.strong
        sessions = set(members(list(left)))
        gone = [*self._mark.survey.trash.purged, *set(members(self._all)).difference(sessions)]
        needs = {session: own for session, own in trial.needs.items() if session in sessions}
        later = let_go(self._mark, needs) & reach(graph, gone, strong)
        later -= {*trial.going, *reach(graph, sessions.difference(needs), strong)}
        return self._size(left) - total_size(self._files(later))

    def _files(self, nodes: Iterable[Node]) -> Iterator[File]:
        trashed = self._mark.survey.trash.stored
        return (one.file for one in nodes if isinstance(one, Stored) and one not in trashed)

    def _tallies(self, guards: Mapping[Conversation, Guard | None]) -> dict[Guard, Tally]:
        groups = {guard: [one for one in guards if guards[one] is guard] for guard in Guard}
        return {guard: Tally(len(some), self._size(some)) for guard, some in groups.items() if some}

    def _deleting_rule(self, conversation: Conversation) -> Rule | None:
        is_archived = conversation.head.id in self._mark.survey.tags.archived
        if is_archived and self._is_idle(conversation, self._policy.archived_after):
            return Rule.ARCHIVED_AFTER
        return Rule.OLDER_THAN if self._is_idle(conversation, self._policy.older_than) else None

    def _is_idle(self, conversation: Conversation, span: timedelta | None) -> bool:
        if not span or self._guard(conversation, span):
            return False
        return self._past.rules_clock.has_passed(span, since=conversation.last_event or 0)

    def _guard(self, conversation: Conversation, respite: timedelta) -> Guard | None:
        """`respite` is how long this rule leaves alone what the user has brought back."""
        survey, ids = self._mark.survey, conversation.ids
        memory, clock = self._past.memory, self._past.rules_clock
        if ids & survey.tags.pinned:
            return Guard.PINNED
        if ids & survey.tags.scheduled:
            return Guard.SCHEDULED
        if survey.live and (ids & survey.live.open or ids & survey.live.busy):
            return Guard.OPEN
        if conversation not in self._fit or conversation.last_event is None:
            return Guard.UNFIT
        if not clock.has_passed(margins.RECENT, since=conversation.last_event):
            return Guard.RECENT
        returned = max(memory.all_returned, *(memory.returned.get(id, 0) for id in ids))
        return Guard.RETURNED if returned and not clock.has_passed(respite, returned) else None

    def _with_more_to_give(self, some: Iterable[Conversation]) -> list[Conversation]:
        """Finding that out takes a reading of all its logs, so it is not done every day."""
        done = self._past.memory.shrunk
        return [one for one in some if done.get(one.head.id) != one.last_event]

    def needs_yes(self, taken: int) -> bool:
        return taken > margins.FEW and taken > len(self._all) / 2
