"""`list`, for a terminal and as JSON."""

from dsh_gc.base.files import format_size
from dsh_gc.model.answers.listing import ConversationList, Listed
from dsh_gc.report import data
from dsh_gc.report.data import Json
from dsh_gc.report.display import Display
from dsh_gc.report.language import joined, tr
from dsh_gc.report.layout import Lines, offered, paragraphs, table
from dsh_gc.report.looking.searches import search_json, search_lines
from dsh_gc.report.nouns import count
from dsh_gc.report.problems import interrupted_lines
from dsh_gc.report.times import day


def list_lines(found: ConversationList, display: Display) -> Lines:
    notes = [
        tr("{id} is in the trash, from run {run}.", id=display.text(id), run=run)
        for id, run in found.trashed.items()
    ]
    if found.in_databases:
        sessions = count(found.in_databases, "session")
        notes.append(tr("Not listed: {sessions} in databases.", sessions=sessions))
    notes += interrupted_lines(found.mark, display)
    hits = search_lines(found.search, (row.conversation for row in found.rows), display)
    if found.search and found.search.everywhere:
        what = ["--secrets"] if found.search.kinds else ["--containing", "-"]
        notes += offered(
            tr("To erase it and keep the conversations"), display.command("redact", *what)
        )
    if not found.rows:
        return paragraphs(display.headline(tr("no conversation fits")), hits, notes)
    rows = [["ID", tr("Title"), tr("Project"), tr("Last active"), tr("Size"), ""]]
    for row in found.rows:
        head, size = row.conversation.head, format_size(row.frees)
        about = [
            display.title(head, 60),
            display.project(head.project),
            day(row.conversation.last_event),
        ]
        rows.append([display.text(display.id(head)), *about, size, ",".join(_tags(row))])
        for one in row.conversation.sessions[1:] if display.verbose else ():
            about = [display.title(one), "", day(one.last_event), "", tr("subagent")]
            rows.append([f"  {display.text(display.id(one))}", *about])
    if not display.verbose and (subagents := sum(row.conversation.subagents for row in found.rows)):
        note = tr("With them: {subagents}. --verbose lists those too.")
        notes.append(note.format(subagents=count(subagents, "subagent")))
    size = format_size(found.frees)
    return paragraphs(
        display.headline(joined([count(len(found.rows), "conversation"), size])),
        table(rows, (4,), (1, 2), display.columns) if display.columns else table(rows, (4,)),
        hits,
        [*notes, tr("You can purge or export them by these ids, or with the same selectors.")],
    )


def _tags(row: Listed) -> list[str]:
    tags = {
        tr("archived"): row.is_archived,
        tr("pinned"): row.is_pinned,
        tr("scheduled"): row.is_scheduled,
    }
    return [tag for tag, is_set in tags.items() if is_set]


def list_json(found: ConversationList) -> Json:
    return (
        data.scanned(found.mark)
        | {
            "conversations": [
                data.conversation(row.conversation)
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
        | search_json(found.search)
    )
