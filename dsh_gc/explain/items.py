"""Names for the large things in a home that are no conversation's."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator

from dsh_gc.base.files import total_size
from dsh_gc.base.paths import is_inside, locate, parent, plain, relative, segments
from dsh_gc.dsh.config.packages import dependencies, package_of
from dsh_gc.dsh.spill import is_temp_folder
from dsh_gc.model.answers.usage import Item, ItemKind, Part
from dsh_gc.model.home.mark import Mark

# The first that fits. What it matches of a path is the name.
_KINDS = [
    (ItemKind.VARIANTS, r"cache/attachments|attachments/v1/request-images"),
    (ItemKind.PROJECTION_CACHE, r"storages/session_projcache(\.json)?"),
    (ItemKind.RUNTIME, r"dsh-runtimes/[^/]+"),
    (ItemKind.SPEECH, r"speech-to-text"),
    (ItemKind.DIAGNOSTICS, r"logs|profiles/[^/]+/\.plugin-manager/logs"),
    (ItemKind.PACKAGES, r"profiles/([^/]+/)?node_modules"),
    (ItemKind.OWN, r"plugin-data/dsh-gc"),
    (ItemKind.PLUGIN_DATA, r"plugin-data/[^/]+"),
    (ItemKind.SETTINGS, r"profiles|storages|llm-deepseek|skills|\.agent-presets"),
    (ItemKind.SETTINGS, r"cordis\.patch\.yml|\.anonymous-user-id|\.credentials\.yaml|\.env"),
    (ItemKind.UNKNOWN, r"[^/]+"),
]
_PATTERNS = [(kind, re.compile(f"(?:{pattern})(?=/|\\Z)")) for kind, pattern in _KINDS]
_ITEMISED = (Part.CACHES, Part.BINS, Part.RUNTIMES, Part.OTHER)


def name_items(mark: Mark, files: Iterable[tuple[str, Part, int]]) -> list[Item]:
    """`files` has each one's path from the home, its part and its size."""
    home = mark.survey.settings.home
    unused = {relative(one.file.path, home) for one in mark.survey.leftovers}
    sizes: Counter[Item] = Counter()
    packages: dict[str, Counter[tuple[str, str]]] = {}
    for path, part, size in (file for file in files if file[1] in _ITEMISED):
        kind, name = next((k, found[0]) for k, one in _PATTERNS if (found := one.match(path)))
        if part is Part.BINS:
            kind = ItemKind.BIN
        elif kind is ItemKind.RUNTIME and name in unused:
            kind = ItemKind.OLD_RUNTIME
        profile = name.removesuffix("/node_modules")
        if kind is ItemKind.PACKAGES and (package := package_of(path[len(profile) + 1 :])):
            packages.setdefault(profile, Counter())[package] += size
        else:
            sizes[Item(part, kind, name, 0)] += size
    for profile, installed in packages.items():
        for item, size in _plugins(home, profile, installed):
            sizes[item] += size
    items = [*(item._replace(bytes=size) for item, size in sizes.items()), *_temp_items(mark)]
    return sorted((item for item in items if item.bytes), key=lambda one: (-one.bytes, one.name))


def _plugins(
    home: str, profile: str, packages: Counter[tuple[str, str]]
) -> Iterator[tuple[Item, int]]:
    """A plugin counts with the packages that only it needs: they go when it does."""
    folder = locate(profile, home)
    needs: dict[str, set[str]] = {}
    for name, path in packages:
        needs.setdefault(name, set()).update(dependencies(locate(path, folder)))
    plugins = dependencies(folder) or needs.keys() - set().union(*needs.values())
    users: dict[str, list[str]] = {}
    for plugin in plugins if profile != "profiles" else ():  # those are for every profile
        reached = {plugin}
        for name in (pending := [plugin]):
            users.setdefault(name, []).append(plugin)
            pending += needs.get(name, set()) - reached - plugins
            reached |= needs.get(name, set())
    for (name, _), size in packages.items():
        if len(users.get(name, ())) == 1:
            kind = ItemKind.ENGINE if users[name] == ["dsh-gc"] else ItemKind.PLUGIN
            yield Item(Part.RUNTIMES, kind, users[name][0], 0, os.path.basename(folder)), size
        else:
            yield Item(Part.RUNTIMES, ItemKind.PACKAGES, f"{profile}/node_modules", 0), size


def _temp_items(mark: Mark) -> Iterator[Item]:
    survey = mark.survey
    ours = [one for one in survey.spills if one.ours and is_temp_folder(segments(one.root)[-1])]
    ours = [one for one in ours if not is_inside(one.root, survey.settings.home)]
    if ours:
        size = total_size(one.file for one in ours)
        yield Item(None, ItemKind.TEMP_CLAIMED, plain(parent(ours[0].root)), size)
    if others := [folder.whole.file for folder in survey.unclaimed]:
        yield Item(None, ItemKind.TEMP_UNCLAIMED, plain(parent(others[0].path)), total_size(others))
