"""The steps of a release that are more than one command. `docs/building.md` has their order."""

import base64
import hashlib
import re
import subprocess
import tempfile
import time
from pathlib import Path

import click
from systems import PROJECT, SYSTEMS, VERSION, download_name, tarball_name

OLDEST_GLIBC = "2.28"  # what Node needs, and so DSH
_SETTLING = 600  # seconds, for npm to serve a package that it has accepted

_folder = click.argument(
    "folder", type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)
)


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@click.argument("name")
def tag(name: str) -> None:
    """Fail unless the tag, the source and the changelog name one version."""
    if name != f"v{VERSION}":
        raise click.ClickException(f"The tag is {name}, but the source is version {VERSION}.")
    if f"## {VERSION}" not in (PROJECT / "CHANGELOG.md").read_text("utf-8").splitlines():
        raise click.ClickException(f"CHANGELOG.md has no heading '## {VERSION}'.")


@main.command()
@_folder
@click.option("--oldest", default=OLDEST_GLIBC, show_default=True, help="That it must run on.")
def glibc(folder: Path, oldest: str) -> None:
    """Fail if a Linux build needs too new a glibc."""
    programs = [folder / "dsh-gc", *folder.rglob("*.so"), *folder.rglob("*.so.*")]
    needs = {path.name: _glibc_of(path) for path in programs}
    if newer := sorted(name for name, need in needs.items() if need > _numbers(oldest)):
        raise click.ClickException(f"These need a newer glibc than {oldest}: {', '.join(newer)}")
    click.echo("It needs glibc {}.{}.".format(*max(needs.values())))


@main.command()
@_folder
def sums(folder: Path) -> None:
    """Fail unless FOLDER has every file of a release, and write their SHA256SUMS."""
    names = [f"dsh_gc-{VERSION}-py3-none-any.whl", *_for_npm().values()]
    names += [
        name for one in SYSTEMS for name in (download_name(one), tarball_name("offline", one))
    ]
    paths = _present(folder, sorted(names))
    lines = (f"{hashlib.sha256(path.read_bytes()).hexdigest()}  {path.name}\n" for path in paths)
    (folder / "SHA256SUMS").write_bytes("".join(lines).encode())


@main.command()
@_folder
def npm(folder: Path) -> None:
    """Publish the packages in FOLDER. After a failure, run it again."""
    packages = _for_npm()
    for name, path in zip(packages, _present(folder, list(packages.values())), strict=True):
        ours = "sha512-" + base64.b64encode(hashlib.sha512(path.read_bytes()).digest()).decode()
        if (served := _served(name) or _published(name, path)) != ours:
            raise click.ClickException(f"npm has another {name} {VERSION}: {served}")
        click.echo(f"{name} {VERSION} is published.")


def _published(name: str, path: Path) -> str:
    if subprocess.call(["npm", "publish", path, "--access=public", "--loglevel=warn"]):
        raise click.ClickException(f"npm did not publish {name}.")
    deadline = time.monotonic() + _SETTLING
    while not (served := _served(name)):
        if time.monotonic() > deadline:
            raise click.ClickException(f"{name} was published, but cannot be fetched yet.")
        time.sleep(5)
    return served


def _served(name: str) -> str | None:
    """The digest of the tarball that a user would get."""
    with tempfile.TemporaryDirectory() as cache:  # the usual one has what npm has just sent
        command = ["npm", "pack", "--dry-run", "--json", f"--cache={cache}", f"{name}@{VERSION}"]
        result = subprocess.run(command, capture_output=True, text=True)
    digest = re.search(r'"integrity": "(.+?)"', result.stdout)
    return digest[1] if digest else None


def _for_npm() -> dict[str, str]:
    """The plugin is last: whoever installed it before its engine was there would get none."""
    return {f"dsh-gc-{one}": tarball_name(one) for one in SYSTEMS} | {"dsh-gc": tarball_name()}


def _present(folder: Path, names: list[str]) -> list[Path]:
    if missing := [name for name in names if not (folder / name).is_file()]:
        raise click.ClickException(f"{folder} lacks {', '.join(missing)}.")
    return [folder / name for name in names]


def _glibc_of(path: Path) -> tuple[int, ...]:
    headers = subprocess.check_output(["objdump", "-p", path], text=True)
    return max(map(_numbers, re.findall(r"GLIBC_([\d.]+)", headers)), default=(2, 0))


def _numbers(version: str) -> tuple[int, ...]:
    return tuple(map(int, version.split(".")))


if __name__ == "__main__":
    main()
