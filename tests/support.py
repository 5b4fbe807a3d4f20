"""Ways to run dsh-gc and to look at a home, for every test."""

import json
import os
import re
import shlex
import shutil
import stat
import subprocess
import sys
import textwrap
import time
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path

import pytest
import zstandard
from click.testing import CliRunner

import dsh_gc
from dsh_gc.cli import cli
from dsh_gc.dsh.host import leases
from dsh_gc.sample.builder import line, write

NOW = dsh_gc.Options(grace=timedelta(0))
OWN = "plugin-data/dsh-gc"

posix_only = pytest.mark.skipif(os.name == "nt", reason="needs symlinks, signals or modes")
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")
windows_only = pytest.mark.skipif(os.name != "nt", reason="needs Windows")


def run(home, *arguments, code=0, stdin=None):
    """Run a command in this process. An exception is a failure, whatever the exit code."""
    words = [str(word) for word in (*arguments, "--home", getattr(home, "path", home))]
    result = CliRunner().invoke(cli, words, stdin, prog_name="dsh-gc", catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result


def attempt(home, *arguments):
    """The same, for a command that may fail. Gives its exit code."""
    words = [str(word) for word in (*arguments, "--home", getattr(home, "path", home))]
    return CliRunner().invoke(cli, words, prog_name="dsh-gc", catch_exceptions=False).exit_code


def ask(home, *arguments, code=0, stdin=None):
    result = run(home, *arguments, "--json", "--full-ids", code=code, stdin=stdin)
    answer = json.loads(result.stdout)
    assert (answer["schema"], answer["exit_code"]) == (1, code)
    return answer


def sweep(home, *flags, code=0):
    return ask(home, "sweep", "--apply", "--grace", "0", *flags, code=code)


def spawn(*arguments, prefix=(), **options):
    """Run a command in a process of its own."""
    if "MUTANT_UNDER_TEST" in os.environ:
        pytest.skip("too slow for mutmut")
    command = [*prefix, sys.executable, "-m", "dsh_gc", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL, **options)


def as_ordinary_user():
    """A prefix under which file modes bind, even for root."""
    if os.geteuid() != 0:
        return ()
    if not shutil.which("setpriv"):
        pytest.skip("root ignores file modes")
    return ("setpriv", "--bounding-set=-dac_override,-dac_read_search")


def files(folder, own=False):
    """The files below a folder, by their paths from it."""
    folder = str(getattr(folder, "path", folder))
    found = (os.path.join(parent, name) for parent, _, names in os.walk(folder) for name in names)
    paths = {path[len(folder) + 1 :].replace(os.sep, "/"): path for path in found}
    return {name: Path(path) for name, path in paths.items() if own or not name.startswith(OWN)}


def snapshot(folder, own=False, skip=()):
    """Bytes, modes, and which names share an inode."""
    paths = {n: p for n, p in files(folder, own).items() if not any(part in n for part in skip)}
    found, names = {name: path.lstat() for name, path in paths.items()}, {}
    for name in sorted(paths):
        names.setdefault(found[name].st_ino, []).append(name)
    return {
        name: (
            path.read_bytes() if path.is_file() else None,
            stat.S_IMODE(found[name].st_mode),
            names[found[name].st_ino],
        )
        for name, path in paths.items()
    }


def stamps(folder):
    """Enough to show that nothing was created, changed or even touched."""
    paths = [folder, *folder.rglob("*")]
    return {path: (path.lstat().st_mtime_ns, path.lstat().st_ctime_ns) for path in paths}


def swept(home, *flags, code=0):
    """The files that a sweep takes from a home."""
    before = set(files(home).values())
    sweep(home, *flags, code=code)
    return before - set(files(home).values())


def configure(home, text):
    content = text.encode() if isinstance(text, str) else text
    return write(home.path / OWN / "config.toml", content)


def remove(path):
    """Unlink a file that Windows would refuse as read-only."""
    if os.name == "nt":
        path.chmod(0o600)
    path.unlink()


def corrupt(path, is_cut=False):
    """Change the bytes of a stored file, under all its names."""
    content = path.read_bytes()
    path.chmod(0o600)
    write(path, content[:-9] if is_cut else content[:-1] + b"?", 0o400)


def damage(session, how="frame"):
    """Make a log one that DSH will not open."""
    content = session.log.read_bytes()
    if how == "header":
        content = session.encode(b"no header\n")
    elif how == "seq":
        content += session.encode(line(session.events[-1]))
    write(session.log, content + b"junk at the end" * (how == "frame"))
    return session


def trashed(home):
    return list(files(home.path / OWN / "trash", own=True))


def next_tick(seconds=0.03):
    """Wait out the file system's clock, so that the next change gets a later time."""
    time.sleep(seconds)


class At(dsh_gc.Watcher):
    """Does something while a run stands still at a named point."""

    def __init__(self, point, action):
        self.point, self.action = point, action

    def reached(self, point):
        if point == self.point:
            self.action()


def listed(home, *selectors, **options):
    return [one["title"] for one in ask(home, "list", *selectors, **options)["conversations"]]


def state(home):
    """A lock is left wherever a lease was taken, as DSH leaves one."""
    return snapshot(home, skip=["session.lock"])


def decoded(log):
    reader = zstandard.ZstdDecompressor().stream_reader(log.read_bytes(), read_across_frames=True)
    return reader.read() if log.suffix == ".zstd" else log.read_bytes()


def events(session):
    return [json.loads(one) for one in decoded(session.log).splitlines()[1:]]


def offloads(session):
    return [one["data"]["targets"] for one in events(session) if one["type"] == "image/offload"]


def selected(home, *selectors):
    return {one["title"] for one in ask(home, "purge", *selectors)["conversations"]}


def purged(home, *selectors, code=0):
    before = set(files(home).values())
    ask(home, "purge", *selectors, "--apply", code=code)
    return {path for path in before - set(files(home).values()) if "projcache" not in str(path)}


def stored(home, name):
    return json.loads((getattr(home, "path", home) / f"storages/{name}.json").read_bytes())


# Takes a lease by DSH's protocol, written here apart from the product's own code.
HOLD = """
import ctypes, hashlib, os, sys
path = os.path.join(sys.argv[1], "session.lock")
if os.name == "nt":
    name = "Local\\\\dsh-session-lock-" + hashlib.sha256(path.lower().encode()).hexdigest()
    handle = ctypes.windll.kernel32.CreateSemaphoreW(None, 1, 1, name)
    assert ctypes.windll.kernel32.WaitForSingleObject(handle, 0) == 0
else:
    import fcntl
    fcntl.flock(file := open(path, "a"), fcntl.LOCK_EX | fcntl.LOCK_NB)
print(flush=True)
sys.stdin.read()
"""


@contextmanager
def running(command, **options):
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **options
    ) as process:
        assert process.stdout.readline()
        yield process


