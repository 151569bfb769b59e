"""The one engine that makes judgements, for `run`, `serve`, `submit` and `verify` alike."""

import contextlib
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from msgspec.structs import replace

from judge.contest.model import Contest, Problem
from judge.files.tree import Digest
from judge.judging.checking.checking_pass import CheckingPass, Stops
from judge.judging.checking.plans import Plan, plan_of, run_jobs
from judge.judging.cluster import cluster_at
from judge.judging.progress import Progress
from judge.judging.workers.jobs import BuildJob, Executor, RunJob
from judge.judging.workers.pool import LocalExecutor, Pool, Turn
from judge.judging.workers.state import WorkerState
from judge.results import SKIPPED, Outcome, Verdict
from judge.sandbox.host import Host
from judge.scoring.grading import skipped
from judge.scoring.scores import worst_attempt
from judge.store.cache import Build, Cache, Judgement
from judge.submissions.log import Submission

if TYPE_CHECKING:
    from judge.judging.cluster.cluster import Cluster

Attempt: TypeAlias = tuple[Submission, str]  # with a problem's id


class Checked(NamedTuple):
    judgement: Judgement
    runs: Sequence[RunJob]  # if it was built: one a puzzle, to be repeated on this machine


@dataclass(frozen=True)
class Session:
    pool: Pool
    cluster: "Cluster | None"

    def checking(
        self, contest: Contest, progress: Progress, turn: Turn | None = None
    ) -> "Checking":
        local = LocalExecutor(self.pool, turn)
        return Checking(
            contest, local, self.cluster.executor(local) if self.cluster else local, progress
        )


@contextlib.contextmanager
def open_session(
    problems: Sequence[Problem],
    host: Host,
    cache: Cache,
    progress: Progress,
    *,
    jobs: int | None = None,
    cluster: str | None = None,
    fresh: bool = False,
) -> Iterator[Session]:
    """No two runs share a core, however many `jobs` are asked for.

    Raises InputError if a checker does not build. With `fresh`, none is reused.
    """
    state = WorkerState(problems, sum(len(each.puzzles) for each in problems), cache)
    with contextlib.closing(Pool(host, host.cores[:jobs], state)) as pool:
        for caches in state.compiler_caches:
            caches.cores = pool.size
        with pool.worker() as worker:
            state.prepare_checkers(worker.sandbox, fresh=fresh)
        with cluster_at(cluster, state, progress) as opened:
            yield Session(pool, opened)


class Checking(CheckingPass):
    """Of submissions, on one part of the puzzles."""

    def __init__(
        self, contest: Contest, local: LocalExecutor, executor: Executor, progress: Progress
    ) -> None:
        super().__init__(local, progress)
        self._contest, self._executor = contest, executor
        self._problems = {each.id: each for each in contest.problems}
        self._plans: dict[Submission, Plan] = {}

    def judge(
        self, attempts: Collection[Attempt], anew: Collection[Attempt] = ()
    ) -> dict[Attempt, Checked]:
        """Nothing that is stored is reused for those that are in `anew` too."""
        executor = self._executor
        self._read(list(dict.fromkeys(each for each, _ in attempts if each not in self._plans)))
        planned = {(each, id_): self._plans[each].builds[id_] for each, id_ in attempts}
        jobs = {key: plan for key, plan in planned.items() if isinstance(plan, BuildJob)}
        # Another machine returns no program to share out.
        joints = {
            each: joint
            for each, _ in jobs
            if (joint := self._plans[each].joint) and executor.placed(joint) is joint
        }
        self.redo |= {joints[each].key for each, _ in anew if each in joints}
        self.build(joints.values(), executor)
        jobs |= {k: self.from_joint(job, joints[k[0]]) for k, job in jobs.items() if k[0] in joints}
        placed = {key: executor.placed(job) for key, job in jobs.items()}
        self.redo |= {e[key].key for e in (jobs, placed) for key in anew if key in jobs}
        self.build(placed.values(), executor)

        runs = {
            key: run_jobs(job, self._problems[key[1]])
            for key, job in placed.items()
            if not self.builds[job.key].failure
        }
        stops = Stops()
        for (_, id_), each in runs.items():
            if grading := self._problems[id_].grading:
                stops.add(each, partial(skipped, grading))
        self.check(
            (j for each in runs.values() for puzzle in each for j in puzzle), executor, stops
        )
        return {
            key: self._checked(key, jobs[key], self.builds[placed[key].key], runs.get(key, []))
            if isinstance(plan, BuildJob)
            else Checked(self._judgement(key, plan, []), [])
            for key, plan in planned.items()
        }

    def built_here(self, checked: Mapping[Attempt, Checked]) -> dict[Attempt, Checked]:
        """Programs are timed as this machine builds them. Returns those that it cannot."""
        jobs = {key: each.runs[0].build for key, each in checked.items()}
        self.build(jobs.values(), self._local)
        built = ((key, job, self.builds[job.key]) for key, job in jobs.items())
        return {key: self._checked(key, job, each, []) for key, job, each in built if each.failure}

    def _read(self, submissions: Sequence[Submission]) -> None:
        self._progress.begin("Reading", len(submissions))
        for each in submissions:
            with self._local.worker() as worker:
                self._plans[each] = plan_of(each, self._contest, worker)
            self._progress.advance()

    def _checked(
        self, attempt: Attempt, job: BuildJob, build: Build, runs: Sequence[Sequence[RunJob]]
    ) -> Checked:
        plan, id_ = self._plans[attempt[0]], attempt[1]
        judgement = replace(
            self._judgement(attempt, build, runs),
            author=plan.authors[id_],
            language=job.recipe.language.title,
            toolchain=plan.toolchains[id_],
            source=job.source,
            builds=tuple(each.key for each in (job, plan.joint) if each),
        )
        return Checked(judgement, [replace(first, build=job) for first, *_ in runs])

    def _judgement(
        self, attempt: Attempt, build: Build, runs: Sequence[Sequence[RunJob]]
    ) -> Judgement:
        problem = self._problems[attempt[1]]
        if build.failure:
            return Judgement(
                outcomes=(build.failure,) * len(problem.puzzles),
                is_attempt=build.failure.verdict is not Verdict.NOT_ATTEMPTED,
                build_log=build.log,
            )
        outcomes = counted_outcomes(problem, runs, self.outcomes)
        return Judgement(outcomes=tuple(outcomes), build_log=build.log)


def counted_outcomes(
    problem: Problem, jobs: Sequence[Sequence[RunJob]], known: Mapping[Digest, Outcome]
) -> list[Outcome]:
    """One a puzzle. A skipped one is so whether or not it ran, which depends on the moment."""
    method, outcomes = problem.method(), {}
    for position, (puzzle, each) in enumerate(zip(problem.puzzles, jobs, strict=True)):
        if attempts := [known[job.key] for job in each if job.key in known]:
            outcomes[position] = worst_attempt(attempts, problem.puzzle_info(puzzle), method)
    if problem.grading:
        failures = {n: each.verdict for n, each in outcomes.items() if not each.accepted}
        outcomes |= dict.fromkeys(skipped(problem.grading, failures), SKIPPED)
    return [outcomes[position] for position in range(len(jobs))]
