"""Writing a report or a graph where the user asks."""

import os
import shutil
from contextlib import suppress

from dsh_gc.base.errors import UsageError
from dsh_gc.base.messages import Message
from dsh_gc.base.outputs import is_own_output
from dsh_gc.base.paths import plain
from dsh_gc.base.problems import reason
from dsh_gc.execute import disk
from dsh_gc.model.home.places import staged_beside


def save_output(path: str, text: str) -> str:
    """Only an earlier output is overwritten: a slip of the hand must not cost a file."""
    path, content = plain(os.path.abspath(path)), f"{text}\n".encode()
    try:
        if os.path.isfile(path) and os.path.getsize(path):
            with open(path, "r+b") as earlier:  # which fails if it is read-only
                if not is_own_output(earlier.read(512)):
                    raise UsageError(Message("output_not_ours", path=path))
        if os.path.isfile(path) or not os.path.exists(path):
            _replace(os.path.realpath(path), content)
        else:
            with open(path, "wb") as device:
                device.write(content)
    except OSError as error:
        raise UsageError(Message("output_not_written", path=path, why=reason(error))) from None
    return path


def _replace(path: str, content: bytes) -> None:
    staged = staged_beside(path, os.urandom(4).hex())
    with disk.publishing(path, staged, replaces=True), disk.new_file(staged, 0o666) as file:
        with suppress(FileNotFoundError):
            shutil.copymode(path, staged)
        file.write(content)
