"""Other judges' formats, which are known only so that a refusal can name them."""

import re
from collections.abc import Callable, Collection
from typing import NamedTuple


class Foreign(NamedTuple):
    what: str
    content: bytes  # a pattern, since a puzzle of ours may have a file of the same name
    remedy: str


_BY_HAND = (
    "we know of no converter, so copy its tests to data/secret as NAME.in and NAME.ans, and state "
    "its limits in a problem.yaml; any checker must exit with 42 to accept and 43 to reject"
)
_P2D = "`pipx install p2d`, then `p2d --code A -o converted.zip PACKAGE`"

FOREIGN_FILES = {
    "problem.xml": Foreign(
        "a Polygon package",
        rb"<problem\b",
        f"download its full package for Linux, and convert that: {_P2D}",
    ),
    "contest.xml": Foreign(
        "a Polygon contest",
        rb"<contest\b",
        f"download each problem's full package for Linux, and convert that: {_P2D}",
    ),
    "task.yaml": Foreign(
        "a CMS task",
        rb"^(time_limit|memory_limit|n_input|infile|token_mode|timeout|nome_breve) *:",
        _BY_HAND,
    ),
    "problem.json": Foreign("a CMS task in the form of TPS", rb'"time_limit"', _BY_HAND),
    "contest.yaml": Foreign(
        "a CMS contest", rb"^(token_mode|nome_breve|problemi) *:", f"for each task, {_BY_HAND}"
    ),
    "init.yml": Foreign("a DMOJ problem", rb"^(archive|test_cases) *:", _BY_HAND),
}


def foreign_format(names: Collection[str], start_of: Callable[[str], bytes]) -> Foreign | None:
    """By the files at a folder's top. Any other YAML file there may be a puzzle made from them."""
    ours = {name for name in names if name.lower().endswith((".yaml", ".yml"))}
    for name, each in FOREIGN_FILES.items():
        if name in names and ours <= {name} and re.search(each.content, start_of(name), re.M):
            return each
    return None
