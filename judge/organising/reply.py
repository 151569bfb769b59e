"""What to send back to an entrant."""

from collections.abc import Iterator
from datetime import UTC, datetime

from rich.console import RenderableType

from judge.contest.settings import Settings
from judge.errors import JudgeError
from judge.organising.receipts import Receipt
from judge.organising.submissions import Filing
from judge.report.as_json import ReceiptJson
from judge.report.terminal import Indented
from judge.report.wording import counted, moment, percent
from judge.results import Results
from judge.scoring.formats import format_of
from judge.scoring.scores import late_share

EARLIER_COUNTS = "Any earlier submission still counts."


def receipt_lines(
    name: str, receipt: Receipt, settings: Settings, what: str = "submission"
) -> Iterator[RenderableType]:
    problem = f", for {receipt.problem}" if receipt.problem else ""
    yield Indented(f"{settings.title}: {what} {receipt.number} of {name}{problem}", 0, "bold")
    yield f"Received {moment(receipt.received)}."
    yield f"SHA-256 {receipt.sha256}"
    if receipt.late and settings.late:
        yield Indented(cost_of_lateness(receipt.received, settings), 0, "bold yellow")
    elif receipt.late:
        yield "It came after the deadline, and the organiser has taken it."


def cost_of_lateness(received: datetime, settings: Settings) -> str:
    """Empty if there is none."""
    if not (settings.late and (days := settings.days_late(received))):
        return ""
    cost = percent(float(late_share(days, settings.late.penalty())))
    return f"It is {counted(days, 'day')} late, WHICH COSTS {cost} OF ITS SCORE."


def acknowledgement(filing: Filing, settings: Settings) -> Iterator[RenderableType]:
    receipt, rival = filing.receipt, filing.rival
    yield from receipt_lines(filing.found.name, receipt, settings)
    if rival and filing.counts:
        yield f"It replaces submission {rival.number}{' for that problem' * bool(receipt.problem)}."
    elif rival:
        later = f"submission {rival.number} was received later, {moment(rival.received)}"
        yield Indented(f"It DOES NOT COUNT: {later}.", 0, "bold yellow")
    for each in filing.later if filing.counts else ():
        yield f"For {each.problem}, submission {each.number} was received later, and counts."
    yield ""


def conclusion(
    results: Results | None, settings: Settings, *, counts: bool, has_rival: bool
) -> RenderableType:
    if not counts:
        return "The later submission still counts."
    if results is None or not (row := results.standings[0]).entry.has_failed:
        return "This is the submission that counts."
    earlier = ", NOT ANY EARLIER ONE" if has_rival else ""
    is_partly_right = format_of(results.method).partial_credit and row.entry.passed > 0
    what = "SUBMISSION FAILS SOME SAMPLES, BUT" if is_partly_right else "BROKEN SUBMISSION"
    warning = f"THIS {what} IS THE ONE THAT COUNTS{earlier}."
    if not settings.days_late(datetime.now(UTC)):
        deadline = settings.deadline
        warning += f" Send a mended one{f' by {moment(deadline)}' if deadline else ''}."
    return Indented(warning, 0, "bold red")


def refusal(title: str, why: JudgeError) -> Iterator[RenderableType]:
    yield Indented(f"{title}: submission refused", 0, "bold red")
    yield Indented(f"{why} {EARLIER_COUNTS}", 0)


def receipt_json(name: str, receipt: Receipt, *, counts: bool) -> ReceiptJson:
    return ReceiptJson(
        name=name,
        problem=receipt.problem or None,
        number=receipt.number,
        received=receipt.received.isoformat(),
        late=receipt.late,
        sha256=receipt.sha256,
        counts=counts,
    )
