"""`undo` and `trash list`."""

from dsh_gc.api.config import load_settings
from dsh_gc.api.hosts import STOPPED_DSH
from dsh_gc.api.run import Run
from dsh_gc.applying.receipt import save_receipt
from dsh_gc.base.paths import PathLike
from dsh_gc.base.problems import Problem
from dsh_gc.dsh.home import find_home
from dsh_gc.dsh.host import Host
from dsh_gc.model.commands import Command
from dsh_gc.model.receipt import Receipt
from dsh_gc.model.trash import TrashedRun
from dsh_gc.model.watcher import Watcher
from dsh_gc.planning.undo import choose_run
from dsh_gc.scan.journals import read_runs, require_listed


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
        undoing.undo(situation, choose_run(situation.runs, run))
        if undoing.receipt.undone_runs:
            save_receipt(settings.home, undoing.receipt)
    return undoing.receipt


def list_trash(home: PathLike | None) -> tuple[list[TrashedRun], list[Problem]]:
    """Every run that still has a trash, oldest first, and the journals that cannot be used."""
    runs, problems = read_runs(find_home(home))
    require_listed(runs)
    return runs, problems
