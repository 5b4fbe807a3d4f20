"""`move`: its preview, and its run."""

from dataclasses import replace

from dsh_gc.api.phases.config import load_settings
from dsh_gc.api.phases.hosts import STOPPED_DSH
from dsh_gc.api.phases.rewriting import rewriter_for
from dsh_gc.api.phases.run import Run
from dsh_gc.api.phases.selecting import find_matches
from dsh_gc.base.errors import UsageError
from dsh_gc.base.messages import Message
from dsh_gc.base.paths import PathLike
from dsh_gc.dsh.host import Host
from dsh_gc.dsh.workspaces import folder_here, workspace_folder
from dsh_gc.execute.volumes import require_room_to_add
from dsh_gc.model.answers.moves import MovePlan
from dsh_gc.model.home.conversations import members
from dsh_gc.model.home.mark import Mark
from dsh_gc.model.runs.approval import Approval
from dsh_gc.model.runs.commands import Command
from dsh_gc.model.runs.receipt import Receipt
from dsh_gc.model.settings import Options, Selectors
from dsh_gc.model.watcher import Watcher
from dsh_gc.planning.moving import plan_move
from dsh_gc.planning.selection import select_to_read
from dsh_gc.rewrite.moves import Mover


def plan(
    mark: Mark,
    selectors: Selectors,
    to: str,
    *,
    watcher: Watcher | None = None,
    host: Host = STOPPED_DSH,
) -> MovePlan:
    """With no selector, it takes all."""
    project, watcher = folder_here(to), watcher or Watcher()
    if not (workspace := workspace_folder(project, is_given=True)):
        raise UsageError(Message("folder_absent", path=project))
    with rewriter_for(mark, host) as rewriter:
        matches = find_matches(mark, selectors, rewriter.records, watcher)
        if matches.in_databases:
            id, database = min(matches.in_databases.items())
            raise UsageError(Message("cannot_be_rewritten", id=id, path=database))
        selection = select_to_read(mark, matches, selectors, rewriter.records)
        mover = Mover(mark, rewriter, project)
        found = [mover.move(one) for one in selection.conversations]
    had = host.entries(mark.survey.places, {one.id for one in members(selection.conversations)})
    planned = plan_move(mark, selection, found, workspace, had)
    require_room_to_add(planned)
    return MovePlan(planned, project, [one.conversation for one in found if one.steps])


def apply(
    home: PathLike | None,
    selectors: Selectors,
    to: str,
    options: Options | None = None,
    *,
    plan_id: Approval | None = None,
    watcher: Watcher | None = None,
    host: Host = STOPPED_DSH,
) -> tuple[MovePlan, Receipt]:
    settings = replace(load_settings(home, options), secret=selectors.containing)
    run = Run(Command.MOVE, settings, host, watcher or Watcher())
    planned = run.perform(
        lambda mark: plan(mark, selectors, to, watcher=watcher, host=host), plan_id
    )
    return planned, run.receipt
