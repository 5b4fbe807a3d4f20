"""The previews of `sweep`, `purge` and `trash empty`."""

from collections.abc import Mapping, Sequence
from itertools import filterfalse

from dsh_gc.base.files import format_size
from dsh_gc.base.paths import plain
from dsh_gc.model.home.mark import Tally, Verdict
from dsh_gc.model.home.names import FileNames, id_of
from dsh_gc.model.home.nodes import Root, Session
from dsh_gc.model.kinds import Kind
from dsh_gc.model.runs.commands import Command
from dsh_gc.model.runs.plan import Plan, Skipped, Survivor
from dsh_gc.model.runs.steps import Delete, Move
from dsh_gc.model.runs.trash_steps import Erase, Expire
from dsh_gc.report.changing.trashes import head_lines, nothing_in, run_lines, stray_lines
from dsh_gc.report.display import Display
from dsh_gc.report.language import joined, labelled, said_of, tr
from dsh_gc.report.layout import Lines, paragraphs, table
from dsh_gc.report.looking.marks import left_line, missing_lines, running_lines, young_lines
from dsh_gc.report.looking.searches import search_lines
from dsh_gc.report.nouns import count, kind_label, kind_name, with_more
from dsh_gc.report.problems import problem_line, window_lines
from dsh_gc.report.times import day, span


def sweep_lines(plan: Plan, display: Display) -> Lines:
    mark = plan.mark
    rows = [*move_rows(plan), *_kind_rows(plan.totals(plan.of(Delete)), tr("deleted"))]
    if plan.entries:
        size = format_size(sum(entry.size for entry in plan.entries))
        rows.append(
            [tr("Records in the old cache"), f"{len(plan.entries):,}", size, _destination(plan)]
        )
    rows += expiring_rows(plan)
    headline = tr("a sweep would free {size}", size=format_size(plan.frees + plan.expiring_bytes))
    files = [f"  {display.place(path)}" for path in plan.paths] if display.verbose else []
    notes = [*missing_lines(mark, display), *running_lines(mark, display)]
    trashed = sum(run.bytes for run in mark.survey.trash.runs)
    if not mark.survey.settings.keep and trashed > plan.expiring_bytes:
        notes.append(display.offer(tr("Earlier runs are still in the trash"), "trash empty"))
    if mark.verdicts[Verdict.YOUNG]:
        young = mark.tallies[Verdict.YOUNG]
        notes.append(
            left_line(mark, joined([count(young.files, "file"), format_size(young.bytes)]))
        )
    return paragraphs(
        display.headline(tr("nothing to sweep") if plan.is_empty else headline),
        table(rows, right=(1, 2)),
        files,
        spared_lines(plan, display),
        notes + young_lines(mark, display) + next_step(plan, display),
    )


def emptying_lines(plan: Plan, display: Display) -> Lines:
    trash = plan.mark.survey.trash
    is_all = len(plan.expiring) == len(trash.runs)
    if plan.is_empty:
        return paragraphs(
            [*display.headline(nothing_in(trash)), *_pending(plan)],
            spared_lines(plan, display),
            stray_lines(trash, display),
        )
    size, runs = format_size(plan.frees), count(len(plan.of(Expire)) + len(plan.of(Erase)), "run")
    headline = tr("deleting this would free {size}, from {runs}, with no undo")
    if is_all:
        headline = tr("emptying the trash would free {size}, from {runs}, with no undo")
    released = table(move_rows(plan), (1, 2))
    parts = [
        line
        for journal, ids in ((step.journal, step.ids) for step in plan.of(Erase))
        for line in (
            "  " + tr("From run {run} (the rest of that run stays in the trash):", run=journal.run),
            *display.some(
                head_lines([h for h in trash.heads(journal.run) if h.id in ids], display),
                10,
            ),
        )
    ]
    return paragraphs(
        display.headline(headline.format(size=size, runs=runs)),
        [
            *(
                run_lines(plan.expiring, trash, plan.mark.survey.sessions, display)
                if plan.expiring
                else ()
            ),
            *parts,
        ],
        released and [tr("Files that only this trash needed go with it:"), *released],
        spared_lines(plan, display),
        stray_lines(trash, display),
        next_step(plan, display),
    )


