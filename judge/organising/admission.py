"""Admitting a submission: whether it is in time, and where it goes."""

from datetime import datetime
from pathlib import Path

from judge.contest.model import Contest
from judge.errors import JudgeError
from judge.organising.submissions import Filing, file_submission, usual_entries
from judge.report.wording import moment


class LateError(JudgeError):
    """Nothing was filed."""

    def __init__(self, received: datetime, deadline: datetime) -> None:
        late = f"received {moment(received)}, after the deadline of {moment(deadline)}"
        super().__init__(f"It was {late}.")


def admit(
    path: Path,
    contest: Contest,
    *,
    received: datetime,
    name: str | None = None,
    entries: Path | None = None,
    take_late: bool = False,
) -> Filing:
    """Files it in `entries`, or else beside the puzzles. Raises LateError unless `take_late`."""
    settings = contest.settings
    late = settings.is_late(received)
    if settings.deadline and late and not take_late:
        raise LateError(received, settings.deadline)
    if entries is None:
        entries = usual_entries(contest)
        if not contest.builtin:
            entries.mkdir(exist_ok=True)
    return file_submission(path, entries, contest.rules, name=name, received=received, late=late)
