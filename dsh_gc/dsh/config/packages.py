"""The packages that pnpm installs in a profile: plugins, and what they depend on."""

import json
import os
import re
from contextlib import suppress

from dsh_gc.base.filesystem import read_file

_IN_PACKAGE = re.compile(r"node_modules/(?:\.pnpm/[^/]+/node_modules/)?((?:@[^/]+/)?[^/.][^/]*)/")


def package_of(path: str) -> tuple[str, str] | None:
    """The name and folder of the package that has a file, by paths from the profile."""
    found = _IN_PACKAGE.match(path)
    return (found[1], found[0]) if found else None


def dependencies(folder: str) -> set[str]:
    """Of a package. A profile's are its plugins."""
    with suppress(OSError, ValueError, TypeError, AttributeError, RecursionError):
        manifest = json.loads(read_file(os.path.join(folder, "package.json")))
        return {*manifest.get("dependencies", ()), *manifest.get("optionalDependencies", ())}
    return set()
