"""Starts the real DSH against a mock model, and asks it whether a home is whole."""

from __future__ import annotations

import json
import re
import shutil
import socket
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from deepseek_harness import DeepSeekHarness
from deepseek_harness.errors import HarnessError
from deepseek_harness_runtime import bundled_runtime_path

from tests.real_dsh.mockmodel import Json, MockModel

BRIDGE = {"id": "realdsh-bridge", "name": str(Path(__file__).resolve().with_name("bridge.mjs"))}
REGISTRY = {"insert": [{"id": "workspace", "name": "@deepseek-ai/dsh-workspace"}]}
NO_RETRIES = {"id": "llm-retry", "disabled": True}  # a turn that fails would wait for 15 seconds
REGISTRY_FILE = "storages/workspace.json"
LOG_NAME = re.compile(r"session(\.v\d+)?\.jsonl(\.zstd)?")
MODEL = "deepseek-flash"


class BridgeError(HarnessError):
    """A DSH service refused a call made through bridge.mjs."""


@dataclass
class Runtime:
    harness: DeepSeekHarness
    model: MockModel
    socket_path: Path

    def call(self, op: str, **args: Any) -> Any:
        with socket.socket(socket.AF_UNIX) as connection:
            connection.settimeout(300)
            connection.connect(str(self.socket_path))
            connection.sendall(json.dumps({"op": op, **args}).encode())
            connection.shutdown(socket.SHUT_WR)
            reply = json.load(connection.makefile("rb"))
        if "error" in reply:
            raise BridgeError(reply["error"])
        return reply["result"]


@contextmanager
def boot(
    home: Path, patch: Sequence[Json] = (), cwd: Path | None = None, **env: str
) -> Iterator[Runtime]:
    """Run `dsh --profile sdk` against the mock, with telemetry off and a scratch TMPDIR."""
    with tempfile.TemporaryDirectory(prefix="realdsh-") as name, MockModel() as mock:
        scratch = Path(name)
        (scratch / "patch.yml").write_text(json.dumps([NO_RETRIES, *patch, {"insert": [BRIDGE]}]))
        with DeepSeekHarness(
            dsh_bin=str(bundled_runtime_path()),
            dsh_home=str(home),
            cwd=str(cwd or scratch),
            patches=(str(scratch / "patch.yml"),),
            model=MODEL,
            base_url=mock.url,
            api_key="mock",
            env={
                "DSH_TELEMETRY_MODE": "DISABLED",
                "NODE_OPTIONS": "--max-semi-space-size=64",  # it starts a fifth sooner
                "HOME": name,
                "TMPDIR": name,
                "REALDSH_SOCKET": str(scratch / "bridge"),
                **env,
            },
            initialize_timeout_seconds=120,
            request_timeout_seconds=120,
            shutdown_timeout_seconds=30,
        ) as harness:
            yield Runtime(harness, mock, scratch / "bridge")


def check(home: Path) -> Json:
    """Boot in a scratch home whose stores point at `home`, so that nothing is written there."""
    logs = [path for path in home.glob("sessions/*/*/*") if LOG_NAME.fullmatch(path.name)]
    plain = bool(logs) and all(path.suffix == ".jsonl" for path in logs)
    store = {"root": str(home / "sessions"), "compression": "none" if plain else "zstd"}
    patch: list[Json] = [
        {"id": "session-persistence-jsonl", "config": store},
        {"id": "attachment-local", "config": {"dshHome": str(home)}},
    ]
    sessions: Json = {}
    errors: list[str] = []
    registry = None
    with tempfile.TemporaryDirectory(prefix="realdsh-home-") as scratch:
        if has_registry := (home / REGISTRY_FILE).exists():
            Path(scratch, REGISTRY_FILE).parent.mkdir()
            shutil.copyfile(home / REGISTRY_FILE, Path(scratch, REGISTRY_FILE))
            patch.append(REGISTRY)
        try:
            with boot(Path(scratch), patch) as runtime:
                for header in sorted(runtime.call("list"), key=lambda header: header["id"]):
                    try:
                        report = runtime.call("verify", id=header["id"])
                    except BridgeError as error:
                        report = {"errors": [str(error)]}
                    errors += [f"{header['id']}: {error}" for error in report.pop("errors")]
                    sessions[header["id"]] = {"parent": header.get("parentSession"), **report}
                if has_registry:
                    registry = runtime.call("registry")
        except HarnessError as error:
            errors.append(str(error))
    # DSH leaves a log with a damaged or too new header out of its list without a word.
    for directory in sorted({path.parent for path in logs}):
        if re.sub("~([0-9A-F]{4})", lambda m: chr(int(m[1], 16)), directory.name) not in sessions:
            errors.append(f"{directory.relative_to(home)}: has a log that DSH does not list")
    return {"errors": errors, "sessions": sessions, "registry": registry}
