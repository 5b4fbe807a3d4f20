"""`plugin install`, `status` and `uninstall`."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

import yaml
from blake3 import blake3

from dsh_gc.api.terminal import has_plugin
from dsh_gc.base.errors import UsageError
from dsh_gc.base.filesystem import absolute, read_file
from dsh_gc.base.messages import Message
from dsh_gc.base.paths import locate, plain, relative
from dsh_gc.base.version import __version__
from dsh_gc.dsh.config.patches import Row, patches_by_profile, read_rows
from dsh_gc.dsh.config.plugin_row import ID, with_row, without_row
from dsh_gc.execute import reserve
from dsh_gc.execute.installing import delete_copies, edit_patch, write_copy
from dsh_gc.model.answers.installation import Installation, Standing, copies_folder

_WITH_A_WINDOW = ("web", "desktop")


def install(home: str, bundle: Path, profile: str | None) -> list[Installation]:
    files = _files(bundle)
    copy = _copy_of(home, files)
    name = f"../../{relative(copy, home)}/index.js"  # from the patch, so that the home can be moved
    config = {"command": _command(), "copy": os.path.basename(copy)}
    before = status(home, bundle, profile)
    if not _is_whole(copy, files):
        write_copy(copy, files)
    return _edit(home, bundle, before, partial(with_row, name=name, config=config))


def uninstall(home: str, bundle: Path, profile: str | None) -> list[Installation]:
    after = _edit(home, bundle, status(home, bundle, profile), without_row)
    if not has_plugin(home):
        reserve.remove(home)
    return after


def status(home: str, bundle: Path, profile: str | None) -> list[Installation]:
    chains = patches_by_profile(home, [])
    if profile is not None and not (profile and profile in chains):
        raise UsageError(Message("unknown_profile", name=profile, names=tuple(chains)))
    if not (names := [profile] if profile else [one for one in _WITH_A_WINDOW if one in chains]):
        raise UsageError(Message("no_profile_with_window", path=home))
    return [_look_at(home, name, chains[name], _files(bundle)) for name in names]


def is_worth_installing(home: str, bundle: Path) -> bool:
    with suppress(UsageError, OSError):
        return any(one.standing.needs_install for one in status(home, bundle, None))
    return False


def _edit(
    home: str, bundle: Path, before: Sequence[Installation], edit: Callable[[str], str]
) -> list[Installation]:
    after = []
    try:
        for one in before:
            is_ours = one.standing is not Standing.ELSEWHERE or (one.copy and edit is without_row)
            has_changed = bool(is_ours) and _edit_patch(one.patch, edit)
            (now,) = status(home, bundle, one.profile)
            after.append(now._replace(has_changed=has_changed or now.standing != one.standing))
    finally:
        delete_copies(copies_folder(home), _Named(home))
    return after


def _edit_patch(patch: str, edit: Callable[[str], str]) -> bool:
    try:
        return edit_patch(patch, edit)
    except UnicodeDecodeError:
        raise UsageError(Message("config_not_utf8", path=patch)) from None
    except (yaml.YAMLError, ValueError, LookupError, AttributeError, RecursionError):
        raise UsageError(Message("patch_not_edited", path=patch)) from None


class _Named:
    """The copies whose names are in any patch, even one that cannot be parsed."""

    def __init__(self, home: str) -> None:
        patches = {path for chain in patches_by_profile(home, []).values() for path in chain}
        self._text = b"".join(map(read_file, filter(os.path.isfile, patches)))

    def __contains__(self, name: object) -> bool:
        return os.fsencode(str(name)) in self._text


def _look_at(
    home: str, profile: str, chain: Sequence[str], files: dict[str, bytes]
) -> Installation:
    patch = chain[-2]  # the last is the home's
    rows = list(_rows_of_plugin(chain))
    loading = [row for row in rows if row.name and row.is_inserted]
    found = Installation(profile, Standing.ELSEWHERE, patch)
    if own := next((row for row in loading if row.patch == patch and row.id == ID), None):
        copy = os.path.dirname(absolute(os.path.join(plain(os.path.dirname(patch)), own.name)))
        command = own.setting("command")
        found = found._replace(copy=copy, command=command if isinstance(command, list) else [])
    if any(row is not own for row in loading):  # a second would stop DSH's whole page
        return found
    if not found.copy:
        return found._replace(standing=Standing.ABSENT)
    if not _is_whole(found.copy, files):
        return found._replace(standing=Standing.OLD)
    if found.command != _command():
        return found._replace(standing=Standing.MOVED)
    switches = [row.disabled for row in rows if row.disabled is not None]
    return found._replace(
        standing=Standing.SWITCHED_OFF if any(switches[-1:]) else Standing.INSTALLED
    )


def _rows_of_plugin(chain: Sequence[str]) -> Iterator[Row]:
    for path in dict.fromkeys(chain):
        yield from (row for row in read_rows(path, []) if ID in (row.id, row.name))


def _command() -> list[str]:
    """`-P` keeps the current folder out of the import path."""
    if getattr(sys, "frozen", False):
        return [sys.executable]
    return [sys.executable, "-P", "-m", "dsh_gc"]


def _files(bundle: Path) -> dict[str, bytes]:
    paths = sorted(path for path in bundle.rglob("*") if path.is_file())
    return {path.relative_to(bundle).as_posix(): path.read_bytes() for path in paths}


def _copy_of(home: str, files: dict[str, bytes]) -> str:
    """Node keeps a module by its path, so a changed one needs a new path, or a restart."""
    digest = blake3(repr(sorted(files.items())).encode()).hexdigest(length=4)
    return os.path.join(copies_folder(home), f"{__version__}-{digest}")


def _is_whole(copy: str, files: dict[str, bytes]) -> bool:
    with suppress(OSError):
        return all(read_file(locate(name, copy)) == content for name, content in files.items())
    return False
