"""JSON files that the judge writes and reads back, perhaps years later. Each states its format."""

import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from judge.errors import Fault, InputError
from judge.files.durable import write_whole
from judge.files.printable import printable
from judge.files.text import read_bytes

_MAX_BYTES = 256 * 1024 * 1024
# What JSON of another shape than ours raises, in msgspec or while it is upgraded.
MISSHAPEN = (ValueError, TypeError, LookupError, AttributeError, RecursionError)


class Record(msgspec.Struct, frozen=True):
    """A field may be added, with a default. Any other change needs a new format.

    So does a new field without which an earlier judge would draw a wrong conclusion. A subclass
    gives its newest format as the default here, and `upgrade` reads the earlier ones.
    """

    format: int = 1


_R = TypeVar("_R", bound=Record)


def encode_record(record: Record) -> bytes:
    return msgspec.json.format(msgspec.json.encode(record), indent=1) + b"\n"


def read_record(
    path: Path,
    kind: type[_R],
    *,
    remedy: str = "restore it from a backup",
    upgrade: Callable[[dict[str, Any], Path], None] | None = None,
) -> _R:
    """`upgrade` brings the keys, in place, from any earlier format to that of `kind`."""
    [newest] = (each.default for each in msgspec.structs.fields(kind) if each.name == "format")
    keys = read_json(path, remedy=remedy)
    with _damage_reported(path, remedy):
        if (stated := msgspec.convert(keys, Record).format) > newest:
            problem = f"format {stated} is newer than this judge, which reads format {newest}"
            raise InputError(Fault(path, None, problem, "upgrade judge"))
        if upgrade:
            upgrade(keys, path)
        return msgspec.convert(keys, kind)


def read_json(path: Path, *, remedy: str = "restore it from a backup") -> dict[str, Any]:
    with _damage_reported(path, remedy):
        return msgspec.json.decode(read_bytes(path, max_bytes=_MAX_BYTES), type=dict[str, Any])


@contextlib.contextmanager
def _damage_reported(path: Path, remedy: str) -> Iterator[None]:
    try:
        yield
    except MISSHAPEN as error:
        problem = f"is damaged ({printable(str(error))})"
        raise InputError(Fault(path, None, problem, remedy)) from None


def write_record(path: Path, record: Record) -> None:
    write_whole(path, encode_record(record))
