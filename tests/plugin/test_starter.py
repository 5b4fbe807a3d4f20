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


@linux_only
@pytest.mark.skipif(not shutil.which("node"), reason="needs Node")
def test_with_no_descriptor_left_a_start_fails_and_its_host_lives():
    script = _OUT_OF_FILES % json.dumps((BUNDLE / "host/starter.js").as_uri())
    command = ["sh", "-c", 'ulimit -n 100 && exec node --input-type=module -e "$0"', script]
    assert subprocess.check_output(command, text=True).split() == ["dsh_gc_absent"] * 2
