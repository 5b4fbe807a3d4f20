"""Runs DSH's web profile on loopback, for what only its server does."""

import os
import re
import subprocess
import urllib.request
from contextlib import contextmanager

from deepseek_harness_runtime import bundled_runtime_path

from tests.real_dsh.mockmodel import MockModel


@contextmanager
def serve(home, scratch):
    """Gives a function that fetches a path from it, logged in."""
    command = [bundled_runtime_path(), "--profile", "web", "--no-open"]
    command += ["--host", "127.0.0.1", "--port", "0"]
    with MockModel() as model:
        environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(scratch),
            "TMPDIR": str(scratch),
            "DSH_HOME": str(home),
            "DSH_TELEMETRY_MODE": "DISABLED",
            "DEEPSEEK_BASE_URL": model.url,
            "DEEPSEEK_API_KEY": "mock",
        }
        pipes = {
            "stdin": subprocess.DEVNULL,
            "stdout": subprocess.PIPE,
            "stderr": subprocess.STDOUT,
        }
        with subprocess.Popen(command, cwd=scratch, env=environment, text=True, **pipes) as process:
            try:
                logins = (
                    re.search(r"(http://127\S+)/\?token=\S+", line) for line in process.stdout
                )
                login = next(filter(None, logins))
                browser = urllib.request.build_opener(
                    urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor()
                )
                browser.open(login[0], timeout=60).close()
                yield lambda path: browser.open(login[1] + path, timeout=60).read()
            finally:
                process.terminate()
