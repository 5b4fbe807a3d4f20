"""`undo` and `trash list`."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace

from dsh_gc.api.phases.config import load_settings
from dsh_gc.api.phases.hosts import STOPPED_DSH
from dsh_gc.api.phases.run import Run
from dsh_gc.base.errors import Error, UsageError
from dsh_gc.base.messages import Message
from dsh_gc.base.paths import PathLike
from dsh_gc.base.problems import Cause, Problem
from dsh_gc.dsh.config.places import find_places
from dsh_gc.dsh.home import find_home
from dsh_gc.dsh.host import Host
from dsh_gc.execute.records import end_deferrals, save_receipt
from dsh_gc.execute.transfers import discard_transfers
from dsh_gc.journal.receipts import read_receipts
from dsh_gc.journal.runs import read_runs, runs_of_other_homes
from dsh_gc.model.home.nodes import Session
from dsh_gc.model.home.places import RUN_ID
from dsh_gc.model.home.survey import Situation
from dsh_gc.model.runs.commands import Command
from dsh_gc.model.runs.journal import Journal, State
from dsh_gc.model.runs.receipt import Receipt
from dsh_gc.model.runs.trash import RunPart, Trash
from dsh_gc.model.settings import Settings
from dsh_gc.model.watcher import Watcher
from dsh_gc.planning.trash.parts import other_copies, parts_to_bring_back
from dsh_gc.planning.trash.undo import (
    choose_run,
    final_run,
    interrupted,
    noticed,
    require_logs_in_place,
    require_no_final_run,
)
from dsh_gc.scan import survey
from dsh_gc.scan.scanner import Scanner
from dsh_gc.scan.strays import add_strays
from dsh_gc.scan.trash import read_added, read_trash


def undo(
    home: PathLike | None = None,
    run: str | None = None,
    *,
    sessions: Sequence[str] = (),
    watcher: Watcher | None = None,
    host: Host = STOPPED_DSH,
) -> Receipt:
    """Undo a run, by default the latest. With `sessions`, bring back only their conversations."""
    if isinstance(sessions, str):
        raise UsageError(Message("list_needed", name="sessions"))
    settings = load_settings(home, None)
    undoing = Run(Command.UNDO, settings, host, watcher or Watcher())
    with undoing.lock() as situation:
        undoing.receipt.warnings += situation.unusable_journals
        journal = None
        if run is not None:
            journal = choose_run(situation.runs, run, _unusable(settings, situation))
        elif not sessions:
            past = list(read_receipts(settings.home, only_recent=False))
            journal = choose_run(
                noticed(situation.runs, past), None, _unusable(settings, situation)
            )
            final = final_run(journal, situation.runs, past)
            if journal:
                require_no_final_run(final, situation.runs)
            elif final:
                message = Message("only_final_run", run=final)
                undoing.receipt.warnings.append(Problem(Cause.WARNING, settings.home, message))
        if sessions or (journal and journal.command.brings_logs):
            _undo_by_conversation(undoing, situation, journal, sessions, host)
        else:
            require_logs_in_place(journal, situation.runs)
            undoing.undo(situation, journal)
        end_deferrals(settings.home, undoing.receipt.restored)
        if undoing.receipt.undone_runs and not undoing.receipt.plan:
            save_receipt(settings.home, undoing.receipt)
    return undoing.receipt


def recover(home: PathLike | None, *, host: Host = STOPPED_DSH) -> Receipt:
    """Clear up after a kill. If no run was interrupted, not even the lock is taken."""
    settings = Settings(home=find_home(home))
    run = Run(Command.UNDO, settings, host, Watcher())
    discard_transfers()
    if interrupted(read_runs(settings.home)[0]):
        with run.lock() as situation:
            run.undo(situation, None)
            save_receipt(settings.home, run.receipt)
    return run.receipt


def _undo_by_conversation(
    run: Run, situation: Situation, journal: Journal | None, sessions: Sequence[str], host: Host
) -> None:
    run.require_dsh_stopped(situation)
    mark = run.mark(run.recover(situation, interrupted(situation.runs)))
    if journal:  # recovery may have changed it, or put it all back
        found = (one.journal for one in mark.survey.trash.runs if one.journal.run == journal.run)
        if not (journal := next(found, None)):
            return
    if journal and not sessions:
        parts = [RunPart(journal, frozenset(one.id for one in journal.conversations))]
    else:
        parts, in_place = parts_to_bring_back(mark, sessions, journal)
        if not run.receipt.restored:  # recovery may have brought it back just now
            run.receipt.warnings += in_place
    for part in parts:
        require_logs_in_place(part.journal.part(part.ids), mark.survey.trash.runs)
        if part.journal.state == State.EXPIRING:
            raise Error(Message("run_partly_deleted", run=part.journal.run))
    if parts and parts[0].journal.command.brings_logs:
        from dsh_gc.api.importing import undo_import

        undo_import(run, mark, parts[0], host)
    else:
        run.receipt.warnings += other_copies(mark, parts)
        run.undo_parts(mark, parts)


def list_trash(home: PathLike | None) -> tuple[Trash, list[Session], list[Problem]]:
    """All that is in the trash, the sessions that its runs added to, and what is wrong there."""
    settings = Settings(home=find_home(home))
    runs, problems = read_runs(settings.home)
    scanner = Scanner(settings, (), Watcher(), lambda: None)
    places, trash = find_places(settings.home), read_trash(runs, scanner)
    trash = add_strays(trash, runs_of_other_homes(places), settings, places, scanner, problems)
    trash = replace(trash, now=survey.clock())
    return trash, read_added(runs, scanner), [problem.as_warning() for problem in problems]


def _unusable(settings: Settings, situation: Situation) -> set[str]:
    """The runs whose journal is damaged, and those that have a trash and no journal."""
    scanner = Scanner(settings, (), Watcher(), lambda: None)
    trash, of_others = Trash(situation.runs), situation.runs_of_others
    strays = add_strays(trash, of_others, settings, situation.places, scanner, []).strays
    damaged = (os.path.basename(one.path).partition(".")[0] for one in situation.unusable_journals)
    return {
        *damaged,
        *(stray.run for stray in strays if re.fullmatch(RUN_ID, stray.run) and not stray.is_shared),
    }
