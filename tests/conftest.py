import os
import shutil
import tempfile
from datetime import timedelta
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from dsh_gc import margins
from dsh_gc.sample.builder import HomeBuilder
from dsh_gc.scan import survey

pytest.register_assert_rewrite("tests.support", "tests.faults")
settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """No test sees the user's home, temp folder or cache."""
    tempfile.gettempdir()  # settle Python's own choice before the variables change
    for folder, names in {
        "user": ("HOME", "USERPROFILE"),
        "temp": ("TMPDIR", "TMP", "TEMP"),
        "index": ("DSH_GC_CACHE",),
    }.items():
        (tmp_path / folder).mkdir()
        for name in names:
            monkeypatch.setenv(name, str(tmp_path / folder))
    for name in ("DSH_HOME", "DSH_SHELL", "XDG_CACHE_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(margins, "SETTLE", timedelta(0))


@pytest.fixture
def home(tmp_path):
    return HomeBuilder(tmp_path / "home")


@pytest.fixture
def wait(monkeypatch):
    """Let time pass for the collector. No test can age a file: its change time is the kernel's."""

    def wait(**span):
        clock, offset = survey.clock, margins.nanoseconds(timedelta(**span))
        monkeypatch.setattr(survey, "clock", lambda: clock() + offset)

    return wait


@pytest.fixture
def other_volume(tmp_path):
    memory = Path("/dev/shm")
    if os.name == "nt" or not memory.is_dir() or memory.stat().st_dev == tmp_path.stat().st_dev:
        pytest.skip("needs a second volume")
    folder = Path(tempfile.mkdtemp(dir=memory))
    yield folder
    shutil.rmtree(folder)
