"""What to send back to an entrant: the receipt, and which of their submissions counts."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from rich.console import RenderableType

from judge.contest.model import Contest, Problem
from judge.contest.settings import Settings
from judge.errors import JudgeError
from judge.report import wording
from judge.report.as_json import ReceiptJson
from judge.report.terminal import Indented
from judge.report.wording import counted, moment, percent
from judge.results import Outcome, Results
from judge.scoring.formats import format_of
from judge.scoring.scores import late_share
from judge.submissions.log import Submission

EARLIER_COUNTS = "Any earlier submission still counts."


@dataclass(frozen=True)
class Counting:
    """Where one submission stands among its entrant's."""

    submission: Submission
    contest: Contest  # with the puzzles on which the best was picked
    answers: Collection[str]  # the problems that it is for
    chosen: Mapping[str, Sequence[Submission]]  # by problem; none if the best is not yet known

    @property
    def problems(self) -> list[str]:
        """Those on which it counts, or still may."""
        if not self.submission.is_in_time(self.contest.settings):
            return []
        own = self.submission
        return [id_ for id_ in self.answers if own in (self.chosen.get(id_) or [own])]

    @property
    def as_the_last(self) -> list[str]:
        """Those of them on which no better one can take its place."""
        last = {each.id for each in self.contest.problems if each.settings.counts == "last"}
        return [id_ for id_ in self.problems if id_ in last]

    def sentences(self, but: Collection[str] = ()) -> list[str]:
        if self.submission.is_trial:
            return ["This was a trial, and does not count."]
        if self.submission.is_practice:
            return ["This was for practice, and does not count."]
        if not self.submission.is_in_time(self.contest.settings):
            return ["It DOES NOT COUNT: the contest was not open when it came."]
        if not self.answers:
            return [f"It DOES NOT COUNT: it answers none of the problems. {EARLIER_COUNTS}"]
        said: dict[str, list[str]] = {}
        for each in (each for each in self.contest.problems if each.id not in but):
            if each.id in self.answers or (
                self.chosen.get(each.id) and not self.submission.problem
            ):
                said.setdefault(self._clause(each), []).append(each.id)
        return [
            f"For {', '.join(ids)}, {text}." if ids[0] else f"{text[0].upper()}{text[1:]}."
            for text, ids in said.items()
        ]

    def warning(self, judged: Iterable[Results]) -> tuple[str, list[str]]:
        """What is amiss with it, and its first failures, where it counts for being the last."""
        failures: dict[str, str] = {}
        is_partly_right = False
        for results in judged:
            for id_, runs in wording.by_problem(results.standings[0].entry, results).items():
                if id_ in self.as_the_last and wording.was_attempted(runs):
                    if any(each.is_final and not each.accepted for _, each in runs):
                        bare = [(puzzle, Outcome(verdict=each.verdict)) for puzzle, each in runs]
                        failures.setdefault(id_, wording.first_failure(bare))
                    has_credit = format_of(results.method).partial_credit
                    is_partly_right |= has_credit and any(each.accepted for _, each in runs)
        return "fails some puzzles" if is_partly_right else "is broken", list(failures.values())

    def _clause(self, problem: Problem) -> str:
        own, chosen = self.submission, self.chosen.get(problem.id, ())
        names = " and ".join("this submission" if e is own else e.title for e in chosen)
        part = self.contest.part
        where = "" if part == "secret" else f"on the {part} puzzles "
        if self.contest.format.counts_tries:
            return "each submission is a try, up to the first that is accepted"
        if problem.settings.counts == "best":
            return "your best submission counts" + f": {where}that is {names}" * bool(chosen)
        if problem.settings.counts == "best_per_group":
            so_far = f": {where}those are from {names}" * bool(chosen)
            return f"your best results on each group count{so_far}"
        if own in chosen:
            return "this is the submission that counts"
        if problem.id not in self.answers:
            return f"{names} still counts"
        later = next((each.receipt for each in chosen if not each.is_by_hand), None)
        why = f"was received later, {moment(later.received)}" if later else "takes its place"
        return f"it DOES NOT COUNT: {names} {why}"


def receipt_lines(submission: Submission, settings: Settings) -> Iterator[RenderableType]:
    problem = f", for {submission.problem}" if submission.problem else ""
    yield Indented(f"{settings.title}: {submission.title} of {submission.name}{problem}", 0, "bold")
    if receipt := submission.receipt:
        yield f"Received {moment(receipt.received)}."
        yield f"SHA-256 {receipt.sha256}"
        if is_late(submission, settings):
            cost = cost_of_lateness(receipt.received, settings.for_entrant(submission.name))
            taken = "It came after the deadline, and the organiser has taken it."
            yield Indented(cost, 0, "bold yellow") if cost else taken
    yield ""


def is_late(submission: Submission, settings: Settings) -> bool:
    """And taken all the same."""
    receipt, settings = submission.receipt, settings.for_entrant(submission.name)
    if receipt is None or receipt.by_hand or not submission.is_in_time(settings):
        return False
    return settings.days_late(receipt.received) > 0


def cost_of_lateness(received: datetime, settings: Settings) -> str:
    """`settings` are the entrant's own. Empty if there is none."""
    if not (settings.late and (days := settings.days_late(received))):
        return ""
    cost = percent(float(late_share(days, settings.late.penalty())))
    return f"It is {counted(days, 'day')} late, WHICH COSTS {cost} OF ITS SCORE."


def conclusion(counting: Counting, judged: Iterable[Results]) -> Iterator[RenderableType]:
    submission, (how, failures) = counting.submission, counting.warning(judged)
    yield from counting.sentences(but=counting.as_the_last if failures else ())
    if failures:
        what = "BROKEN SUBMISSION" if how == "is broken" else f"SUBMISSION {how.upper()}, BUT"
        earlier = ", NOT ANY EARLIER ONE" if submission.number > 1 else ""
        where = f" FOR {', '.join(ids)}" if any(ids := counting.as_the_last) else ""
        warning = f"THIS {what} IS THE ONE THAT COUNTS{where}{earlier}."
        settings = counting.contest.settings.for_entrant(submission.name)
        if not settings.days_late(datetime.now(UTC)):
            deadline = settings.deadline
            warning += f" Send a mended one{f' by {moment(deadline)}' if deadline else ''}."
        yield Indented(warning, 0, "bold red")


def refusal(title: str, why: JudgeError) -> Iterator[RenderableType]:
    yield Indented(f"{title}: submission refused", 0, "bold red")
    yield Indented(f"{why} {EARLIER_COUNTS}", 0)


def receipt_json(submission: Submission, settings: Settings, *, counts: bool) -> ReceiptJson:
    receipt = submission.receipt
    assert receipt is not None
    return ReceiptJson(
        name=submission.name,
        problem=submission.problem,
        number=receipt.number,
        received=receipt.received.replace(microsecond=0).isoformat(),
        late=is_late(submission, settings),
        sha256=receipt.sha256,
        counts=counts,
    )
