"""`model_answer`: the organiser's own program, which checks the cases' answers or writes them."""

import dataclasses
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from judge.building.entry import read_entry
from judge.contest.folder import PART_FOLDERS
from judge.contest.model import Contest, Problem
from judge.contest.package.submissions import rules_for_the_jury
from judge.entries.errors import BuildError
from judge.entries.listing import found_at
from judge.errors import Fault, HostError, InputError
from judge.files.durable import write_whole
from judge.games.base import Puzzle
from judge.games.custom.puzzles import CustomPuzzle
from judge.judging.checking.plans import build_job, run_jobs
from judge.judging.progress import Progress
from judge.judging.session import open_session
from judge.judging.workers.jobs import BuildJob
from judge.judging.workers.pool import LocalExecutor
from judge.judging.workers.worker import refusal
from judge.results import Outcome, Part, Verdict
from judge.sandbox.host import Host
from judge.store.cache import Build
from judge.store.database import open_store

_LOG_LINES = 20


class ModelRun(NamedTuple):
    model: Path
    name: str  # of the puzzle, with its part unless that is the secret one
    puzzle: Puzzle
    outcome: Outcome
    output: bytes

    @property
    def answer_file(self) -> Path | None:
        """If its output could go there."""
        name = self.puzzle.answer_file if isinstance(self.puzzle, CustomPuzzle) else None
        has_ended_well = self.outcome.verdict in (Verdict.ACCEPTED, Verdict.WRONG_ANSWER)
        return Path(name) if name and has_ended_well else None


def modelled(contests: Sequence[Contest]) -> Iterator[dict[Part, Problem]]:
    """Each problem that has a model answer, in each of these parts of one contest."""
    for problems in zip(*(each.problems for each in contests), strict=True):
        if problems[0].settings.model_answer:
            yield {each.part: problem for each, problem in zip(contests, problems, strict=True)}


def run_model(parts: Mapping[Part, Problem], host: Host, progress: Progress) -> list[ModelRun]:
    """On one problem's puzzles of all these parts. Raises InputError if it does not build."""
    names = [
        f"{PART_FOLDERS[part]}/{p.id}".lstrip("/") for part in parts for p in parts[part].puzzles
    ]
    puzzles = tuple(puzzle for each in parts.values() for puzzle in each.puzzles)
    first_part = next(iter(parts.values()))
    settings = replace(first_part.settings, require_exit_zero=True)  # or half an output could pass
    problem = dataclasses.replace(first_part, puzzles=puzzles, settings=settings)
    model = problem.folder / (settings.model_answer or "")
    with (
        open_store(None) as store,
        open_session([problem], host, store.cache, progress) as session,
    ):
        executor = LocalExecutor(session.pool)
        jobs = [first for first, *_ in run_jobs(_built(model, problem, executor), problem)]
        progress.begin("Running the model answer", len(jobs))
        results = {}
        for job, result in executor.run(jobs, lambda _: True):
            results[job.key] = result
            progress.advance()
    return [
        ModelRun(model, name, puzzle, results[job.key].outcome, results[job.key].output)
        for name, puzzle, job in zip(names, puzzles, jobs, strict=True)
    ]


def write_answers(runs: Iterable[ModelRun], *, replacing: bool) -> list[ModelRun]:
    """Returns those whose output it wrote. An answer that is there stays, unless `replacing`."""
    written = []
    for run in runs:
        path = run.answer_file
        if path and (not path.exists() or (replacing and path.read_bytes() != run.output)):
            write_whole(path, run.output, 0o644)
            written.append(run)
    return written


def model_faults(runs: Iterable[ModelRun]) -> Iterator[Fault]:
    """Raises HostError if a run could not be judged."""
    for run in (each for each in runs if not each.outcome.accepted):
        outcome = run.outcome
        if not outcome.is_final and outcome.doubt != "checker":
            raise HostError(f"the model answer was not judged: {outcome.reason}", "try again")
        said = (outcome.reason, *outcome.note.splitlines()[:1], *outcome.stderr.splitlines()[-1:])
        details = "; ".join(filter(None, said))[:300]
        if path := run.answer_file:
            problem = f"the model answer prints something else ({details})"
            remedy = "mend the model answer, or take its output with `judge answers --replace`"
            yield Fault(path, None, problem, remedy)
        else:
            problem = f"fails on {run.name} ({details})"
            yield Fault(run.model, None, problem, "mend it, or that input")


def _built(model: Path, problem: Problem, executor: LocalExecutor) -> BuildJob:
    if not model.exists():
        raise InputError(Fault(model, None, "there is no such model answer", "mend model_answer"))
    rules = rules_for_the_jury(problem.rules)
    try:
        with executor.worker() as worker:
            job = build_job(read_entry(found_at(model, rules), rules), problem, worker)
    except BuildError as error:
        raise _failure(model, refusal(error)) from None
    if (build := executor.build_one(job)).failure:
        raise _failure(model, build)
    return job


def _failure(model: Path, build: Build) -> InputError | HostError:
    assert build.failure is not None
    if not build.is_final:
        return HostError(f"the model answer was not built: {build.failure.reason}", "try again")
    remedy = "\n  ".join(("mend it", *build.log.splitlines()[:_LOG_LINES]))
    return InputError(Fault(model, None, build.failure.reason, remedy))
