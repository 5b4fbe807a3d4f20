"""`demo`: a sample home to try things on."""

import os
import tempfile
from pathlib import Path

from dsh_gc.base.errors import UsageError
from dsh_gc.base.messages import Message
from dsh_gc.base.problems import reason
from dsh_gc.sample.story import build_demo_home


def make_demo_home(folder: str | None) -> str:
    """Build it in a folder that is new or empty: by default, one in the temp folder."""
    try:
        home = os.path.abspath(folder or tempfile.mkdtemp(prefix="dsh-gc-demo-"))
        os.makedirs(home, exist_ok=True)
        if os.listdir(home):
            raise UsageError(Message("demo_folder_in_use", path=home))
        build_demo_home(Path(home))
    except OSError as error:
        raise UsageError(Message("demo_not_written", why=reason(error))) from None
    return home
