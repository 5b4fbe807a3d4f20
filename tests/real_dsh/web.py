"""Runs DSH's web profile on loopback."""

import json
import os
import re
import subprocess
import time
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from deepseek_harness_runtime import bundled_runtime_path

from tests.real_dsh.mockmodel import MockModel

HERE = Path(__file__).parent
STEERING = {"insert": [{"id": "steering", "name": str(HERE / "steering.mjs")}]}


def eventually(look, seconds=60):
    """The first true value that `look` gives."""
    deadline = time.monotonic() + seconds
    while not (found := look()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return found


class Web:
    def __init__(self, process, model, log):
        self.process, self.model, self.log = process, model, log
        self.login, self.origin = eventually(self._address).group(0, 1)
        self._client = urllib.request.build_opener(
            urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor()
        )
        self._client.open(self.login, timeout=60).close()

    def _address(self):
        said = self.log.read_text(encoding="utf-8", errors="replace")
        assert self.process.poll() is None, said
        return re.search(r"(http://127\S+)/\?token=\S+(?=\s)", said)

    def get(self, path):
        return self._client.open(self.origin + path, timeout=60).read()

    def post(self, path, body):
        """Logged in. Gives the status and the answer."""
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        try:
            response = self._client.open(self.origin + path, data, timeout=120)
        except urllib.error.HTTPError as error:
            response = error
        with response:
            return response.status, response.read()

    def ask(self, job, **request):
        """The plugin's `value` or its `error`."""
        return json.loads(self.post(f"/api/dsh-gc/{job}", request)[1])

    def job(self, job, **request):
        answer = self.ask(job, **request)
        assert "value" in answer, answer
        return answer["value"]

    def apply(self, job, **request):
        return self.job(job, **request, plan=self.job(job, **request)["plan"], apply=True)

    def steer(self, operation, **arguments):
        status, answer = self.post(f"/api/steering/{operation}", arguments)
        assert status == 200, answer
        return json.loads(answer)


@contextmanager
def serve(home, scratch, *patch, prefix=(), path=None):
    scratch.mkdir(exist_ok=True)
    overlay, log = scratch / "overlay.yml", scratch / "dsh.log"
    overlay.write_text(json.dumps([STEERING, *patch]), encoding="utf-8")
    command = [*prefix, bundled_runtime_path(), "--profile", "web", "--patch", overlay, "--no-open"]
    command += ["--host", "127.0.0.1", "--port", "0"]
    with MockModel() as model, log.open("wb") as output:
        environment = {
            "PATH": str(path or os.environ["PATH"]),
            "HOME": str(scratch),
            "TMPDIR": str(scratch),
            "DSH_HOME": str(home),
            "DSH_GC_CACHE": str(scratch / "index"),
            "DSH_TELEMETRY_MODE": "DISABLED",
            "DEEPSEEK_BASE_URL": model.url,
            "DEEPSEEK_API_KEY": "mock",
            "NODE_OPTIONS": f"--require {json.dumps(str(HERE / 'resolving.cjs'))}",
        }
        pipes = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": subprocess.STDOUT}
        with subprocess.Popen(command, cwd=scratch, env=environment, **pipes) as process:
            try:
                yield Web(process, model, log)
            finally:
                process.terminate()
                try:
                    process.wait(20)
                finally:
                    process.kill()


@contextmanager
def paused(dsh, point, job, **request):
    """Applies a job, which stands still at that point meanwhile. Gives its future answer."""
    request |= {"plan": dsh.job(job, **request)["plan"], "apply": True, "ticket": "ours"}
    dsh.steer("pause", point=point)
    with ThreadPoolExecutor() as pool:
        answer = pool.submit(dsh.ask, job, **request)
        dsh.steer("paused", point=point)
        try:
            yield answer
        finally:
            with suppress(OSError):  # DSH may have been killed
                dsh.steer("resume", point=point)


def collectors(dsh):
    children = psutil.Process(dsh.process.pid).children()
    return [one for one in children if one.cmdline()[-2:] == ["plugin", "serve"]]


def completes_a_turn(dsh, id, **more):
    before = len(dsh.steer("endings", id=id))
    dsh.steer("say", id=id, text="Go on.", **more)
    return eventually(lambda: dsh.steer("endings", id=id)[before:][:1]) == ["completed"]
