"""Runs that no command makes yet, taken through the path that every command takes."""

from hashlib import sha256

import dsh_gc
from dsh_gc.api.phases.config import load_settings
from dsh_gc.api.phases.hosts import STOPPED_DSH
from dsh_gc.api.phases.run import Run
from dsh_gc.base.filesystem import absolute, describe
from dsh_gc.model.kinds import Kind
from dsh_gc.model.runs.commands import Command
from dsh_gc.model.runs.plan import Plan
from dsh_gc.model.runs.sources import Content, Source
from dsh_gc.model.runs.steps import Append, ConversationPart, Create, Replace


def new_file(kind, path, source):
    digest = sha256(source.read_bytes()).hexdigest()
    return Create(absolute(path), Kind(kind), digest, 0o600, Source(str(source)))


def appended(log, content):
    return Append(absolute(log), log.stat().st_size, content)


def replaced(log, source):
    old, new = describe(absolute(log)), source.read_bytes()
    return Replace(
        old.path,
        Kind.EARLIER_LOG,
        old.size,
        (old,),
        target=old.path,
        old=Content(sha256(log.read_bytes()).hexdigest(), old.size),
        new=Content(sha256(new).hexdigest(), len(new)),
        source=Source(str(source)),
    )


def conversation(id, *paths):
    return ConversationPart(id, None, frozenset([id]), frozenset(map(absolute, paths)))


def apply_additions(home, watcher=None, new_files=(), appends=(), conversations=()):
    return apply_steps(home, [*new_files, *appends], watcher, conversations, Command.REPAIR)


def apply_steps(home, steps, watcher=None, conversations=(), command=Command.SWEEP):
    run = Run(command, load_settings(home, None), STOPPED_DSH, watcher or dsh_gc.Watcher())
    with run.marked(None) as mark:
        run.apply(Plan(command=command, mark=mark, steps=steps, conversations=conversations))
    return run.receipt


def undo_one(home, id, run=None):
    return dsh_gc.undo(home, run, sessions=[id])
