"""What the JVM asks of names: a file named after its public class, and a class to start."""

import io
import re
import struct
from collections.abc import Iterator
from typing import TypeAlias

from judge.entries.errors import BuildError
from judge.files.tree import Tree

# Each closing mark is optional, so that no text is scanned twice.
_NOT_CODE = re.compile(
    r'//[^\n]*|/\*.*?(?:\*/|\Z)|""".*?(?:"""|\Z)|"(?:\\.|[^"\\\n])*+"?|\'(?:\\.|[^\'\\\n])*+\'?',
    re.DOTALL,
)
_TOKEN = re.compile(r"[\w$]+|[{};]")
_TYPE_KEYWORDS = ("class", "interface", "enum", "record")

_Member: TypeAlias = tuple[int, bytes, bytes]  # access flags, name and signature

_UTF8, _LONG, _DOUBLE, _CLASS = 1, 5, 6, 7
_CONSTANT_BYTES = (
    dict.fromkeys((8, 16, 19, 20), 2)
    | {15: 3}
    | dict.fromkeys((3, 4, 9, 10, 11, 12, 17, 18), 4)
    | {_LONG: 8, _DOUBLE: 8}
)
_PUBLIC, _PRIVATE, _STATIC = 0x1, 0x2, 0x8
_TAKES_ARGUMENTS = b"([Ljava/lang/String;)V"
_JAVA_25 = 69  # from here on, main need not be public or static, or take arguments


def java_file_name(source: bytes) -> str:
    """The only name under which javac accepts this file."""
    code = _NOT_CODE.sub(" ", source.decode("utf-8", "replace"))
    depth, public, previous = 0, False, ""
    for match in _TOKEN.finditer(code):
        token = match[0]
        if token in ("{", "}", ";"):
            depth += (token == "{") - (token == "}")
        elif depth == 0 and public and previous in _TYPE_KEYWORDS:
            return f"{token[:60] if len(token.encode()) > 240 else token}.java"
        if depth == 0 and token == "public":
            public = True
        previous = token
    return "Main.java"


def main_class(product: Tree, wanted: str | None) -> tuple[str, str]:
    """The class to start, and the folder that its packages begin in ("" or "bin/", say).

    `wanted` is the entrant's choice.
    """
    roots = {}
    for path, file in product.files.items():
        name = _name_if_startable(file.content) if path.endswith(".class") else None
        if name and f"/{path}".endswith(f"/{name}.class"):
            roots[name.replace("/", ".")] = path.removesuffix(f"{name}.class")
    classes = list(roots)
    if not classes:
        raise BuildError("no class has a main method", "add public static void main(String[] args)")
    listed = ", ".join(name[:60] for name in classes[:8]) + (", ..." if classes[8:] else "")
    if wanted is not None:
        name = wanted.removesuffix(".java").rpartition("/")[2]
        classes = [name] if name in classes else [c for c in classes if c.endswith(f".{name}")]
        if len(classes) != 1:
            raise BuildError(f"entry.yaml gives main as {wanted[:60]}", f"use one of {listed}")
    if len(classes) > 1:
        raise BuildError(
            f"several classes have a main method ({listed})",
            "keep one, or name it as main in entry.yaml",
        )
    return classes[0], roots[classes[0]]


def _name_if_startable(class_file: bytes) -> str | None:
    try:
        name, methods = _parse(class_file)
    except (struct.error, KeyError):
        return None
    relaxed = int.from_bytes(class_file[6:8]) >= _JAVA_25
    for access, method, signature in methods:
        classic = signature == _TAKES_ARGUMENTS and access & _PUBLIC and access & _STATIC
        modern = relaxed and signature in (_TAKES_ARGUMENTS, b"()V") and not access & _PRIVATE
        if method == b"main" and (classic or modern):
            return name.decode(errors="replace")
    return None


def _parse(class_file: bytes) -> tuple[bytes, list[_Member]]:
    """A class's name and methods, by chapter 4 of the JVM specification."""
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
    _access, this_class, _parent = number(), number(), number()
    stream.read(2 * number())  # its interfaces
    _fields, methods = list(members()), list(members())
    return texts[class_names[this_class]], methods
