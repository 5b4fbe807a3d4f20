"""`undo` and `trash list`."""

import os
import re

from dsh_gc.api.config import load_settings
from dsh_gc.api.hosts import STOPPED_DSH
from dsh_gc.api.run import Run
from dsh_gc.applying.receipt import save_receipt
from dsh_gc.base.paths import PathLike
from dsh_gc.base.problems import Problem
from dsh_gc.dsh.home import find_home
from dsh_gc.dsh.host import Host
from dsh_gc.dsh.places import find_places
from dsh_gc.model.commands import Command
from dsh_gc.model.places import RUN_ID
from dsh_gc.model.receipt import Receipt
from dsh_gc.model.settings import Settings
from dsh_gc.model.survey import Situation
from dsh_gc.model.trash import Trash
from dsh_gc.model.watcher import Watcher
from dsh_gc.planning.undo import choose_run
from dsh_gc.scan.journals import read_runs
from dsh_gc.scan.scanner import Scanner
from dsh_gc.scan.strays import add_strays
from dsh_gc.scan.trash import read_trash


def undo(
    home: PathLike | None = None,
    run: str | None = None,
    *,
    watcher: Watcher | None = None,
    host: Host = STOPPED_DSH,
) -> Receipt:
    """Put back what a run moved to the trash: by default, the latest run that has any there."""
    settings = load_settings(home, None)
    undoing = Run(Command.UNDO, settings, host, watcher or Watcher())
    with undoing.lock() as situation:
        undoing.receipt.warnings += situation.unusable_journals
        undoing.undo(situation, choose_run(situation.runs, run, _unusable(settings, situation)))
        if undoing.receipt.undone_runs:
            save_receipt(settings.home, undoing.receipt)
    return undoing.receipt


def list_trash(home: PathLike | None) -> tuple[Trash, list[Problem]]:
    """All that is in the trash, and what is wrong there."""
    settings = Settings(home=find_home(home))
    runs, problems = read_runs(settings.home)
    scanner = Scanner(settings, (), Watcher(), lambda: None)
    trash = add_strays(
        read_trash(runs, scanner), settings, find_places(settings.home), scanner, problems
    )
    return trash, [problem.as_warning() for problem in problems]


def _unusable(settings: Settings, situation: Situation) -> set[str]:
    """The runs whose journal is damaged, and those that have a trash and no journal."""
    scanner = Scanner(settings, (), Watcher(), lambda: None)
    strays = add_strays(Trash(situation.runs), settings, situation.places, scanner, []).strays
    damaged = (os.path.basename(one.path).partition(".")[0] for one in situation.unusable_journals)
    return {
        *damaged,
        *(stray.run for stray in strays if re.fullmatch(RUN_ID, stray.run) and not stray.is_shared),
    }
