"""`mark`, for a terminal and as JSON."""

from dsh_gc.base.files import format_size, total_size
from dsh_gc.base.problems import Cause
from dsh_gc.model.answers.usage import Action, Summary
from dsh_gc.model.home.mark import Mark, Tally, Verdict
from dsh_gc.model.runs.commands import Command
from dsh_gc.model.runs.receipt import PastRun
from dsh_gc.report import data
from dsh_gc.report.data import Json
from dsh_gc.report.display import Display
from dsh_gc.report.language import aside, joined, labelled, later, tr
from dsh_gc.report.layout import Lines, annotated, offered, paragraphs, table, wrapped
from dsh_gc.report.looking.suggestions import step_lines, steps_json
from dsh_gc.report.nouns import count
from dsh_gc.report.times import rfc3339, span, until, when

LABELS = {
    Verdict.IN_USE: later("In use"),
    Verdict.MENTIONED: later("Only mentioned"),
    Verdict.HELD_BY_TRASH: later("Needed by the trash"),
    Verdict.FOREIGN: later("Maybe another home's"),
    Verdict.YOUNG: later("Too recent"),
    Verdict.GARBAGE: later("Garbage"),
}


_OUTCOMES = {
    0: later("went well"),
    3: later("was refused"),
    4: later("found the home busy"),
    5: later("was done in part"),
}


def mark_lines(summary: Summary, display: Display) -> Lines:
    mark = summary.mark
    found = [count(summary.conversations, "conversation"), count(summary.subagents, "subagent")]
    if summary.elsewhere:
        found.append(tr("{n:,} in bins or backups", n=summary.elsewhere))
    if summary.in_databases:
        found.append(tr("{n:,} in a database", n=summary.in_databases))
    found.append(
        tr("some conversations may not have been read") if mark.refusals else _how_read(mark)
    )
    notes = [
        *running_lines(mark, display),
        *_young_note(mark),
        *_last_run(summary.last_run, display),
    ]
    ending = step_lines(summary.steps, mark, display)
    if not (ending or mark.refusals):
        ending = offered(
            tr("Nothing to sweep now. To see where the space is"), display.command("usage")
        )
    return paragraphs(
        wrapped(labelled(display.home_name, joined(found))),
        _verdict_lines(summary, display),
        [*notes, *_urgent(mark, display)],
        ending,
    )


def _verdict_lines(summary: Summary, display: Display) -> Lines:
    mark = summary.mark
    notes = {
        Verdict.HELD_BY_TRASH: tr("kept until the deleted conversations leave the trash"),
        Verdict.FOREIGN: tr("tool and shell output that another DSH home may have written"),
        Verdict.YOUNG: young_until(mark),
        Verdict.GARBAGE: tr("not certain") if mark.refusals else "",
    }
    if summary.mentioners:
        holder = display.holder(summary.mentioners[0][0])
        notes[Verdict.MENTIONED] = tr("mostly by {holder}", holder=holder)
    rows = [
        _row(tr(LABELS[verdict]), tally, notes.get(verdict, ""))
        for verdict, tally in mark.tallies.items()
        if tally.files or verdict in (Verdict.IN_USE, Verdict.GARBAGE)
    ]
    if summary.trash.files:
        rows.append(_row(tr("In the trash"), summary.trash, ""))
    if mark.missing:
        absent = len({missing.reference.digest for missing in mark.missing})
        breaks = tr("breaks {holder}", holder=display.holder(mark.missing[0].holder))
        rows.append([tr("Missing"), f"{absent:,}", "-", breaks])
    lines = table((row[:3] for row in rows), right=(1, 2))
    return [one for line, row in zip(lines, rows, strict=True) for one in annotated(line, row[3])]


def _last_run(past: PastRun | None, display: Display) -> Lines:
    if not past:
        return []
    outcome = tr(_OUTCOMES.get(past.exit_code, "")) or tr("failed")
    if codes := past.refusals or tuple(filter(None, [past.error])):
        outcome = aside(outcome, display.text(joined(codes)))
    if past.streak > 1:
        outcome = tr("{outcome}, {n:,} times in a row", outcome=outcome, n=past.streak)
    fields = {"command": display.text(tr(past.command), 20), "time": when(past.time)}
    return wrapped(tr("The last {command}, {time}, {outcome}.", **fields, outcome=outcome))


def _how_read(mark: Mark) -> str:
    is_salvaged = any(problem.cause == Cause.DAMAGED for problem in mark.survey.problems)
    return tr("damaged logs salvaged") if is_salvaged else tr("every log read")


def _row(label: str, tally: Tally, note: str) -> list[str]:
    return [label, f"{tally.files:,}", format_size(tally.bytes), note]


def _urgent(mark: Mark, display: Display) -> Lines:
    interrupted = mark.survey.trash.interrupted
    if mark.refusals:
        return []
    if interrupted == {Command.REPAIR}:
        return [tr("A repair was interrupted. First, run the same check --repair again.")]
    if Command.IMPORT in interrupted:  # an undo would take what has arrived to the trash
        return [tr("An import was interrupted. First, run the same import again.")]
    if interrupted:
        undo = display.command("undo", scans=False)
        return offered(tr("A run was interrupted. First, put its files back"), undo)
    return missing_lines(mark, display)


def missing_lines(mark: Mark, display: Display) -> Lines:
    return offered(tr("To see what is missing"), display.command("check")) if mark.missing else []


def young_until(mark: Mark) -> str:
    return until(mark.young_until) if mark.young_until else tr("until DSH quits")


def left_line(mark: Mark, files: str) -> str:
    return tr(
        "Too recent to sweep, and kept {until}: {files}.", until=young_until(mark), files=files
    )


def running_lines(mark: Mark, display: Display) -> Lines:
    running = mark.survey.running
    if not running:
        return []
    rule = tr("the grace period is at least 24h")
    if running.since:
        rule = tr("what changed since {time} stays", time=when(running.since))
    evidence = display.sentence(running.evidence)
    return wrapped(tr("DSH is running ({evidence}), so {rule}.", evidence=evidence, rule=rule))


def young_lines(mark: Mark, display: Display) -> Lines:
    if not (note := _young_note(mark)):
        return []
    return [*note, *offered(no_need_to_wait(mark), display.again("--grace", "0"))]


def no_need_to_wait(mark: Mark) -> str:
    if mark.survey.running:
        return tr("If DSH has quit, you need not wait")
    return tr("If no upload is waiting to be sent, you need not wait")


def _young_note(mark: Mark) -> Lines:
    grace = mark.survey.settings.grace
    if not mark.verdicts[Verdict.YOUNG] or not grace or mark.refusals:
        return []
    note = tr("Too recent means changed or copied in the last {span} (the grace period).")
    return wrapped(note.format(span=span(grace)))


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
        "last_run": last and _last_run_json(last),
    }


def _last_run_json(past: PastRun) -> Json:
    keys = ("run", "command", "time", "exit_code", "error", "refusals", "streak")
    return {key: getattr(past, key) for key in keys} | {"time": rfc3339(past.time)}
