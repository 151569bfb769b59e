"""The `format` key, which lets an old judge refuse a newer contest instead of misreading it."""

from pathlib import Path
from typing import Annotated, TypeAlias, TypeVar

import msgspec

from judge.errors import InputError
from judge.files.yaml import Document, load_document

FORMAT = 3  # the newest; each only adds keys

Format: TypeAlias = Annotated[int, msgspec.Meta(ge=1, le=FORMAT, description="1, 2 or 3")]

T = TypeVar("T")


class NewerFormatError(InputError):
    """The file's other faults are not reported: they may be features that we do not know."""


def load_versioned(path: Path, schema: type[T]) -> Document[T]:
    document = load_document(path, schema)
    stated = (document.text("format") or "")[:9]
    if stated.isdecimal() and int(stated) > FORMAT:
        problem = f"format {stated} is newer than this judge, which reads format {FORMAT}"
        raise NewerFormatError(document.fault("format", problem=problem, remedy="upgrade judge"))
    return document