def purge_lines(plan: Plan, display: Display) -> Lines:
    if not plan.notes.purged:
        return paragraphs(
            display.headline(tr("nothing to purge")),
            search_lines(plan.notes.search, (), display),
            table([*move_rows(plan), *expiring_rows(plan)], (1, 2)),
            leftover_lines(plan, display),
            spared_lines(plan, display),
            [] if plan.is_empty else next_step(plan, display),
        )
    rows = [["ID", tr("Title"), tr("Project"), tr("Last active"), tr("Subagents"), tr("Frees")]]
    for conversation, frees, *_ in sorted(plan.notes.purged, key=lambda purged: -purged.frees):
        head = conversation.head
        about = [
            display.title(head, 30),
            display.project(head.project, 14),
            day(conversation.last_event),
        ]
        rows.append(
            [
                display.text(display.id(head)),
                *about,
                f"{conversation.subagents:,}",
                format_size(frees),
            ]
        )
    written = [
        f"  {display.text(plain(m.path))}" for m in plan.of(Move) if m.kind == Kind.WRITTEN_FILE
    ]
    what, size = count(len(plan.notes.purged), "conversation"), format_size(plan.frees)
    caveat = tr("If you are still copying this home, finish first: their parents may yet arrive.")
    return paragraphs(
        display.headline(
            tr("purging {conversations} would free {size}", conversations=what, size=size)
        ),
        display.some(table(rows, right=(4, 5)), 11),
        table([*move_rows(plan), *expiring_rows(plan)], (1, 2)),
        search_lines(plan.notes.search, (one.conversation for one in plan.notes.purged), display),
        _guarded_lines(plan, display),
        export_lines(plan, display),
        written and [tr("Workspace files that will be removed:"), *display.some(written)],
        leftover_lines(plan, display),
        spared_lines(plan, display),
        [caveat] * plan.notes.has_orphans + next_step(plan, display),
    )


def _guarded_lines(plan: Plan, display: Display) -> Lines:
    tags = plan.mark.survey.tags
    guarded = tags.pinned | tags.scheduled
    sessions = (one for purged in plan.notes.purged for one in purged.conversation.sessions)
    lines = [f"  {display.holder(one)}" for one in sessions if one.id in guarded]
    return lines and [
        tr("Pinned or scheduled, and going because you gave the id:"),
        *display.some(lines),
    ]


def export_lines(plan: Plan, display: Display) -> Lines:
    if not plan.export:
        return []
    path, size = display.text(plain(plan.export.path)), format_size(plan.export.size)
    return [tr("First, up to {size} is written and verified: {path}", size=size, path=path)]


def leftover_lines(plan: Plan, display: Display) -> Lines:
    """What outlives a purge, and what it passes over."""
    names = FileNames(plan.mark)
    stays = [f"  {_survivor_line(one, names, display)}" for one in plan.notes.survivors]
    # When nothing can be undone, the user is getting rid of something: list all that is left.
    lines = stays and [
        tr("Stays:"),
        *(display.some(stays, 5) if plan.mark.survey.settings.keep else stays),
    ]
    skipped = [
        one for one in plan.notes.skipped if one.reason.code != "not_exact"
    ]  # those are failures
    lines += skipped_lines(skipped, plan.notes.already_purged, display)
    if plan.notes.purged:
        lines.append(tr("Copies that were uploaded to a model provider are beyond dsh-gc's reach."))
    return lines


def spared_lines(plan: Plan, display: Display) -> Lines:
    lines = [f"  {problem_line(one, display)}" for one in plan.spared]
    return lines and [tr("Not deleted from the trash:"), *display.some(lines)]


