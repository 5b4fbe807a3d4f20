"""The places that one profile's rows set, and what cannot be verified of them."""

import os
import re
from collections.abc import Sequence

from dsh_gc.base.messages import Message
from dsh_gc.base.problems import Cause, Problem
from dsh_gc.dsh.config.expressions import possible_paths
from dsh_gc.dsh.config.patches import Row, Script
from dsh_gc.dsh.logs.sessions import SEGMENT_DATABASE
from dsh_gc.model.home.places import Places

_STOCK_BACKEND = "@deepseek-ai/dsh-session-persistence-jsonl"
_STOCK_BACKEND_IDS = ("session-persistence-jsonl", "sessions")
_SQLITE_BACKEND = "@deepseek-ai/dsh-session-persistence-sqlite"


def add_rows(places: Places, rows: Sequence[Row]) -> None:
    """Of each setting, the first path is the place. Another may be another home's."""
    turned_off = [row for row in rows if is_stock_backend(row) and row.disabled]
    has_database = False
    for row in rows:
        if is_stock_backend(row):
            paths = _paths(places, row, "root", Message("the_session_root"))
            places.session_roots += paths[:1]
            places.branches += paths[1:]
        elif re.search("session-?persistence", f"{row.id} {row.name}") and row.disabled is not True:
            has_database |= _add_backend(places, row, is_only_one=bool(turned_off))
        elif row.is_plugin("attachment-local"):
            paths = _paths(places, row, "dshHome", Message("the_store"))
            places.store_homes += paths[:1]
            places.store_branches += paths[1:]
        elif row.is_plugin("spill-local"):
            places.spill_roots += _paths(places, row, "root")[:1]
        elif row.is_plugin("storage-json"):
            paths = _paths(places, row, "root")
            places.storages += paths[:1]
            places.branches += paths[1:]
    for row in () if has_database else turned_off:
        _unverified(places, row, Message("stock_backend_off"))


def is_stock_backend(row: Row) -> bool:
    return row.name == _STOCK_BACKEND or (not row.name and row.id in _STOCK_BACKEND_IDS)


def _add_backend(places: Places, row: Row, is_only_one: bool) -> bool:
    """Returns whether it is the one database backend whose layout we know, and has been used."""
    files, roots = _paths(places, row, "path"), _paths(places, row, "root")
    places.databases += (*files[:1], *roots[:1])
    places.branches += (*files[1:], *roots[1:])
    if row.name == _SQLITE_BACKEND and roots and not row.disabled:
        database = os.path.join(roots[0], *SEGMENT_DATABASE)
        # DSH makes it, with its tables, when it starts.
        if os.path.isfile(database):
            if not os.path.getsize(database):
                places.problems.append(Problem(Cause.DAMAGED, database, Message("misnamed")))
            return True
        if is_only_one or os.path.lexists(os.path.dirname(database)):
            message = Message("session_root_absent")
            places.problems.append(Problem(Cause.UNREADABLE, database, message))
            return True
    _unverified(places, row, Message("other_backend", name=row.name or row.id))
    return False


def _paths(places: Places, row: Row, key: str, essential: Message | None = None) -> list[str]:
    """An `essential` setting that cannot be followed is a problem."""
    value = row.setting(key)
    found = possible_paths(value, places.home, expand=key == "dshHome")
    if essential and value is not None and not found:
        if isinstance(value, Script):
            _unverified(places, row, Message("place_set_by_code", what=essential, value=str(value)))
        else:
            _unverified(
                places, row, Message("place_not_absolute", what=essential, value=str(value))
            )
    return found or []


def _unverified(places: Places, row: Row, message: Message) -> None:
    places.problems.append(Problem(Cause.UNVERIFIED, row.patch, message))
