"""`demo`: a sample home to try things on."""

import os
import tempfile
from pathlib import Path

from dsh_gc.base.errors import UsageError
from dsh_gc.base.problems import reason
from dsh_gc.sample.story import build_demo_home


def make_demo_home(folder: str | None) -> str:
    """Build it in a folder that is new or empty: by default, one in the temp folder."""
    try:
        home = os.path.abspath(folder or tempfile.mkdtemp(prefix="dsh-gc-demo-"))
        os.makedirs(home, exist_ok=True)
        if os.listdir(home):
            raise UsageError(f"{home} is not empty. Name a new folder, or none.")
        build_demo_home(Path(home))
    except OSError as error:
        raise UsageError(
            f"The sample cannot be written: {reason(error)}. Name another folder."
        ) from None
    return home