def skipped_lines(
    skipped: Sequence[Skipped], trashed: Mapping[str, str], display: Display
) -> Lines:
    lines = []
    for what, reason in skipped:
        name = (
            display.with_parents(what) if isinstance(what, Session) else display.text(plain(what))
        )
        lines.append(f"  {labelled(name, display.sentence(reason))}")
    return [
        *(lines and [tr("Skipped:"), *display.some(lines, 8)]),
        *(
            tr("{id} is already in the trash, from run {run}.", id=display.text(id), run=run)
            for id, run in trashed.items()
        ),
    ]


def _survivor_line(survivor: Survivor, names: FileNames, display: Display) -> str:
    what, holders = survivor.what, survivor.holders
    reason = display.sentence(survivor.reason)
    if isinstance(what, str):
        return said_of(display.place(what), reason)
    if isinstance(what, Root):
        return said_of(display.holder(what), reason)
    name = display.label(names.of(what) or id_of(what))
    by = f" {with_more(display.holder(holders[0]), len(holders))}" if holders else ""
    return said_of(f"{kind_name(what.kind)} {name}", reason + by)


def _destination(plan: Plan) -> str:
    keep = plan.keep
    return tr("to the trash for {span}", span=span(keep)) if keep else tr("deleted for good")


def move_rows(plan: Plan) -> list[list[str]]:
    moves = plan.of(Move)
    return [
        *_kind_rows(plan.totals(filterfalse(plan.is_final, moves)), _destination(plan)),
        *_kind_rows(plan.totals(filter(plan.is_final, moves)), tr("deleted for good")),
    ]


def _kind_rows(totals: Mapping[str, Tally], fate: str) -> list[list[str]]:
    return [
        [kind_label(kind), f"{files:,}", format_size(size), fate]
        for kind, (files, size) in totals.items()
    ]


def expiring_rows(plan: Plan) -> list[list[str]]:
    runs, size = len(plan.of(Expire)) + len(plan.of(Erase)), format_size(plan.expiring_bytes)
    return (
        [[tr("Old runs in the trash"), f"{runs:,}", size, tr("deleted for good")]] if runs else []
    )


def _pending(plan: Plan) -> Lines:
    lines = []
    interrupted = plan.mark.survey.trash.interrupted
    if any(command.brings_logs for command in interrupted):
        lines.append(
            tr("Of an interrupted import, only the conversations that are whole will stay.")
        )
    if Command.REDACT in interrupted:
        lines.append(tr("The old copies that an interrupted redaction left will be deleted first."))
    if not all(one.brings_logs or one is Command.REDACT for one in interrupted):
        lines.append(tr("An interrupted run will be put back first."))
    if wanted := plan.mark.wanted_back:
        files = count(len(wanted), "file")
        lines.append(tr("Referenced again, and to be put back first: {files}.", files=files))
    return lines


def next_step(plan: Plan, display: Display) -> Lines:
    pending = _pending(plan)
    if plan.refusals:
        return []
    if plan.is_empty and not pending:
        return [display.offer(tr("To see where the space is"), "usage")]
    must_quit = plan.mark.survey.running and plan.needs_dsh_stopped
    id = display.text(plan.id)
    lines = [*pending, tr("Nothing has changed yet. This is plan {id}.", id=id)]
    if must_quit or pending:
        lines.append(tr("If the plan has changed by then, you are asked to look at it again."))
    if must_quit:
        lines += window_lines(display)
    step = tr("Next, quit DSH, then") if must_quit else tr("Next, to apply exactly this")
    command = display.again("--apply", "--plan", id)
    # The text must not be repeated, and ids spare the user from typing it again.
    if display.secret and plan.notes.purged and not display.operands:
        heads = [purged.conversation.head for purged in plan.notes.purged]
        command = display.again_for(heads, "--apply", "--plan", id)
    return [*lines, labelled(step, command)]
