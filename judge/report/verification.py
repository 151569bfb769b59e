"""What `judge verify` has found of a package: a table of submissions by groups, and JSON."""

from collections.abc import Iterator, Mapping, Sequence

import msgspec
from rich.console import RenderableType
from rich.text import Text

from judge.report import wording
from judge.report.terminal import WIDTH, Indented, NamedRows, TableRow
from judge.results import Score, whole_if_possible
from judge.scoring.numbers import points

_PATH_COLUMNS = 40  # that a path gets before the groups get columns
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
    table = NamedRows(list(_rows(found, found.groups)), 0)
    yield ""
    fits = table.least_width(_PATH_COLUMNS) <= WIDTH
    yield table if fits else NamedRows(list(_rows(found, ())), 0)
    yield ""


def _rows(found: Verification, shown: Sequence[str]) -> Iterator[TableRow]:
    """If no groups are `shown` as columns, each row has them beneath it."""
    is_scored = any(each.score is not None for each in found.submissions)
    totals = ["Score"] * is_scored + ["Verdict", "Slowest", ""]
    yield TableRow(["Submission", *map(_heading, shown), *totals], "bold")
    for each in found.submissions:
        cells = [
            each.path,
            *(_cell(each.groups.get(group)) for group in shown),
            *[points(each.score)] * is_scored,
            each.verdict or "-",
            "-" if each.cpu_seconds is None else f"{each.cpu_seconds:.2f} s",
            {True: "ok", False: "WRONG", None: "not tried"}[each.ok],
        ]
        style = {True: "", False: "red", None: "dim"}[each.ok]
        run = [f"{_heading(g)}: {_cell(each.groups[g])}" for g in found.groups if g in each.groups]
        notes = [Indented(", ".join(run), 4, style)] if run and not shown else []
        notes += [Indented(each.reason, 4, style or "yellow")] * bool(each.reason)
        notes += (Indented(line, 6, "dim") for line in each.build_log.splitlines()[:_LOG_LINES])
        yield TableRow(cells, style, notes)


def _heading(group: str) -> str:
    return group.removeprefix("secret/")


def _cell(result: GroupResult | None) -> str:
    if result is None or result.verdict == "NA":
        return "-"
    return f"{result.verdict} {points(result.score)}" if result.score else result.verdict
