"""Starting dsh-gc from the plugin, in a plain Node."""

import json
import shutil
import subprocess

import pytest

from dsh_gc.plugin import BUNDLE
from tests.support import linux_only

_OUT_OF_FILES = """
import { openSync } from 'node:fs'
import { Starter } from %s
const starter = new Starter(['cat'])
try { for (;;) openSync('/dev/null') } catch {}
for (const step of ['prepare', 'start']) {
  try { starter[step]('.') } catch (error) { console.log(error.body.code) }
}
starter.dismiss()
"""

_NO_PROGRAM = """
import { ChildProcess } from 'node:child_process'
import { Starter } from %s
ChildProcess.prototype.kill = () => console.log('killed')
for (const program of ['./absent', 'cat']) {
  const starter = new Starter([program])
  console.log(program)
  starter.prepare('.')
  starter.dismiss()
}
"""
_STARTER = json.dumps((BUNDLE / "host/starter.js").as_uri())
needs_node = pytest.mark.skipif(not shutil.which("node"), reason="needs Node")


@linux_only
@needs_node
def test_only_a_process_that_started_is_killed(tmp_path):
    command = ["node", "--input-type=module", "-e", _NO_PROGRAM % _STARTER]
    said = subprocess.check_output(command, text=True, cwd=tmp_path)
    assert said.split() == ["./absent", "cat", "killed"]


@linux_only
@needs_node
def test_with_no_descriptor_left_a_start_fails_and_its_host_lives():
    script = _OUT_OF_FILES % _STARTER
    command = ["sh", "-c", 'ulimit -n 100 && exec node --input-type=module -e "$0"', script]
    assert subprocess.check_output(command, text=True).split() == ["dsh_gc_absent"] * 2
