"""`export`, for a terminal and as JSON."""

from dsh_gc.base.files import format_size
from dsh_gc.base.paths import plain
from dsh_gc.model.answers.archives import ExportResult
from dsh_gc.report import data
from dsh_gc.report.changing.plan_data import skipped_json
from dsh_gc.report.changing.plans import skipped_lines
from dsh_gc.report.data import Json
from dsh_gc.report.display import Display
from dsh_gc.report.language import joined, labelled, tr
from dsh_gc.report.layout import Lines, paragraphs
from dsh_gc.report.looking.searches import search_json, search_lines
from dsh_gc.report.nouns import count


def export_lines(result: ExportResult, display: Display) -> Lines:
    skipped = skipped_lines(result.skipped, result.trashed, display)
    skipped = paragraphs(search_lines(result.search, (), display), skipped)
    if not result.exported:
        why = tr("no conversation fits") if result.is_complete else tr("nothing can be exported")
        return paragraphs(display.headline(tr("{why}, so no file was written", why=why)), skipped)
    what, size = count(len(result.conversations), "conversation"), format_size(result.exported.size)
    return paragraphs(
        display.headline(tr("exported and verified {what}", what=joined([what, size]))),
        display.some(
            [f"  {display.holder(conversation.head)}" for conversation in result.conversations], 10
        ),
        skipped,
        [import_hint(result.exported.path, display)],
    )


def import_hint(path: str, display: Display) -> str:
    return labelled(tr("To add them to a home"), display.command("import", operands=[plain(path)]))


def export_json(result: ExportResult) -> Json:
    exported = result.exported
    return (
        data.scanned(result.mark)
        | {
            "path": exported and plain(exported.path),
            "bytes": exported.size if exported else 0,
            "conversations": list(map(data.conversation, result.conversations)),
            "skipped": skipped_json(result.skipped),
            "in_trash": list(result.trashed),
        }
        | search_json(result.search)
    )
