"""From the entries on disk to the jobs that will judge them."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from judge.building.entry import Entry, NoMainError, entry_of, read_entry, read_files
from judge.contest.model import Contest, Problem
from judge.entries.entrant import author_in, entrant_folder, entry_for, named_after
from judge.entries.errors import BuildError
from judge.entries.listing import FoundEntry
from judge.entries.source import reading
from judge.errors import HostError
from judge.files.tree import Digest, digest_of
from judge.judging.checking.joint_builds import joint_job
from judge.judging.workers.jobs import BuildJob, RunJob
from judge.judging.workers.worker import Worker, judge_error, refusal
from judge.results import Outcome, Student, Verdict
from judge.store.cache import Build


@dataclass
class PlannedEntry:
    name: str
    sent: Digest
    student: Student | None
    author: str | None = None
    # By problem. It is a failed build if there is no entry, or it cannot even be read.
    plans: dict[str, BuildJob | Build] = field(default_factory=dict)
    joint: BuildJob | None = None  # one that may serve for several of them
    toolchains: set[str] = field(default_factory=set)

    @property
    def jobs(self) -> Mapping[str, BuildJob]:
        return {id_: plan for id_, plan in self.plans.items() if isinstance(plan, BuildJob)}


def plan_entry(found: FoundEntry, contest: Contest, worker: Worker) -> PlannedEntry:
    # The digest comes first, so that an edit made meanwhile counts as a later one.
    planned = PlannedEntry(found.name, found.sent(), found.student)

    @contextmanager
    def failing(*problems: Problem) -> Iterator[None]:
        try:
            yield
        except BuildError as error:
            planned.plans |= {each.id: refusal(error) for each in problems}
        except HostError as error:
            planned.plans |= {each.id: Build(failure=judge_error(error)) for each in problems}

    def plan(entry: Entry, problem: Problem) -> BuildJob:
        job = build_job(entry, problem, worker)
        planned.author = planned.author or entry.author
        language, toolchains = job.recipe.language, worker.state.toolchains[job.recipe.support]
        planned.toolchains.add(
            f"{language.title}: {toolchains.get(language, worker.sandbox).version}"
        )
        return job

    def plan_among(folder: Path, problem: Problem) -> BuildJob | Build:
        """What is named after the problem may be only a helper of the main file."""
        rules = problem.rules
        reason = f"no source file, folder or archive is named {problem.id}"
        with reading(folder):
            places = [*named_after(problem.id, folder, rules), folder] if rules.policy.main else []
        for path in places:
            try:
                files = read_files(FoundEntry(found.name, path), rules)
                return plan(entry_of(found.name, files, rules, is_whole=True), problem)
            except NoMainError as error:
                reason = error.reason
        if named := entry_for(problem.id, folder, rules):
            return plan(read_entry(FoundEntry(found.name, named), rules), problem)
        return Build(failure=Outcome(verdict=Verdict.NOT_ATTEMPTED, reason=reason))

    with failing(*contest.in_play), found.on_disk(contest.rules) as path:
        if found.problem or not contest.rules.problems:
            [problem] = contest.in_play
            entry = read_entry(FoundEntry(found.name, path), problem.rules)
            planned.plans[problem.id] = plan(entry, problem)
            return planned
        with entrant_folder(path, contest.rules) as folder:
            planned.author = author_in(folder)
            for problem in contest.in_play:
                with failing(problem):
                    planned.plans[problem.id] = plan_among(folder, problem)
        planned.joint = joint_job(planned.jobs.values(), worker)
    return planned


def build_job(entry: Entry, problem: Problem, worker: Worker) -> BuildJob:
    """Raises HostError if this host lacks its language."""
    recipe = replace(entry.recipe, support=problem.support and problem.support.digest)
    key = worker.key_of(entry.source.digest, recipe)
    return BuildJob(key=key, source=worker.state.cache.put_tree(entry.source), recipe=recipe)


def run_jobs(build: BuildJob, problem: Problem) -> list[list[RunJob]]:
    """For each puzzle, one for each attempt. The build's key brings in the judge's own code."""
    settings = problem.settings
    limits, require_exit_zero = settings.limits.sandbox(), settings.require_exit_zero
    rules = problem.game.verdict_settings(), [each.key for each in problem.checkers]
    common = digest_of(build.key, limits, require_exit_zero, problem.game.name, rules)
    return [
        [
            RunJob(
                key=digest_of(common, puzzle.digest, attempt),
                build=build,
                problem=problem.id,
                puzzle=puzzle.digest,
                limits=limits,
                require_exit_zero=require_exit_zero,
            )
            for attempt in range(settings.attempts)
        ]
        for puzzle in problem.puzzles
    ]
