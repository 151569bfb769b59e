"""`judge verify` on a package: its test data, its time limit, and each of its submissions."""

import dataclasses
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import count

from msgspec.structs import replace

from judge.building.entry import Entry
from judge.contest.findings import Findings
from judge.contest.model import Package, PackageProblem
from judge.contest.package.public import statements
from judge.contest.package.submissions import JurySubmission, Requirement, matches, read_submissions
from judge.files.printable import printable
from judge.judging.progress import Progress
from judge.judging.workers.verdicts import TIMEOUTS
from judge.organising.verifying.data import check_test_data
from judge.organising.verifying.jury_runs import JuryRuns, open_jury_runs
from judge.organising.verifying.time_limits import derive, without_a_basis
from judge.report.verification import GroupResult, SubmissionResult, Verification
from judge.report.wording import number
from judge.results import Group, Outcome, Verdict
from judge.sandbox.host import Host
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


def verify_package(
    problem: PackageProblem, host: Host, findings: Findings, progress: Progress, *, with_data: bool
) -> Verification:
    """`problem` has the secret part. A submission that is not as expected is among the faults."""
    package = problem.package
    submissions = read_submissions(problem, findings)
    _check_parts(package, submissions, findings)
    with open_jury_runs(_seeking_messages(problem, submissions), host, progress) as runs:
        if with_data:
            check_test_data(runs, findings, progress)
        runs.build(submissions)
        derived = derive(runs, submissions) if package.needs_time_limit else None
        if package.needs_time_limit and derived is None:
            findings.warnings.append(without_a_basis(problem))
        seconds = derived or problem.settings.limits.cpu_seconds
        tried = {each.path: each for each in submissions if each.path in runs.builds}
        judging = _Judging(runs, tried, seconds, findings)
        judging.judge()
    return Verification(
        id=problem.id,
        title=problem.settings.title,
        time_limit=seconds,
        time_limit_derived=derived is not None,
        cases=len(problem.puzzles),
        groups=_columns(problem.grading),
        submissions=[judging.result_of(each) for each in submissions],
    )


def _seeking_messages(
    problem: PackageProblem, submissions: Sequence[JurySubmission]
) -> PackageProblem:
    messages = {r.terms.message for each in submissions for r in each.requirements}
    sought = tuple(sorted(filter(None, messages)))
    checkers = tuple(replace(each, sought=sought) for each in problem.checkers)
    return dataclasses.replace(problem, checkers=checkers)


def _check_parts(
    package: Package, submissions: Sequence[JurySubmission], findings: Findings
) -> None:
    files = package.files
    if not any(each.folder == "accepted" for each in submissions):
        findings.faults.append(files.fault("submissions/accepted", "has no submission", "add one"))
    if not statements(files):
        findings.warnings.append(f"{files.path} has no statement")
    findings.warn_of_some(package.files.warnings())


def _named(requirement: Requirement) -> str:
    keys = filter(None, (requirement.submissions, requirement.pattern))
    return f"'{': '.join(keys)}'"


def _columns(root: Group) -> list[str]:
    """The samples and the secret cases, or else their groups if they have nothing but groups."""
    columns = []
    for part in (each for each in root.items if isinstance(each, Group)):
        inner = [each.name for each in part.items if isinstance(each, Group)]
        columns += inner if len(inner) == len(part.items) else [part.name]
    return columns


def _code_of(verdict: Verdict) -> str:
    return _CODES.get(verdict, verdict.value)


