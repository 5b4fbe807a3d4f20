"""What a build contains besides dsh-gc, and the licences of all that."""

import json
import re
import subprocess
import sys
import sysconfig
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

_LICENCE = re.compile(r"(?i:\.dist-info/.*(licen[cs]e|copying|notice))|/LICENSE[^/]*$")
_UNSAID = {  # by the wheel that contains it
    "zstandard": [
        "It contains the Zstandard library, Copyright (c) Meta Platforms, Inc. and affiliates, "
        "which is under the same three-clause BSD licence."
    ]
}
_PYTHON = Path(sys.base_prefix).resolve()

Distributions = Mapping[str, metadata.Distribution]
Notice = tuple[str, list[str]]  # a name, and the texts of its licences


def needed(pyproject: Path) -> Distributions:
    """The project's dependencies, and theirs."""
    found: dict[str, metadata.Distribution] = {}
    pending = tomllib.loads(pyproject.read_text("utf-8"))["project"]["dependencies"]
    for need in map(Requirement, pending):
        name = canonicalize_name(need.name)
        if name not in found and (not need.marker or need.marker.evaluate({"extra": ""})):
            found[name] = metadata.distribution(name)
            pending += found[name].requires or ()
    return found


def modules_of_others(distributions: Distributions) -> list[str]:
    """Libraries import some if they happen to be installed, as the tools of the tests are."""
    ours = {*distributions, "dsh-gc", "pyinstaller"}
    return [
        module
        for module, owners in metadata.packages_distributions().items()
        if ours.isdisjoint(map(canonicalize_name, owners)) and module not in sys.stdlib_module_names
    ]


def licences(distributions: Distributions, libraries: Iterable[Path]) -> str:
    wheels = [*distributions.values(), metadata.distribution("pyinstaller")]  # for its launcher
    in_wheels = {Path(file.locate()).resolve() for one in wheels for file in one.files or ()}
    others = (path for path in map(Path.resolve, libraries) if path not in in_wheels)
    notices = dict([_of_python(), *map(_of_wheel, wheels), *map(_of_library, others)])
    parts = ["This program contains the following, under their own licences."]
    for name, texts in sorted(notices.items()):
        if not texts:
            sys.exit(f"The licence of {name} was not found. Build with conda-forge's Python.")
        parts += [f"{'=' * 79}\n{name}\n{'=' * 79}", *dict.fromkeys(texts)]
    return "\n\n".join(parts) + "\n"


def _texts(paths: Iterable[Path]) -> list[str]:
    return [path.read_text("utf-8", "replace").strip() for path in sorted(paths) if path.is_file()]


def _of_wheel(wheel: metadata.Distribution) -> Notice:
    """It has those of the libraries that it brings, too."""
    own = (Path(file.locate()) for file in wheel.files or () if _LICENCE.search(str(file)))
    more = [*_UNSAID.get(wheel.name, ()), *_crates(wheel)]
    return f"{wheel.name} {wheel.version}", [*_texts(own), *more]


def _crates(wheel: metadata.Distribution) -> Iterator[str]:
    """A wheel in Rust names them, without the texts of their licences."""
    for file in wheel.files or ():
        if file.match("*.dist-info/sboms/*.cyclonedx.json"):
            for part in json.loads(file.read_binary()).get("components", ()):
                terms = ", ".join(one.get("expression", "") for one in part.get("licenses", ()))
                yield f"It is built with {part['name']} {part['version']}: {terms}"


def _of_python() -> Notice:
    folders = (Path(sysconfig.get_path("stdlib")), _PYTHON)
    return "Python", _texts(path for folder in folders for path in folder.glob("LICENSE*.txt"))


def _of_library(path: Path) -> Notice:
    """By the package manager that installed it."""
    if notice := _of_condas_files().get(path):
        return notice
    pattern = f"*{str(path).removeprefix('/usr')}"  # Debian may know it as under /lib
    if name := _asked("dpkg", "-S", pattern).partition(":")[0]:
        return name, _texts([Path("/usr/share/doc", name, "copyright")])
    if listed := _asked("rpm", "--query", "--licensefiles", "--file", str(path)):
        return path.name, _texts(map(Path, listed.splitlines()))
    return _of_python() if path.is_relative_to(_PYTHON) else (path.name, [])


def _asked(*command: str) -> str:
    with suppress(FileNotFoundError, subprocess.CalledProcessError):
        return subprocess.check_output(command, text=True, stderr=subprocess.DEVNULL)
    return ""


@cache
def _of_condas_files() -> dict[Path, Notice]:
    found: dict[Path, Notice] = {}
    for record in _PYTHON.glob("conda-meta/*.json"):
        package = json.loads(record.read_bytes())
        texts = _texts(Path(package["extracted_package_dir"], "info", "licenses").rglob("*"))
        notice = f"{package['name']} {package['version']}", [f"SPDX: {package['license']}", *texts]
        found |= {_PYTHON / name: notice for name in package["files"]}
    return found
