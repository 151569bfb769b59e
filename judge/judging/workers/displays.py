"""Keeping what is shown of answers small, in a contest of thousands of puzzles."""

from judge.results import Line

_MANY_PUZZLES, _FEW_LINES = 100, 6


def shortened(lines: tuple[Line, ...], puzzle_count: int) -> tuple[Line, ...]:
    """A contest of many puzzles shows a few lines of each, or they would fill memory and pages."""
    if puzzle_count <= _MANY_PUZZLES or len(lines) <= _FEW_LINES:
        return lines
    faulty = next((index for index, line in enumerate(lines) if line.faulty), 0)
    first, more = max(0, faulty - _FEW_LINES // 2), (Line("..."),)
    rest = lines[first + _FEW_LINES :]
    return more * (first > 0) + lines[first : first + _FEW_LINES] + more * bool(rest)
