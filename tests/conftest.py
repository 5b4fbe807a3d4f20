import json
import os
import shutil
import signal
import tempfile
from datetime import timedelta
from functools import cache
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from dsh_gc.model import margins
from dsh_gc.sample.builder import HomeBuilder, write
from dsh_gc.scan import survey
from tests.releases import unpacked

pytest.register_assert_rewrite("tests.support", "tests.faults")
settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

MEMORY = Path("/dev/shm")
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each process would compile its imports again


@pytest.fixture(scope="session")
def on_path(tmp_path_factory):
    """A folder with something called dsh-gc, so that offered commands begin with that name."""
    folder = tmp_path_factory.mktemp("bin")
    write(folder / ("dsh-gc.exe" if os.name == "nt" else "dsh-gc"), b"", 0o700)
    return folder


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """Many tests spend half their time waiting for DSH or a browser."""
    return (os.cpu_count() or 1) + 1


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A quick run kills each job after every step, and leaves the other faults to CI."""
    from tests.faults import FAULTS

    for item in items:
        given = item.callspec.id.split("-") if hasattr(item, "callspec") else []
        if item.get_closest_marker("web") or set(given) & (FAULTS.keys() - {"killed after"}):
            item.add_marker(pytest.mark.slow)


@pytest.fixture
def tmp_path(tmp_path, request):
    """Tests of thousands of runs have theirs in memory, where there is such a folder."""
    if "brisk" in request.fixturenames and os.name != "nt" and MEMORY.is_dir():
        with tempfile.TemporaryDirectory(dir=MEMORY) as folder:
            yield Path(folder)
    else:
        yield tmp_path


@pytest.fixture
def terminal():
    """A job that a shell put in the background starts with Ctrl-C ignored."""
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, previous)


@pytest.fixture(scope="session")
def chromium_of_worker():
    from tests.browser import chromium  # Wine has no Playwright

    with chromium() as running:
        yield running


@pytest.fixture
def browser(chromium_of_worker):
    yield chromium_of_worker
    for context in chromium_of_worker.contexts:
        context.close()


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch, on_path):
    """No test sees the user's home, temp folder or cache."""
    tempfile.gettempdir()  # fix Python's own choice before the variables change
    for folder, names in {
        "user": ("HOME", "USERPROFILE"),
        "temp": ("TMPDIR", "TMP", "TEMP"),
        "index": ("DSH_GC_CACHE",),
    }.items():
        (tmp_path / folder).mkdir()
        for name in names:
            monkeypatch.setenv(name, str(tmp_path / folder))
    for name in ("DSH_HOME", "DSH_SHELL", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "APPDATA"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("DSH_GC_LANG", "en")
    monkeypatch.setenv("PATH", f"{on_path}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setattr(margins, "FLUSH_WAIT", timedelta(0))


@pytest.fixture
def home(tmp_path):
    return HomeBuilder(tmp_path / "home")


@pytest.fixture
def temp(tmp_path):
    """The temp folder, as dsh-gc sees it."""
    return tmp_path / "temp"


@pytest.fixture
def no_dsh(monkeypatch):
    """Other tests start DSH meanwhile, and its start would make every temp folder too young."""
    monkeypatch.setattr("dsh_gc.dsh.host.running.dsh_processes", lambda: ())


@pytest.fixture
def wait(monkeypatch):
    """Let time pass for the collector. No test can age a file: its change time is the kernel's."""

    clock, offset = survey.clock, 0
    monkeypatch.setattr(survey, "clock", lambda: clock() + offset)

    def wait(**span):
        nonlocal offset
        offset += margins.nanoseconds(timedelta(**span))

    return wait


@pytest.fixture
def spend(wait, monkeypatch):
    """The same, with the machine switched on. So `wait` alone is a jump of its clock."""
    uptime, offset = survey.uptime, 0
    monkeypatch.setattr(survey, "uptime", lambda: uptime() + offset)

    def spend(**span):
        nonlocal offset
        offset += margins.nanoseconds(timedelta(**span))
        wait(**span)

    return spend


@pytest.fixture
def other_volume(tmp_path):
    if os.name == "nt" or not MEMORY.is_dir() or MEMORY.stat().st_dev == tmp_path.stat().st_dev:
        pytest.skip("needs a second volume")
    folder = Path(tempfile.mkdtemp(dir=MEMORY))
    yield folder
    shutil.rmtree(folder)


@pytest.fixture
def registered(home):
    """A session that every storage names, beside another."""
    stays, session = (
        home.session("Stays"),
        home.session("Top secret title", home.image("secret.png")),
    )
    home.register([session, stays], archived=[session], pinned=[stays, session])
    registry = json.loads((home.path / "storages/workspace.json").read_bytes())
    registry["global"]["future"] = {"field": "未知 \ud83d"}
    text = json.dumps(registry, indent=2, ensure_ascii=False) + "\n"
    write(home.path / "storages/workspace.json", text.encode(errors="backslashreplace"))
    rows = {session.id: {"title": "Top secret title"}, stays.id: {"title": "Stays"}}
    home.storage("session_projcache", 3, {"sessions": rows})
    home.storage("message_feedback", 0, {"sessions": rows})
    tasks = {f"task {n}": {"sessionId": one.id} for n, one in enumerate((stays, session, stays))}
    home.storage("schedule", 1, {"tasks": tasks})
    write(
        home.path / f"storages/session_projcache/sessions/{session.id}.json.bak.1",
        b"Top secret title",
    )
    return session


@pytest.fixture
def brisk(monkeypatch):
    """For tests of thousands of runs: no pause, no list of processes or locks, no disk's wait."""
    monkeypatch.setattr("dsh_gc.execute.disk._PAUSES", ())
    monkeypatch.setattr("dsh_gc.dsh.host.running._dsh_processes", lambda homes: ())
    monkeypatch.setattr("dsh_gc.dsh.host.running.lease_holders", lambda folders: ())
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)  # still a step that can go wrong


@pytest.fixture
def other(tmp_path):
    """A second home, away from the first."""
    return HomeBuilder(tmp_path / "laptop" / "home", seed=1)


@pytest.fixture(scope="session")
def release(tmp_path_factory):
    return cache(lambda commit: unpacked(commit, tmp_path_factory.mktemp("release")))
