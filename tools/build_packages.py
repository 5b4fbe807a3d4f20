"""Write the npm packages for the system that this runs on: the plugin, its engine, and both in one.

`python tools/build_packages.py DEST` leaves three tarballs in DEST.
"""

import gzip
import io
import json
import os
import tarfile
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click
from build_standalone import build
from systems import BUNDLE, PROJECT, SYSTEMS, VERSION, tarball_name, this_system

DSH = ">=0.2.1-rc.2 <0.3"  # from the one that the tests run
MOST_ON_DISK, MOST_PACKED = 45 << 20, 20 << 20
_TIME = 499162500  # that npm gives every file, so that the same files make the same package

Files = Mapping[str, Path]
Manifest = dict[str, Any]


@click.command(help=__doc__)
@click.argument("dest", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--engine",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The folder that build_standalone.py has built.  [default: build one]",
)
def main(dest: Path, engine: Path | None) -> None:
    dest.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as work:
        engine = engine or build(Path(work))
        built = engine / "_internal" / BUNDLE.relative_to(PROJECT)
        if _contents(built) != _contents(BUNDLE):
            raise click.UsageError(f"{engine} is no build of this source. Leave out --engine.")
        _write_all(dest, engine, this_system())


def _write_all(dest: Path, engine: Path, system: str) -> None:
    source = json.loads((BUNDLE / "package.json").read_bytes())
    del source["private"]
    licence = {"LICENSE": PROJECT / "LICENSE"}
    plugin = _files(BUNDLE) | licence | {"README.md": PROJECT / "tools/npm-readme.md"}
    manifest = source | {"engines": {"dsh": DSH, "node": ">=20"}} | _repository()

    engines = {f"dsh-gc-{one}": VERSION for one in SYSTEMS}
    _write(dest / tarball_name(), manifest | {"optionalDependencies": engines}, plugin)

    own = {
        "name": f"dsh-gc-{system}",
        "version": VERSION,
        "description": f"The engine of the dsh-gc plugin, for {system}. dsh-gc 插件的程序。",
        "license": "SEE LICENSE IN app/THIRD-PARTY.txt",
    }
    only = _only_for(system)
    _write(
        dest / tarball_name(system), own | only | _repository(), _files(engine, "app/") | licence
    )

    both = plugin | _files(engine, f"engines/{system}/app/")
    never_published = {"private": True}  # it has the plugin's name
    _write(dest / tarball_name("offline", system), manifest | only | never_published, both)


def _only_for(system: str) -> Manifest:
    name, cpu = system.split("-")
    return {"os": [name], "cpu": [cpu]} | ({"libc": ["glibc"]} if name == "linux" else {})


def _repository() -> Manifest:
    """npm checks provenance against it."""
    name = os.environ.get("GITHUB_REPOSITORY")
    return (
        {"repository": {"type": "git", "url": f"git+https://github.com/{name}.git"}} if name else {}
    )


def _files(folder: Path, prefix: str = "") -> dict[str, Path]:
    paths = [path for path in folder.rglob("*") if path.is_symlink() or path.is_file()]
    if link := next(filter(Path.is_symlink, paths), None):
        raise click.ClickException(f"{link} is a link, which pnpm would leave out in silence.")
    return {prefix + path.relative_to(folder).as_posix(): path for path in paths}


def _contents(folder: Path) -> dict[str, bytes]:
    return {name: path.read_bytes() for name, path in _files(folder).items()}


def _write(path: Path, manifest: Manifest, files: Files) -> None:
    contents = {name: source.read_bytes() for name, source in files.items()}
    contents["package.json"] = json.dumps(manifest, indent=2, ensure_ascii=False).encode()
    plain = io.BytesIO()
    with tarfile.open(fileobj=plain, mode="w") as tar:
        for name, content in sorted(contents.items()):
            member = tarfile.TarInfo(f"package/{name}")
            is_program = name == "bin.js" or name.endswith(("app/dsh-gc", "app/dsh-gc.exe"))
            member.size, member.mtime = len(content), _TIME
            member.mode = 0o755 if is_program else 0o644
            tar.addfile(member, io.BytesIO(content))
    packed = gzip.compress(plain.getvalue(), mtime=0)
    on_disk = sum(-(-len(content) // 4096) * 4096 for content in contents.values())
    sizes = f"{path.name}: {len(packed) / 2**20:.1f} MiB, and {on_disk / 2**20:.1f} MiB on disk"
    if on_disk >= MOST_ON_DISK or len(packed) >= MOST_PACKED:
        limits = f"{MOST_PACKED >> 20} and {MOST_ON_DISK >> 20}"
        raise click.ClickException(f"{sizes}. The limits are {limits}: see UNUSED in dsh-gc.spec.")
    path.write_bytes(packed)
    click.echo(sizes)


if __name__ == "__main__":
    main()