def holding(session):
    return running([sys.executable, "-c", HOLD, str(session.folder)])


def codes(problems):
    return [problem["code"] for problem in problems]


def patch(home, text, profile=None):
    folder = home.path / "profiles" / profile if profile else home.path
    return write(folder / "cordis.patch.yml", text.encode())


def offered(text, *words):
    """The arguments of the last command in some output that has these words."""
    commands = [one for one in re.findall(r"dsh-gc (.*)", text) if all(w in one for w in words)]
    return [word.strip("\"'") for word in shlex.split(commands[-1], posix=os.name != "nt")]


def paste(arguments, code=0, stdin=None):
    result = CliRunner().invoke(cli, arguments, stdin, prog_name="dsh-gc", catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result


def with_mounts(script, folder):
    """Runs a shell script in `folder`, with mounts that end with it. "$@" is dsh-gc."""
    inside = ["unshare", "--mount", "--map-root-user", "sh", "-ec"]
    probe = [*inside, f"mount -t tmpfs none {folder}"]
    if not shutil.which("unshare") or subprocess.run(probe, capture_output=True).returncode:
        pytest.skip("cannot mount")
    result = spawn(prefix=[*inside, textwrap.dedent(script), "sh"], cwd=folder, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result


def on_lease(monkeypatch, action):
    """DSH does something at the last moment before dsh-gc gets a session's lease."""
    real = leases.lease
    monkeypatch.setattr(leases, "lease", lambda folder: (action(), real(folder))[1])
