"""The steps of `check`, with or without repair."""

import os
from collections.abc import Sequence
from dataclasses import replace

from dsh_gc.api.config import load_settings
from dsh_gc.api.marking import mark
from dsh_gc.applying.lock import exclusive
from dsh_gc.applying.repair import repair
from dsh_gc.base.codes import Code
from dsh_gc.base.errors import UsageError, os_errors
from dsh_gc.base.filesystem import absolute
from dsh_gc.base.messages import Message
from dsh_gc.base.problems import reason
from dsh_gc.dsh.places import find_places
from dsh_gc.explain.check import find_damage, nearby_copies
from dsh_gc.model.answers import Check, Repaired
from dsh_gc.model.nodes import Attached
from dsh_gc.model.settings import Options
from dsh_gc.model.watcher import Watcher
from dsh_gc.scan.copies import find_copies


def check(home: str | None, options: Options, read_data: bool, watcher: Watcher) -> Check:
    return find_damage(mark(home, options, watcher=watcher), read_data)


def check_and_repair(
    home: str | None, options: Options, read_data: bool, sources: Sequence[str], watcher: Watcher
) -> Check:
    """Copies are matched by digest alone. Those in the trash stay there, so undo still works."""
    for source in sources:
        if not os.path.exists(source):
            raise UsageError(Message(Code.SOURCE_ABSENT, path=source))
    places = find_places(load_settings(home, options).home)
    with os_errors(), exclusive(places):
        before = check(home, options, read_data, watcher)
        wanted: dict[str, set[Attached]] = {}
        for damage in before.damage:
            wanted.setdefault(damage.reference.digest, set()).add(damage.reference)
        nearby = [node.file.path for node in nearby_copies(before.mark, set(wanted))]
        repaired, failures = [], []
        for copy in find_copies(wanted, [*nearby, *map(absolute, sources)]):
            for reference in sorted(wanted.pop(copy.digest), key=lambda one: one.name):
                try:
                    repair(places.stores[-1], reference, copy.read())
                    repaired.append(Repaired(reference, copy.path))
                except OSError as error:
                    failures.append((reference.name or reference.digest, reason(error)))
        after = (
            check(home, replace(options, rescan=False), read_data, watcher) if repaired else before
        )
    return replace(after, repaired=repaired, failures=failures)
