"""`check`: finding damage, repairing it, and going on without what is lost."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial

from dsh_gc.api.marking import mark
from dsh_gc.api.phases.config import load_settings
from dsh_gc.api.phases.hosts import STOPPED_DSH
from dsh_gc.api.phases.run import Run
from dsh_gc.base.errors import UsageError
from dsh_gc.base.filesystem import absolute, dangling_link
from dsh_gc.base.messages import Message
from dsh_gc.base.paths import PathLike, plain
from dsh_gc.base.problems import Cause, Problem
from dsh_gc.dsh.host import Host
from dsh_gc.dsh.variants import measure_image
from dsh_gc.explain.check import find_damage, hiding_places
from dsh_gc.explain.logs import partly_checked, unopenable_logs
from dsh_gc.explain.projects import lost_projects
from dsh_gc.model.answers.check import Check, Repaired, RevivalPlan
from dsh_gc.model.home.mark import Mark
from dsh_gc.model.home.references import Attached
from dsh_gc.model.runs.approval import Approval
from dsh_gc.model.runs.commands import Command
from dsh_gc.model.runs.plan import Plan
from dsh_gc.model.runs.receipt import Receipt
from dsh_gc.model.runs.sources import Source
from dsh_gc.model.runs.steps import Append, Create
from dsh_gc.model.settings import Options
from dsh_gc.model.watcher import Watcher
from dsh_gc.planning.repair import places_of, plan_repair
from dsh_gc.planning.revival import lost_images, revival_of, with_revivals
from dsh_gc.planning.trash.undo import interrupted
from dsh_gc.scan.lookups.copies import digests_at, find_copies
from dsh_gc.scan.lookups.offloads import read_surface


def check(
    home: PathLike | None,
    options: Options | None = None,
    *,
    read_data: bool = False,
    watcher: Watcher | None = None,
    host: Host = STOPPED_DSH,
) -> Check:
    damaged, _ = _search(mark(home, options, watcher=watcher, host=host), read_data, ())
    return _with_logs(damaged, watcher)


def repair(
    home: PathLike | None,
    options: Options | None = None,
    *,
    read_data: bool = False,
    sources: Sequence[str] = (),
    watcher: Watcher | None = None,
    host: Host = STOPPED_DSH,
) -> Check:
    """Copies are matched by digest alone. Those in the trash stay there, so undo still works."""
    require_present(sources)
    run = Run(Command.REPAIR, load_settings(home, options), host, watcher or Watcher())
    with run.lock() as situation:
        # Other interrupted runs can wait: putting back a purge would need DSH to be stopped.
        repairs = [one for one in interrupted(situation.runs) if one.command is Command.REPAIR]
        found, copies = _search(run.mark(run.recover(situation, repairs)), read_data, sources)
        run.receipt.warnings += found.warnings
        references = _references_to(copies, found)
        plan = _plan_repair(found.mark, references, copies)
        if repairs or not plan.is_empty:
            run.apply(plan)
            if run.receipt.interrupted:
                raise KeyboardInterrupt
            after = find_damage(run.mark_again(), read_data)
            found = _with_outcome(after, run.receipt, references, copies)
    return _with_logs(found, watcher)


def plan_revival(
    mark: Mark, *, read_data: bool = False, sources: Sequence[str] = ()
) -> RevivalPlan:
    require_present(sources)
    damaged, copies = _search(mark, read_data, sources)
    warnings = list(damaged.warnings)
    references = _references_to(copies, damaged)
    revivals = [
        revival_of(one, lost, read_surface(one))
        for one, lost in lost_images(damaged, copies).items()
    ]
    places = (path for one in damaged.wanted for _, path in places_of(mark, one))
    dangling = sorted(set(filter(None, map(dangling_link, places))))
    plan = with_revivals(_plan_repair(mark, references, copies), revivals, dangling)
    if plan.of(Append) and not os.path.isdir(store := mark.survey.places.stores[-1]):
        warnings.append(Problem(Cause.WARNING, store, Message("store_absent")))
    plan = replace(plan, warnings=(*warnings, *plan.warnings))
    repairs = [Repaired(one, copies[one.digest].path) for one in references]
    return RevivalPlan(_with_logs(damaged, None), plan, repairs, revivals)


def revive(
    home: PathLike | None,
    options: Options | None = None,
    *,
    read_data: bool = False,
    sources: Sequence[str] = (),
    plan_id: Approval | None = None,
    watcher: Watcher | None = None,
    host: Host = STOPPED_DSH,
) -> tuple[RevivalPlan, Receipt]:
    run = Run(Command.REVIVE, load_settings(home, options), host, watcher or Watcher())
    planned = run.perform(partial(plan_revival, read_data=read_data, sources=sources), plan_id)
    after = find_damage(mark(home, options, watcher=watcher, host=host), read_data)
    logs = planned.check
    after = replace(
        after,
        unopenable=logs.unopenable,
        partly_checked=logs.partly_checked,
        lost_projects=logs.lost_projects,
    )
    return planned._replace(check=after), run.receipt


def require_present(sources: Iterable[str]) -> None:
    for source in sources:
        if not os.path.exists(source):
            raise UsageError(Message("source_absent", path=source))


def _plan_repair(mark: Mark, references: Sequence[Attached], copies: Mapping[str, Source]) -> Plan:
    present = digests_at(path for one in references for _, path in places_of(mark, one))
    return plan_repair(mark, references, copies, present)


def _search(mark: Mark, read_data: bool, sources: Sequence[str]) -> tuple[Check, dict[str, Source]]:
    """The damage, and a copy of each file that has one. No image is given up before this."""
    damaged, warnings = find_damage(mark, read_data), list[Problem]()
    given = list(map(absolute, sources))
    places = hiding_places(mark, damaged.wanted) if damaged.wanted else []
    copies = find_copies(damaged.wanted, dict.fromkeys([*places, *given]), warnings)
    told = {one.path for one in warnings}.union(one.path for one in copies.values())
    if any(one.is_image and one.digest not in copies for one in damaged.wanted):
        warnings += (  # a picture that is given by itself is meant as the original, by any name
            Problem(Cause.WARNING, path, Message("re_encoded", name=os.path.basename(path)))
            for path in given
            if path not in told and measure_image(path)
        )
    return replace(damaged, recoverable=frozenset(copies), warnings=warnings), copies


def _with_logs(found: Check, watcher: Watcher | None) -> Check:
    logs = unopenable_logs(found.mark, found.read_data, watcher or Watcher())
    partly, projects = partly_checked(found.mark), lost_projects(found.mark.survey)
    return replace(found, unopenable=logs, partly_checked=partly, lost_projects=projects)


def _references_to(copies: Mapping[str, Source], damaged: Check) -> list[Attached]:
    """In the order of their copies, so that each zip is opened once."""
    order = {digest: position for position, digest in enumerate(copies)}
    references = (one for one in damaged.wanted if one.digest in order)
    return sorted(references, key=lambda one: (order[one.digest], one.name))


def _with_outcome(
    after: Check, receipt: Receipt, references: Iterable[Attached], copies: Mapping[str, Source]
) -> Check:
    """Tell a repair by the references that it was for, since users know no paths in the store."""
    why = {failure.path: failure.message for failure in receipt.failures}
    not_made = {new.path for new in receipt.plan.of(Create)} if receipt.plan else set()
    not_made.difference_update(receipt.added)
    repaired, failures = [], []
    for reference in references:
        failed = [path for _, path in places_of(after.mark, reference) if path in not_made]
        if not failed:
            repaired.append(Repaired(reference, copies[reference.digest].path))
        else:  # with no failure of its own, it was the journal that could not be written
            message = why.get(plain(failed[0]), receipt.failures[-1].message)
            failures.append((reference.name or reference.digest, message))
    if not failures:  # any that there is came from putting back an interrupted repair
        failures = list(why.items())
    return replace(after, repaired=repaired, failures=failures, warnings=receipt.warnings)