class _JuryResult:
    """One submission's outcomes, held to what the package expects of it."""

    def __init__(
        self, problem: PackageProblem, submission: JurySubmission, outcomes: Sequence[Outcome]
    ) -> None:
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
            if not any(_code_of(self.verdict) in r.verdicts for r in self._submission.requirements):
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
            self._is_legacy and requirement.is_the_folders and required == (_code_of(self.verdict),)
        )

    def _of_a_partial_one(self) -> Iterator[str]:
        if not self._is_scoring:
            yield "a pass-fail problem cannot be partially solved"
        elif self.score == full_score(self._root):
            yield f"it gets the full score, {_shown(self.score)}"
        elif self.verdict is not Verdict.ACCEPTED and (self._root.forfeits or not self.score):
            first = next(n for n, each in enumerate(self.outcomes) if not each.accepted)
            yield f"it is rejected: {self._said_of(first)}"

    def _against(self, requirement: Requirement) -> Iterator[str]:
        terms, where = requirement.terms, requirement.pattern or "any test case"
        if requirement.verdicts and _code_of(self.verdict) not in requirement.verdicts:
            yield f"it gets {_code_of(self.verdict)}, and not {' or '.join(requirement.verdicts)}"
        judged = {n: self.outcomes[n] for n in requirement.positions if self._was_run(n)}
        codes = {n: _code_of(each.verdict) for n, each in judged.items()}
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

    def _said_of(self, position: int) -> str:
        outcome, name = self.outcomes[position], self._problem.puzzles[position].id
        said = [outcome.reason, *outcome.note.splitlines()[:1]]
        details = "; ".join(filter(None, said))[:300]
        return f"{_code_of(outcome.verdict)} on {name}" + f" ({details})" * bool(details)


def _shown(score: Fraction) -> str:
    return number(plain(round(score, 6)))


def _expected_timeouts(submission: JurySubmission) -> list[int]:
    """The test cases on which one term asks for a timeout, and none forbids it."""
    requirements = submission.requirements
    asked = {n for each in requirements if each.must_be_too_slow for n in each.positions}
    forbidding = (each for each in requirements if "TLE" not in each.terms.permitted)
    return sorted(asked.difference(*(each.positions for each in forbidding)))


