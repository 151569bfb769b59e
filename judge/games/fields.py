"""The keys that every puzzle file has, and writing one with bytes that will never change."""

import json
import re
from collections.abc import Mapping
from typing import Annotated

import msgspec

from judge.files.tree import File
from judge.files.versioned import Format

# JSON leaves these as they are, but YAML refuses them or takes them for the end of a line.
_RAW_IN_JSON = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


class PuzzleFile(msgspec.Struct, frozen=True, kw_only=True):
    format: Format = 1
    title: Annotated[str, msgspec.Meta(max_length=200)] | None = None


def puzzle_file(fields: Mapping[str, object]) -> File:
    """JSON's values are YAML too, and no new version of a library will spell them otherwise."""
    lines = (
        f"{key}: {json.dumps(value, ensure_ascii=False)}\n"
        for key, value in {"format": 1, **fields}.items()
    )
    return File(_RAW_IN_JSON.sub(lambda raw: f"\\u{ord(raw[0]):04x}", "".join(lines)).encode())
