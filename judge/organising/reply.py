"""What to send back to an entrant."""

from collections.abc import Iterator
from datetime import datetime

from rich.console import RenderableType

from judge.contest.settings import Settings
from judge.organising.admission import LateError
from judge.organising.submissions import Filing
from judge.report.terminal import Indented
from judge.report.wording import counted, moment, passed, percent
from judge.results import Results
from judge.scoring.scores import late_share


def acknowledgement(filing: Filing, settings: Settings) -> Iterator[RenderableType]:
    receipt, rival = filing.receipt, filing.rival
    what = f"submission {receipt.number} of {filing.found.name}"
    what += f", for {receipt.problem}" if receipt.problem else ""
    yield Indented(f"{settings.title}: {what}", 0, "bold")
    yield f"Received {moment(receipt.received)}."
    yield f"SHA-256 {receipt.sha256}"
    if receipt.late and settings.late:
        days = settings.days_late(receipt.received)
        cost = percent(float(late_share(days, settings.late.penalty())))
        late = f"It is {counted(days, 'day')} late, WHICH COSTS {cost} OF ITS SCORE."
        yield Indented(late, 0, "bold yellow")
    elif receipt.late:
        yield "It came after the deadline, and the organiser has taken it."
    if rival and filing.counts:
        yield f"It replaces submission {rival.number}{' for that problem' * bool(receipt.problem)}."
    elif rival:
        later = f"submission {rival.number} was received later, {moment(rival.received)}"
        yield Indented(f"It DOES NOT COUNT: {later}.", 0, "bold yellow")
    for each in filing.later if filing.counts else ():
        yield f"For {each.problem}, submission {each.number} was received later, and counts."
    yield ""


def conclusion(
    filing: Filing, results: Results, settings: Settings, now: datetime
) -> RenderableType:
    if not filing.counts:
        return "The later submission still counts."
    [row] = results.standings
    if not row.entry.has_failed:
        return "This is the submission that counts."
    earlier = ", NOT ANY EARLIER ONE" if filing.rival else ""
    is_partly_right = results.method.has_partial_credit and passed(row.entry) > 0
    what = "SUBMISSION FAILS SOME SAMPLES, BUT" if is_partly_right else "BROKEN SUBMISSION"
    warning = f"THIS {what} IS THE ONE THAT COUNTS{earlier}."
    if not settings.days_late(now):
        deadline = settings.deadline
        warning += f" Send a mended one{f' by {moment(deadline)}' if deadline else ''}."
    return Indented(warning, 0, "bold red")


def refusal(title: str, late: LateError) -> Iterator[RenderableType]:
    yield Indented(f"{title}: submission refused", 0, "bold red")
    yield Indented(f"{late} Any earlier submission still counts.", 0)


def receipt_keys(filing: Filing) -> dict[str, object]:
    """For `judge submit --json`. Programs rely on every key."""
    receipt = filing.receipt
    return {
        "name": filing.found.name,
        "problem": filing.found.problem,
        "number": receipt.number,
        "received": receipt.received.isoformat(),
        "late": receipt.late,
        "sha256": receipt.sha256,
        "counts": filing.counts,
    }
