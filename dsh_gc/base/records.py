"""Stored JSON as typed records.

msgspec checks and converts them, but `json` does the bytes: a file's name or a title may have a
lone surrogate, which msgspec's own codec refuses.
"""

import json
from typing import Annotated, TypeVar

import msgspec
from msgspec import Meta, Struct

T = TypeVar("T")

Count = Annotated[int, Meta(ge=0)]
PathText = Annotated[str, Meta(pattern=r"\A[^\x00]*\Z")]


def decode_record(content: bytes, kind: type[T]) -> T:
    """Raises ValueError unless it is JSON of this shape. Keys that it does not know are ignored."""
    try:
        return msgspec.convert(json.loads(content), kind)
    except (msgspec.ValidationError, RecursionError) as error:
        raise ValueError(error) from None


def encode_record(record: Struct, indent: int | None = None) -> bytes:
    return json.dumps(msgspec.to_builtins(record), indent=indent).encode()
