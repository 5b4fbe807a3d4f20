"""`shrink`: its preview, and its run."""

from dataclasses import replace

from dsh_gc.api.phases.config import load_settings
from dsh_gc.api.phases.hosts import STOPPED_DSH
from dsh_gc.api.phases.rewriting import rewriter_for
from dsh_gc.api.phases.run import Run
from dsh_gc.api.phases.selecting import find_matches
from dsh_gc.base.errors import UsageError
from dsh_gc.base.messages import Message
from dsh_gc.base.paths import PathLike
from dsh_gc.base.problems import Cause, Problem
from dsh_gc.dsh.host import Host
from dsh_gc.execute.volumes import require_room_to_add
from dsh_gc.explain.thumbnails import thumbnails
from dsh_gc.model.answers.shrinks import ShrinkPlan
from dsh_gc.model.home.mark import Mark
from dsh_gc.model.runs.approval import Approval
from dsh_gc.model.runs.commands import Command
from dsh_gc.model.runs.receipt import Receipt
from dsh_gc.model.settings import Options, Shrink
from dsh_gc.model.watcher import Watcher
from dsh_gc.planning.selection import select_to_shrink
from dsh_gc.planning.shrinking import gains_by_age, oldest, plan_shrink
from dsh_gc.rewrite.shrinks import Shrinker

_SAMPLE_EDGE = 1280


def plan(
    mark: Mark, wanted: Shrink, *, watcher: Watcher | None = None, host: Host = STOPPED_DSH
) -> ShrinkPlan:
    watcher = watcher or Watcher()
    with rewriter_for(mark, host) as rewriter:
        matches = find_matches(mark, wanted, rewriter.records, watcher)
        if matches.in_databases:
            id, database = min(matches.in_databases.items())
            raise UsageError(Message("cannot_be_rewritten", id=id, path=database))
        selection = select_to_shrink(mark, matches, wanted)
        shrinker = Shrinker(mark, wanted, rewriter, watcher)
        shrunk, going = shrinker.shrink(selection.conversations)
        planned = plan_shrink(mark, selection, shrunk, going, shrinker.obstacles)
        if wanted.free is not None:
            shrunk, going = shrinker.shrink(oldest(gains_by_age(planned, shrunk), wanted.free))
            planned = plan_shrink(mark, selection, shrunk, going, shrinker.obstacles)
    if wanted.free and planned.frees < wanted.free:
        message = Message("cannot_free_that_much", bytes=planned.frees, wanted=wanted.free)
        warning = Problem(Cause.WARNING, mark.survey.settings.home, message)
        planned = replace(planned, warnings=(*planned.warnings, warning))
    require_room_to_add(planned)
    previews = shrinker.previews
    return ShrinkPlan(
        planned, wanted, shrunk, {one: previews[one] for one in previews.keys() & going}
    )


def samples(planned: ShrinkPlan, most: int) -> list[tuple[int, bytes, bytes]]:
    """Of the largest images: the size, a picture of the original, and the preview itself."""
    held = (image for image, source in planned.previews.items() if source.content)
    images = sorted(held, key=lambda image: (-image.file.size, image.digest))[:most]
    return [
        (image.file.size, before, planned.previews[image].content or b"")
        for image, before in thumbnails(images, _SAMPLE_EDGE, Watcher())
        if before
    ]


def apply(
    home: PathLike | None,
    wanted: Shrink,
    options: Options | None = None,
    *,
    plan_id: Approval | None = None,
    watcher: Watcher | None = None,
    host: Host = STOPPED_DSH,
) -> tuple[ShrinkPlan, Receipt]:
    settings = replace(load_settings(home, options), secret=wanted.containing)
    run = Run(Command.SHRINK, settings, host, watcher or Watcher())
    planned = run.perform(lambda mark: plan(mark, wanted, watcher=watcher, host=host), plan_id)
    return planned, run.receipt
