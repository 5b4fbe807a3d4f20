"""`usage`, for a terminal and as JSON."""

from dsh_gc.base.files import format_size
from dsh_gc.model.answers.usage import (
    ConversationUsage,
    Item,
    ItemKind,
    Part,
    ProjectUsage,
    Ranking,
    Space,
    Usage,
)
from dsh_gc.report import data
from dsh_gc.report.data import Json
from dsh_gc.report.display import Display, more_line, tilde
from dsh_gc.report.language import labelled, later, tr
from dsh_gc.report.layout import Lines, annotated, paragraphs, table, wrapped
from dsh_gc.report.looking.suggestions import step_lines, steps_json
from dsh_gc.report.nouns import count
from dsh_gc.report.times import day

LABELS = {
    Part.LOGS: later("Session logs"),
    Part.OLDER_LOGS: later("Logs before an upgrade"),
    Part.ATTACHMENTS: later("Attachments"),
    Part.CACHES: later("Caches"),
    Part.SPILL: later("Long tool output"),
    Part.TRASH: later("Trash"),
    Part.BINS: later("Plugins' bins, backups"),
    Part.RUNTIMES: later("Runtimes, plugins' code"),
    Part.OTHER: later("The rest"),
}


_NOTES = {
    Part.LOGS: later("a purge shrinks them"),
    Part.OLDER_LOGS: later("a purge removes them with their conversation"),
    Part.ATTACHMENTS: later("a sweep or a purge shrinks them"),
    Part.SPILL: later("a sweep or a purge shrinks it"),
    Part.TRASH: later("goes when it expires or is emptied"),
}
# What each thing is, and the command of ours that shrinks it.
_ITEMS: dict[ItemKind, tuple[str, list[str]]] = {
    ItemKind.VARIANTS: (later("resized images, which DSH makes again"), ["sweep", "--all-caches"]),
    ItemKind.PROJECTION_CACHE: (
        later("titles and previews; a sweep removes those of deleted sessions"),
        ["sweep"],
    ),
    ItemKind.RUNTIME: (later("DSH's own tools; if deleted, it installs them again"), []),
    ItemKind.OLD_RUNTIME: (later("left by an update"), ["sweep"]),
    ItemKind.SPEECH: (later("DSH's speech models; no command removes them"), []),
    ItemKind.PLUGIN: (later("a plugin"), []),
    ItemKind.ENGINE: (later("dsh-gc's own plugin and engine"), []),
    ItemKind.PACKAGES: (
        later("packages that plugins share; removed with the last plugin that uses them"),
        [],
    ),
    ItemKind.DIAGNOSTICS: (later("DSH's error logs, which you may delete"), []),
    ItemKind.SETTINGS: (later("DSH's settings and state; leave it"), []),
    ItemKind.OWN: (later("dsh-gc's settings and receipts"), []),
    ItemKind.BIN: (later("sessions in a bin or a backup; clear it with the tool that made it"), []),
    ItemKind.PLUGIN_DATA: (later("that plugin's data; clear it in the plugin"), []),
    ItemKind.UNKNOWN: (later("a plugin's or yours; dsh-gc never removes it"), []),
    ItemKind.TEMP_CLAIMED: (
        later("a sweep removes what is unused, and a purge removes the rest"),
        ["sweep"],
    ),
    ItemKind.TEMP_UNCLAIMED: (
        later("can be swept once they are old, unless another home uses them"),
        ["sweep", "--all-temp"],
    ),
}
_TEMP_LABELS = {
    ItemKind.TEMP_CLAIMED: later("This home's output"),
    ItemKind.TEMP_UNCLAIMED: later("No known owner"),
}
# Smaller things than this share of the home are named only while too much is left unnamed.
_LARGE, _MOST_UNNAMED = 0.01, 0.04


def usage_lines(usage: Usage, top: int, display: Display) -> Lines:
    mark, space = usage.mark, usage.space
    size = format_size(space.total)
    if space.outside:
        size = tr("{size}, and {more} kept outside it", size=size, more=format_size(space.outside))
    conversations = count(usage.conversations, "conversation")
    headline = tr("{size}; {conversations}", size=size, conversations=conversations)
    notes = []
    if usage.ranking:
        notes.append(tr("Retained is what purging it would free. Shared is also needed by others."))
    notes.append(tr("Space comes back as things leave the trash, or at once with --keep 0."))
    if space.unreadable:
        folders = count(len(space.unreadable), "folder")
        notes.append(tr("Not counted: {folders} that cannot be read.", folders=folders))
    return paragraphs(
        wrapped(labelled(display.home_name, headline)),
        _part_lines(space, display),
        _temp_lines(space, display),
        _ranking_lines(usage.ranking, top, display),
        notes,
        step_lines(usage.steps, mark, display),
    )


