"""Naming the judge's own code by its content.

What the store reuses is keyed by the code that decided it, so that nobody has to remember to say
that a change matters.
"""

from functools import cache
from pathlib import Path

from judge.files.tree import Digest, digest_of

_PACKAGE = Path(__file__).parents[1]


@cache
def code_digest(*patterns: str) -> Digest:
    """Of the files that match these globs, in the folder of the `judge` package."""
    paths = [path for pattern in patterns for path in _PACKAGE.glob(pattern)]
    if not paths:
        raise LookupError(f"no code matches {patterns}")
    return digest_of({path.relative_to(_PACKAGE).as_posix(): path.read_bytes() for path in paths})
