"""A progress bar on standard error, if that is a terminal."""

import contextlib
import sys
import time
from collections.abc import Iterator

from rich import progress as bars

from judge.files.printable import printable
from judge.judging.progress import Progress
from judge.report.terminal import console

_REDRAW_SECONDS = 0.2


class _Notes(Progress):
    def note(self, text: str) -> None:
        print(f"note: {printable(text)}", file=sys.stderr)


class _Bar(_Notes):
    """It has no thread of its own, which would be drawing while an entry is timed."""

    def __init__(self, bar: bars.Progress) -> None:
        self._bar = bar
        self._task: bars.TaskID | None = None
        self._done = 0
        self._drawn = 0.0

    def begin(self, stage: str, steps: int | None) -> None:
        if self._task is not None:
            self._bar.remove_task(self._task)
        self._task = self._bar.add_task(stage, total=steps)
        self._done = 0

    def advance(self) -> None:
        self._done += 1
        if self._task is not None and time.monotonic() > self._drawn + _REDRAW_SECONDS:
            self._bar.update(self._task, completed=self._done, refresh=True)
            self._drawn = time.monotonic()


@contextlib.contextmanager
def progress_bar() -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield _Notes()
        return
    columns = (
        bars.TextColumn("{task.description}"),
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TimeRemainingColumn(),
    )
    with bars.Progress(
        *columns, console=console(stderr=True), auto_refresh=False, transient=True
    ) as bar:
        yield _Bar(bar)
