"""Homes of a few one-letter nodes, which are on no disk.

    survey("A attaches x", "A spills s", "s mentions y", unused="z")

A to P are sessions, R is any other root, s to u are spill files, v is a variant, w a staging file,
and x to z are images. f and g are file objects, and `f1` is a link of f.
"""

import os
import re
from hashlib import sha256

from dsh_gc.base.files import File
from dsh_gc.mark.lineage import Lineage
from dsh_gc.mark.verdicts import mark_survey
from dsh_gc.model.home import nodes
from dsh_gc.model.home.host import SessionEntries, SessionTags
from dsh_gc.model.home.places import Places
from dsh_gc.model.home.references import Attached, AttachedSet
from dsh_gc.model.home.survey import Store, Survey
from dsh_gc.model.home.written import Workspaces
from dsh_gc.model.runs.commands import Command
from dsh_gc.model.runs.journal import Journal, State
from dsh_gc.model.runs.steps import Move
from dsh_gc.model.runs.trash import Trash, Trashed, TrashedRun
from dsh_gc.model.settings import Purge, Settings
from dsh_gc.planning.matching import match
from dsh_gc.planning.purge import plan_purge
from dsh_gc.planning.selection import select

HOME = os.sep + "home"
HOUR = 3600 * 10**9
NOW = 1000 * HOUR


def path(name):
    return HOME + os.sep + name


def name_of(node):
    where = node.path if isinstance(node, nodes.Root) else node.file.path
    return os.path.basename(where)


def names(found):
    return " ".join(sorted(map(name_of, found)))


def run(name="run", state=State.KEPT, until=NOW + HOUR, ignore_mentions=False):
    journal = Journal(
        home=HOME,
        run=name,
        state=state,
        command=Command.SWEEP,
        time=0,
        keep_until=until,
        ignore_mentions=ignore_mentions,
    )
    return TrashedRun(journal, (), None)


def survey(
    *facts,
    unused="",
    trashed="",
    binned="",
    foreign="",
    hours=None,
    runs=None,
    running=None,
    tags=None,
    problems=(),
    **settings,
):
    """`hours` gives the age of a file, or of a session's last event. By default, all are old."""
    facts = [fact.split() for fact in facts]
    everything = {name for one, _, other in facts for name in (one, other)}
    everything.update(unused.split(), trashed.split())
    everything |= {name[0] for name in everything}
    runs = runs or [run()]

    def objects(name, verb):
        return [other for one, how, other in facts if (one, how) == (name, verb)]

    def subject(verb, name):
        return next((one for one, how, other in facts if (how, other) == (verb, name)), None)

    def time(name):
        age = (hours or {}).get(name, 500)
        return None if age is None else NOW - int(age * HOUR)

    def file(name):
        where = path("trash" + os.sep + name if name in trashed.split() else name)
        return File(where, 10, 1, 0, 1, 1, time(name) or 1)

    def digest(name):
        return sha256(name[0].encode()).hexdigest()

    def key(name):
        return digest(subject("owns", name) or "?")[:12] + name

    def findings(name):
        found = nodes.Findings(
            attached=AttachedSet.of(
                Attached(digest(one), one, one >= "x") for one in objects(name, "attaches")
            ),
            mentioned=bytes.fromhex("".join(map(digest, objects(name, "mentions")))),
            spills=tuple(nodes.SpillName(key(one), "") for one in objects(name, "spills")),
            holds_logs=name.isupper(),
        )
        return (found,)

    def session(name):
        parent = subject("starts", name) or subject("forks", name)
        header = nodes.Header(name, 1, None, parent, bool(subject("starts", name)), False, 0)
        log, in_trash = file(name), name in trashed.split()
        listed = not in_trash and name not in binned.split()
        return nodes.Session(
            name,
            log.path,
            (log,),
            findings(name),
            log,
            header,
            None,
            time(name),
            listed,
            "run" if in_trash else None,
        )

    makers = {
        "[A-P]": session,
        "R": lambda name: nodes.OtherRoot(file(name), findings(name)),
        "[s-u]": lambda name: nodes.Spill(
            file(name), key(name), findings(name), name not in foreign
        ),
        "v": lambda name: nodes.Variant.of(file(name), digest(name)),
        "w": lambda name: nodes.Staging(file(name)),
        "[x-z]": lambda name: nodes.Image.of(file(name), digest(name)),
        "[fg]": lambda name: nodes.FileObject.of(file(name), digest(name)),
        "[fg][0-9]": lambda name: nodes.Link.of(file(name), digest(name), name),
    }
    made = [
        make(name)
        for name in sorted(everything)
        for form, make in makers.items()
        if re.fullmatch(form, name)
    ]

    def of(kind, in_trash=False):
        return [
            one
            for one in made
            if isinstance(one, kind) and (name_of(one) in trashed.split()) == in_trash
        ]

    stored = {
        one: Trashed(runs[0].journal, Move(path(name_of(one)), one.kind, 10, trashed=one.file.path))
        for one in of(nodes.Stored, in_trash=True)
    }
    return Survey(
        settings=Settings(home=HOME, **settings),
        places=Places(HOME, store_homes=[HOME]),
        now=NOW,
        running=running,
        tags=SessionTags(**tags or {}),
        store=Store(
            of(nodes.Image | nodes.FileObject), of(nodes.Link), of(nodes.Variant), of(nodes.Staging)
        ),
        sessions=of(nodes.Session),
        others=of(nodes.OtherRoot),
        spills=of(nodes.Spill),
        sources={digest(variant): digest(image) for image, how, variant in facts if how == "makes"},
        trash=Trash(runs, stored, of(nodes.Session, in_trash=True)),
        problems=problems,
    )


def mark(*facts, **more):
    return mark_survey(survey(*facts, **more))


def purge(marked, ids="", entries=(), records=None, written=(), **selectors):
    request, records = Purge(ids=ids.split(), **selectors), records or {}
    selection = select(marked, match(marked, Lineage(marked), request, records), request, records)
    return plan_purge(
        marked, request, selection, records, SessionEntries(entries), Workspaces(written)
    )


def leaving(removals):
    """The names of what a plan removes, in its order."""
    return " ".join(os.path.basename(removal.path) for removal in removals)
