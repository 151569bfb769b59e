"""The ways of scoring. Each name in `results.Scoring` is a module here, which has a `FORMAT`.

No other code compares `scoring` with a name: it asks the format.
"""

from collections.abc import Iterable
from functools import cache
from importlib import import_module

from judge.results import Method, Scoring
from judge.scoring.formats.base import Format


@cache
def format_named(name: Scoring) -> Format:
    found: Format = import_module(f"{__name__}.{name}").FORMAT
    return found


def format_among(names: Iterable[Scoring]) -> Format:
    """The one that ranks a contest of such problems. One that needs rivals has the most to show."""
    formats = map(format_named, names)
    return max(formats, key=lambda each: each.needs_rivals, default=format_named("total"))


def format_of(method: Method) -> Format:
    return format_among(problem.scoring for problem in method.problems)
