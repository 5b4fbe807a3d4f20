"""A journal's file, from before a run's first change until its trash is empty."""

import os
import stat
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import count
from typing import Any

from dsh_gc.base.filesystem import is_users_own
from dsh_gc.base.messages import Message
from dsh_gc.base.paths import parent
from dsh_gc.base.problems import is_disk_full
from dsh_gc.execute import disk
from dsh_gc.execute.site import Site
from dsh_gc.execute.volumes import Trashes
from dsh_gc.journal.format import encode_journal
from dsh_gc.journal.runs import in_trash, unplugged_trash
from dsh_gc.model import margins
from dsh_gc.model.runs.journal import VOLUME_TRASH, Journal, State, home_trash
from dsh_gc.model.runs.plan import Plan
from dsh_gc.model.runs.receipt import Receipt
from dsh_gc.model.runs.steps import Amend, Change, Delete, Step, Together, Trashing


def with_places_in_trash(plan: Plan, run: str) -> Plan:
    """Each thing gets a number in the run's folder, in the trash of its own volume."""
    disk.make_folder(home_trash(plan.mark.survey.settings.home))
    trashes, is_safe, numbers = Trashes(plan.mark.survey.places), cache(_make_private), count()

    def placed(step: Step) -> Any:
        if isinstance(step, Together):
            return replace(step, steps=list(map(placed, step.steps)))
        if isinstance(step, Trashing) and (trash := trashes.of(step)) and is_safe(trash):
            return replace(step, trashed=f"{trash}{os.sep}{run}{os.sep}{next(numbers)}")
        return step

    return replace(plan, steps=list(map(placed, plan.steps)))


def _make_private(trash: str) -> bool:
    """In a shared folder, another user could have put something in the trash's place."""
    if not os.path.basename(trash).startswith(VOLUME_TRASH + "-"):
        return True
    disk.make_folder(trash)
    return is_users_own(trash) and not os.path.islink(trash)


def open_journal(plan: Plan, site: Site) -> Journal:
    """Write and sync it. Nothing has changed yet."""
    survey, modes = plan.mark.survey, {}
    for folder in plan.folders:
        with suppress(OSError):
            modes[folder] = stat.S_IMODE(os.stat(folder).st_mode)
    steps = [
        step
        for step in plan.of(Change)
        if not isinstance(step, Delete | Amend)  # which leave nothing to put back or to tidy
        and (not isinstance(step, Trashing) or step.trashed)
    ]
    journal = Journal(
        home=survey.settings.home,
        run=site.receipt.run,
        state=State.OPEN,
        command=plan.command,
        time=survey.now,
        keep_until=survey.now + margins.nanoseconds(plan.keep),
        ignore_mentions=survey.settings.ignore_mentions,
        steps=steps,
        folders=sorted({parent(step.trashed) for step in steps if isinstance(step, Trashing)}),
        conversations=plan.conversations,
        takes_files=plan.takes_files,
        folder_modes=modes,
    )
    write_journal(journal)
    for folder in journal.folders:
        try:
            disk.make_folder(folder)
        except OSError as error:
            if is_disk_full(error):
                close_if_empty(replace(journal, steps=(), conversations=()))
                raise
            site.closed_trashes[folder] = error
    return journal


def write_journal(journal: Journal) -> None:
    disk.make_folder(parent(journal.path))
    disk.write_atomically(journal.path, [encode_journal(journal)])


def rewrite_journal(journal: Journal) -> None:
    if not close_if_empty(journal):
        write_journal(journal)


def set_state(journal: Journal, state: State) -> Journal:
    changed = replace(journal, state=state)
    if state != journal.state:
        disk.rename(journal.path, changed.path)
        disk.sync_folder(parent(changed.path))
    return changed


def is_within_reach(journal: Journal, receipt: Receipt) -> bool:
    """An absent trash must not be taken for an empty one, or its journal would be dropped."""
    if trash := unplugged_trash(journal):
        receipt.fail(trash, Message("trash_unplugged", run=journal.run))
    return not trash


def close_if_empty(journal: Journal) -> bool:
    """Drop the journal of a run that has nothing left to undo."""
    if (journal.has_edits and journal.state != State.EXPIRING) or in_trash(journal):
        return False
    for folder in journal.folders:
        disk.sync_folder(folder)
        disk.remove_if_empty(folder)
        if os.path.basename(trash := parent(folder)).startswith(VOLUME_TRASH):
            disk.remove_if_empty(trash)
    disk.delete_file(journal.path)
    return True
