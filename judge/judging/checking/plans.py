"""From the entries on disk to the jobs that will judge them."""

from dataclasses import dataclass

from msgspec.structs import replace

from judge.building.entry import read_entry
from judge.contest.model import Contest
from judge.entries.errors import BuildError
from judge.entries.listing import FoundEntry
from judge.entries.sent import sent_digest
from judge.errors import HostError
from judge.files.tree import Digest, digest_of
from judge.judging.workers.jobs import BuildJob, RunJob
from judge.judging.workers.worker import Worker, judge_error, refusal
from judge.store.cache import Build


@dataclass(frozen=True)
class PlannedEntry:
    name: str
    author: str | None
    sent: Digest
    plan: BuildJob | Build  # a failed build, if the entry cannot even be read


def plan_entry(found: FoundEntry, contest: Contest, worker: Worker) -> PlannedEntry:
    sent = sent_digest(found.path)  # first, so that an edit made meanwhile counts as a later one
    try:
        entry = read_entry(found, contest.rules)
        recipe = replace(entry.recipe, support=contest.support and contest.support.digest)
        key = worker.key_of(entry.source.digest, recipe)
    except BuildError as error:
        return PlannedEntry(found.name, None, sent, refusal(error))
    except HostError as error:
        return PlannedEntry(found.name, None, sent, Build(failure=judge_error(error)))
    job = BuildJob(key=key, source=worker.state.cache.put_tree(entry.source), recipe=recipe)
    return PlannedEntry(entry.name, entry.author, sent, job)


def run_jobs(build: BuildJob, contest: Contest) -> list[list[RunJob]]:
    """For each puzzle, one for each attempt. The build's key brings in the judge's own code."""
    settings = contest.settings
    limits, require_exit_zero = settings.limits.sandbox(), settings.require_exit_zero
    rules = contest.game.verdict_settings(), contest.checker and contest.checker.key
    common = digest_of(build.key, limits, require_exit_zero, contest.game.name, rules)
    return [
        [
            RunJob(
                key=digest_of(common, puzzle.digest, attempt),
                build=build,
                puzzle=puzzle.digest,
                limits=limits,
                require_exit_zero=require_exit_zero,
            )
            for attempt in range(settings.attempts)
        ]
        for puzzle in contest.puzzles
    ]
