"""From the entries on disk to the jobs that will judge them."""

from dataclasses import dataclass

from msgspec.structs import replace

from judge.building.entry import read_entry
from judge.contest.model import Contest
from judge.entries.errors import BuildError
from judge.entries.listing import FoundEntry
from judge.errors import HostError
from judge.files.code import code_digest
from judge.files.tree import digest_of
from judge.judging.workers.jobs import BuildJob, RunJob
from judge.judging.workers.worker import Worker, judge_error, refusal
from judge.store.cache import Build

_WHAT_DECIDES = "sandbox/launcher/*.[ch]", "judging/workers/*.py"


@dataclass(frozen=True)
class PlannedEntry:
    name: str
    author: str | None
    plan: BuildJob | Build  # a failed build, if the entry cannot even be read


def plan_entry(found: FoundEntry, contest: Contest, worker: Worker) -> PlannedEntry:
    state = worker.state
    try:
        entry = read_entry(found, contest.rules)
        recipe = replace(entry.recipe, support=contest.support and contest.support.digest)
        key = worker.key_of(entry.source.digest, recipe)
    except BuildError as error:
        return PlannedEntry(found.name, None, refusal(error))
    except HostError as error:
        return PlannedEntry(found.name, None, Build(failure=judge_error(error)))
    job = BuildJob(key=key, source=state.cache.put_tree(entry.source), recipe=recipe)
    return PlannedEntry(entry.name, entry.author, job)


def run_jobs(build: BuildJob, contest: Contest) -> list[RunJob]:
    """One a puzzle."""
    limits, require_exit_zero = (
        contest.settings.limits.sandbox(),
        contest.settings.require_exit_zero,
    )
    common = digest_of(build.key, limits, require_exit_zero, code_digest(*_WHAT_DECIDES))
    return [
        RunJob(
            key=digest_of(common, puzzle.key),
            build=build,
            puzzle=puzzle.key,
            limits=limits,
            require_exit_zero=require_exit_zero,
        )
        for puzzle in contest.puzzles
    ]
