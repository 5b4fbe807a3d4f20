"""The npm packages in the folder that DSH_GC_PACKAGES names, and a registry on loopback."""

import base64
import io
import json
import os
import shutil
import subprocess
import sys
import tarfile
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from dsh_gc import __version__
from tools.systems import PROJECT, SYSTEMS, this_system

SYSTEM = this_system()
PACKAGES = Path(os.environ.get("DSH_GC_PACKAGES", "")).absolute()
PLUGIN, ENGINE, OFFLINE = (
    PACKAGES / f"dsh-gc{kind}-{__version__}.tgz"
    for kind in ("", f"-{SYSTEM}", f"-offline-{SYSTEM}")
)
needed = pytest.mark.skipif(
    "DSH_GC_PACKAGES" not in os.environ, reason="needs DSH_GC_PACKAGES: see docs/building.md"
)
_LONG_AGO = "2020-01-01T00:00:00.000Z"  # pnpm passes over a release that is only hours old


def tool(name, *arguments, project=PROJECT, **options):
    command = [sys.executable, project / "tools" / name, *arguments]
    return subprocess.run(command, capture_output=True, encoding="utf-8", **options)


def for_every_system(built, folder, version=__version__):
    """What was built here, and an engine with no program in it for each other system."""
    shutil.copytree(built, folder, ignore=lambda _, names: [n for n in names if ".tgz" not in n])
    for system in {*SYSTEMS} - {SYSTEM}:
        name, cpu = system.split("-")
        manifest = {"name": f"dsh-gc-{system}", "version": version, "os": [name], "cpu": [cpu]}
        member, content = tarfile.TarInfo("package/package.json"), json.dumps(manifest).encode()
        member.size = len(content)
        with tarfile.open(folder / f"dsh-gc-{system}-{version}.tgz", "w:gz") as tar:
            tar.addfile(member, io.BytesIO(content))
    return folder


class Registry(ThreadingHTTPServer):
    def __init__(self, user):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.packages, self.tarballs, self.fetched, self.refused = {}, {}, [], set()
        self.user = user
        address = f"//127.0.0.1:{self.server_port}/"
        user.mkdir(exist_ok=True)
        settings = f"registry=http:{address}\n{address}:_authToken=any\nfetch-retries=0\n"
        (user / ".npmrc").write_text(settings + "update-notifier=false\n", encoding="utf-8")

    def publish(self, folder, project=PROJECT):
        """As a release does."""
        environment = {"PATH": os.environ["PATH"], "HOME": str(self.user)}
        return tool("release.py", "npm", folder, project=project, env=environment, cwd=self.user)


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_PUT(self):
        sent = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        name, (version,) = sent["name"], sent["versions"]
        known = self.server.packages.get(name, {"name": name, "versions": {}, "time": {}})
        if name in self.server.refused or version in known["versions"]:
            return self._answer(403, b"{}")
        known["versions"] |= sent["versions"]
        known["time"] |= {version: _LONG_AGO, "modified": _LONG_AGO}
        self.server.packages[name] = known | {"dist-tags": sent["dist-tags"]}
        for file, attached in sent["_attachments"].items():
            self.server.tarballs[file] = base64.b64decode(attached["data"])
        return self._answer(200, b"{}")

    def do_GET(self):
        name = self.path.rpartition("/")[2]
        if tarball := self.server.tarballs.get(name):
            self.server.fetched.append(name)
            return self._answer(200, tarball)
        package = self.server.packages.get(name)
        return self._answer(200 if package else 404, json.dumps(package or {}).encode())

    def _answer(self, status, body):
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


@contextmanager
def registry(user):
    """That user's npm and pnpm know no other."""
    with Registry(user) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
