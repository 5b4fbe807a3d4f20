"""What the trash holds, as `trash list` and `trash empty` both show it."""

from collections.abc import Iterable, Sequence

from dsh_gc.base.paths import plain
from dsh_gc.base.units import format_size
from dsh_gc.model.journal import State
from dsh_gc.model.nodes import Session
from dsh_gc.model.trash import Trash, TrashedRun
from dsh_gc.report import data
from dsh_gc.report.data import Json
from dsh_gc.report.display import Display, Lines, count, paragraphs, rfc3339, table, when

_STATES = {State.OPEN: "interrupted", State.EXPIRING: "partly deleted"}


def trash_lines(trash: Trash, in_place: Sequence[Session], display: Display) -> Lines:
    runs = trash.runs
    if not runs:
        return paragraphs(
            [f"{display.home_name}: {nothing_in(trash)}"], stray_lines(trash, display)
        )
    size = sum(run.bytes for run in runs)
    latest = runs[-1].journal
    what = f"take that {latest.command} back" if latest.command.only_adds else "put a run back"
    steps = [f"To {what}: {display.command('undo', latest.run, scans=False)}"]
    if heads := [head for run in runs for head in trash.conversations(run.journal.run)]:
        one = display.command("undo", "--session", display.id(heads[-1]), scans=False)
        steps.append(f"Or one conversation: {one}")
    if size or any(run.items for run in runs):
        steps.append(f"To free the space now: {display.command('trash empty')}")
    return paragraphs(
        [f"{display.home_name}: {count(len(runs), 'run')} in the trash, {format_size(size)}"],
        run_lines(runs, trash, in_place, display),
        stray_lines(trash, display),
        steps,
    )


def nothing_in(trash: Trash) -> str:
    return (
        "nothing in the trash can be emptied"
        if trash.runs or trash.strays
        else "the trash is empty"
    )


def run_lines(
    runs: Sequence[TrashedRun], trash: Trash, in_place: Sequence[Session], display: Display
) -> Lines:
    """The latest first, each with its conversations."""
    runs = runs[::-1]
    header = ["Run", "Command", "Sessions", "Files", "Size", "Kept until"]
    heading, *rows = table([header, *map(_row, runs)], right=(2, 3, 4))
    lines = [heading]
    for row, run in zip(rows, runs, strict=True):
        names = head_lines(_heads(run, trash, in_place), display)
        lines += [row, *display.some(names, 10)]
        if run.journal.is_stuck:
            waiting = ", such as a pin or a task," if run.journal.entries else ""
            undo = display.command("undo", run.journal.run, scans=False)
            lines.append(f"    Its undo did not finish. What is left{waiting} waits for: {undo}")
            if not (run.items or run.unplugged or run.error):
                lines.append(f"    To give that up, delete {display.place(run.journal.path)}")
    return display.some(lines, 40)


def head_lines(heads: Iterable[Session], display: Display) -> Lines:
    return [f'    "{display.title(one)}" ({display.text(display.id(one))})' for one in heads]


def _heads(run: TrashedRun, trash: Trash, in_place: Iterable[Session]) -> list[Session]:
    """Of its conversations. Those that it imported or revived are in their place."""
    if not run.journal.command.only_adds:
        return trash.conversations(run.journal.run)
    ids = {conversation.id for conversation in run.journal.conversations}
    return [session for session in in_place if session.listed and session.id in ids]


def _row(run: TrashedRun) -> list[str]:
    journal = run.journal
    numbers = [f"{run.sessions:,}", f"{len(run.items) - run.sessions:,}", format_size(run.bytes)]
    until = "undone in part" if journal.is_stuck else when(journal.keep_until)
    return [journal.run, journal.command, *numbers, _STATES.get(journal.state, until)]


def stray_lines(trash: Trash, display: Display) -> Lines:
    if not trash.strays:
        return []
    lines = ["Trash without a usable journal, which dsh-gc neither undoes nor deletes:"]
    for stray in trash.strays:
        facts = format_size(stray.folder.size) + (
            ", perhaps another home's" if stray.is_shared else ""
        )
        lines.append(f"  {display.place(stray.folder.path)}, {facts}")
        moves = [
            f'    "{display.title(session)}": rename {display.place(session.path)} to '
            + (display.place(place) if place else "its place in sessions/")
            for session, place in stray.sessions
        ]
        lines += display.some(moves)
    return [
        *lines,
        "A newer dsh-gc may be able to undo it. Otherwise quit DSH, rename each session",
        f"as shown, and bring back its attachments: {display.command('check', '--repair')}",
        "If you want none of it, delete the folder.",
    ]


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
    return {
        "run": journal.run,
        "command": journal.command,
        "state": journal.state,
        "time": rfc3339(journal.time),
        "until": rfc3339(journal.keep_until),
        "undone_in_part": journal.is_stuck,
        "files": len(run.items),
        "sessions": run.sessions,
        "bytes": run.bytes,
        "conversations": [
            {"id": head.id, "title": head.title, "project": head.project}
            for head in _heads(run, trash, in_place)
        ],
    }
