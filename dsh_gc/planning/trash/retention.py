"""What leaves the trash for good, and what is spared. Expiry and emptying both go by this."""

from collections.abc import Container, Iterable, Iterator, Sequence, Set
from dataclasses import replace
from typing import NamedTuple

from dsh_gc.base.messages import Message
from dsh_gc.base.problems import Cause, Problem
from dsh_gc.dsh.names import session_at
from dsh_gc.mark.graph import reach
from dsh_gc.mark.verdicts import wanted_by
from dsh_gc.model.home.graph import STRONG
from dsh_gc.model.home.mark import Mark
from dsh_gc.model.home.nodes import Attachment, Link, Node, Session
from dsh_gc.model.kinds import Kind, Trait
from dsh_gc.model.runs.commands import Command
from dsh_gc.model.runs.journal import Journal
from dsh_gc.model.runs.steps import ConversationPart, Move, Step, Trashing
from dsh_gc.model.runs.trash import RunPart, SoleCopies, TrashedRun
from dsh_gc.model.runs.trash_steps import Erase, Expire, PutBack


class Disposal(NamedTuple):
    steps: Sequence[Step] = ()
    spared: Sequence[Problem] = ()
    sessions: Sequence[Session] = ()  # all that the steps delete


class _Choice(NamedTuple):
    erase: Erase
    is_all: bool  # nothing of the run is to stay


def due(mark: Mark) -> list[TrashedRun]:
    """The runs whose time in the trash is up. A sandbox may be hiding a part of one."""
    survey = mark.survey
    is_hidden = survey.running and survey.running.is_hidden
    runs = (run for run in survey.trash.runs if run.journal.is_due(survey.now))
    return [run for run in runs if not (is_hidden and run.lost)]


def dispose_of(
    mark: Mark, runs: Sequence[TrashedRun], sole: SoleCopies, named: Sequence[RunPart] = ()
) -> Disposal:
    """Delete these runs, and the conversations that the user has `named`."""
    if not (runs or named):
        return Disposal()
    trash, parts = mark.survey.trash, {part.journal.run: part for part in named}
    whole = {run.journal.run for run in runs}
    chosen = [run for run in trash.runs if run.journal.run in {*whole, *parts}]
    assumed = {session.path for session in trash.sessions}
    while True:  # a session that is spared may need what another has
        chooser = _Chooser(mark, sole, whole, assumed)
        choices = [chooser.choose(run, parts.get(run.journal.run)) for run in chosen]
        going = {item.trashed for one in choices for item in one.erase.items}
        if assumed <= going or not sole:
            break
        assumed &= going
    staying = [session for session in trash.sessions if session.path not in going]
    needed = dict(_still_needed(mark, sole, staying, going))
    going -= needed.keys()
    # What other conversations in the trash need of all that is put back first.
    wanted = wanted_by(mark.survey, mark.graph, staying) if staying else []
    steps: list[Step] = [PutBack(*one) for one in wanted if one.item.trashed in going]
    for erase, is_all in choices:
        items = [item for item in erase.items if item.trashed in going]
        if is_all and len(items) == len(erase.items):
            steps.append(Expire(erase.journal))
        elif items or erase.ids:
            steps.append(replace(erase, items=items))
    return Disposal(
        steps,
        [*chooser.spared, *dict.fromkeys(needed.values())],
        [session for session in trash.sessions if session.path in going],
    )


def _still_needed(
    mark: Mark, sole: SoleCopies, staying: Sequence[Session], going: set[str]
) -> Iterator[tuple[str, Problem]]:
    """The files whose bytes some conversation needs, and that the home does not have whole."""
    reached = reach(mark.graph, [*mark.roots, *staying], STRONG) if sole else set()
    for node, (_, item) in mark.survey.trash.stored.items():
        if item.trashed in going and not reached.isdisjoint(sole.get(node, ())):
            is_attachment = isinstance(node, Attachment)
            why = Message("only_sound_copy") if is_attachment else Message("copy_differs")
            yield item.trashed, Problem(Cause.WARNING, item.path, why)


