"""YAML files in, msgspec structs out, or every fault with its line. Safe on untrusted files.

A schema may use structs, dicts, lists, tuples, sets, unions, literals, enums, `Meta` constraints
and the usual scalars. A `__post_init__` may raise `InvalidValueError`.
"""

import difflib
import math
import re
import types
import typing
from collections.abc import Container, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from enum import Enum
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Generic, TypeAlias, TypeVar

import msgspec
from msgspec import inspect

from judge.errors import Fault, InputError, InvalidValueError
from judge.files.printable import printable
from judge.files.text import check_size, decode_text, read_bytes
from judge.files.yaml_nodes import Items, Node, Pairs, Scalar, parse_nodes

MAX_BYTES = 256 * 1024
MAX_FAULTS = 50

T = TypeVar("T")

_FAILED: Any = object()

_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_NUMBER = re.compile(r"[-+]?(\d+(_\d+)*\.?\d*|\.\d+)([eE][-+]?\d+)?", re.ASCII)

FORMAT = 4  # the newest; each only adds keys

Format: TypeAlias = Annotated[int, msgspec.Meta(ge=1, le=FORMAT, description=f"1 to {FORMAT}")]


@dataclass(frozen=True)
class Document(Generic[T]):
    """As much of a file as could be read, for callers that go on to find more faults."""

    name: Path | str
    value: T | None  # a faulty key has its default; None if it has none
    faults: tuple[Fault, ...]
    root: Node
    parent: "Document[T] | None" = None  # whose keys it inherits

    def stating(self, *keys: str) -> "Document[T]":
        """This one, unless it only inherits what `keys` lead to."""
        inherits = self.parent and not self._find(keys) and self.parent._find(keys)
        return self.parent if self.parent and inherits else self

    def states(self, *keys: str) -> bool:
        return self._find(keys) is not None

    def has(self, *keys: str) -> bool:
        """Stated by this file, or by the one that it inherits from."""
        return self.stating(*keys).states(*keys)

    def text(self, *keys: str) -> str | None:
        """The scalar that `keys` lead to, as it was written, even if `value` is None."""
        _, node = self._find(keys) or (None, None)
        return node.text if isinstance(node, Scalar) and not node.empty else None

    def is_quoted(self, *keys: str) -> bool:
        _, node = self._find(keys) or (None, None)
        return isinstance(node, Scalar) and node.quoted

    def fault(self, *keys: str, problem: str, remedy: str) -> Fault:
        """A fault at the line of the key that `keys` lead to, if the file has it."""
        document = self.stating(*keys)
        found = document._find(keys)
        return Fault(document.name, None if found is None else found[0].line, problem, remedy)

    def fault_of(self, error: InvalidValueError) -> Fault:
        problem, remedy = printable(error.problem), printable(error.remedy)
        return self.fault(*error.keys, problem=problem, remedy=remedy)

    def item_lines(self, *keys: str) -> list[int]:
        """Where each item begins, of the list that `keys` lead to."""
        _, node = self._find(keys) or (None, None)
        return [item.line for item in node.items] if isinstance(node, Items) else []

    def _find(self, keys: tuple[str, ...]) -> tuple[Node, Node] | None:
        found = (self.root, self.root)
        for wanted in keys:
            pairs = found[1].pairs if isinstance(found[1], Pairs) else ()
            if not (matches := [pair for pair in pairs if pair[0].text == wanted]):
                return None
            found = matches[0]
        return found


def load_yaml(path: Path, schema: type[T]) -> T:
    return parse_yaml(read_bytes(path, max_bytes=MAX_BYTES), schema, name=path)


def parse_yaml(data: bytes, schema: type[T], *, name: Path | str) -> T:
    document = parse_document(data, schema, name=name)
    if document.faults:
        raise InputError(*document.faults)
    return typing.cast(T, document.value)


def load_document(path: Path, schema: type[T]) -> Document[T]:
    """Like `load_yaml`, but it raises only where the file is not YAML within the limits."""
    return parse_document(read_bytes(path, max_bytes=MAX_BYTES), schema, name=path)


def parse_document(data: bytes, schema: type[T], *, name: Path | str) -> Document[T]:
    check_size(len(data), max_bytes=MAX_BYTES, name=name)
    return _read(parse_nodes(decode_text(data, name=name), name), schema, name)


