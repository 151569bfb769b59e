"""What a reader of the times should know about how they were taken."""

from collections.abc import Iterator

from judge.judging.timing.copy_spread import CopySpread
from judge.judging.timing.schedule import Field, Schedule
from judge.sandbox.base import Accounting


def timing_warnings(
    accounting: Accounting, spread: CopySpread | None, schedule: Schedule, field: Field
) -> Iterator[tuple[str, str]]:
    """Each with its remedy, if it has one."""
    if accounting is Accounting.WALL:
        yield (
            "this host offers neither a cgroup nor ptrace, so every run is charged its wall time",
            "",
        )
    if accounting is Accounting.WAIT:
        yield (
            "there is no sandbox: entries could read the puzzles, change the host's files and "
            "hide CPU time",
            "",
        )
    if spread and spread.at_least > schedule.method.margin:
        yield (
            f"copies of one program differed by {spread.estimate:.1%}, more than the margin, so "
            "close calls need more rounds",
            "point TMPDIR at a local disk",
        )
    if undecided := schedule.short_of_budget(field):
        yield (
            f"the time budget ran out with {len(undecided)} close rivals still undecided",
            "raise timing.budget_seconds and run again, unless a kit has sealed it",
        )
    if undecided := schedule.short_of_rounds(field):
        yield (
            f"{len(undecided)} close rivals were still undecided after {schedule.max_rounds} "
            "rounds",
            "raise timing.max_rounds and run again, unless a kit has sealed it",
        )
