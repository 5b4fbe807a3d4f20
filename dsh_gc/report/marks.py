"""`mark`, for a terminal and as JSON."""

from dsh_gc.base.files import total_size
from dsh_gc.base.problems import Cause
from dsh_gc.base.units import format_duration, format_size
from dsh_gc.model.answers import Summary
from dsh_gc.model.commands import Command
from dsh_gc.model.mark import Mark, Tally, Verdict
from dsh_gc.model.receipt import PastRun
from dsh_gc.model.usage import Action
from dsh_gc.report import data
from dsh_gc.report.data import Json
from dsh_gc.report.display import (
    Display,
    Lines,
    annotated,
    count,
    offered,
    paragraphs,
    rfc3339,
    table,
    when,
    wrapped,
)
from dsh_gc.report.steps import step_lines, steps_json

LABELS = {
    Verdict.IN_USE: "In use",
    Verdict.MENTIONED: "Only mentioned",
    Verdict.HELD_BY_TRASH: "Held by the trash",
    Verdict.FOREIGN: "Not this home's",
    Verdict.YOUNG: "Too young",
    Verdict.GARBAGE: "Garbage",
}


_OUTCOMES = {0: "went well", 3: "was refused", 4: "found the home busy", 5: "was done in part"}


def mark_lines(summary: Summary, display: Display) -> Lines:
    mark = summary.mark
    found = [count(summary.conversations, "conversation"), count(summary.subagents, "subagent")]
    if summary.elsewhere:
        found.append(f"{summary.elsewhere:,} in bins or backups")
    if summary.in_databases:
        found.append(f"{summary.in_databases:,} in a database")
    found.append("some references may be out of sight" if mark.refusals else _how_read(mark))
    notes = [
        *running_lines(mark, display),
        *_young_note(mark),
        *_last_run(summary.last_run, display),
    ]
    ending = step_lines(summary.steps, mark, display)
    if not (ending or mark.refusals):
        ending = offered(
            "Nothing to sweep now. To see where the space is", display.command("usage")
        )
    return paragraphs(
        wrapped(f"{display.home_name}: {', '.join(found)}"),
        _verdict_lines(summary, display),
        [*notes, *_urgent(mark, display)],
        ending,
    )


def _verdict_lines(summary: Summary, display: Display) -> Lines:
    mark = summary.mark
    notes = {
        Verdict.HELD_BY_TRASH: "until the purged sessions leave it",
        Verdict.FOREIGN: "spill and shell output that it does not claim",
        Verdict.YOUNG: young_until(mark),
        Verdict.GARBAGE: "not certain" if mark.refusals else "",
    }
    if summary.mentioners:
        notes[Verdict.MENTIONED] = f"most by {display.holder(summary.mentioners[0][0])}"
    rows = [
        _row(LABELS[verdict], tally, notes.get(verdict, ""))
        for verdict, tally in mark.tallies.items()
        if tally.files or verdict in (Verdict.IN_USE, Verdict.GARBAGE)
    ]
    if summary.trash.files:
        rows.append(_row("In the trash", summary.trash, ""))
    if mark.missing:
        absent = len({missing.reference.digest for missing in mark.missing})
        breaks = f"breaks {display.holder(mark.missing[0].holder)}"
        rows.append(["Missing", f"{absent:,}", "-", breaks])
    lines = table((row[:3] for row in rows), right=(1, 2))
    return [one for line, row in zip(lines, rows, strict=True) for one in annotated(line, row[3])]


def _last_run(past: PastRun | None, display: Display) -> Lines:
    if not past:
        return []
    outcome = _OUTCOMES.get(past.exit_code, "failed")
    if codes := past.refusals or tuple(filter(None, [past.error])):
        outcome += f" ({display.text(', '.join(codes))})"
    if past.streak > 1:
        outcome += f", {past.streak:,} times in a row"
    return wrapped(f"The last {display.text(past.command, 20)}, {when(past.time)}, {outcome}.")


def _how_read(mark: Mark) -> str:
    is_salvaged = any(problem.cause == Cause.DAMAGED for problem in mark.survey.problems)
    return "damaged logs salvaged" if is_salvaged else "every log read"


def _row(label: str, tally: Tally, note: str) -> list[str]:
    return [label, f"{tally.files:,}", format_size(tally.bytes), note]


def _urgent(mark: Mark, display: Display) -> Lines:
    interrupted = mark.survey.trash.interrupted
    if mark.refusals:
        return []
    if interrupted == {Command.REPAIR}:
        return ["A repair was interrupted. First, run the same check --repair again."]
    if Command.IMPORT in interrupted:  # an undo would take what has arrived to the trash
        return ["An import was interrupted. First, run the same import again."]
    if interrupted:
        undo = display.command("undo", scans=False)
        return offered("A run was interrupted. First, put its files back", undo)
    return missing_lines(mark, display)


def missing_lines(mark: Mark, display: Display) -> Lines:
    return offered("To see what is missing", display.command("check")) if mark.missing else []


def young_until(mark: Mark) -> str:
    return f"until {when(mark.young_until)}" if mark.young_until else "until DSH quits"


def running_lines(mark: Mark, display: Display) -> Lines:
    running = mark.survey.running
    if not running:
        return []
    rule = "the grace period is at least 24h"
    if running.since:
        rule = f"what changed since {when(running.since)} stays"
    return wrapped(f"DSH is running ({display.sentence(running.evidence)}), so {rule}.")


def young_lines(mark: Mark, display: Display) -> Lines:
    if not (note := _young_note(mark)):
        return []
    condition = "DSH has quit" if mark.survey.running else "no upload is waiting to be sent"
    command = display.again("--grace", "0")
    return [*note, *offered(f"If {condition}, you need not wait", command)]


def _young_note(mark: Mark) -> Lines:
    grace = mark.survey.settings.grace
    if not mark.verdicts[Verdict.YOUNG] or not grace or mark.refusals:
        return []
    period = format_duration(grace)
    return wrapped(f"Too young: changed within the grace period of {period}, as after a copy.")


def mark_json(summary: Summary) -> Json:
    mark, last = summary.mark, summary.last_run
    return data.scanned(mark) | {
        "conversations": summary.conversations,
        "subagents": summary.subagents,
        "sessions_in_bins": summary.elsewhere,
        "sessions_in_databases": summary.in_databases,
        **{verdict.value: tally._asdict() for verdict, tally in mark.tallies.items()},
        "too_young_until": rfc3339(mark.young_until),
        "trash": summary.trash._asdict(),
        "missing": [data.reference(*missing) for missing in mark.missing],
        "mentioned_most_by": [
            {"holder": data.holder(root), **tally._asdict()} for root, tally in summary.mentioners
        ],
        "purges": [
            {"selector": one.action, "conversations": len(one.conversations), "bytes": one.bytes}
            for action in (Action.ARCHIVED, Action.ORPHANED)
            for one in summary.steps
            if one.action is action
        ],
        "steps": steps_json(summary.steps),
        "unclaimed_temp": Tally(
            len(mark.abandoned), total_size(n.file for n in mark.abandoned)
        )._asdict(),
        "last_run": last and last._asdict() | {"time": rfc3339(last.time)},
    }
