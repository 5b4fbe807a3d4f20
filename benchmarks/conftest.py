"""Options, homes, and the table of ratios that ends a run.

Each benchmark checks its answer, and none judges a time.
"""

import math
import shutil
import statistics
from collections import defaultdict

import pytest

from benchmarks import homes

SECONDS = defaultdict(list)  # by (size, measure), one for each round
PEAKS = defaultdict(int)
SHAPES = {}

RATIOS = [
    ("cold mark", "zstd -t", 1.25),
    ("cold mark", "zstd | rg", 1),
    ("cold mark", "json.loads", 1),
    ("warm mark", "cold mark", 0.15),
    ("purge preview", "warm mark", 1.1),
    ("idle tidy", "warm mark", None),
    ("list", "cold mark", 0.15),
    ("list --containing", "zstd -t", 1.4),
    ("cold list --containing", "zstd -t", None),
    ("list --secrets", "list --containing", 2),
    ("mark after 1% grew", "cold mark", 0.3),
    ("sweep beyond marks", "bare renames", 3),
    ("click to dialog", "warm mark at 908d100", 0.2),
    ("preview, no head start", "warm mark at 908d100", None),
    ("confirm to notice", "warm mark at 908d100", 1),
    ("export", "cp and sync", 2),
    ("import", "cp and sync", 2),
    ("import of a plain log", "zstd of a plain log", None),
    ("report", "report, processor time", None),
    ("move", "json.loads of one log", 3),
    ("shrink", "zstd -d | zstd", None),
    ("redact", "zstd -d | zstd", None),
]


def pytest_addoption(parser):
    parser.addoption(
        "--size", action="append", choices=homes.SIZES, help="default: typical and large"
    )
    parser.addoption("--rounds", type=int, default=5)


def pytest_generate_tests(metafunc):
    if "size" in metafunc.fixturenames:
        metafunc.parametrize(
            "size", metafunc.config.getoption("size") or ["typical", "large"], scope="session"
        )


@pytest.fixture(scope="session", autouse=True)
def isolated(tmp_path_factory):
    """Nothing sees the user's home, temp folder or cache. Bytecode is kept, as in an install."""
    with pytest.MonkeyPatch.context() as patch:
        for name in ("HOME", "TMPDIR", "DSH_GC_CACHE", "PYTHONPYCACHEPREFIX"):
            patch.setenv(name, str(tmp_path_factory.mktemp(name)))
        for name in ("DSH_SHELL", "PYTHONDONTWRITEBYTECODE"):
            patch.delenv(name, raising=False)
        yield


@pytest.fixture(scope="session")
def home(size, tmp_path_factory):
    """Each benchmark leaves it with the conversations and the garbage that it had."""
    built = homes.build(tmp_path_factory.mktemp(size) / "home", homes.SIZES[size])
    SHAPES[size] = built.shape
    yield built
    shutil.rmtree(built.path)


@pytest.fixture
def rounds(benchmark, request, size):
    """Times `one_round`, which records its own parts. They take turns, so drift hits all alike."""

    def record(measure, seconds, peak=0):
        SECONDS[size, measure].append(seconds)
        PEAKS[size, measure] = max(PEAKS[size, measure], peak)

    def run(one_round, most=math.inf):
        number = min(request.config.getoption("rounds"), most, 3 if size == "huge" else math.inf)
        benchmark.pedantic(one_round, [record], rounds=number)
        benchmark.extra_info.update({m: s for (at, m), s in SECONDS.items() if at == size})

    return run


def pytest_terminal_summary(terminalreporter):
    say = terminalreporter.write_line
    medians = {key: statistics.median(seconds) for key, seconds in SECONDS.items()}
    for size in dict.fromkeys(size for size, _ in medians):
        terminalreporter.section(f"{size}: medians")
        say(f"shape of the logs: {SHAPES.get(size)}")
        for key in (key for key in medians if key[0] == size):
            spread = f"{min(SECONDS[key]):.2f} to {max(SECONDS[key]):.2f}"
            peak = f"{PEAKS[key] / 1e6:6.0f} MB" if PEAKS[key] else ""
            say(f"{key[1]:33}{medians[key]:8.2f} s  {spread:16}{peak}")
        if size == "huge" and (size, "cold mark") in PEAKS:
            peak = max(PEAKS[size, "cold mark"], PEAKS[size, "warm mark"])
            say(f"peak memory of a mark: {peak / 1e6:.0f} MB  (target 250, and 350 for a purge)")
        for one, other, target in RATIOS:
            if (size, one) in medians and (size, other) in medians:
                note = f"  (target {target})" * (size == "large" and target is not None)
                say(f"{one} / {other}: {medians[size, one] / medians[size, other]:.2f}{note}")
    if all(clicks := [medians.get((size, "click to dialog")) for size in ("large", "typical")]):
        say(f"click to dialog, large / typical: {clicks[0] / clicks[1]:.2f}  (target 1.5)")
    if both := [m for size, m in medians if size == "huge" and ("large", m) in medians]:
        terminalreporter.section("huge / large  (target 12)")
    for measure in both:
        huge, large = ("huge", measure), ("large", measure)
        memory = f", {PEAKS[huge] / PEAKS[large]:.1f} in memory" if PEAKS[large] else ""
        say(f"{measure:33}{medians[huge] / medians[large]:5.1f} in time{memory}")
