"""`list`, for a terminal and as JSON."""

from dsh_gc.base.units import format_size
from dsh_gc.model.listing import Conversations, Listed
from dsh_gc.report import data
from dsh_gc.report.data import Json
from dsh_gc.report.display import Display, Lines, count, day, paragraphs, table


def list_lines(found: Conversations, display: Display) -> Lines:
    notes = [
        f"{display.text(id)} is in the trash, from run {run}." for id, run in found.trashed.items()
    ]
    if found.in_databases:
        notes.append(f"Not listed: {count(found.in_databases, 'session')} in databases.")
    if display.secret:
        notes.append("Logs, spill and shell output were searched. Attachments were not.")
    if not found.rows:
        return paragraphs([f"{display.home_name}: no conversation fits"], notes)
    rows = [["ID", "Title", "Project", "Last active", "Size", ""]]
    for row in found.rows:
        head, size = row.family.head, format_size(row.frees)
        about = [display.title(head, 60), display.project(head.project), day(row.family.last_event)]
        rows.append([display.text(display.id(head)), *about, size, ",".join(_tags(row))])
        for one in row.family.sessions[1:] if display.verbose else ():
            about = [display.title(one), "", day(one.last_event), "", "subagent"]
            rows.append([f"  {display.text(display.id(one))}", *about])
    if not display.verbose and (subagents := sum(row.family.subagents for row in found.rows)):
        notes.append(f"With them: {count(subagents, 'subagent')}. --verbose lists those too.")
    size = format_size(found.frees)
    return paragraphs(
        [f"{display.home_name}: {count(len(found.rows), 'conversation')}, {size}"],
        table(rows, (4,), (1, 2), display.columns) if display.columns else table(rows, (4,)),
        [*notes, "dsh-gc purge and dsh-gc export take these ids, or the same selectors."],
    )


def _tags(row: Listed) -> list[str]:
    tags = {"archived": row.is_archived, "pinned": row.is_pinned, "scheduled": row.is_scheduled}
    return [tag for tag, is_set in tags.items() if is_set]


def list_json(found: Conversations) -> Json:
    return data.scanned(found.mark) | {
        "conversations": [
            data.conversation(row.family)
            | {
                "frees": row.frees,
                "archived": row.is_archived,
                "pinned": row.is_pinned,
                "scheduled": row.is_scheduled,
            }
            for row in found.rows
        ],
        "frees": found.frees,
        "in_trash": list(found.trashed),
        "sessions_in_databases": found.in_databases,
    }
