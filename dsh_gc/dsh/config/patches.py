"""The `cordis.patch.yml` files that configure a home, read as rows of plugins."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from dsh_gc.base.filesystem import absolute, entries, read_file
from dsh_gc.base.messages import Message
from dsh_gc.base.paths import ancestor, can_be_path, plain
from dsh_gc.base.problems import Cause, Problem

_PATCH = "cordis.patch.yml"
_OUR_CONCERN = re.compile(rb"session|attachment|spill|storage")


class Script(str):
    """A `!!js` value: JavaScript that only DSH can run."""


class Row(NamedTuple):
    id: str
    name: str
    config: dict[str, Any] | Script
    disabled: object
    patch: str
    is_inserted: bool  # it loads a plugin, where another row only changes one

    def is_plugin(self, id: str) -> bool:
        return self.id == id or self.name == f"@deepseek-ai/dsh-{id}"

    def setting(self, key: str) -> object:
        """If the whole configuration is code, so is each of its settings."""
        if isinstance(self.config, Script):
            return Script(f"({self.config}).{key}")
        return self.config.get(key)


def patches_by_profile(home: str, problems: list[Problem]) -> dict[str, list[str]]:
    """The patches that each profile applies, in DSH's order."""
    folder, last = os.path.join(home, "profiles"), os.path.join(home, _PATCH)
    try:
        profiles = sorted(entry.path for entry in entries(folder) if _is_profile(entry.path))
    except OSError as error:
        problems.append(Problem.unreadable(folder, error))
        profiles = []
    chains = {
        os.path.basename(one): [*_bundle_patches(one), os.path.join(one, _PATCH), last]
        for one in profiles
    }
    return chains or {"": [last]}


def _is_profile(folder: str) -> bool:
    """One that cannot be entered may be. Reading its patch will say so."""
    names = (_PATCH, "package.json")
    is_shut = os.path.isdir(folder) and not os.access(folder, os.X_OK)
    return is_shut or any(os.path.lexists(os.path.join(folder, name)) for name in names)


def _bundle_patches(profile: str) -> Iterator[str]:
    for bundle in _manifest_list(profile, "profile", "bundles"):
        for level in range(3):  # as Node finds a package: here, then in each folder above
            package = os.path.join(plain(ancestor(profile, level)), "node_modules", bundle)
            for name in _manifest_list(absolute(package), "bundle", "patch") or [_PATCH]:
                yield absolute(os.path.join(package, name))


def _manifest_list(package: str, section: str, key: str) -> list[str]:
    """A list from a package's `dsh` settings. DSH skips a package that it cannot read, too."""
    with suppress(OSError, ValueError, LookupError, TypeError, RecursionError):
        value = json.loads(read_file(os.path.join(package, "package.json")))["dsh"][section][key]
        values = [value] if isinstance(value, str) else value
        return [text for text in values if isinstance(text, str) and can_be_path(text)]
    return []


def read_rows(path: str, problems: list[Problem]) -> list[Row]:
    try:
        content = read_file(path)
    except (FileNotFoundError, NotADirectoryError):
        return []
    except OSError as error:
        problems.append(Problem.unreadable(path, error))
        return []
    if re.fullmatch(rb"(\s|#.*\n|\[\])*", content):  # as DSH makes it: no need to load the parser
        return []

    import yaml

    try:
        patch = load_patch(content)
        if isinstance(patch, list | None):
            return list(_rows(patch, path, set()))
        why = Message("patch_not_a_list")
    except (yaml.YAMLError, ValueError, LookupError, AttributeError, RecursionError) as error:
        text = " ".join(str(error).replace('in "<byte string>", ', "at ").split())
        why = Message("patch_not_yaml", text=text[:160])
    if not _OUR_CONCERN.search(content.replace(b"\0", b"")):  # it is about other things
        return []
    message = Message("patch_invalid", why=why)
    problems.append(Problem(Cause.UNVERIFIED, path, message))
    return []


def load_patch(content: bytes) -> Any:
    import yaml

    class Loader(yaml.SafeLoader):
        pass

    Loader.add_constructor("tag:yaml.org,2002:js", lambda _, node: Script(node.value))
    return yaml.load(content, Loader)


def _rows(items: object, patch: str, seen: set[int], is_inserted: bool = False) -> Iterator[Row]:
    """Flatten inserts and groups. YAML aliases can repeat a list, or put it inside itself."""
    if not isinstance(items, list) or id(items) in seen:
        return
    seen.add(id(items))
    for item in items:
        if isinstance(item, dict):
            config = item.get("config")
            yield Row(
                str(item.get("id") or ""),
                str(item.get("name") or ""),
                config if isinstance(config, dict | Script) else {},
                item.get("disabled"),
                patch,
                is_inserted,
            )
            yield from _rows(item.get("insert"), patch, seen, True)
            yield from _rows(config, patch, seen, True)
