"""Naming the judge's own code by its content.

What the store reuses is keyed by the code that decided it, so that nobody has to remember to say
that a change matters.
"""

from functools import cache
from pathlib import Path

from judge.files.tree import Digest, digest_of

_ROOT = Path(__file__).parents[2]

# These only read verdicts. All other code counts, so a new folder is covered unless it is listed.
_DECIDES_NO_VERDICT = {"cli", "server", "publishing", "organising", "statements", "report"}


@cache
def pages_digest() -> Digest:
    """Of all that decides what a site's pages say, given its evidence."""
    folders = (_ROOT / "judge" / name for name in ("report", "games", "publishing"))
    paths = (path for each in folders for path in each.rglob("*.*") if path.suffix != ".pyc")
    return digest_of({path.relative_to(_ROOT).as_posix(): path.read_bytes() for path in paths})


@cache
def code_digest() -> Digest:
    """Of all the code that can decide a build or a verdict, the solver's included."""
    paths = [
        path.relative_to(_ROOT)
        for package in ("judge", "reference_solver")
        for path in (_ROOT / package).rglob("*")
        if path.suffix in (".py", ".c", ".h")
    ]
    deciding = (path for path in paths if path.parts[1] not in _DECIDES_NO_VERDICT)
    return digest_of({path.as_posix(): (_ROOT / path).read_bytes() for path in deciding})
