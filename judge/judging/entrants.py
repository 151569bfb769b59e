"""Reading and building the entries."""

from collections.abc import Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from judge.entries.build import build_key
from judge.entries.errors import BuildError
from judge.entries.find import Found
from judge.entries.policy import EntryRules
from judge.entries.program import Program
from judge.entries.read import read_entry
from judge.entries.toolchain import Toolchains
from judge.errors import HostError
from judge.files.tree import Digest
from judge.judging.jobs import BuildFailure, BuildJob, Executor
from judge.judging.progress import Progress
from judge.judging.worker import Worker, judge_error, refusal
from judge.results import Verdict
from judge.sandbox.base import Sandbox
from judge.store.cache import Build, Cache


@dataclass(frozen=True)
class Entrant:
    name: str
    author: str | None
    plan: BuildJob | BuildFailure  # the latter if it cannot even be read


def enrol(
    found: Found,
    rules: EntryRules,
    support: Digest | None,
    toolchains: Toolchains,
    sandbox: Sandbox,
    cache: Cache,
) -> Entrant:
    try:
        entry = read_entry(found, rules)
        recipe = replace(entry.recipe, support=support)
        key = build_key(entry.source.digest, recipe, toolchains, sandbox)
    except BuildError as error:
        return Entrant(found.name, None, refusal(error))
    except HostError as error:
        return Entrant(found.name, None, BuildFailure(judge_error(error)))
    job = BuildJob(key=key, source=cache.put_tree(entry.source), recipe=recipe)
    return Entrant(entry.name, entry.author, job)


def build_all(
    jobs: Sequence[BuildJob], executor: Executor, alone: Worker, cache: Cache, progress: Progress
) -> dict[Digest, Build]:
    """A build that timed out, or that the host failed, is tried again with nothing else running."""
    builds: dict[Digest, Build] = {}

    def keep(job: BuildJob, result: Program | BuildFailure) -> None:
        if isinstance(result, Program):
            build = Build(program=cache.put_tree(result.files), run=result.run, log=result.log)
        else:
            build = Build(failure=result.outcome, log=result.log)
        builds[job.key] = build
        if not _is_ours(result):
            cache.put_build(job.key, job.source, build)
        progress.advance()

    progress.begin("Building", len(jobs))
    doubtful = []
    for job, result in executor.build(jobs):
        if isinstance(result, BuildFailure) and (result.timed_out or _is_ours(result)):
            doubtful.append(job)
        else:
            keep(job, result)
    for job in doubtful:
        keep(job, alone.build(job))
    return builds


def _is_ours(result: Program | BuildFailure) -> bool:
    return isinstance(result, BuildFailure) and result.outcome.verdict is Verdict.JUDGE_ERROR
