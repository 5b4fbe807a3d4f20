"""`mark`, for a terminal and as JSON."""

from dsh_gc.base.problems import Cause
from dsh_gc.base.units import format_duration, format_size
from dsh_gc.model.answers import Summary
from dsh_gc.model.commands import Command
from dsh_gc.model.mark import Mark, Tally, Verdict
from dsh_gc.report import data
from dsh_gc.report.data import Json
from dsh_gc.report.display import Display, Lines, count, paragraphs, rfc3339, table, when

LABELS = {
    Verdict.IN_USE: "In use",
    Verdict.MENTIONED: "Only mentioned",
    Verdict.HELD_BY_TRASH: "Held by the trash",
    Verdict.FOREIGN: "Not this home's",
    Verdict.YOUNG: "Too young",
    Verdict.GARBAGE: "Garbage",
}


def mark_lines(summary: Summary, display: Display) -> Lines:
    mark = summary.mark
    found = [count(summary.conversations, "conversation"), count(summary.subagents, "subagent")]
    found += [f"{summary.elsewhere:,} in bins or backups"] * bool(summary.elsewhere)
    found += ["some references may be out of sight" if mark.refusals else _how_read(mark)]

    notes = {
        Verdict.HELD_BY_TRASH: "until the purged sessions leave it",
        Verdict.FOREIGN: "spill that another home may need",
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
        rows.append(
            ["Missing", f"{absent:,}", "", f"breaks {display.holder(mark.missing[0].holder)}"]
        )

    hints = running_lines(mark, display) + young_lines(mark, display)
    for saving in summary.savings if not mark.refusals else ():
        noun = "archived conversation" if saving.selector == "archived" else "orphaned subagent"
        size = format_size(saving.bytes)
        verb = "holds" if saving.conversations == 1 else "hold"
        command = display.command("purge", f"--{saving.selector}")
        hints.append(f"{count(saving.conversations, noun)} {verb} {size} more: {command}")
    headline = f"{display.home_name}: {', '.join(found)}"
    return paragraphs([headline], table(rows, right=(1, 2)), hints + _next_step(summary, display))


def _how_read(mark: Mark) -> str:
    is_salvaged = any(problem.cause == Cause.DAMAGED for problem in mark.survey.problems)
    return "damaged logs salvaged" if is_salvaged else "every log read"


def _row(label: str, tally: Tally, note: str) -> list[str]:
    return [label, f"{tally.files:,}", format_size(tally.bytes), note]


def _next_step(summary: Summary, display: Display) -> Lines:
    mark = summary.mark
    if mark.refusals:
        return []
    if mark.survey.trash.interrupted == {Command.REPAIR}:
        return ["A repair was interrupted. Next, run the same check --repair again."]
    if mark.survey.trash.interrupted:
        undo = display.command("undo", scans=False)
        return [f"A run was interrupted. Next, put its files back: {undo}"]
    if mark.missing:
        return [f"Next, see what is missing: {display.command('check')}"]
    if mark.tallies[Verdict.GARBAGE].files or mark.wanted_back:
        return [f"Next, see the plan: {display.command('sweep')}"]
    return [f"Nothing to sweep now. To see where the space is: {display.command('usage')}"]


def young_until(mark: Mark) -> str:
    return f"until {when(mark.young_until)}" if mark.young_until else "until DSH quits"


def running_lines(mark: Mark, display: Display) -> Lines:
    running = mark.survey.running
    if not running:
        return []
    rule = "the grace period is at least 24h"
    if running.since:
        rule = f"what changed since {when(running.since)} stays"
    return [f"DSH is running ({display.sentence(running.evidence)}), so {rule}."]


def young_lines(mark: Mark, display: Display) -> Lines:
    grace = mark.survey.settings.grace
    if not mark.verdicts[Verdict.YOUNG] or not grace or mark.refusals:
        return []
    condition = "DSH has quit" if mark.survey.running else "no upload is waiting to be sent"
    return [
        f"Too young: changed within the grace period of {format_duration(grace)}, as after a copy.",
        f"If {condition}, you need not wait: {display.command('sweep', '--grace', '0')}",
    ]


def mark_json(summary: Summary) -> Json:
    mark = summary.mark
    return data.scanned(mark) | {
        "conversations": summary.conversations,
        "subagents": summary.subagents,
        "sessions_in_bins": summary.elsewhere,
        **{verdict.value: tally._asdict() for verdict, tally in mark.tallies.items()},
        "too_young_until": rfc3339(mark.young_until),
        "trash": summary.trash._asdict(),
        "missing": [data.reference(*missing) for missing in mark.missing],
        "mentioned_most_by": [
            {"holder": data.holder(root), **tally._asdict()} for root, tally in summary.mentioners
        ],
        "purges": [saving._asdict() for saving in summary.savings],
    }
