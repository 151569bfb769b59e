"""Holding a submission's outcomes to what its package expects of it."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from judge.contest.model import Problem
from judge.contest.package.requirements import Requirement, matches
from judge.contest.package.submissions import Submission
from judge.files.printable import printable
from judge.report.wording import number
from judge.results import Group, Outcome, Verdict
from judge.scoring.grading import (
    Grade,
    by_grading,
    full_score,
    grades,
    groups_in,
    puzzles_in,
    unstopped,
)
from judge.scoring.numbers import plain

# The format has fewer verdicts than we have.
_CODES = {Verdict.WALL_LIMIT: "TLE", Verdict.MEMORY_LIMIT: "RTE", Verdict.OUTPUT_LIMIT: "WA"}
_FAILURES = frozenset(("WA", "TLE", "RTE"))
_SCORE_TOLERANCE = 1e-6  # a package cannot write a third exactly


def code_of(verdict: Verdict) -> str:
    return _CODES.get(verdict, verdict.value)


class Performance:
    """Of one submission on a package."""

    def __init__(
        self, problem: Problem, submission: Submission, outcomes: Sequence[Outcome]
    ) -> None:
        assert problem.grading is not None and problem.package is not None
        self._problem, self._submission = problem, submission
        self._is_legacy = problem.package.metadata.is_legacy
        self._is_scoring = problem.package.metadata.is_("scoring")
        self._root = problem.grading
        self.outcomes = outcomes
        self.groups: dict[str, Grade] = grades(self._root, outcomes)
        self.score = by_grading(self._root, outcomes).score
        self.verdict = self.groups[""].verdict
        for outcome in outcomes:
            is_unjudged = outcome.verdict in (Verdict.BUILD_FAILED, Verdict.JUDGE_ERROR)
            if is_unjudged or (self.verdict is Verdict.NOT_ATTEMPTED and not outcome.accepted):
                self.verdict = outcome.verdict
                break

    @property
    def is_full(self) -> bool:
        return self.score == full_score(self._root)

    def groups_run(self) -> dict[str, Grade]:
        """With those that ran only because no test case was skipped, and that earn nothing."""
        every = grades(unstopped(self._root), self.outcomes)
        further = {
            group.name: Grade(every[group.name].verdict, Fraction(0))
            for group in groups_in(self._root)
            if any(self._was_run(n) for n in puzzles_in(group))
        }
        return further | self.groups

    def shortfall(self) -> str | None:
        """The first way in which it is not as expected."""
        return next(self._shortfalls(), None)

    def _was_run(self, position: int) -> bool:
        return self.outcomes[position].verdict is not Verdict.NOT_ATTEMPTED

    def _shortfalls(self) -> Iterator[str]:
        if self.verdict is Verdict.BUILD_FAILED:
            if not any(code_of(self.verdict) in r.verdicts for r in self._submission.requirements):
                yield f"it does not build: {self.outcomes[0].reason}"
            return
        for position, outcome in enumerate(self.outcomes):
            if outcome.verdict is Verdict.JUDGE_ERROR:
                yield self._said_of(position)
        if self._submission.folder == "partially_accepted":
            yield from self._of_a_partial_one()
        for requirement in self._submission.requirements:
            if not self._has_its_folders_verdict(requirement):
                yield from self._against(requirement)

    def _has_its_folders_verdict(self, requirement: Requirement) -> bool:
        """Under the legacy rules that is enough, since judging may stop at the first failure."""
        required = requirement.terms.required
        return (
            self._is_legacy and requirement.is_the_folders and required == (code_of(self.verdict),)
        )

    def _of_a_partial_one(self) -> Iterator[str]:
        if not self._is_scoring:
            yield "a pass-fail problem cannot be partially solved"
        elif self.is_full:
            yield f"it gets the full score, {_shown(self.score)}"
        elif self.verdict is not Verdict.ACCEPTED and (self._root.forfeits or not self.score):
            first = next(n for n, each in enumerate(self.outcomes) if not each.accepted)
            yield f"it is rejected: {self._said_of(first)}"

    def _against(self, requirement: Requirement) -> Iterator[str]:
        terms, where = requirement.terms, requirement.pattern or "any test case"
        if requirement.verdicts and code_of(self.verdict) not in requirement.verdicts:
            yield f"it gets {self._said_of_all()}, and not {' or '.join(requirement.verdicts)}"
        judged = {n: self.outcomes[n] for n in requirement.positions if self._was_run(n)}
        codes = {n: code_of(each.verdict) for n, each in judged.items()}
        for position, code in codes.items():
            if code not in terms.permitted:
                yield f"{self._said_of(position)}; only {', '.join(terms.permitted)} is permitted"
        # A test case that was not run is not accepted, but has no one verdict.
        not_run = next((n for n in requirement.positions if n not in judged), None)
        if not_run is not None and _FAILURES.isdisjoint(terms.permitted):
            name = self._problem.puzzles[not_run].id
            yield f"it is not run on {name}, since it fails a required group; only AC is permitted"
        any_failure_will_do = not_run is not None and _FAILURES.issubset(terms.required or ())
        if terms.required and not (
            any_failure_will_do or set(terms.required) & set(codes.values())
        ):
            yield f"it does not get {' or '.join(terms.required)} on {where}"
        message = printable(terms.message or "", keep="\n\t")
        if message and not any(message in each.note for each in judged.values()):
            yield f"the validator does not say '{message[:200]}' on {where}"
        if terms.score is not None:
            yield from self._against_score(requirement.pattern, terms.score)

    def _against_score(
        self, pattern: str | None, wanted: float | tuple[float, float]
    ) -> Iterator[str]:
        least, most = wanted if isinstance(wanted, tuple) else (wanted, wanted)
        scores = {"in all": self.score}
        if pattern is not None:
            names = (each.name for each in groups_in(self._root))
            reached = {name: each.score for name, each in self.groups.items()}
            scores = {
                f"on {name}": reached.get(name, Fraction(0))
                for name in names
                if matches(pattern, name, exactly=True)
            }
        if not (scores and self._is_scoring):
            yield f"a score is expected, but {pattern or 'this problem'} has none"
        for where, score in scores.items():
            if not least - _SCORE_TOLERANCE <= score <= most + _SCORE_TOLERANCE:
                expected = f"{least:g}" if least == most else f"from {least:g} to {most:g}"
                yield f"it scores {_shown(score)} {where}, and not {expected}"

    def _said_of_all(self) -> str:
        """Its verdict, with the first test case that counts and has failed so."""
        last = self._root.items[-1]
        counted = last if self._root.last_only and isinstance(last, Group) else self._root
        for position in () if self.verdict is Verdict.ACCEPTED else puzzles_in(counted):
            if self.outcomes[position].verdict is self.verdict:
                return self._said_of(position)
        return code_of(self.verdict)

    def _said_of(self, position: int) -> str:
        outcome, name = self.outcomes[position], self._problem.puzzles[position].id
        said = [outcome.reason, *outcome.note.splitlines()[:1]]
        details = "; ".join(filter(None, said))[:300]
        return f"{code_of(outcome.verdict)} on {name}" + f" ({details})" * bool(details)


def _shown(score: Fraction) -> str:
    return number(plain(round(score, 6)))
