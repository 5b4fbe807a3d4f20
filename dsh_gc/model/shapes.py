"""Whether stored JSON has the shape that its format gives.

A list is any number of its one element, a tuple is a row of these elements, and a dict has at least
these keys.
"""

from typing import Any

PATH = "a path"


def has_shape(value: Any, shape: Any) -> bool:
    if isinstance(shape, list):
        return isinstance(value, list) and all(has_shape(one, shape[0]) for one in value)
    if isinstance(shape, tuple):
        return isinstance(value, list) and all(map(has_shape, value, shape))
    if isinstance(shape, dict):
        return all(has_shape(value[key], inner) for key, inner in shape.items())
    if shape is PATH:
        return isinstance(value, str) and "\0" not in value
    return isinstance(value, shape) and (shape is not int or value >= 0)
