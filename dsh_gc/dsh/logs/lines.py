"""One event as one line of a log."""

import json
import re
import sys
from collections.abc import Mapping

_TYPE = re.compile(rb'\{"type": ?"([ -!#-~]{1,200})"')
_SEQ = re.compile(rb', ?"seq": ?([0-9]{1,15})')


def event_type(line: bytes) -> str:
    """Without parsing the rest. It is empty if the line does not start as DSH's do."""
    found = _TYPE.match(line)
    return found[1].decode() if found else ""


def seq_of(line: bytes) -> int:
    """Likewise. Where it has none, this is beyond any other."""
    found = _SEQ.search(line, 0, 300)
    return int(found[1]) if found else sys.maxsize


def line_of(event: Mapping[str, object]) -> bytes:
    """As DSH spells it. A lone surrogate stays an escape."""
    text = json.dumps(event, ensure_ascii=False, separators=(",", ":"))
    return text.encode(errors="backslashreplace") + b"\n"
