"""How dsh-gc's own reports and exports begin. A scan skips them, and only they are overwritten."""

import re

DOT = "// dsh-gc graph\n"
GRAPHML = '<?xml version="1.0" encoding="utf-8"?>\n<!-- dsh-gc graph -->\n'
PAGE = "<!doctype html>\n<!-- dsh-gc report -->\n"
GENERATOR = {"generator": "dsh-gc"}  # the first key of every JSON result

_JSON = re.compile(r'\{\s*"generator": ?"dsh-gc",\s*"schema": ?\d')


def is_own_output(head: bytes) -> bool:
    text = head.decode("utf-8-sig", "replace").replace("\r\n", "\n")
    return text.startswith((DOT, GRAPHML, PAGE)) or _JSON.match(text) is not None
