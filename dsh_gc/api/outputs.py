"""Writing a report or a graph where the user asks."""

import os
import shutil
from contextlib import suppress

from dsh_gc.base.errors import UsageError
from dsh_gc.base.messages import Message
from dsh_gc.base.outputs import is_own_output
from dsh_gc.base.paths import plain
from dsh_gc.base.problems import reason
from dsh_gc.model.home.places import OWN_PREFIX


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
    """If this fails, the earlier one is whole."""
    staged = os.path.join(os.path.dirname(path), f"{OWN_PREFIX}-{os.urandom(4).hex()}.tmp")
    try:
        with open(staged, "xb") as file:
            with suppress(FileNotFoundError):
                shutil.copymode(path, staged)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        os.replace(staged, path)
    finally:
        with suppress(OSError):
            os.unlink(staged)
