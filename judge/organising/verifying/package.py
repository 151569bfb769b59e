"""`judge verify` on a package: its test data, its time limit, and each of its submissions."""

import dataclasses
from collections.abc import Iterator, Mapping, Sequence
from itertools import count

from msgspec.structs import replace

from judge.building.entry import Entry
from judge.contest.findings import Findings
from judge.contest.model import Problem
from judge.contest.package.files import METADATA_FILE
from judge.contest.package.package import Package
from judge.contest.package.requirements import Requirement
from judge.contest.package.statement import statements
from judge.contest.package.submissions import Submission, read_submissions
from judge.errors import Fault
from judge.files.printable import printable
from judge.judging.progress import Progress
from judge.judging.workers.verdicts import TIMEOUTS
from judge.organising.verifying.data import check_test_data
from judge.organising.verifying.expectations import Performance, code_of
from judge.organising.verifying.time_limits import derive, without_a_basis
from judge.organising.verifying.trials import Trials, open_trials
from judge.report.verification import GroupResult, SubmissionResult, Verification
from judge.results import Group, Verdict
from judge.sandbox.host import Host
from judge.scoring.numbers import exact, plain


def verify_package(
    problem: Problem, host: Host, findings: Findings, progress: Progress, *, with_data: bool
) -> Verification:
    """`problem` has the secret part. A submission that is not as expected is among the faults."""
    package = problem.package
    assert package is not None and problem.grading is not None
    submissions = read_submissions(problem, findings)
    _check_parts(package, submissions, findings)
    with open_trials(_seeking_messages(problem, submissions), host, progress) as trials:
        if with_data:
            check_test_data(trials, findings, progress)
        trials.build(submissions)
        derived = derive(trials, submissions) if package.needs_time_limit else None
        if package.needs_time_limit and derived is None:
            findings.warnings.append(without_a_basis(problem))
        seconds = derived or problem.settings.limits.cpu_seconds
        tried = {each.path: each for each in submissions if each.path in trials.builds}
        judging = _Judging(trials, package, tried, seconds, findings)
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


def _seeking_messages(problem: Problem, submissions: Sequence[Submission]) -> Problem:
    messages = {r.terms.message for each in submissions for r in each.requirements}
    sought = tuple(sorted(filter(None, messages)))
    checkers = tuple(replace(each, sought=sought) for each in problem.checkers)
    return dataclasses.replace(problem, checkers=checkers)


def _check_parts(package: Package, submissions: Sequence[Submission], findings: Findings) -> None:
    files, limits = package.files, package.metadata.limits
    if not any(each.folder == "accepted" for each in submissions):
        findings.faults += files.error(
            "submissions/accepted", "has no submission", "add one"
        ).faults
    if not statements(files):
        findings.warnings.append(f"{files.path} has no statement")
    if limits.time_limit and exact(limits.time_limit) % exact(limits.time_resolution):
        problem = "time_limit is no multiple of time_resolution, which other judges may refuse"
        findings.warnings.append(f"{files.place(METADATA_FILE)}: {problem}")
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


class _Judging:
    def __init__(
        self,
        trials: Trials,
        package: Package,
        submissions: Mapping[str, Submission],
        seconds: float,
        findings: Findings,
    ) -> None:
        self._trials, self._package, self._submissions = trials, package, submissions
        self._seconds, self._findings = seconds, findings
        self._with_margin = round(seconds * package.metadata.too_slow_factor, 6)
        self._found: dict[str, Performance] = {}
        self._remarks: dict[str, str] = {}
        self._unjudged: dict[str, str] = {}  # through a fault of the host, each with the reason

    def judge(self) -> None:
        """The newer version's terms are about every test case, so none is skipped for them."""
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

    def result_of(self, submission: Submission) -> SubmissionResult:
        path, entry = submission.path, submission.entry
        language = entry.recipe.language.title if isinstance(entry, Entry) else submission.language
        if (found := self._found.get(path)) is None:
            return SubmissionResult(
                path=path,
                verdict=Verdict.JUDGE_ERROR if path in self._unjudged else None,
                ok=None,
                reason=printable(self._unjudged.get(path) or self._trials.not_tried[path]),
                language=printable(language),
            )
        is_scored, shortfall = self._package.metadata.is_("scoring"), found.shortfall()
        times = (each.cpu_seconds for each in found.outcomes if each.verdict not in TIMEOUTS)
        return SubmissionResult(
            path=path,
            verdict=code_of(found.verdict),
            ok=shortfall is None,
            reason=printable(shortfall or self._remarks.get(path, "")),
            language=printable(language),
            score=plain(found.score) if is_scored else None,
            cpu_seconds=max(filter(None, times), default=None),
            groups={
                name: GroupResult(code_of(each.verdict), plain(each.score) if is_scored else None)
                for name, each in found.groups_run().items()
                if name and found.verdict is not Verdict.BUILD_FAILED
            },
            build_log=self._trials.builds[path].log * (found.verdict is Verdict.BUILD_FAILED),
        )

    def _run(
        self, paths: Sequence[str], seconds: float, *, every_case: bool
    ) -> dict[str, Performance]:
        outcomes = self._trials.outcomes(paths, seconds, every_case=every_case)
        problem = self._trials.problem
        return {
            path: Performance(problem, self._submissions[path], outcomes[path]) for path in paths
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

    def _check_scores(self, path: str, found: Performance) -> None:
        for name, (least, most) in self._package.ranges.items():
            grade = found.groups.get(name)
            if (
                grade
                and grade.verdict is Verdict.ACCEPTED
                and not least <= float(grade.score) <= most
            ):
                problem = f"it scores {float(grade.score):g} on data/{name}, which is out of range"
                self._fault(path, problem, "mend the range, or the scores")
        grading = self._trials.problem.grading
        is_scoring = self._package.metadata.is_("scoring")
        has_a_top = is_scoring and grading is not None and grading.max_score is not None
        if self._submissions[path].folder == "accepted" and has_a_top and not found.is_full:
            self._remarks.setdefault(path, "it does not get the full score")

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
                self._fault(path, problem, printable(remedy))

    def _check_upper_bound(self) -> None:
        for turn in count():
            positions = {
                path: each[turn]
                for path in self._found
                if (each := list(self._near_the_limit(path)))[turn:]
            }
            if not positions:
                return
            for path in positions.keys() - self._trials.too_slow_at(positions, self._with_margin):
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
        place = self._package.files.place(f"submissions/{path}")
        self._findings.faults.append(Fault(place, None, printable(problem), remedy))
