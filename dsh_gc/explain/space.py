"""Every byte of a home, sorted by what it is."""

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

from dsh_gc.base.files import File, Identity, total_size
from dsh_gc.base.filesystem import entries, is_link
from dsh_gc.base.paths import is_inside, relative
from dsh_gc.dsh.names import generation, is_log_name
from dsh_gc.explain.items import name_items
from dsh_gc.model.answers.usage import Part, Space
from dsh_gc.model.home.mark import Mark
from dsh_gc.model.home.nodes import OtherRoot
from dsh_gc.model.home.places import OWN_PREFIX

_BY_PREFIX = [
    ("attachments/v1/request-images/", Part.CACHES),
    ("attachments/", Part.ATTACHMENTS),
    ("cache/", Part.CACHES),
    ("storages/session_projcache", Part.CACHES),
    ("llm-deepseek/", Part.CACHES),
    ("plugin-data/dsh-gc/trash/", Part.TRASH),
    ("plugin-data/dsh-gc/journals/", Part.TRASH),
    ("dsh-runtimes/", Part.RUNTIMES),
    ("speech-to-text/", Part.RUNTIMES),
]


def measure_space(mark: Mark) -> Space:
    """Like `du`, this follows no link and counts each inode once."""
    home = mark.survey.settings.home
    known = dict(_known_parts(mark))
    unreadable: list[str] = []
    best: dict[Identity, tuple[int, str, Part, int]] = {}
    ranks = {part: rank for rank, part in enumerate(Part)}
    on_disk = _blocks(os.stat(home))
    for path, status, is_folder in _walk(home, unreadable):
        identity = (status.st_dev, status.st_ino) if status.st_ino else path
        on_disk += 0 if identity in best else _blocks(status)
        if not is_folder:  # an inode with several names counts as the first kind in `Part`
            name = relative(path, home)
            part = known.get(identity) or _part_by_path(name)
            entry = (ranks[part], name, part, status.st_size)
            best[identity] = min(entry, best.get(identity, entry))
    parts = Counter(dict.fromkeys(Part, 0))
    for _, _, part, size in best.values():
        parts[part] += size
    outside = total_size(file for file in _own_files(mark) if file.identity not in best)
    items = name_items(mark, (entry[1:] for entry in best.values()))
    return Space(dict(parts), items, on_disk, outside, unreadable)


def _walk(home: str, unreadable: list[str]) -> Iterator[tuple[str, os.stat_result, bool]]:
    pending = [home]
    while pending:
        folder = pending.pop()
        try:
            for entry in entries(folder):
                is_folder = entry.is_dir(follow_symlinks=False) and not is_link(entry)
                with suppress(FileNotFoundError):
                    yield entry.path, os.lstat(entry.path), is_folder
                if is_folder:
                    pending.append(entry.path)
        except OSError:
            unreadable.append(folder)


def _blocks(status: os.stat_result) -> int:
    return int(getattr(status, "st_blocks", -(-status.st_size // 4096) * 8)) * 512


def _known_parts(mark: Mark) -> Iterator[tuple[Identity, Part]]:
    survey = mark.survey
    for session in sorted(survey.sessions, key=lambda session: session.listed):
        for file in session.files:
            name = os.path.basename(file.path)
            is_older = file != session.log and (generation(name) is not None or is_log_name(name))
            part = Part.OLDER_LOGS if is_older else Part.LOGS
            yield file.identity, part if session.listed else Part.BINS
    in_use = (*survey.places.session_roots, *survey.places.databases)
    for root in survey.others:
        if any(is_inside(root.path, place) for place in in_use) and _is_of_database(root):
            yield root.file.identity, Part.LOGS
        elif root.findings[0].holds_logs:
            yield root.file.identity, Part.BINS
    yield from ((spill.file.identity, Part.SPILL) for spill in survey.spills)
    yield from ((node.file.identity, Part.CACHES) for node in survey.store.variants)
    for node in (*survey.store.objects, *survey.store.links):
        yield node.file.identity, Part.ATTACHMENTS


def _is_of_database(root: OtherRoot) -> bool:
    found = root.findings[0]
    return bool(found.conversations or found.content_digest) or root.path.endswith("-wal")


def _part_by_path(path: str) -> Part:
    if f"/{OWN_PREFIX}-trash/" in f"/{path}":
        return Part.TRASH
    by_prefix = (part for prefix, part in _BY_PREFIX if path.startswith(prefix))
    return next(by_prefix, Part.RUNTIMES if "/node_modules/" in f"/{path}" else Part.OTHER)


def _own_files(mark: Mark) -> Iterator[File]:
    survey, store = mark.survey, mark.survey.store
    for session in (*(s for s in survey.sessions if s.listed), *survey.trash.sessions):
        yield from session.files
    for node in (*store.objects, *store.links, *store.variants, *survey.trash.stored):
        yield node.file
    yield from (spill.file for spill in survey.spills if spill.ours)
