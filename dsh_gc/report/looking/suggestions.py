"""The steps that would free most, with which `mark` and `usage` end."""

from collections.abc import Sequence

from dsh_gc.base.files import format_size
from dsh_gc.model.answers.usage import Action, Suggestion
from dsh_gc.model.home.mark import Mark
from dsh_gc.report.data import Json
from dsh_gc.report.display import Display
from dsh_gc.report.language import tr
from dsh_gc.report.layout import Lines, annotated, table
from dsh_gc.report.nouns import count

_ARGUMENTS = {
    Action.SWEEP: ["sweep"],
    Action.SWEEP_YOUNG: ["sweep", "--grace", "0"],
    Action.ALL_CACHES: ["sweep", "--all-caches"],
    Action.ALL_TEMP: ["sweep", "--all-temp"],
    Action.EMPTY_TRASH: ["trash empty"],
    Action.ARCHIVED: ["purge", "--archived"],
    Action.ORPHANED: ["purge", "--orphaned-subagents"],
    Action.LARGEST: ["purge"],
    Action.SHRINK: ["shrink", "--all"],
}


def step_lines(steps: Sequence[Suggestion], mark: Mark, display: Display) -> Lines:
    if mark.refusals or not steps:
        return []
    sizes = table(([format_size(step.bytes)] for step in steps), right=(0,))
    lines = [tr("These would free the most space. Each command only shows a preview:")]
    for size, step in zip(sizes, steps, strict=True):
        ids = [display.id(step.conversations[0])] if step.action is Action.LARGEST else []
        command = display.command(*_ARGUMENTS[step.action], operands=ids)
        lines += annotated(size, _what(step, mark), command, " " * (len(size) + 2))
    return lines


def _what(step: Suggestion, mark: Mark) -> str:
    young = tr("Recent garbage (first send any draft that has an attachment)")
    if mark.survey.running:
        young = tr("Recent garbage (quit DSH first)")
    return {
        Action.SWEEP: tr("Garbage"),
        Action.SWEEP_YOUNG: young,
        Action.ALL_CACHES: tr("Resized copies of images"),
        Action.ALL_TEMP: tr("Temp folders with no known owner (up to this size)"),
        Action.EMPTY_TRASH: tr("The trash"),
        Action.ARCHIVED: count(len(step.conversations), "archived"),
        Action.ORPHANED: count(len(step.conversations), "orphaned"),
        Action.LARGEST: tr("The largest conversation"),
        Action.SHRINK: tr("Images and long output in older turns (an estimate)"),
    }[step.action]


def steps_json(steps: Sequence[Suggestion]) -> list[Json]:
    return [
        {"step": step.action, "bytes": step.bytes, "arguments": _arguments(step)} for step in steps
    ]


def _arguments(step: Suggestion) -> list[str]:
    name, *flags = _ARGUMENTS[step.action]
    ids = [step.conversations[0].id] if step.action is Action.LARGEST else []
    return [*name.split(), *flags, *ids]