def _part_lines(space: Space, display: Display) -> Lines:
    named = _worth_naming(space, display.verbose)
    rows: list[tuple[str, int, str, str]] = []
    for part, size in space.parts.items():
        if size:
            rows.append((tr(LABELS[part]), size, tr(_NOTES.get(part, "")), ""))
        for item in (item for item in named if item.part is part):
            rows.append((f"  {display.text(item.name, 48)}", item.bytes, *_about(item, display)))
    cells = ([name, format_size(size), f"{size / space.total:.0%}"] for name, size, *_ in rows)
    columns = zip(table(cells, right=(1, 2)), rows, strict=True)
    lines = [one for line, (*_, note, command) in columns for one in annotated(line, note, command)]
    if display.home_flags and any(item.profile for item in named):
        lines.append("  " + tr("DSH's own commands need DSH_HOME set to this home."))
    return lines


def _worth_naming(space: Space, verbose: bool) -> list[Item]:
    items = [item for item in space.items if item.part]
    named, left = [], sum(item.bytes for item in items)
    for item in items:
        if verbose or item.bytes >= space.total * _LARGE or left > space.total * _MOST_UNNAMED:
            named.append(item)
            left -= item.bytes
    return named


def _about(item: Item, display: Display) -> tuple[str, str]:
    note, arguments = _ITEMS[item.kind]
    if item.profile:
        return tr(note), display.words(*_removal(item))
    return tr(note), display.command(*arguments) if arguments else ""


def _removal(plugin: Item) -> list[str]:
    return ["dsh", "plugin", "--profile", plugin.profile or "", "remove", plugin.name]


def _temp_lines(space: Space, display: Display) -> Lines:
    items = [item for item in space.items if not item.part]
    if not items:
        return []
    rows = table(
        ([tr(_TEMP_LABELS[one.kind]), format_size(one.bytes)] for one in items), right=(1,)
    )
    lines = wrapped(tr("DSH's temp folders, in {path}:", path=display.text(tilde(items[0].name))))
    for row, item in zip(rows, items, strict=True):
        lines += annotated(row, *_about(item, display))
    return lines


def _ranking_lines(ranking: Ranking, top: int, display: Display) -> Lines:
    if not ranking:
        return []
    rows = [_row(one, display) for one in (ranking if display.verbose else ranking[:top])]
    sizes = [tr("Retained"), tr("Shared")]
    if isinstance(ranking[0], ProjectUsage):
        lines = table([[tr("Project"), tr("Conversations"), *sizes], *rows], (1, 2, 3), cut=(0,))
    else:
        lines = table(
            [["ID", tr("Title"), tr("Project"), tr("Active"), *sizes], *rows], (4, 5), cut=(1, 2)
        )
    if len(rows) < len(ranking):
        lines.append(more_line(len(ranking) - len(rows)))
    return lines


def _row(one: ConversationUsage | ProjectUsage, display: Display) -> list[str]:
    sizes = [format_size(one.retained), format_size(one.shared)]
    if isinstance(one, ProjectUsage):
        path = display.text(tilde(one.path or tr("(none)")))
        return [path if len(path) <= 40 else f"...{path[-37:]}", f"{one.conversations:,}", *sizes]
    head = one.conversation.head
    about = [
        display.title(head),
        display.project(head.project, 9),
        day(one.conversation.last_event),
    ]
    return [display.text(display.id(head)), *about, *sizes]


def usage_json(usage: Usage) -> Json:
    mark, space, ranking = usage[:3]
    archived = mark.survey.tags.archived
    conversations, projects = [], []
    for one in ranking:
        sizes = {"logs": one.logs, "retained": one.retained, "shared": one.shared}
        if isinstance(one, ProjectUsage):
            projects.append({"project": one.path, "conversations": one.conversations, **sizes})
        else:
            state = {"archived": one.conversation.head.id in archived}
            conversations.append(data.conversation(one.conversation) | state | sizes)
    return data.scanned(mark) | {
        "bytes": space.total,
        "disk_bytes": space.on_disk,
        "outside_bytes": space.outside,
        "parts": space.parts,
        "items": [item._asdict() for item in space.items],
        "steps": steps_json(usage.steps),
        "conversations": conversations,
        "projects": projects,
    }
