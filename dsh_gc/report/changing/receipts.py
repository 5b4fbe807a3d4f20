"""What a run did."""

from dataclasses import replace

from dsh_gc.base.files import format_size
from dsh_gc.base.paths import extended, plain
from dsh_gc.model.home.mark import Verdict
from dsh_gc.model.runs.commands import Command
from dsh_gc.model.runs.plan import Plan
from dsh_gc.model.runs.receipt import Receipt
from dsh_gc.model.runs.steps import Replace
from dsh_gc.report import data
from dsh_gc.report.changing.exports import import_hint
from dsh_gc.report.changing.plan_data import purge_json, spared_json
from dsh_gc.report.changing.plans import leftover_lines, spared_lines
from dsh_gc.report.changing.trashes import nothing_in
from dsh_gc.report.data import Json
from dsh_gc.report.display import Display
from dsh_gc.report.language import labelled, tr
from dsh_gc.report.layout import Lines, offered, paragraphs, table
from dsh_gc.report.looking.marks import left_line, missing_lines, running_lines, young_lines
from dsh_gc.report.looking.searches import search_lines
from dsh_gc.report.nouns import conversations, count
from dsh_gc.report.problems import room_line
from dsh_gc.report.times import rfc3339, until, when


def receipt_lines(receipt: Receipt, display: Display, notes: Lines | None = None) -> Lines:
    rows, plan = [], receipt.plan
    if exported := receipt.exported:
        rows.append([tr("Exported"), "", format_size(exported.size), tr("and verified")])
    if receipt.erased:
        rows.append([tr("Deleted"), count(len(receipt.erased), "conversation"), "", tr("for good")])
    if receipt.purged_sessions:
        fate = "" if receipt.keep_until else tr("for good")
        heads, subagents = _purged(receipt)
        rows.append([tr("Purged"), count(heads, "conversation"), "", fate])
        if subagents:
            rows.append([tr("With them"), count(subagents, "subagent"), "", fate])
    if shrunk := receipt.rewritten_conversations:
        rows.append([tr("Made smaller"), count(len(shrunk), "conversation"), "", ""])
    if receipt.removed_entries and receipt.command is Command.SWEEP:
        rows.append(
            [
                tr("Removed"),
                count(len(receipt.removed_entries), "record"),
                "",
                tr("from the old cache"),
            ]
        )
    if receipt.deleted_files or receipt.freed_bytes:
        rows.append(
            [
                tr("Freed"),
                count(receipt.deleted_files, "file"),
                format_size(receipt.freed_bytes),
                "",
            ]
        )
    if receipt.keep_until or receipt.trashed_files:
        size = format_size(receipt.trashed_bytes)
        kept = until(receipt.keep_until) if receipt.keep_until else tr("partly deleted")
        rows.append([tr("In the trash"), count(receipt.trashed_files, "file"), size, kept])
    if receipt.restored_files:
        why = tr("from an interrupted run") if receipt.undone_runs else tr("referenced again")
        rows.append([tr("Put back"), count(receipt.restored_files, "file"), "", why])

    return paragraphs(
        display.headline(_outcome(receipt, has_done_something=bool(rows))),
        table(rows, right=(1, 2)),
        notes or _notes(receipt, display),
        spared_lines(plan, display) if plan and plan.command is not Command.EMPTY_TRASH else [],
        failure_lines(receipt, display),
        _next_step(receipt, display),
    )


def _outcome(receipt: Receipt, has_done_something: bool) -> str:
    fields = {"command": tr(receipt.command), "run": receipt.run}
    if receipt.interrupted:
        return tr("{command} {run} was interrupted", **fields)
    if has_done_something and receipt.is_complete:
        return tr("{command} {run} is done", **fields)
    if has_done_something:
        return tr("{command} {run} is done in part", **fields)
    if not receipt.is_complete:
        return tr("{command} {run} could do nothing", **fields)
    if receipt.command is Command.EMPTY_TRASH and receipt.plan:
        left = nothing_in(receipt.plan.mark.survey.trash)
        return tr("the trash is emptied") if receipt.expired_runs else left
    if receipt.command is Command.TIDY:
        return tr("nothing to tidy now")
    return tr("nothing to {command}", **fields)


def _notes(receipt: Receipt, display: Display) -> Lines:
    plan = receipt.plan
    if plan and plan.command == Command.PURGE:
        where = [import_hint(receipt.exported.path, display)] if receipt.exported else []
        return paragraphs(
            search_lines(plan.notes.search, (), display), [*leftover_lines(plan, display), *where]
        )
    if not plan or plan.command != Command.SWEEP:
        return []
    mark, lines = plan.mark, missing_lines(plan.mark, display)
    if young := mark.verdicts[Verdict.YOUNG]:
        left = left_line(mark, count(len(young), "file"))
        lines += [*running_lines(mark, display), left, *young_lines(mark, display)]
    return lines


def failure_lines(receipt: Receipt, display: Display) -> Lines:
    lines = [
        "  " + labelled(display.subject(extended(failure.path)), display.sentence(failure.message))
        for failure in receipt.failures
    ]
    return lines and [tr("Not done:"), *display.some(lines)]


def other_failure_lines(plan: Plan, receipt: Receipt | None, display: Display) -> Lines:
    """Without those that the plan foresaw, which are among the skipped."""
    told = {why for _, why in plan.shortfalls}
    failures = [one for one in receipt.failures if one.message not in told] if receipt else []
    return failure_lines(replace(receipt, failures=failures), display) if receipt else []


