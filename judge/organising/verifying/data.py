"""Trying a package's validators on its test data."""

import dataclasses
from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple, TypeAlias

from judge.contest.findings import Findings
from judge.contest.model import Package
from judge.contest.package.data import DataCase, DataReader, fault_at
from judge.contest.package.game import puzzle_of
from judge.contest.package.languages import IN_PYTHON_2, leaves_python_open, shows_python_2
from judge.contest.package.programs import Programs, UnknownLanguageError, is_checktestdata
from judge.errors import Fault, HostError, InputError, did_you_mean
from judge.files.blob import Blob
from judge.files.printable import printable
from judge.files.tree import File
from judge.games.base import STDIN, Accepted, Credit
from judge.judging.progress import Progress
from judge.judging.workers.checker import ACCEPT, CheckerError, CheckerProgram
from judge.judging.workers.worker import Worker
from judge.organising.checkers import weaknesses
from judge.organising.verifying.jury_runs import JuryRuns
from judge.sandbox.command import failure_of, first_line, log_of

_FOLDERS = ("input_validators", "input_format_validators")
_OUTPUT_PARTS = ("valid_output", "invalid_output")
_RUNS_A_COPY = 20


class _Input(NamedTuple):
    """All that an input validator is given."""

    content: Blob
    args: tuple[str, ...]
    files: tuple[tuple[str, Blob], ...]


_Job: TypeAlias = tuple[CheckerProgram, Sequence[_Input]]


def check_test_data(runs: JuryRuns, findings: Findings, progress: Progress) -> None:
    package, files = runs.problem.package, runs.problem.package.files
    reader = DataReader(files, package.metadata, findings)
    examples = list(reader.top(*_OUTPUT_PARTS).cases())
    invalid = list(reader.top("invalid_input", with_answers=False).cases())
    programs = Programs(files, package.metadata)
    paths = [path for folder in _FOLDERS for path in programs.paths_in(folder)]
    validators, is_complete = _input_validators(runs, programs, paths, findings)
    valid = [*package.data.cases(), *examples]
    findings.refuse_some(list(dict.fromkeys(_misnamed(paths, [*valid, *invalid]))), "files")
    refusals = _refusals(runs, validators, [*valid, *invalid], progress)
    faults = [
        files.fault(f"data/{case.name}.in", refusals[case.name], "mend it, or the validator")
        for case in valid
        if case.name in refusals
    ]
    faults += (
        files.fault(f"data/{case.name}.in", "no input validator rejects it", "make one do so")
        for case in invalid
        if is_complete and case.name not in refusals
    )
    if not runs.problem.has_interaction:
        faults += _output_faults(runs, package, examples, findings)
    findings.refuse_some(faults, "test cases")


def _misnamed(validators: Sequence[str], cases: Sequence[DataCase]) -> Iterator[Fault]:
    """The one that was meant would run without its arguments."""
    known = {name for each in map(PurePosixPath, validators) for name in (each.stem, each.name)}
    for case in cases:
        for name in (each for each in case.arguments("input") if each and each not in known):
            problem = printable(f"there is no input validator '{name[:60]}'")
            remedy = did_you_mean(name, known, "name one of those in input_validators")
            yield fault_at(case.stated, "input_validator_args", problem, remedy)


def _input_validators(
    runs: JuryRuns, programs: Programs, paths: Sequence[str], findings: Findings
) -> tuple[list[CheckerProgram], bool]:
    """Those that can run here, built, and whether that is all of them."""
    package, worker = runs.problem.package, runs.worker
    files, usable, is_complete = package.files, [], True
    for name in paths:
        validator = None
        try:
            if validator := programs.validator(name):
                program = CheckerProgram(validator, worker.state.toolchains[None])
                program.prepare(worker.sandbox)
                usable.append(program)
            continue
        except InputError as error:
            is_open = (
                package.metadata.is_legacy and validator and leaves_python_open(validator.files)
            )
            if is_open and shows_python_2(str(error)):
                findings.warnings.append(f"{files.place(name)} is not tried: {IN_PYTHON_2}")
            else:
                findings.faults += error.faults
        except UnknownLanguageError as error:
            findings.warnings.append(f"{files.place(name)} is not tried: this judge has no {error}")
        except HostError as error:
            findings.warnings.append(f"{files.place(name)} is not tried: {error.problem}")
        is_complete = False
    if is_complete and not usable:
        findings.warnings.append(f"{files.path} has no input validator")
    return usable, is_complete