class _Judging:
    def __init__(
        self,
        runs: JuryRuns,
        submissions: Mapping[str, JurySubmission],
        seconds: float,
        findings: Findings,
    ) -> None:
        self._runs, self._package, self._submissions = runs, runs.problem.package, submissions
        self._seconds, self._findings = seconds, findings
        self._with_margin = round(seconds * self._package.metadata.too_slow_factor, 6)
        self._found: dict[str, _JuryResult] = {}
        self._remarks: dict[str, str] = {}
        self._unjudged: dict[str, str] = {}  # through a fault of the host, each with the reason

    def judge(self) -> None:
        """The newer version's terms are about every test case, so none is skipped for them."""
        expected = {path: _expected_timeouts(each) for path, each in self._submissions.items()}
        expected = {path: positions for path, positions in expected.items() if positions}
        self._runs.seek_timeouts(expected, self._seconds, self._with_margin)
        may_stop = [
            path
            for path, each in self._submissions.items()
            if self._package.metadata.is_legacy and all(r.is_the_folders for r in each.requirements)
        ]
        others = [path for path in self._submissions if path not in may_stop]
        self._found = self._run(may_stop, self._seconds, every_case=False)
        self._found |= self._run(others, self._seconds, every_case=True)
        self._look_further([path for path in may_stop if self._found[path].shortfall()])
        for path, found in list(self._found.items()):
            for each in (o for o in found.outcomes if not o.is_final and o.doubt != "checker"):
                self._unjudged.setdefault(path, "; ".join((each.reason, *each.warnings)))
                self._found.pop(path, None)
        for path, found in self._found.items():
            if shortfall := found.shortfall():
                self._fault(path, shortfall, "mend it, or move it to another folder")
            self._check_scores(path, found)
        self._check_lower_bound()
        self._check_upper_bound()

    def result_of(self, submission: JurySubmission) -> SubmissionResult:
        path, entry = submission.path, submission.entry
        language = entry.recipe.language.title if isinstance(entry, Entry) else submission.language
        if (found := self._found.get(path)) is None:
            return SubmissionResult(
                path=path,
                verdict=Verdict.JUDGE_ERROR if path in self._unjudged else None,
                ok=None,
                reason=printable(self._unjudged.get(path) or self._runs.not_tried[path]),
                language=printable(language),
            )
        is_scored, shortfall = self._package.metadata.is_("scoring"), found.shortfall()
        times = (each.cpu_seconds for each in found.outcomes if each.verdict not in TIMEOUTS)
        return SubmissionResult(
            path=path,
            verdict=_code_of(found.verdict),
            ok=shortfall is None,
            reason=printable(shortfall or self._remarks.get(path, "")),
            language=printable(language),
            score=plain(found.score) if is_scored else None,
            cpu_seconds=max(filter(None, times), default=None),
            groups={
                name: GroupResult(_code_of(each.verdict), plain(each.score) if is_scored else None)
                for name, each in found.groups_run().items()
                if name and found.verdict is not Verdict.BUILD_FAILED
            },
            build_log=self._runs.builds[path].log * (found.verdict is Verdict.BUILD_FAILED),
        )

    def _run(
        self, paths: Sequence[str], seconds: float, *, every_case: bool
    ) -> dict[str, _JuryResult]:
        outcomes = self._runs.outcomes(paths, seconds, every_case=every_case)
        problem = self._runs.problem
        return {
            path: _JuryResult(problem, self._submissions[path], outcomes[path]) for path in paths
        }

    def _look_further(self, paths: Sequence[str]) -> None:
        """Under the legacy rules, the failure that is expected may follow another. And within the
        safety margin, one that was not meant to be too slow is given the benefit of the doubt."""
        folders = {path: self._submissions[path].folder for path in paths}
        may_follow = ("time_limit_exceeded", "run_time_error", "rejected", "brute_force")
        later = [path for path in paths if folders[path] in may_follow]
        self._found |= self._run(later, self._seconds, every_case=True)
        slow = [
            path
            for path in paths
            if folders[path] not in ("accepted", "time_limit_exceeded")
            and self._found[path].shortfall()
            and any(each.verdict in TIMEOUTS for each in self._found[path].outcomes)
        ]
        for path, found in self._run(slow, self._with_margin, every_case=False).items():
            if not found.shortfall():
                self._found[path] = found
                self._remarks[path] = f"only with extra time, at {self._with_margin:g} s"

    def _check_scores(self, path: str, found: _JuryResult) -> None:
        for name, (least, most) in self._package.ranges.items():
            grade = found.groups.get(name)
            if (
                grade
                and grade.verdict is Verdict.ACCEPTED
                and not least <= float(grade.score) <= most
            ):
                problem = f"it scores {float(grade.score):g} on data/{name}, which is out of range"
                self._fault(path, problem, "mend the range, or the scores")

    def _check_lower_bound(self) -> None:
        """A derived limit meets it, and one that the organiser set is the organiser's affair."""
        factor = self._package.metadata.accepted_factor
        if self._package.metadata.limits.time_limit != self._seconds:
            return
        for path, found in self._found.items():
            times = [each.cpu_seconds or 0 for each in found.outcomes]
            too_near = {
                _named(each): slowest
                for each in self._submissions[path].requirements
                if each.must_be_in_time
                and (slowest := max(times[n] for n in each.positions)) * factor > self._seconds
            }
            if too_near and not found.shortfall():
                problem = (
                    f"it takes {max(too_near.values()):.2f} s, and the time limit is under "
                    f"{factor:g} times that"
                )
                remedy = (
                    "raise the limit, or in submissions.yaml set 'use_for_time_limit: false' "
                    f"under {' and '.join(too_near)}"
                )
                self._fault(path, problem, remedy)

    def _check_upper_bound(self) -> None:
        for turn in count():
            positions = {
                path: each[turn]
                for path in self._found
                if (each := list(self._near_the_limit(path)))[turn:]
            }
            if not positions:
                return
            for path in positions.keys() - self._runs.too_slow_at(positions, self._with_margin):
                problem = f"it is too slow, but would be in time at {self._with_margin:g} s"
                if self._package.metadata.is_legacy:
                    self._remarks.setdefault(path, problem)
                else:
                    self._fault(path, problem, "add a harder test case, or lower the limit")

    def _near_the_limit(self, path: str) -> Iterator[list[int]]:
        """For each term that has it too slow, the test cases that may show by how much."""
        found = self._found[path]
        for each in self._submissions[path].requirements if not found.shortfall() else ():
            verdicts = {n: found.outcomes[n].verdict for n in each.positions}
            if each.must_be_too_slow and Verdict.WALL_LIMIT not in verdicts.values():
                wanted = (Verdict.CPU_LIMIT, Verdict.NOT_ATTEMPTED)
                yield [n for n, verdict in verdicts.items() if verdict in wanted]

    def _fault(self, path: str, problem: str, remedy: str) -> None:
        fault = self._package.files.fault(f"submissions/{path}", problem, printable(remedy))
        self._findings.faults.append(fault)
