"""What a YAML scalar means is decided by the type that is wanted, never by how it looks."""

import math
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from enum import Enum

from msgspec import inspect

from judge.files.yaml_nodes import Scalar

_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_NUMBER = re.compile(r"[-+]?(\d+(_\d+)*\.?\d*|\.\d+)([eE][-+]?\d+)?", re.ASCII)


def readings(scalar: Scalar, wanted: inspect.Type) -> Iterator[object]:
    """The values of the wanted type that the scalar could stand for, likeliest first."""
    options = alternatives(wanted)
    kinds = {type(option) for option in options}
    if inspect.AnyType in kinds:
        kinds |= {inspect.NoneType, inspect.StrType}
    if scalar.empty:
        if inspect.NoneType in kinds:
            yield None
        return

    word = scalar.text.strip().lower()
    if scalar.quoted and inspect.StrType in kinds:
        yield scalar.text
    if inspect.BoolType in kinds and word in _BOOLEANS:
        yield _BOOLEANS[word]
    if _NUMBER.fullmatch(word) and math.isfinite(number := float(word)):
        if inspect.IntType in kinds and number.is_integer():
            yield int(word) if word.isdigit() and len(word) < 100 else int(number)
        if inspect.FloatType in kinds:
            yield number
    if inspect.DateTimeType in kinds:
        spelling = re.sub(r"\s*(Z|UTC|GMT)$", "Z", re.sub(r"\s+(?=[-+])", "", word.upper()))
        with suppress(ValueError):
            yield datetime.fromisoformat(spelling)
    for option in options:
        yield from (choice for choice in _choices(option) if str(choice).lower() == word)
    if inspect.StrType in kinds:
        yield scalar.text
    elif inspect.NoneType in kinds and word == "null":
        yield None


def alternatives(wanted: inspect.Type) -> list[inspect.Type]:
    if isinstance(wanted, inspect.Metadata):
        return alternatives(wanted.type)
    if isinstance(wanted, inspect.UnionType):
        return [option for member in wanted.types for option in alternatives(member)]
    return [wanted]


def describe(wanted: inspect.Type) -> str:
    """The type in a user's words. `Meta(description=...)` overrides them."""
    match wanted:
        case inspect.Metadata(extra_json_schema={"description": str(description)}):
            return description
        case inspect.Metadata():
            return describe(wanted.type)
        case inspect.UnionType():
            return " or ".join(describe(t) for t in wanted.types if t != inspect.NoneType())
        case inspect.BoolType():
            return "true or false"
        case inspect.IntType():
            return f"a whole number{_bounds(wanted)}"
        case inspect.FloatType():
            return f"a number{_bounds(wanted)}"
        case inspect.StrType():
            size = f" of at most {wanted.max_length} characters" if wanted.max_length else ""
            pattern = f" that matches {wanted.pattern}" if wanted.pattern else ""
            return f"{'some ' if wanted.min_length else ''}text{size}{pattern}"
        case inspect.DateTimeType():
            return "a date and time with its zone, such as 2027-06-13T23:59:59-04:00"
        case inspect.LiteralType() | inspect.EnumType():
            return "one of " + ", ".join(map(str, _choices(wanted)))
        case inspect.CollectionType() | inspect.TupleType():
            return "a list, such as [a, b]"
    return "'key: value' lines"


def _choices(wanted: inspect.Type) -> tuple[object, ...]:
    if isinstance(wanted, inspect.EnumType) and issubclass(wanted.cls, Enum):
        return tuple(member.value for member in wanted.cls)
    return tuple(wanted.values) if isinstance(wanted, inspect.LiteralType) else ()


def _bounds(number: inspect.IntType | inspect.FloatType) -> str:
    if number.ge is not None and number.le is not None:
        return f" from {number.ge} to {number.le}"
    bounds = {"above": number.gt, "at least": number.ge, "below": number.lt, "at most": number.le}
    stated = " and ".join(f"{word} {bound}" for word, bound in bounds.items() if bound is not None)
    return f" that is {stated}" if stated else ""
