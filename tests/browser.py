"""A real browser, for the report and for DSH's page."""

import os
import shutil
import tempfile
from contextlib import contextmanager

import pytest
from playwright.sync_api import Error, expect, sync_playwright

PATIENCE = 60_000  # in milliseconds
_BROWSERS = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)


@contextmanager
def chromium():
    """Skips without a browser, unless CI is set."""
    stop = pytest.fail if os.environ.get("CI") else pytest.skip
    if not (executable := next(filter(None, map(shutil.which, _BROWSERS)), None)):
        stop("needs Chromium or Chrome")
    expect.set_options(timeout=PATIENCE)
    # Its socket's path must be short.
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as driver:
        environment = {"PATH": os.environ["PATH"], "HOME": folder, "TMPDIR": folder}
        environment["LANG"] = "C.UTF-8"  # or it cannot open a file with a Chinese name
        try:
            browser = driver.chromium.launch(
                executable_path=executable, env=environment, args=["--disable-gpu"]
            )
        except Error as error:
            stop(f"Chromium does not start: {error.message[:200]}")
        with browser:
            yield browser
