"""Where and how a profile writes new logs. Here the last patch wins, as in DSH."""

import os
from collections.abc import Iterable, Sequence

from dsh_gc.dsh.config.expressions import possible_paths
from dsh_gc.dsh.config.patches import Row
from dsh_gc.dsh.config.rows import is_stock_backend
from dsh_gc.model.home.places import Profile

_OFFLOAD_PLUGIN = "@deepseek-ai/dsh-compaction-image-offload"


def read_profile(name: str, rows: Sequence[Row], home: str) -> Profile:
    backends = [row for row in rows if is_stock_backend(row)]
    stores = [row for row in rows if row.is_plugin("attachment-local")]
    offloads = [row for row in rows if row.id == "image-offload" or row.name == _OFFLOAD_PLUGIN]
    root = _place(backends, "root", home, os.path.join(home, "sessions"))
    compression: object = "none" if name == "sdk-minimal" else "zstd"
    if configured := _last_configured(backends):
        compression = configured.setting("compression") or "zstd"
    return Profile(
        name,
        None if _is_off(backends) else root,
        {"zstd": True, "none": False}.get(compression) if type(compression) is str else None,
        os.path.join(_place(stores, "dshHome", home, home) or home, "attachments", "v1"),
        not _is_off(offloads),
    )


def _last_configured(rows: Sequence[Row]) -> Row | None:
    """A patch replaces a row's whole configuration."""
    return next((row for row in reversed(rows) if row.config), None)


def _place(rows: Sequence[Row], key: str, home: str, default: str) -> str | None:
    row = _last_configured(rows)
    if not row or row.setting(key) is None:
        return default
    return next(iter(possible_paths(row.setting(key), home, expand=key == "dshHome") or ()), None)


def _is_off(rows: Iterable[Row]) -> bool:
    switches = [row.disabled for row in rows if row.disabled is not None]
    return bool(switches and switches[-1])