def _refusals(
    runs: JuryRuns,
    validators: Sequence[CheckerProgram],
    cases: Sequence[DataCase],
    progress: Progress,
) -> dict[str, str]:
    """By test case, why the first validator that rejects its input does so."""
    inputs = {each: {case.name: _input_of(case, each) for case in cases} for each in validators}
    jobs: list[_Job] = []
    for validator, by_case in inputs.items():
        distinct = list(dict.fromkeys(by_case.values()))
        plain = [each for each in distinct if not each.files]
        starts = range(0, len(plain), _RUNS_A_COPY)
        jobs += ((validator, plain[start : start + _RUNS_A_COPY]) for start in starts)
        jobs += ((validator, [each]) for each in distinct if each.files)
    progress.begin("Validating", len(jobs))
    said: dict[CheckerProgram, dict[_Input, str]] = {each: {} for each in validators}
    for (validator, _), refused in runs.executor.map(_validate, jobs):
        said[validator] |= refused
        progress.advance()
    return {
        name: said[validator][each]
        for validator in reversed(validators)
        for name, each in inputs[validator].items()
        if each in said[validator]
    }


def _input_of(case: DataCase, validator: CheckerProgram) -> _Input:
    checker, stated = validator.checker, case.arguments("input")
    file_name = checker.path.rpartition("/")[2]
    own = next((stated[key] for key in (None, checker.name, file_name) if key in stated), ())
    args = () if is_checktestdata(file_name) else (*own, *case.args)
    return _Input(case.input, args, tuple(case.files.items()))


def _validate(worker: Worker, job: _Job) -> Mapping[_Input, str]:
    """All of a job's inputs have the same files."""
    (validator, inputs), sandbox, refused = job, worker.sandbox, {}
    beside = {name: File(blob.read()) for name, blob in inputs[0].files}
    with validator.staged(sandbox, beside) as start:
        for each in inputs:
            argv, stdin = (*start.argv, *each.args), f"{{puzzle}}/{STDIN}"
            folder = worker.puzzle_folders.of({STDIN: each.content})
            facts = sandbox.run(dataclasses.replace(start, argv=argv, puzzle=folder, stdin=stdin))
            if facts.exceeded or facts.exit_status != ACCEPT:
                how = failure_of(facts, start.limits) or "exited with status 0"
                log = log_of(facts).strip()
                said = first_line(log.rpartition("\n")[2] if "Traceback (" in log else log)
                name = validator.checker.path.rpartition("/")[2]
                refused[each] = f"the input validator {name} {how}" + f" ({said})" * bool(said)
    return refused


def _output_faults(
    runs: JuryRuns, package: Package, examples: Sequence[DataCase], findings: Findings
) -> Iterator[Fault]:
    problem, sandbox, files = runs.problem, runs.worker.sandbox, package.files
    checker = runs.worker.state.output_checkers[problem.id]
    if problem.checkers:
        findings.warnings += weaknesses(
            lambda _, puzzle, output: checker.check(puzzle, output, sandbox),
            problem,
            problem.puzzles,
        )
    samples = [case for case in package.data.cases() if case.name.startswith("sample/")]
    for case in (*samples, *examples):
        name, must_pass = f"{case.name}.out", not case.name.startswith("invalid_output/")
        if case in samples and not files.is_file(f"data/{name}"):
            if files.is_file(f"data/{case.name}.ans.statement"):
                continue  # so its answer is not what entrants are shown
            name = f"{case.name}.ans"
        try:
            output = files.blob(f"data/{name}").read()
            found = checker.check(
                puzzle_of(case, Credit("ignored"), package.metadata, problem.checkers),
                output,
                sandbox,
            )
        except InputError as error:
            yield from error.faults
        except CheckerError as error:
            yield files.fault(f"data/{name}", f"on this, {error.problem}", "mend that")
        else:
            if isinstance(found, Accepted) != must_pass:
                trouble = f"the output validator {'rejects' if must_pass else 'accepts'} it"
                fault = files.fault(f"data/{name}", trouble, "mend it, or the validator")
                if package.metadata.is_legacy and name.endswith(".ans"):
                    findings.warnings.append(str(fault))  # there an answer need be no output
                else:
                    yield fault
