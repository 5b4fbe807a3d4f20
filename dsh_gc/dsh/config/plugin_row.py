"""The plugin's row in a profile's `cordis.patch.yml`, edited as text so that all else stays."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import yaml

from dsh_gc.dsh.config.patches import load_patch

ID = "dsh-gc"


class _Place(NamedTuple):
    items: yaml.SequenceNode
    item: yaml.Node


def with_row(text: str, name: str, config: Mapping[str, object]) -> str:
    """Raises ValueError or YAMLError unless it can be done and leave the rest as it is."""
    row = {"id": ID, "name": name, "config": dict(config)}
    if old := next(_inserted(_compose(text)), None):  # in place: a later row may switch it off
        theirs = next(one for one in _rows(_load(text)) if one.get("id") == ID)
        if "!!js" in text[old.item.start_mark.index : _end(text, old.item)]:
            raise ValueError(ID)  # it would be written back as plain text
        settings = theirs["config"] if type(theirs.get("config")) is dict else {}
        row = {**theirs, **row, "config": {**settings, **config}}
        edited = text[: old.item.start_mark.index] + _flow(row) + text[_end(text, old.item) :]
    else:
        edited = _appended(text, row)
    if [one for one in _rows(_load(edited)) if one.get("id") == ID] != [row]:
        raise ValueError(ID)
    return _verified(text, edited)


def without_row(text: str) -> str:
    """Also takes the rows that only configure it or switch it off. Raises as `with_row` does."""
    edited = text
    while place := next(_ours(_compose(edited)), None):
        edited = _removed(edited, place)
    if edited != text and _load(edited) is None:  # DSH takes nothing but a list
        edited = _appended_line(edited, "[]", text)
    return _verified(text, edited)


def _appended(text: str, row: dict[str, Any]) -> str:
    root = _compose(text)
    lines = ["- insert:", f"    - {_flow(row)}"]
    if root is None:
        return _appended_line(text, _newline(text).join(lines), text)
    start, end = root.start_mark.index, _end(text, root)
    if not root.value:
        return text[:start] + _newline(text).join(lines) + text[end:]
    if root.flow_style:
        end = _end(text, root.value[-1])
        return f"{text[:end]}, {_flow({'insert': [row]})}{text[end:]}"
    block = _newline(text).join(" " * root.start_mark.column + line for line in lines)
    return _appended_line(text[: root.end_mark.index], block, text) + text[root.end_mark.index :]


def _removed(text: str, place: _Place) -> str:
    items, item = place
    start, end = item.start_mark.index, _end(text, item)
    if not items.flow_style:
        start = text.rindex("-", 0, start)
        start = len(text[:start].rstrip(" "))
        rest_of_line = re.compile(r"[ \t]*(\r?\n|\Z)").match(text, end)
        return text[:start] + text[rest_of_line.end() if rest_of_line else end :]
    position = items.value.index(item)
    if position:
        start = _end(text, items.value[position - 1])
    elif len(items.value) > 1:
        end = items.value[1].start_mark.index
    return text[:start] + text[end:]


def _ours(root: yaml.SequenceNode | None) -> Iterator[_Place]:
    for item in root.value if root else ():
        inserted = _value(item, "insert")
        rows = inserted.value if isinstance(inserted, yaml.SequenceNode) else [item]
        if root and rows and all(map(_is_ours, rows)):
            yield _Place(root, item)
    yield from _inserted(root)


def _inserted(root: yaml.SequenceNode | None) -> Iterator[_Place]:
    for item in root.value if root else ():
        if isinstance(rows := _value(item, "insert"), yaml.SequenceNode):
            yield from (_Place(rows, row) for row in rows.value if _is_ours(row))


def _is_ours(row: yaml.Node) -> bool:
    return getattr(_value(row, "id"), "value", None) == ID


def _value(node: yaml.Node, key: str) -> yaml.Node | None:
    pairs = node.value if isinstance(node, yaml.MappingNode) else ()
    return next((value for name, value in pairs if name.value == key), None)


def _end(text: str, node: yaml.Node) -> int:
    """Of its last character. The parser's own mark lies beyond any comments that follow."""
    while isinstance(node, yaml.CollectionNode) and not node.flow_style:
        node = node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1]
    return len(text[: node.end_mark.index].rstrip())


def _appended_line(text: str, line: str, like: str) -> str:
    is_ended = text.endswith("\n") or not text.lstrip("\ufeff")
    return text + ("" if is_ended else _newline(like)) + line + _newline(like)


def _newline(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def _flow(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _compose(text: str) -> yaml.SequenceNode | None:
    root = yaml.compose(text, yaml.SafeLoader)
    if root is not None and not isinstance(root, yaml.SequenceNode):
        raise ValueError(root.tag)
    return root


def _load(text: str) -> Any:
    return load_patch(text.encode())


def _rows(patch: Any) -> Iterator[dict[str, Any]]:
    for item in patch or ():
        if isinstance(item, dict) and isinstance(item.get("insert"), list):
            yield from (row for row in item["insert"] if isinstance(row, dict))


def _verified(before: str, after: str) -> str:
    """DSH does not start with a broken patch, so the parser has the last word."""

    def others(items: Any) -> list[Any]:
        kept = []
        for item in items or ():
            if isinstance(item, dict) and isinstance(item.get("insert"), list) and item["insert"]:
                kept += [item | {"insert": rows}] if (rows := others(item["insert"])) else []
            elif not (isinstance(item, dict) and item.get("id") == ID):
                kept.append(item)
        return kept

    if repr(others(_load(before))) != repr(others(_load(after))):
        raise ValueError(ID)
    return after
