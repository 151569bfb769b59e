"""Rough readings of source, which serve to tell what a program needs. The compiler is the judge."""

import re
from collections.abc import Callable, Iterable
from pathlib import PurePosixPath

# Each closing mark is optional, so that no text is scanned twice.
_NOT_CODE = re.compile(
    r'//[^\n]*|/\*.*?(?:\*/|\Z)|""".*?(?:"""|\Z)|"(?:\\.|[^"\\\n])*+"?|\'(?:\\.|[^\'\\\n])*+\'?',
    re.DOTALL,
)
_TEST = re.compile(r"(^|/)(?i:tests?)([/._A-Z]|$)|(Tests?|_tests?)\.\w+$")


def code_of(source: bytes) -> str:
    """Without comments and strings, in a language that writes them as C does."""
    return _NOT_CODE.sub(" ", source.decode("utf-8", "replace"))


def names_in(code: str) -> set[str]:
    return set(re.findall(r"[\w$]+", code))


def is_test(path: str) -> bool:
    return _TEST.search(path) is not None


def stem_of(path: str) -> str:
    return PurePosixPath(path).stem


def preferred(candidates: Iterable[str], *wishes: Callable[[str], object]) -> list[str]:
    """Those that meet the first wish, if any does; and so on."""
    left = list(candidates)
    for wish in wishes:
        left = list(filter(wish, left)) or left
    return left


def closure(start: str, needs: Callable[[str], Iterable[str]]) -> set[str]:
    found, queue = {start}, [start]
    for each in queue:
        queue += (new := set(needs(each)) - found)
        found |= new
    return found
