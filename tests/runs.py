"""Runs that no command makes yet, taken through the path that every command takes."""

from hashlib import sha256

import dsh_gc
from dsh_gc.api.phases.config import load_settings
from dsh_gc.api.phases.hosts import STOPPED_DSH
from dsh_gc.api.phases.run import Run
from dsh_gc.base.filesystem import absolute
from dsh_gc.model.runs.commands import Command
from dsh_gc.model.runs.journal import Append, ConversationItems, Creation
from dsh_gc.model.runs.plan import NewFile, Plan, Source
from dsh_gc.planning.trash.undo import interrupted


def new_file(kind, path, source):
    digest = sha256(source.read_bytes()).hexdigest()
    return NewFile(Creation(kind, absolute(path), digest, 0o600), Source(str(source)))


def appended(log, content):
    return Append(absolute(log), log.stat().st_size, content)


def conversation(id, *paths):
    return ConversationItems(id, None, frozenset([id]), frozenset(map(absolute, paths)))


def _run(command, home, watcher=None):
    return Run(command, load_settings(home, None), STOPPED_DSH, watcher or dsh_gc.Watcher())


def apply_additions(home, watcher=None, **additions):
    run = _run(Command.REPAIR, home, watcher)
    with run.lock() as situation:
        mark = run.mark(run.recover(situation, interrupted(situation.runs)))
        run.apply(Plan(command=Command.REPAIR, mark=mark, refusals=(), **additions))
    return run.receipt


def undo_one(home, id, run=None):
    return dsh_gc.undo(home, run, sessions=[id])
