"""Does one job at a time in one sandbox, and keeps the host's faults apart from an entrant's."""

import hashlib
import signal
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from judge.building.build import build, build_key, launch
from judge.building.program import Launch, Recipe
from judge.entries.errors import BuildError
from judge.errors import HostError
from judge.files.printable import printable
from judge.files.tree import Digest, Tree
from judge.games.base import Accepted, Puzzle, Rejected
from judge.judging.workers.displays import shortened
from judge.judging.workers.folders import PuzzleFolders, WorkFolders
from judge.judging.workers.host_faults import rule_out_failed_start, rule_out_short_limits
from judge.judging.workers.interaction import Interaction
from judge.judging.workers.jobs import BuildJob, RunJob, RunResult
from judge.judging.workers.state import WorkerState
from judge.judging.workers.verdicts import code_of, doubted_if_stalled, outcome_of
from judge.results import Outcome, Verdict
from judge.sandbox.base import Level, Sandbox
from judge.sandbox.command import Command, Facts, Limit, Limits
from judge.sandbox.workspace import new_path, remove_tree
from judge.store.cache import Build

_LANDLOCK_HINT = "at `landlock`, writing to /tmp fails (use $TMPDIR), as does setpgid"
_KEPT = 256  # assessments, and commands


class Worker:
    def __init__(self, sandbox: Sandbox, state: WorkerState) -> None:
        self.sandbox = sandbox
        self.state = state
        self.puzzle_folders = PuzzleFolders(sandbox.workspace, state.kept_folders)
        self._support_folders: dict[Digest, Path] = {}
        self._last_program: tuple[Digest, Path] | None = None
        self._launches: dict[tuple[Digest, Limits], Launch] = {}
        self._work_folders: dict[Digest, WorkFolders] = {}
        self._commands: dict[tuple[Digest, Path, Path], Command] = {}
        self._assessments: dict[tuple[str, Digest, str], Accepted | Rejected] = {}

    def key_of(self, source: Digest, recipe: Recipe) -> Digest:
        """Of all that decides a build on this host. Raises HostError if a tool is missing."""
        return build_key(source, recipe, self.state.toolchains[recipe.support], self.sandbox)

    def build(self, job: BuildJob) -> Build:
        state, recipe = self.state, job.recipe
        source, support = state.tree(job.source), self._support(recipe)
        try:
            try:
                program = build(
                    source, recipe, state.toolchains[recipe.support], self.sandbox, support
                )
            except BuildError as error:
                host_faults = state.host_faults[recipe.support]
                host_faults.rule_out(recipe.language, recipe.limits, self.sandbox, error)
                return refusal(error)
        except HostError as error:
            return Build(failure=judge_error(error))
        files = state.cache.put_tree(program.files)
        built = state.programs[job.key] = Build(program=files, run=program.run, log=program.log)
        return built

    def stage(self, job: BuildJob, old: Path | None = None) -> Path:
        """A new copy of a program that is on this host, in the folder of the `old` one if given."""
        built, recipe = self.state.programs[job.key], job.recipe
        assert built.program is not None and built.run is not None
        program = partial(self.state.tree, built.program)
        files = program()
        if job.key not in self._work_folders:
            support = self.state.tree(recipe.support).files if recipe.support else ()
            self._work_folders[job.key] = WorkFolders(program, built.run, recipe.languages, support)
        if old is None:
            return self._copy(files)
        files.write_anew(old)
        return old

    def run(
        self,
        job: RunJob,
        copy: Path | None = None,
        *,
        checked: Outcome | None = None,
        puzzle: Puzzle | None = None,
    ) -> RunResult:
        """A timed run has its own `copy`, and knows what the entry gave when it was `checked`.

        `puzzle` is needed only if it came with the job.
        """
        puzzle, recipe = puzzle or self.state.puzzles[job.problem, job.puzzle], job.build.recipe
        built = self.state.programs.get(job.build.key) or self.build(job.build)
        if built.failure is not None:
            return RunResult(built.failure)
        folder = copy or self._staged(job.build)
        try:
            command = self._command(job, puzzle, built, folder)
            facts, outcome = self._judged(job, puzzle, command, checked)
            if not outcome.accepted and not outcome.display:
                host_faults = self.state.host_faults[recipe.support]
                host_faults.rule_out(recipe.language, job.limits, self.sandbox, facts)
            elif not outcome.accepted:  # it got as far as an answer, so its language works
                rule_out_short_limits(job.limits, self.sandbox, facts)
        except HostError as error:
            return RunResult(judge_error(error))
        if outcome.verdict is Verdict.CRASH and self.sandbox.level is Level.LANDLOCK:
            outcome = replace(outcome, warnings=(*outcome.warnings, _LANDLOCK_HINT))
        if facts.exceeded:
            return RunResult(outcome)
        return RunResult(outcome, facts.stdout, killed=facts.signal == signal.SIGKILL)

    def _judged(
        self, job: RunJob, puzzle: Puzzle, command: Command, checked: Outcome | None
    ) -> tuple[Facts, Outcome]:
        problem, exit_zero = self.state.problems[job.problem], job.require_exit_zero
        if problem.has_interaction:
            checker, talks = self.state.output_checkers[job.problem], problem.settings.interactive
            interaction = Interaction(checker, puzzle, self.sandbox, talks, exit_zero)
            facts, outcome = interaction.run(command)
            return replace(facts, stdout=b""), outcome  # no one output is its answer
        rule_out_failed_start(facts := self.sandbox.run(command))
        check = partial(self._check, job, puzzle, checked)
        return facts, outcome_of(facts, job.limits, check, require_exit_zero=exit_zero)

    def _check(
        self, job: RunJob, puzzle: Puzzle, checked: Outcome | None, output: bytes
    ) -> Accepted | Rejected:
        """An output that is repeated byte for byte need not be judged again."""
        sha256 = hashlib.sha256(output).hexdigest()
        if checked and checked.score is not None and checked.answer == sha256:
            share, is_points = checked.share, checked.score_is_points
            return Accepted(checked.score, (), share=share, score_is_points=is_points)
        if (key := (job.problem, job.puzzle, sha256)) not in self._assessments:
            found = self.state.output_checkers[job.problem].check(puzzle, output, self.sandbox)
            if len(self._assessments) == _KEPT:
                del self._assessments[next(iter(self._assessments))]
            display = shortened(found.display, self.state.puzzle_count)
            self._assessments[key] = replace(found, display=display)
        return self._assessments[key]

    def _command(self, job: RunJob, puzzle: Puzzle, built: Build, folder: Path) -> Command:
        """Close rivals repeat a few commands thousands of times, so those are kept."""
        puzzle_folder = self.puzzle_folders.of(puzzle.staged)
        if command := self._commands.get(key := (job.key, folder, puzzle_folder)):
            return command
        if len(self._commands) == _KEPT:
            self._commands.clear()
        recipe = job.build.recipe
        if (program := (job.build.key, job.limits)) not in self._launches:
            assert built.run is not None
            tools = self.state.toolchains[recipe.support]
            self._launches[program] = launch(built.run, recipe, tools, self.sandbox, job.limits)
        start = self._launches[program]
        game = self.state.problems[job.problem].game
        command = self._commands[key] = Command(
            argv=(*start.argv, *puzzle.args),
            limits=job.limits,
            entry=folder,
            puzzle=puzzle_folder,
            stdin=puzzle.stdin and f"{{puzzle}}/{puzzle.stdin}",
            support=self._support(recipe),
            env={"ONLINE_JUDGE": "true", **start.env, **recipe.support_env()},
            view=start.view,
            work=self._work_folders[job.build.key].of(puzzle, game),
        )
        return command

    def _copy(self, files: Tree) -> Path:
        """All copies are made in this one way, since the way changes a program's speed."""
        folder = new_path(self.sandbox.workspace)
        files.write(folder)
        return folder

    def _support(self, recipe: Recipe) -> Path | None:
        if recipe.support is None:
            return None
        if recipe.support not in self._support_folders:
            self._support_folders[recipe.support] = self._copy(self.state.tree(recipe.support))
        return self._support_folders[recipe.support]

    def _staged(self, job: BuildJob) -> Path:
        if self._last_program is None or self._last_program[0] != job.key:
            if self._last_program:
                remove_tree(self._last_program[1])
            self._last_program = job.key, self.stage(job)
        return self._last_program[1]


def refusal(error: BuildError) -> Build:
    outcome = Outcome(verdict=Verdict.BUILD_FAILED, reason=error.reason)
    if error.facts is None:
        unsettled = (error.problem, error.settled_by) if error.settled_by else None
        return Build(failure=outcome, log=error.log, unsettled=unsettled)
    outcome = replace(outcome, code=code_of(error.facts))
    timed_out = error.facts.exceeded in (Limit.CPU, Limit.WALL)
    return Build(
        failure=doubted_if_stalled(outcome, error.facts), log=error.log, timed_out=timed_out
    )


def judge_error(error: HostError) -> Outcome:
    return Outcome(verdict=Verdict.JUDGE_ERROR, reason=printable(str(error)))
