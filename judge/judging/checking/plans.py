"""From a submission to the jobs that will judge it."""

from dataclasses import dataclass, field

from msgspec.structs import replace

from judge.building.entry import Entry
from judge.contest.model import Contest, Problem
from judge.entries.errors import BuildError
from judge.errors import HostError
from judge.files.tree import digest_of
from judge.judging.checking.joint_builds import joint_job
from judge.judging.workers.jobs import BuildJob, RunJob
from judge.judging.workers.worker import Worker, judge_error, refusal
from judge.results import Outcome, Verdict
from judge.store.cache import Build
from judge.submissions.answers import NoAnswer, answers_of
from judge.submissions.log import Submission


@dataclass
class Plan:
    """The mappings are by problem."""

    # It is a failed build if there is no answer, or it cannot even be read.
    builds: dict[str, BuildJob | Build] = field(default_factory=dict)
    joint: BuildJob | None = None  # one that may serve for several of them
    authors: dict[str, str | None] = field(default_factory=dict)
    toolchains: dict[str, str] = field(default_factory=dict)


def plan_of(submission: Submission, contest: Contest, worker: Worker) -> Plan:
    plan = Plan()
    for problem, answer in answers_of(submission, contest):
        id_ = problem.id
        if isinstance(answer, NoAnswer):
            reason, warnings = answer
            outcome = Outcome(verdict=Verdict.NOT_ATTEMPTED, reason=reason, warnings=warnings)
            plan.builds[id_] = Build(failure=outcome)
            continue
        if not problem.puzzles:
            plan.builds[id_] = Build()
            continue
        try:
            if not isinstance(answer, Entry):
                raise answer
            job = plan.builds[id_] = build_job(answer, problem, worker)
            language, toolchains = job.recipe.language, worker.state.toolchains[job.recipe.support]
            version = toolchains.get(language, worker.sandbox).version
            plan.authors[id_], plan.toolchains[id_] = answer.author, f"{language.title}: {version}"
        except BuildError as error:
            plan.builds[id_] = refusal(error)
        except HostError as error:
            plan.builds[id_] = Build(failure=judge_error(error))
    plan.joint = joint_job((e for e in plan.builds.values() if isinstance(e, BuildJob)), worker)
    return plan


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
