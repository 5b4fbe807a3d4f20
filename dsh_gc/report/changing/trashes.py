"""What the trash holds, as `trash list` and `trash empty` both show it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from dsh_gc.base.files import format_size
from dsh_gc.base.paths import plain
from dsh_gc.model.home.nodes import Session
from dsh_gc.model.runs.journal import State
from dsh_gc.model.runs.steps import Replace
from dsh_gc.model.runs.trash import Trash, TrashedRun
from dsh_gc.report import data
from dsh_gc.report.data import Json
from dsh_gc.report.display import Display
from dsh_gc.report.language import aside, joined, labelled, later, quoted, tr
from dsh_gc.report.layout import Lines, paragraphs, table
from dsh_gc.report.nouns import count
from dsh_gc.report.times import rfc3339, until, when

_STATES = {State.OPEN: later("interrupted"), State.EXPIRING: later("partly deleted")}


def trash_lines(trash: Trash, in_place: Sequence[Session], display: Display) -> Lines:
    runs = [run for run in trash.runs if not run.only_added]
    size, steps = sum(run.bytes for run in runs), []
    headline = tr(
        "{runs} in the trash, {size}", runs=count(len(runs), "run"), size=format_size(size)
    )
    if whole := [run.journal for run in trash.runs if run.can_be_undone(in_place)]:
        latest, what = whole[-1], tr("To put a run back")
        if latest.command.removes_nothing:
            what = tr("To take that {command} back", command=tr(latest.command))
        steps.append(display.offer(what, "undo", latest.run, scans=False))
    if heads := [head for run in runs for head in trash.heads(run.journal.run)]:
        one = display.command("undo", "--session", display.id(heads[-1]), scans=False)
        steps.append(labelled(tr("Or one conversation"), one))
    if size or any(run.items for run in runs):
        steps.append(display.offer(tr("To free the space now"), "trash empty"))
    is_due = any(run.journal.is_due(trash.now) for run in runs)
    return paragraphs(
        display.headline(headline if runs else nothing_in(replace(trash, runs=()))),
        run_lines(trash.runs, trash, in_place, display),
        [tr("The next tidy, sweep or purge deletes the runs marked as due.")] if is_due else [],
        stray_lines(trash, display),
        steps,
    )


def nothing_in(trash: Trash) -> str:
    return (
        tr("nothing in the trash can be emptied")
        if trash.runs or trash.strays
        else tr("the trash is empty")
    )


def run_lines(
    runs: Sequence[TrashedRun], trash: Trash, in_place: Sequence[Session], display: Display
) -> Lines:
    """The latest first. Those that only added have nothing in the trash, and are told apart."""
    added = [
        line
        for run in reversed(runs)
        if run.only_added
        for line in (
            "  "
            + joined([run.journal.run, tr(run.journal.command), _standing(run, trash, in_place)]),
            *display.some(head_lines(run.added(in_place), display), 10),
        )
    ]
    title = tr("These runs removed nothing. Their conversations are in DSH, not in the trash:")
    return paragraphs(
        _table([run for run in reversed(runs) if not run.only_added], trash, in_place, display),
        added and [title, *display.some(added, 40)],
    )


def _table(
    runs: Sequence[TrashedRun], trash: Trash, in_place: Sequence[Session], display: Display
) -> Lines:
    header = [
        tr("Run"),
        tr("Command"),
        tr("Conversations"),
        tr("Files"),
        tr("Size"),
        tr("Kept until"),
    ]
    heading, *rows = table([header, *(_row(run, trash, in_place) for run in runs)], right=(2, 3, 4))
    lines = [heading] if runs else []
    for row, run in zip(rows, runs, strict=True):
        lines += [row, *display.some(head_lines(_heads(run, trash, in_place), display), 10)]
        if rewritten := run.added(in_place):
            text = tr("These are in DSH. The trash has only what they had before.")
            if trash.heads(run.journal.run):
                text = tr("Shrunk, and still in DSH: the last {n:,} of these.", n=len(rewritten))
            lines.append(f"    {text}")
        if run.journal.is_stuck:
            lines += (f"    {line}" for line in _stuck_lines(run, display))
    return display.some(lines, 40)


def _stuck_lines(run: TrashedRun, display: Display) -> Lines:
    text = tr("Its undo did not finish. To restore the rest")
    if run.journal.entries:
        text = tr("Its undo did not finish. To restore the rest, such as a pin or a task")
    lines = [display.offer(text, "undo", run.journal.run, scans=False)]
    if not (run.items or run.unplugged or run.error):
        lines.append(tr("To give that up, delete {path}", path=display.place(run.journal.path)))
    return lines


def head_lines(heads: Iterable[Session], display: Display) -> Lines:
    return [f"    {display.session(one)}" for one in heads]


def _heads(run: TrashedRun, trash: Trash, in_place: Sequence[Session]) -> list[Session]:
    """The conversations that it has in the trash, or whose logs it wrote."""
    return [*trash.heads(run.journal.run), *run.added(in_place)]


def _row(run: TrashedRun, trash: Trash, in_place: Sequence[Session]) -> list[str]:
    journal, heads = run.journal, len(_heads(run, trash, in_place))
    numbers = [f"{heads:,}", f"{len(run.items) - run.sessions:,}", format_size(run.bytes)]
    kept = tr("undone in part") if journal.is_stuck else when(journal.keep_until)
    kept = aside(kept, tr("due")) if journal.is_due(trash.now) else kept
    return [journal.run, tr(journal.command), *numbers, tr(_STATES.get(journal.state, "")) or kept]


def _standing(run: TrashedRun, trash: Trash, in_place: Sequence[Session]) -> str:
    if run.journal.state == State.OPEN:
        return tr("interrupted")
    if not run.can_be_undone(in_place):
        return tr("cannot be undone")
    return tr("due") if run.journal.is_due(trash.now) else until(run.journal.keep_until)


def stray_lines(trash: Trash, display: Display) -> Lines:
    if not trash.strays:
        return []
    lines = [tr("Trash without a usable journal, which dsh-gc neither undoes nor deletes:")]
    for stray in trash.strays:
        facts = [display.place(stray.folder.path), format_size(stray.folder.size)]
        if stray.is_shared:
            facts.append(tr("perhaps another home's"))
        lines.append(f"  {joined(facts)}")
        moves = [f"    {_renaming(*one, display)}" for one in stray.sessions]
        lines += display.some(moves)
    return [
        *lines,
        tr(
            "A newer dsh-gc may be able to undo it. Otherwise quit DSH, rename each session\n"
            "as shown, and bring back its attachments: {command}",
            command=display.command("check", "--repair"),
        ),
        tr("If you want none of it, delete the folder."),
    ]


def _renaming(session: Session, place: str | None, display: Display) -> str:
    new = display.place(place) if place else tr("its place in sessions/")
    step = tr("rename {old} to {new}", old=display.place(session.path), new=new)
    return labelled(quoted(display.title(session)), step)


def trash_json(trash: Trash, in_place: Sequence[Session], home: str) -> Json:
    return {
        "home": plain(home),
        "runs": [run_json(run, trash, in_place) for run in reversed(trash.runs)],
        "without_journal": [
            {
                "run": stray.run,
                "path": plain(stray.folder.path),
                "bytes": stray.folder.size,
                "sessions": [
                    data.holder(session) | {"place": place and plain(place)}
                    for session, place in stray.sessions
                ],
            }
            for stray in trash.strays
        ],
    }


def run_json(run: TrashedRun, trash: Trash, in_place: Sequence[Session]) -> Json:
    journal = run.journal
    heads = _heads(run, trash, in_place)
    return {
        "run": journal.run,
        "command": journal.command,
        "state": journal.state,
        "time": rfc3339(journal.time),
        "until": rfc3339(journal.keep_until),
        "due": journal.is_due(trash.now),
        "can_be_undone": run.can_be_undone(in_place),
        "only_added": run.only_added,
        "rewrote_logs": bool(journal.of(Replace)),
        "undone_in_part": journal.is_stuck,
        "files": len(run.items),
        "sessions": run.sessions,
        "bytes": run.bytes,
        "conversations": [
            {"id": head.id, "title": head.title, "project": head.project} for head in heads
        ],
    }
