"""The contracts on imports can fail."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytest.importorskip("importlinter")
PROJECT = Path(__file__).parent.parent
LINT = "from importlinter.cli import lint_imports_command as lint; lint(['--no-cache'])"


@pytest.mark.parametrize(
    ("module", "imported", "contract"),
    [
        ("scan/walk.py", "dsh_gc.planning.sweep", "Imports point back"),
        ("loose.py", "re", "Imports point back"),
        ("cli/looking.py", "dsh_gc.explain.why", "Views reach"),
        ("report/looking/marks.py", "dsh_gc.base.filesystem", "Views reach"),
        ("execute/run.py", "dsh_gc.planning.sweep", "The executor"),
        ("execute/forwards.py", "dsh_gc.model.runs.commands", "The executor"),
        ("mark/verdicts.py", "time", "The pure layers"),
        ("planning/purge.py", "dsh_gc.dsh.store", "The pure layers"),
        ("api/phases/run.py", "dsh_gc.dsh.host.running", "Only the host"),
    ],
)
def test_a_wrong_import_breaks_its_contract(tmp_path, module, imported, contract):
    shutil.copytree(PROJECT / "dsh_gc", tmp_path / "dsh_gc", ignore=shutil.ignore_patterns("*.pyc"))
    shutil.copy(PROJECT / "pyproject.toml", tmp_path)
    with open(tmp_path / "dsh_gc" / module, "a") as file:
        file.write(f"import {imported}\n")
    result = subprocess.run([sys.executable, "-c", LINT], cwd=tmp_path, capture_output=True)
    (broken,) = (row for row in result.stdout.decode().splitlines() if "BROKEN" in row)
    assert (result.returncode, broken.startswith(contract)) == (1, True)
