"""The systems for which dsh-gc is built, in Node's spelling, and the names of their files."""

import json
import platform
import sys
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[1]
BUNDLE = PROJECT / "dsh_gc/plugin/bundle"
VERSION: str = json.loads((BUNDLE / "package.json").read_bytes())["version"]
SYSTEMS = ("darwin-arm64", "darwin-x64", "linux-arm64", "linux-x64", "win32-x64")

_MACHINES = {"amd64": "x64", "x86_64": "x64", "aarch64": "arm64"}


def this_system() -> str:
    machine = platform.machine().lower()
    return f"{sys.platform}-{_MACHINES.get(machine, machine)}"


def download_name(system: str) -> str:
    name = system.replace("win32", "windows").replace("darwin", "macos")
    return f"dsh-gc-{name}.{'zip' if system.startswith('win32') else 'tar.gz'}"


def tarball_name(*parts: str) -> str:
    """With no parts, the plugin's."""
    return "-".join(["dsh-gc", *parts, VERSION]) + ".tgz"
