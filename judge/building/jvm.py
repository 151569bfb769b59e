"""Finding the class to start among compiled ones."""

import io
import struct
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from judge.building.projects import plain_name
from judge.entries.errors import BuildError
from judge.errors import some_of
from judge.files.tree import Tree

_Member: TypeAlias = tuple[int, bytes, bytes]  # access flags, name and signature

_UTF8, _LONG, _DOUBLE, _CLASS = 1, 5, 6, 7
_CONSTANT_BYTES = (
    dict.fromkeys((8, 16, 19, 20), 2)
    | {15: 3}
    | dict.fromkeys((3, 4, 9, 10, 11, 12, 17, 18), 4)
    | {_LONG: 8, _DOUBLE: 8}
)
_PUBLIC, _PRIVATE, _STATIC, _INTERFACE, _ABSTRACT = 0x1, 0x2, 0x8, 0x200, 0x400
_TAKES_ARGUMENTS, _TAKES_NOTHING = b"([Ljava/lang/String;)V", b"()V"
_JAVA_25 = 69  # from here on, main need not be public or static, or take arguments
_MAX_ANCESTORS = 32  # an entrant's own build can write class files that inherit in a circle


@dataclass(frozen=True)
class _Class:
    name: str
    parents: tuple[str, ...]
    version: int
    interface: bool
    instantiable: bool  # by the launcher, which has no arguments for a constructor
    mains: Mapping[bytes, int]  # the access flags of each signature
    source: str  # the name of the file that it was compiled from, if it says


class _Main(NamedTuple):
    owner: str
    signature: bytes
    access: int

    @property
    def rank(self) -> tuple[bool, bool, bool]:
        """The highest is started. An instance main is more often a helper's method than a start."""
        static = bool(self.access & _STATIC)
        return static, self.signature == _TAKES_ARGUMENTS, self.classic

    @property
    def classic(self) -> bool:
        flags = _PUBLIC | _STATIC
        return self.signature == _TAKES_ARGUMENTS and self.access & flags == flags


def main_class(product: Tree, wanted: str | None) -> tuple[str, str]:
    """The class to start, and the folder that its packages begin in ("" or "bin/", say).

    `wanted` is the entrant's choice, or the contest's.
    """
    classes, roots = {}, {}
    for path, file in product.files.items():
        parsed = _class_in(file.content) if path.endswith(".class") else None
        if parsed and f"/{path}".endswith(tail := f"/{parsed.name.replace('.', '/')}.class"):
            classes[parsed.name], roots[parsed.name] = parsed, path.removesuffix(tail[1:])
    mains = _startable(classes)
    if wanted is None:
        # A class that only inherits its main is no rival to the one that declares it.
        own = {c: main for c, main in mains.items() if main.owner == c or main.owner not in mains}
        best = max(main.rank for main in (own or mains).values())
        names = [name for name, main in (own or mains).items() if main.rank == best]
    else:
        name = wanted.removesuffix(".java").rpartition("/")[2]
        names = [name] if name in mains else [c for c in mains if c.endswith(f".{name}")]
        names = names or _from_kotlin_file(name, {each: classes[each] for each in mains})
        if len(names) != 1:
            remedy = f"use one of {some_of(list(mains))}"
            raise BuildError(
                f"{wanted[:60]} is to be started, but is no class with a main method", remedy
            )
    if len(names) > 1:
        raise BuildError(
            f"several classes have a main method ({some_of(names)})",
            "keep one, or name it as main in entry.yaml",
            settled_by="main",
        )
    return names[0], roots[names[0]]


def _from_kotlin_file(wanted: str, startable: Mapping[str, _Class]) -> list[str]:
    """Kotlin puts a top-level main into a class that it names itself, so the file is asked for."""
    sources = {name: each.source for name, each in startable.items() if each.source.endswith(".kt")}
    if set(sources.values()) == {"main.kt"}:  # a lone file has lost its own name
        return list(sources)
    stem = plain_name(wanted.removesuffix(".kt"))
    return [name for name, file in sources.items() if plain_name(file.removesuffix(".kt")) == stem]


def _startable(classes: Mapping[str, _Class]) -> dict[str, _Main]:
    """The classes that `java` can start, by section 12.1.4 of the language specification."""
    mains = {name: main for name in classes if (main := _main_of(classes[name], classes))}
    if not mains:
        raise BuildError("no class has a main method", "add public static void main(String[] args)")
    startable = {c: m for c, m in mains.items() if m.access & _STATIC or classes[c].instantiable}
    if not startable:
        raise BuildError(
            f"Java cannot make an instance to call main on ({some_of(list(mains))})",
            "make main static, or put it in a concrete class with a public constructor "
            "that takes no arguments",
        )
    return startable


def _main_of(start: _Class, classes: Mapping[str, _Class]) -> _Main | None:
    lineage = [start]
    for each in lineage:
        parents = [classes[name] for name in each.parents if name in classes]
        lineage += parents[: _MAX_ANCESTORS - len(lineage)]
    for signature in (_TAKES_ARGUMENTS, _TAKES_NOTHING):
        for each in lineage:
            if (access := each.mains.get(signature)) is None or access & _PRIVATE:
                continue
            if each is not start and each.interface and access & _STATIC:
                continue  # not inherited
            main = _Main(each.name, signature, access)
            if main.classic or start.version >= _JAVA_25:
                return main
    return None


def _class_in(class_file: bytes) -> _Class | None:
    try:
        return _parse(class_file)
    except (struct.error, KeyError):
        return None


def _parse(class_file: bytes) -> _Class:
    """By chapter 4 of the JVM specification."""
    stream = io.BytesIO(class_file[8:])

    def number(form: str = ">H") -> int:
        value: int = struct.unpack(form, stream.read(struct.calcsize(form)))[0]
        return value

    def members() -> Iterator[_Member]:
        for _ in range(number()):
            yield number(), texts[number()], texts[number()]
            for _attribute in range(number()):
                number()
                stream.seek(number(">I"), io.SEEK_CUR)

    texts: dict[int, bytes] = {}
    class_names: dict[int, int] = {}
    index, end = 1, number()
    while index < end:
        tag = number(">B")
        if tag == _UTF8:
            texts[index] = stream.read(number())
        elif tag == _CLASS:
            class_names[index] = number()
        else:
            stream.read(_CONSTANT_BYTES[tag])
        index += 2 if tag in (_LONG, _DOUBLE) else 1
    access, this_class, parent = number(), number(), number()
    interfaces = [number() for _ in range(number())]
    _fields, methods = list(members()), list(members())
    source = b""
    for _ in range(number()):
        attribute, content = texts[number()], stream.read(number(">I"))
        if attribute == b"SourceFile":
            source = texts[int.from_bytes(content[:2])]
    name, *parents = (
        texts[class_names[each]].decode(errors="replace").replace("/", ".")
        for each in (this_class, *filter(None, (parent, *interfaces)[:_MAX_ANCESTORS]))
    )
    constructible = any(
        (method, signature) == (b"<init>", _TAKES_NOTHING) and not flags & _PRIVATE
        for flags, method, signature in methods
    )
    return _Class(
        name,
        tuple(parents),
        version=int.from_bytes(class_file[6:8]),
        interface=bool(access & _INTERFACE),
        instantiable=constructible and not access & _ABSTRACT,
        mains={signature: flags for flags, method, signature in methods if method == b"main"},
        source=source.decode(errors="replace"),
    )