def inheriting(
    document: Document[T], parent: Document[T], schema: type[T], *, but: Container[str]
) -> Document[T]:
    """With the parent's keys where it has none of its own, mapping by mapping."""
    pairs = parent.root.pairs if isinstance(parent.root, Pairs) else ()
    inherited = Pairs(document.root.line, tuple(pair for pair in pairs if pair[0].text not in but))
    merged = _read(_merged(inherited, document.root), schema, document.name)
    return replace(merged, root=document.root, parent=parent)


def _merged(inherited: Node, own: Node) -> Node:
    if isinstance(inherited, Pairs) and isinstance(own, Scalar) and own.empty:
        return inherited
    if not (isinstance(inherited, Pairs) and isinstance(own, Pairs)):
        return own
    rest = {key.text: (key, value) for key, value in inherited.pairs}
    pairs = [(k, _merged(rest.pop(k.text)[1], v) if k.text in rest else v) for k, v in own.pairs]
    return Pairs(own.line, (*pairs, *rest.values()))


def _read(root: Node, schema: type[T], name: Path | str) -> Document[T]:
    reader = _Reader(name)
    value = reader.read(root, schema, "")
    faults = tuple(sorted(dict.fromkeys(reader.faults), key=lambda fault: fault.line or 0))
    return Document(name, None if value is _FAILED else value, faults, root)


class _Reader:
    """Walks the nodes and the schema together. `where` is the dotted path of keys so far."""

    def __init__(self, name: Path | str) -> None:
        self._name = name
        self.faults: list[Fault] = []

    def read(self, node: Node, annotation: Any, where: str) -> Any:
        wanted = _type_info(annotation)
        if isinstance(node, Scalar):
            candidates = list(_readings(node, wanted))
            if node.empty and not candidates and _member(annotation, Pairs) is not None:
                return self.read(Pairs(node.line, ()), annotation, where)
        elif (member := _member(annotation, type(node))) is None:
            candidates = []
        elif (value := self._collection(node, member, where)) is _FAILED:
            return _FAILED
        else:
            candidates = [value]

        for candidate in candidates:
            try:
                return msgspec.convert(candidate, annotation)
            except msgspec.ValidationError as error:
                if not isinstance(node, Scalar):
                    return self._fault(node, f"{where or 'the file'} is wrong", str(error).lower())
        return self._fault(node, f"{where or 'the file'} {_is(node)}", f"give {_describe(wanted)}")

    def _collection(self, node: Items | Pairs, annotation: Any, where: str) -> Any:
        arguments = typing.get_args(annotation)
        if isinstance(node, Items):
            if not isinstance(_type_info(annotation), inspect.TupleType):
                arguments = (arguments[0] if arguments else Any,) * len(node.items)
            if len(arguments) != len(node.items):
                problem = f"{where} has {len(node.items)} items"
                return self._fault(node, problem, f"give {len(arguments)}")
            items = [
                self.read(item, argument, f"item {number} of {where or 'the file'}")
                for number, (item, argument) in enumerate(
                    zip(node.items, arguments, strict=True), 1
                )
            ]
            return _FAILED if any(item is _FAILED for item in items) else items
        if isinstance(_type_info(annotation), inspect.StructType):
            return self._struct(node, annotation, where)
        key_type, value_type = arguments or (str, Any)
        pairs = [
            (
                self.read(key, key_type, f"a key of {where or 'the file'}"),
                self.read(value, value_type, _within(where, key.text)),
            )
            for key, value in self._unique(node)
        ]
        return _FAILED if any(part is _FAILED for pair in pairs for part in pair) else dict(pairs)

    def _struct(self, node: Pairs, schema: type[msgspec.Struct], where: str) -> Any:
        fields = _fields(schema)
        values = {}
        mentioned = set()
        for key, value in self._unique(node):
            if (field := fields.get(key.text)) is None:
                mentioned.add(self._unknown_key(key, schema, where))
                continue
            mentioned.add(key.text)
            if (read := self.read(value, field.type, _within(where, key.text))) is not _FAILED:
                values[field.name] = read
        absent = [
            key for key, field in fields.items() if field.required and field.name not in values
        ]
        for name in absent:
            if name not in mentioned:
                remedy = f"add '{name}:' with {_describe(_type_info(fields[name].type))}"
                self._fault(node, f"{_within(where, name)} is missing", remedy)
        if absent:
            return _FAILED
        try:
            return schema(**values)
        except InvalidValueError as error:
            problem = f"{where}: {error.problem}" if where else error.problem
            return self._fault(node, problem, error.remedy)

    def _unknown_key(self, key: Scalar, schema: type[msgspec.Struct], where: str) -> str | None:
        """Report the key, and return the one that was probably meant."""
        fields = _fields(schema)
        spelling = key.text[:60].lower().replace("-", "_")
        likely = next(iter(difflib.get_close_matches(spelling, fields, n=1)), None)
        parents = [
            name
            for name, field in fields.items()
            for option in _alternatives(_type_info(field.type))
            if isinstance(option, inspect.StructType) and spelling in _fields(option.cls)
        ]
        if parents:
            remedy = f"indent it under '{parents[0]}:'"
        elif likely and spelling.startswith(f"{likely}:"):
            remedy = f"put a space after '{likely}:'"
        elif likely:
            remedy = f"did you mean '{likely}'?"
        else:
            remedy = f"the keys here are {', '.join(fields)}"
        self._fault(key, f"unknown key {_quoted(key.text)}{where and f' in {where}'}", remedy)
        return likely

    def _unique(self, node: Pairs) -> list[tuple[Scalar, Node]]:
        first: dict[str, tuple[Scalar, Node]] = {}
        for key, value in node.pairs:
            if key.text in first:
                problem = f"{_quoted(key.text)} was already given on line {first[key.text][0].line}"
                self._fault(key, problem, "keep one of them")
            first.setdefault(key.text, (key, value))
        return list(first.values())

    def _fault(self, node: Node, problem: str, remedy: str) -> Any:
        if len(self.faults) == MAX_FAULTS:
            more = Fault(self._name, node.line, "there are more faults", "mend those above first")
            raise InputError(*self.faults, more)
        self.faults.append(Fault(self._name, node.line, printable(problem), printable(remedy)))
        return _FAILED


