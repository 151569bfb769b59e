"""What a key of contest.yaml declares of itself, in the `Annotated` metadata of its field."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal, get_args

import msgspec


@dataclass(frozen=True, kw_only=True)
class Key:
    """A field without one has these defaults. What a key rules out, it rules out beneath it."""

    # Where it may stand: in any problem and above them, where they inherit it; there too, but not
    # beside a package, which decides it; or only at the top, for the contest as a whole.
    place: Literal["problem", "not_package", "contest"] = "problem"
    # Where it has no effect it is only warned of. To ignore another is to judge the wrong contest.
    harmless: bool = False
    sealed: bool = True  # the kit's fingerprint covers it, and a run records it
    recorded: bool = False  # a run records it although it is not sealed
    public: bool = True  # the kit and the reveal have it
    # Where it is left out, does the value that a kit promised or a run used hold? By default only
    # if it has a value unless stated, which `late` and `support_files` have not.
    held: bool | None = None
    in_verdicts: bool = True  # of a game's key: a kept verdict is void once its value changes


@cache
def keys_of(schema: type[msgspec.Struct]) -> dict[str, Key]:
    """By the names that they have in the file."""
    return {
        field.encode_name: next((k for k in get_args(field.type) if isinstance(k, Key)), Key())
        for field in msgspec.structs.fields(schema)
    }


@cache
def sections_of(schema: type[msgspec.Struct]) -> dict[str, type[msgspec.Struct]]:
    """The keys that have keys of their own, such as `limits`."""
    found = {field.encode_name: _struct_in(field.type) for field in msgspec.structs.fields(schema)}
    return {name: section for name, section in found.items() if section}


def having(
    values: Mapping[str, Any], schema: type[msgspec.Struct], test: Callable[[Key], bool]
) -> dict[str, Any]:
    """Those of a struct's plain values whose keys pass the test, at every depth."""
    sections = sections_of(schema)
    return {
        name: having(value, sections[name], test) if name in sections else value
        for name, value in values.items()
        if test(keys_of(schema)[name])
    }


def _struct_in(annotation: Any) -> type[msgspec.Struct] | None:
    whole = msgspec.inspect.type_info(annotation)
    options = whole.types if isinstance(whole, msgspec.inspect.UnionType) else (whole,)
    return next((o.cls for o in options if isinstance(o, msgspec.inspect.StructType)), None)