def _next_step(receipt: Receipt, display: Display) -> Lines:
    lines = _way_on(receipt, display)
    foreseen = {why for _, why in receipt.plan.shortfalls} if receipt.plan else set()
    if receipt.purged_sessions and any(one.message not in foreseen for one in receipt.failures):
        lines.append(
            tr("To remove the attachments that were left, empty the trash and then sweep.")
        )
    if not (receipt.keep_until or receipt.trashed_files):
        return lines or [display.offer(tr("To see where the space is"), "usage")]
    if receipt.keep_until:
        lines.append(display.offer(tr("To put it back"), "undo", scans=False))
    return [*lines, display.offer(tr("To free the space now"), "trash empty")]


def _way_on(receipt: Receipt, display: Display) -> Lines:
    if receipt.is_complete:
        return []
    if any(failure.code == "no_room_for_journal" for failure in receipt.failures):
        return [room_line(display)]
    if not receipt.interrupted and all(one.code == "not_exact" for one in receipt.failures):
        command = display.command("list", "--containing", "-")
        return [labelled(tr("To see where each has the text"), command)]
    if not (receipt.interrupted or any(failure.may_pass for failure in receipt.failures)):
        return [tr("What is listed stays as it is, until its cause is put right.")]
    if display.is_pinned:  # and what is left is another plan
        return [labelled(tr("To go on, see the plan for the rest"), display.again())]
    return [tr("To go on, run the same command again.")]


def undo_lines(receipt: Receipt, display: Display) -> Lines:
    if not receipt.undone_runs:
        if receipt.failures:
            return failure_lines(receipt, display)
        return display.headline(tr("nothing to undo"))
    runs = tr(" and ").join(receipt.undone_runs)
    steps = [
        display.offer(
            tr("The rest is still in the trash. Fix the problems above, then run"),
            "undo",
            run,
            scans=False,
        )
        for run in dict.fromkeys(receipt.unfinished_runs)
    ]
    if any(failure.code == "lost_from_trash" for failure in receipt.failures):
        steps.append(display.offer(tr("To see whether a conversation needs what is lost"), "check"))
    if receipt.purged_sessions and receipt.keep_until:
        undo = display.command("undo", receipt.run, scans=False)
        kept = tr("They are kept until {time}. To put them back", time=when(receipt.keep_until))
        steps += offered(kept, undo)
    return paragraphs(
        display.headline(tr("{done} from run {runs}", done=_undone(receipt), runs=runs)),
        failure_lines(receipt, display),
        steps or [display.offer(tr("Next"), "mark", scans=False)],
    )


def _purged(receipt: Receipt) -> tuple[int, int]:
    """Conversations, and their subagents."""
    heads = len(receipt.purged_conversations)
    return heads, len(receipt.purged_sessions) - heads


def _undone(receipt: Receipt) -> str:
    if receipt.purged_sessions:
        return tr(
            "moved to the trash {sessions}", sessions=conversations(*_purged(receipt), "imported")
        )
    swapped = sum(isinstance(step, Replace) for step in (*receipt.undone, *receipt.done))
    if receipt.taken_back and not (swapped or receipt.restored_files):
        return tr("took back what was added to {logs}", logs=count(len(receipt.taken_back), "log"))
    sessions, subagents = len(receipt.restored), receipt.restored_subagents
    what = [conversations(sessions - subagents, subagents)] if sessions else []
    if swapped:
        what.append(count(swapped, "log"))
    if receipt.restored_files or not swapped:
        what.append(count(receipt.restored_files - sessions, "file"))
    if receipt.restored_entries and not (sessions or swapped):
        what.append(count(receipt.restored_entries, "record"))
    return tr("put back {things}", things=tr(" and ").join(what))


def planned_json(plan: Plan, receipt: Receipt | None) -> Json:
    if receipt:
        return receipt_json(receipt, plan.mark.survey.settings.home)
    return data.scanned(plan.mark) | {"applied": False, "plan": plan.id}


def receipt_json(receipt: Receipt, home: str) -> Json:
    body = {
        "home": plain(home),
        "applied": True,
        "run": receipt.run,
        "plan": receipt.plan and receipt.plan.id,
        "freed": {"files": receipt.deleted_files, "bytes": receipt.freed_bytes},
        "trashed": {
            "files": receipt.trashed_files,
            "bytes": receipt.trashed_bytes,
            "until": rfc3339(receipt.keep_until),
        },
        "restored": {"files": receipt.restored_files, "sessions": len(receipt.restored)},
        "storage_entries": {
            "removed": len(receipt.removed_entries),
            "restored": receipt.restored_entries,
        },
        "purged_conversations": receipt.purged_conversations,
        "purged_sessions": receipt.purged_sessions,
        "erased": receipt.erased,
        "undone_runs": receipt.undone_runs,
        "unfinished_runs": list(dict.fromkeys(receipt.unfinished_runs)),
        "expired_runs": receipt.expired_runs,
        "failures": [{"path": one.path} | data.reason(one.message) for one in receipt.failures],
        "interrupted": receipt.interrupted,
    }
    return body | (spared_json(receipt.plan) | purge_json(receipt.plan) if receipt.plan else {})