def _member(annotation: Any, kind: type[Items | Pairs]) -> Any:
    """The part of a type that can hold this kind of node, without constraints; or None."""
    annotation = getattr(annotation, "__supertype__", annotation)  # a NewType
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is typing.Annotated:
        return _member(arguments[0], kind)
    if origin in (typing.Union, types.UnionType):
        members = (_member(argument, kind) for argument in arguments)
        return next((member for member in members if member is not None), None)
    holders = (
        (inspect.CollectionType, inspect.TupleType)
        if kind is Items
        else (inspect.StructType, inspect.DictType)
    )
    if annotation is msgspec.UnsetType:
        return None
    return annotation if isinstance(_type_info(annotation), (*holders, inspect.AnyType)) else None


@cache
def _type_info(annotation: Any) -> inspect.Type:
    return inspect.type_info(annotation)


@cache
def _fields(schema: type[msgspec.Struct]) -> dict[str, msgspec.structs.FieldInfo]:
    return {field.encode_name: field for field in msgspec.structs.fields(schema)}


def _within(where: str, key: str) -> str:
    return f"{where}.{key[:60]}" if where else key[:60]


def _is(node: Node) -> str:
    if isinstance(node, Scalar):
        return "has no value" if node.empty else f"cannot be {_quoted(node.text)}"
    return "cannot be a list" if isinstance(node, Items) else "cannot hold keys"


def _quoted(text: str) -> str:
    return f"'{text}'" if len(text) <= 60 else f"'{text[:57]}...'"


def _readings(scalar: Scalar, wanted: inspect.Type) -> Iterator[object]:
    """The values that the scalar could stand for, likeliest first: by type, never by its looks."""
    options = _alternatives(wanted)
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


def _alternatives(wanted: inspect.Type) -> list[inspect.Type]:
    if isinstance(wanted, inspect.Metadata):
        return _alternatives(wanted.type)
    if isinstance(wanted, inspect.UnionType):
        return [option for member in wanted.types for option in _alternatives(member)]
    return [wanted]


def _describe(wanted: inspect.Type) -> str:
    """The type in a user's words. `Meta(description=...)` overrides them."""
    match wanted:
        case inspect.Metadata(extra_json_schema={"description": str(description)}):
            return description
        case inspect.Metadata():
            return _describe(wanted.type)
        case inspect.UnionType():
            return " or ".join(_describe(t) for t in wanted.types if t != inspect.NoneType())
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


class NewerFormatError(InputError):
    """The file's other faults are not reported: they may be features that we do not know."""


def load_versioned(path: Path, schema: type[T]) -> Document[T]:
    """The `format` key lets an old judge refuse a newer contest instead of misreading it."""
    document = load_document(path, schema)
    stated = (document.text("format") or "")[:9]
    if stated.isdecimal() and int(stated) > FORMAT:
        problem = f"format {stated} is newer than this judge, which reads format {FORMAT}"
        raise NewerFormatError(document.fault("format", problem=problem, remedy="upgrade judge"))
    return document