class _Chooser:
    def __init__(self, mark: Mark, sole: SoleCopies, whole: Set[str], going: Set[str]) -> None:
        self._mark, self._sole, self._whole, survey = mark, sole, whole, mark.survey
        self._going = going  # the sessions that are taken to be deleted, by their paths
        self._is_damaged = any(problem.is_damage for problem in mark.refusals)
        self._listed = {one.id: one for one in survey.sessions if one.listed}
        # The sessions that are back, and whose pins or tasks are still in a journal.
        self._waiting = {
            id: run for id, run in survey.trash.awaiting_entries.items() if id in self._listed
        }
        self._trashed = {session.path: session for session in survey.trash.sessions}
        self.spared: list[Problem] = []

    def choose(self, run: TrashedRun, named: RunPart | None) -> _Choice:
        journal, is_whole = run.journal, run.journal.run in self._whole
        ids = frozenset(self._conversations(run, named.ids if named else ()))
        others = [one for one in journal.conversations if one.id not in ids]
        # Also those that an erasure deleted before it was killed.
        items = {item.path: item for item in (*run.items, *run.lost)}
        going = set(items) if is_whole else _own(items.values(), journal, ids) & items.keys()
        going.difference_update(*(one.paths for one in others))
        going.update(item.path for item in run.items if named and item.trashed in named.logs)
        stored = [item for item in run.items if item.path in going and _is_referenced(item)]
        if self._is_damaged and stored:
            self.spared += self._damage([min(stored, key=lambda item: item.path)])
            going.difference_update(item.path for item in stored)
        elif others:
            going |= self._names_of_theirs(items.values(), ids)
        is_all = (
            bool(is_whole or (ids and journal.command is not Command.TIDY))  # that has garbage too
            and not others
            and (len(going) == len(items) or not self._is_damaged)
        )
        chosen = [item for item in items.values() if is_all or item.path in going]
        return _Choice(Erase(journal, ids, chosen), is_all)

    def _conversations(self, run: TrashedRun, named: Container[str]) -> Iterator[str]:
        """Those that may go. One that the user has named is spared only for the sake of others."""
        present, kin = {item.path: item for item in run.items}, self._kin_in_place(run)
        waiting = {id for id, name in self._waiting.items() if name == run.journal.run}
        for one in run.journal.conversations:
            if one.id in named or run.journal.run in self._whole:
                own = [present[path] for path in sorted(one.paths & present.keys())]
                reasons = list(self._lacks(own))
                if one.id not in named:
                    reasons += (*self._damage(own), *self._life(run, one, own, kin))
                self.spared += reasons[:1]
                if not reasons and (one.id in named or waiting.isdisjoint(one.sessions)):
                    yield one.id

    def _names_of_theirs(self, items: Iterable[Trashing], ids: Set[str]) -> set[str]:
        """Of a file that stays for another conversation, the names that only these gave it."""
        trash = self._mark.survey.trash
        sessions = set(self._sessions_among(items))
        theirs = {
            one for head in sessions if head.id in ids for one in trash.conversation(head).sessions
        }
        reached: set[Node] = reach(self._mark.graph, theirs, STRONG)
        reached -= reach(self._mark.graph, sessions - theirs, STRONG)
        return {
            trash.stored[n].item.path for n in reached if isinstance(n, Link) and n in trash.stored
        }

    def _damage(self, items: Iterable[Trashing]) -> Iterator[Problem]:
        for item in filter(_is_referenced, items) if self._is_damaged else ():
            yield Problem(Cause.WARNING, item.trashed, Message("damage_may_need_it"))

    def _lacks(self, items: Sequence[Trashing]) -> Iterator[Problem]:
        """What others need, and have only in the folder of one of these sessions."""
        for session in self._sessions_among(items):
            if not all(map(self._goes, self._sole.get(session.path, ()))):
                yield Problem(Cause.WARNING, session.path, Message("has_lost_attachment"))

    def _goes(self, node: Node) -> bool:
        return isinstance(node, Session) and node.path in self._going

    def _life(
        self,
        run: TrashedRun,
        conversation: ConversationPart,
        items: Sequence[Trashing],
        kin: set[str],
    ) -> Iterator[Problem]:
        """What a conversation that is in DSH's list still has only here."""
        sessions = self._sessions_among(items)
        in_place = conversation.sessions & self._listed.keys()
        is_live = in_place or not kin.isdisjoint(conversation.sessions)
        part = Message("part_of_live", run=run.journal.run)
        for session in sessions:
            if not all(map(self._goes, self._sole.get(session, ()))):
                why = Message("only_sound_log", run=run.journal.run)
                why = Message("only_sound_earlier_log") if session.is_earlier_log else why
                yield Problem(Cause.WARNING, session.path, why)
            elif is_live and session.id not in in_place and not session.is_earlier_log:
                yield Problem(Cause.WARNING, session.path, part)
        if in_place.difference(session.id for session in sessions):  # so an undo brought it back
            written = (item for item in items if item.kind == Kind.WRITTEN_FILE)
            yield from (Problem(Cause.WARNING, item.path, part) for item in written)

    def _kin_in_place(self, run: TrashedRun) -> set[str]:
        """Its sessions whose parent or subagent was to come back with them, and did.

        A subagent that was purged by itself has a parent in place too, and is meant to go.
        """
        moved = {
            session_at(item.path) for item in run.journal.of(Move) if item.kind == Kind.SESSION
        }
        back = self._listed.keys() if run.journal.is_stuck else self._listed.keys() & moved
        sessions = self._sessions_among(run.items)
        children = {one.id for one in sessions if one.is_subagent and one.parent in back}
        subagents = (self._listed[id] for id in back if self._listed[id].is_subagent)
        return children | {one.parent or "" for one in subagents}

    def _sessions_among(self, items: Iterable[Trashing]) -> list[Session]:
        return [self._trashed[one.trashed] for one in items if one.trashed in self._trashed]


def _own(items: Iterable[Trashing], journal: Journal, ids: Set[str]) -> set[str]:
    """A cached copy that is nobody's may be of their image, and is never missed."""
    variants = {item.path for item in items if item.kind is Kind.VARIANT and ids}
    return variants.union(*(one.paths for one in journal.conversations if one.id in ids))


def _is_referenced(item: Trashing) -> bool:
    return Trait.REFERENCED in item.kind.traits
