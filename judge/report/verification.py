"""What `judge verify` has found of a package: a table of submissions by groups, and JSON."""

from collections.abc import Iterator, Mapping, Sequence

import msgspec
from rich.console import RenderableType
from rich.text import Text

from judge.report import columns, wording
from judge.report.terminal import WIDTH, Indented
from judge.results import Score, whole_if_possible

_GAP = "  "
_PATH_COLUMNS = 24  # in a table that must be split
_WIDEST_HEADING = 10
_LOG_LINES = 8


class GroupResult(msgspec.Struct, frozen=True):
    verdict: str
    score: Score | None


class SubmissionResult(msgspec.Struct, frozen=True, kw_only=True):
    """Programs read these as JSON: add, never rename. All its text is safe to print."""

    path: str
    verdict: str | None = None
    ok: bool | None  # None if it was not tried
    reason: str = ""
    language: str
    score: Score | None = None
    cpu_seconds: float | None = None  # of its slowest run that was in time
    groups: Mapping[str, GroupResult] = {}  # those that were reached or run
    build_log: str = ""


class Verification(msgspec.Struct, frozen=True, kw_only=True):
    id: str
    title: str
    time_limit: float
    time_limit_derived: bool
    cases: int
    groups: Sequence[str]
    submissions: Sequence[SubmissionResult]


def package_table(found: Verification) -> Iterator[RenderableType]:
    limit = f"{wording.number(whole_if_possible(found.time_limit))} s"
    name = f"{found.id} ({found.title})" if found.id not in ("", found.title) else found.title
    heading = f"{name}: {wording.counted(found.cases, 'test case')}, time limit {limit}"
    yield Text(heading + " (derived)" * found.time_limit_derived, "bold")
    if not found.submissions:
        return
    is_scored = any(each.score is not None for each in found.submissions)
    totals = ["Score"] * is_scored + ["Verdict", "Slowest", ""]
    table = [["Submission", *map(_heading, found.groups), *totals]]
    table += [_row(each, found.groups, is_scored) for each in found.submissions]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    room = WIDTH - sum(each + len(_GAP) for each in widths[1:])
    widths[0] = min(widths[0], room if room > 0 else _PATH_COLUMNS)
    for block in _blocks(widths):
        yield ""
        yield from _lines(table[0], widths, block, "bold")
        for each, cells in zip(found.submissions, table[1:], strict=True):
            style = {True: "", False: "red", None: "dim"}[each.ok]
            yield from _lines(cells, widths, block, style)
            if block[-1] == len(widths) - 1:
                if each.reason:
                    yield Indented(each.reason, 4, style or "yellow")
                for line in each.build_log.splitlines()[:_LOG_LINES]:
                    yield Indented(line, 6, "dim")
    yield ""


def _heading(group: str) -> str:
    name = group.removeprefix("secret/")
    return name if len(name) <= _WIDEST_HEADING else f"{name[:4]}..{name[6 - _WIDEST_HEADING :]}"


def _row(found: SubmissionResult, groups: Sequence[str], is_scored: bool) -> list[str]:
    def cell(result: GroupResult | None) -> str:
        if result is None or result.verdict == "NA":
            return "-"
        if not result.score:
            return result.verdict
        return f"{result.verdict} {columns.points(result.score)}"

    return [
        found.path,
        *(cell(found.groups.get(name)) for name in groups),
        *[columns.points(found.score)] * is_scored,
        found.verdict or "-",
        "-" if found.cpu_seconds is None else f"{found.cpu_seconds:.2f} s",
        {True: "ok", False: "WRONG", None: "not tried"}[found.ok],
    ]


def _blocks(widths: Sequence[int]) -> list[list[int]]:
    """The columns after the first, in as many tables as it takes for each to fit."""
    blocks: list[list[int]] = []
    room = 0
    for column in reversed(range(1, len(widths))):
        if (room := room - widths[column] - len(_GAP)) < 0:
            blocks.insert(0, [])
            room = WIDTH - widths[0] - widths[column] - len(_GAP)
        blocks[0].insert(0, column)
    return blocks


def _lines(
    cells: Sequence[str], widths: Sequence[int], block: Sequence[int], style: str
) -> Iterator[Text]:
    """A path that is too long for its column gets a line of its own."""
    path = cells[0]
    if len(path) > widths[0]:
        yield Text(path, style, overflow="fold")
        path = ""
    line = [path.ljust(widths[0]), *(cells[column].ljust(widths[column]) for column in block)]
    yield Text(_GAP.join(line).rstrip(), style)
