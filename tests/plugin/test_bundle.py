"""The plugin's JavaScript passes its own tests, and agrees with the Python that answers it."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

import dsh_gc
from dsh_gc.api import window
from dsh_gc.model.answers.check import Fault
from dsh_gc.model.answers.hits import Gap, Speaker
from dsh_gc.model.answers.tidying import Guard
from dsh_gc.model.answers.usage import Action, Part
from dsh_gc.model.policy import Rule
from dsh_gc.plugin import BUNDLE
from dsh_gc.plugin.calls import SELECTORS
from dsh_gc.plugin.jobs import JOBS


def node(*arguments):
    if not shutil.which("node"):
        pytest.skip("needs Node")
    return subprocess.run(["node", *arguments], capture_output=True, encoding="utf-8")


def exported(module, name):
    url = json.dumps((BUNDLE / module).as_uri())
    script = f"console.log(JSON.stringify((await import({url})).{name}))"
    return json.loads(node("--input-type=module", "-e", script).stdout)


@pytest.mark.parametrize(
    "path", sorted(Path(__file__).parent.glob("node/*.test.js")), ids=lambda path: path.name
)
def test_under_node(path):
    result = node("--test", path)
    assert result.returncode == 0, result.stdout


def test_the_page_has_a_phrase_for_each_name_that_it_is_sent():
    kinds = {"part": Part, "step": Action, "fault": Fault, "gap": Gap, "said": Speaker}
    kinds |= {"guard": Guard, "rule": Rule}
    sent = {f"{prefix}.{name}" for prefix, names in kinds.items() for name in names}
    sent.remove(f"step.{Action.LARGEST}")  # the page lists the largest sessions itself
    sent.update(f"job.{name}" for name in window._NEEDS)
    assert sent <= exported("words/phrases.js", "PHRASES").keys()


def test_the_bundle_has_the_packages_version():
    assert json.loads((BUNDLE / "package.json").read_bytes())["version"] == dsh_gc.__version__


def test_the_plugin_knows_every_job_and_selector():
    own = {"export", "prepare", "report", "timer", "schedule"}
    assert {*exported("host/routes.js", "JOBS").split(), *own} == JOBS.keys()
    assert exported("host/tools.js", "SELECTORS").keys() == SELECTORS.keys()
