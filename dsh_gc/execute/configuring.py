"""Saving rules in `config.toml`, which is the user's own file."""

import os
from collections.abc import Mapping

import tomlkit

from dsh_gc.base.filesystem import read_file
from dsh_gc.base.paths import parent
from dsh_gc.execute import disk

_BOM = "\ufeff"


def save_policy(path: str, values: Mapping[str, object]) -> None:
    """A rule that is turned off stays, as `false`, and so does the comment beside it."""
    old = read_file(path).decode() if os.path.exists(path) else ""
    document = tomlkit.parse(old.removeprefix(_BOM).replace("\r\n", "\n"))
    table = document.setdefault("tidy", tomlkit.table())
    for key, value in values.items():
        if isinstance(value, str):
            table[key] = tomlkit.string(value, literal="'" not in value)
        elif value or key in table:
            table[key] = value
    new = document.as_string().replace("\n", "\r\n" if "\r\n" in old else "\n")
    disk.make_folder(parent(path))
    disk.write_atomically(path, [((_BOM if old.startswith(_BOM) else "") + new).encode()])
