"""`usage`, for a terminal and as JSON."""

from dsh_gc.base.units import format_size
from dsh_gc.model.mark import Mark, Verdict
from dsh_gc.model.usage import Conversation, Part, Project, Ranking, Space, Usage
from dsh_gc.report import data
from dsh_gc.report.data import Json
from dsh_gc.report.display import Display, Lines, count, day, paragraphs, table, tilde

LABELS = {
    Part.LOGS: "Session logs",
    Part.OLDER_LOGS: "Older log generations",
    Part.ATTACHMENTS: "Attachments",
    Part.CACHES: "Caches",
    Part.SPILL: "Spill files",
    Part.TRASH: "Trash",
    Part.BINS: "Plugins' bins, backups",
    Part.RUNTIMES: "Runtimes, plugins' code",
    Part.OTHER: "The rest",
}


def usage_lines(usage: Usage, top: int, display: Display) -> Lines:
    mark, space, ranking = usage
    headline = f"{display.home_name}: {format_size(space.total)}"
    if space.outside:
        headline += f", and {format_size(space.outside)} kept outside it"
    parts = [
        [LABELS[part], format_size(size), f"{size / space.total:.0%}"]
        for part, size in space.parts.items()
        if size
    ]
    rows = [_row(one, display) for one in ranking]
    header = ["ID", "Title", "Project", "Last active", "Subagents"]
    header = ["Project", "Conversations"] if ranking and isinstance(ranking[0], Project) else header
    header += ["Retained", "Shared"]
    ranked = table([header, *rows[: None if display.verbose else top]], range(len(header))[-3:])
    if len(rows) > top and not display.verbose:
        ranked.append(f"  and {len(rows) - top:,} more (--verbose lists all)")
    return paragraphs(
        [headline],
        table(parts, right=(1, 2)),
        ranked if rows else [],
        _steps(mark, space, ranking, display),
    )


def _row(one: Conversation | Project, display: Display) -> list[str]:
    sizes = [format_size(one.retained), format_size(one.shared)]
    if isinstance(one, Project):
        return [display.text(tilde(one.path or "(none)"), 60), f"{one.conversations:,}", *sizes]
    head = one.family.head
    about = [display.title(head, 28), display.project(head.project, 12), day(one.family.last_event)]
    return [display.text(display.id(head)), *about, f"{one.family.subagents:,}", *sizes]


def _steps(mark: Mark, space: Space, ranking: Ranking, display: Display) -> Lines:
    lines = ["Retained is what a purge would free. Shared is held by others too."] * bool(ranking)
    lines.append(
        "What is removed frees its space as it leaves the trash, or at once with --keep 0."
    )
    if space.unreadable:
        lines.append(f"Not counted: {count(len(space.unreadable), 'folder')} that cannot be read.")
    sizes = mark.tallies
    if unused := sizes[Verdict.GARBAGE].bytes + sizes[Verdict.YOUNG].bytes:
        lines.append(f"Nothing refers to {format_size(unused)}: {display.command('sweep')}")
    if space.parts[Part.TRASH]:
        lines.append(f"To free the trash: {display.command('trash empty')}")
    if ranking and isinstance(ranking[0], Conversation):
        command = display.command("purge", operands=[display.id(ranking[0].family.head)])
        lines.append(f"To see what purging one would do: {command}")
    return lines


def usage_json(usage: Usage) -> Json:
    mark, space, ranking = usage
    archived = mark.survey.tags.archived
    conversations, projects = [], []
    for one in ranking:
        sizes = {"logs": one.logs, "retained": one.retained, "shared": one.shared}
        if isinstance(one, Project):
            projects.append({"project": one.path, "conversations": one.conversations, **sizes})
        else:
            state = {"archived": one.family.head.id in archived}
            conversations.append(data.conversation(one.family) | state | sizes)
    return data.scanned(mark) | {
        "bytes": space.total,
        "disk_bytes": space.on_disk,
        "outside_bytes": space.outside,
        "parts": space.parts,
        "conversations": conversations,
        "projects": projects,
    }
