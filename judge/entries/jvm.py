"""What the JVM asks of names: a file named after its public class, and a class to start."""

import io
import re
import struct
from collections.abc import Iterator

from judge.entries.errors import BuildError
from judge.files.tree import Tree

# Each closing mark is optional, so that no text is scanned twice.
_NOT_CODE = re.compile(
    r'//[^\n]*|/\*.*?(?:\*/|\Z)|""".*?(?:"""|\Z)|"(?:\\.|[^"\\\n])*+"?|\'(?:\\.|[^\'\\\n])*+\'?',
    re.DOTALL,
)
_TOKEN = re.compile(r"[\w$]+|[{};]")
_TYPE_KEYWORDS = ("class", "interface", "enum", "record")

_UTF8, _LONG, _DOUBLE = 1, 5, 6
_CONSTANT_BYTES = (
    dict.fromkeys((7, 8, 16, 19, 20), 2)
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


def main_class(product: Tree, wanted: str | None) -> str:
    """The class to start, as the compiled files show it. `wanted` is the entrant's choice."""
    classes = [
        path.removesuffix(".class").replace("/", ".")
        for path, file in product.files.items()
        if path.endswith(".class") and _has_main(file.content)
    ]
    if not classes:
        raise BuildError("no class has a main method; add public static void main(String[] args)")
    listed = ", ".join(name[:60] for name in classes[:8]) + (", ..." if classes[8:] else "")
    if wanted is not None:
        name = wanted.removesuffix(".java").rpartition("/")[2]
        classes = [name] if name in classes else [c for c in classes if c.endswith(f".{name}")]
        if len(classes) != 1:
            raise BuildError(f"entry.yaml gives main as {wanted[:60]}; use one of {listed}")
    if len(classes) > 1:
        raise BuildError(
            f"several classes have a main method ({listed}); keep one, "
            "or name it as main in entry.yaml"
        )
    return classes[0]


def _has_main(class_file: bytes) -> bool:
    try:
        version = int.from_bytes(class_file[6:8])
        for access, name, signature in _methods(class_file):
            if name != b"main" or access & _PRIVATE:
                continue
            if version >= _JAVA_25 and signature in (_TAKES_ARGUMENTS, b"()V"):
                return True
            if signature == _TAKES_ARGUMENTS and access & _PUBLIC and access & _STATIC:
                return True
    except (struct.error, KeyError):
        pass  # not a class file, so not the one to start
    return False


def _methods(class_file: bytes) -> Iterator[tuple[int, bytes, bytes]]:
    """Access flags, name and signature, by chapter 4 of the JVM specification."""
    stream = io.BytesIO(class_file[8:])

    def number(form: str = ">H") -> int:
        value: int = struct.unpack(form, stream.read(struct.calcsize(form)))[0]
        return value

    def members() -> Iterator[tuple[int, bytes, bytes]]:
        for _ in range(number()):
            yield number(), texts[number()], texts[number()]
            for _attribute in range(number()):
                number()
                stream.seek(number(">I"), io.SEEK_CUR)

    texts: dict[int, bytes] = {}
    index, end = 1, number()
    while index < end:
        tag = number(">B")
        if tag == _UTF8:
            texts[index] = stream.read(number())
        else:
            stream.read(_CONSTANT_BYTES[tag])
        index += 2 if tag in (_LONG, _DOUBLE) else 1
    stream.read(6)  # the class's flags, its name and its parent
    stream.read(2 * number())  # its interfaces
    for _field in members():
        pass
    yield from members()
