"""What to send back to an entrant."""

from collections.abc import Iterator
from datetime import datetime

from rich.console import RenderableType

from judge.contest.settings import Settings
from judge.organising.admission import LateError
from judge.organising.submissions import Filing
from judge.report.terminal import Indented
from judge.report.wording import moment
from judge.results import EntryReport


def acknowledgement(filing: Filing, title: str) -> Iterator[RenderableType]:
    receipt, rival = filing.receipt, filing.rival
    yield Indented(f"{title}: submission {receipt.number} of {filing.found.name}", 0, "bold")
    yield f"Received {moment(receipt.received)}."
    yield f"SHA-256 {receipt.sha256}"
    if receipt.late:
        yield "It came after the deadline, and the organiser has taken it."
    if rival and filing.counts:
        yield f"It replaces submission {rival.number}."
    elif rival:
        later = f"submission {rival.number} was received later, {moment(rival.received)}"
        yield Indented(f"It DOES NOT COUNT: {later}.", 0, "bold yellow")
    yield ""


def conclusion(
    filing: Filing, entry: EntryReport, settings: Settings, now: datetime
) -> RenderableType:
    if not filing.counts:
        return "The later submission still counts."
    if not entry.has_failed:
        return "This is the submission that counts."
    earlier = ", NOT ANY EARLIER ONE" if filing.rival else ""
    warning = f"THIS BROKEN SUBMISSION IS THE ONE THAT COUNTS{earlier}."
    if not settings.is_late(now):
        deadline = settings.deadline
        warning += f" Send a mended one{f' by {moment(deadline)}' if deadline else ''}."
    return Indented(warning, 0, "bold red")


def refusal(title: str, late: LateError) -> Iterator[RenderableType]:
    yield Indented(f"{title}: submission refused", 0, "bold red")
    yield Indented(f"{late} Any earlier submission still counts.", 0)
