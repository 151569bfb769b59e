"""A contest's checkers at work outside a run: for `judge verify` and `judge audit`."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias

from judge.building.toolchains import Toolchains
from judge.contest.model import Contest, Problem
from judge.games.base import Accepted, CheckRequest, Puzzle, Rejected
from judge.judging.workers.checker import CheckerError, OutputChecker
from judge.sandbox.host import open_host

Check: TypeAlias = Callable[[Problem, Puzzle, bytes], Accepted | Rejected]

_POOR_OUTPUTS = {"an empty output": b"", "a garbled output": b"?! -0x \xff\x00\n"}
_PUZZLES_TRIED = 50


@contextmanager
def open_check(contest: Contest, level: str, hidden: Iterable[Path] = ()) -> Iterator[Check]:
    """Only a contest with a checker of its own needs a host that has a sandbox."""
    if not any(problem.checkers for problem in contest.problems):
        yield _by_the_game
        return
    toolchains = Toolchains()
    checkers = {p.id: OutputChecker(p, toolchains) for p in contest.problems}
    secrets = [path.resolve() for path in (contest.folder, *hidden)]
    with open_host(level, hidden=secrets) as host, host.sandbox() as sandbox:
        for checker in checkers.values():
            checker.prepare(sandbox)
        yield lambda problem, puzzle, output: checkers[problem.id].check(puzzle, output, sandbox)


def weaknesses(check: Check, problem: Problem, puzzles: Sequence[Puzzle]) -> Iterator[str]:
    """What a checker does wrong with the outputs of broken entries, each on its first puzzle."""
    for what, output in _POOR_OUTPUTS.items():
        for puzzle in puzzles[:: 1 + (len(puzzles) - 1) // _PUZZLES_TRIED]:
            id_ = problem.within(puzzle.id)
            try:
                if isinstance(verdict := check(problem, puzzle, output), Accepted):
                    yield f"the checker accepts {what} on {id_}, with score {verdict.score}"
                    break
            except CheckerError as error:
                said = f" ({error.note.splitlines()[-1].strip()})" if error.note else ""
                yield (
                    f"on {what} for {id_}, {error.problem}{said}; "
                    "an entry that prints such a thing would be left unjudged"
                )
                break


def _by_the_game(problem: Problem, puzzle: Puzzle, output: bytes) -> Accepted | Rejected:
    verdict = problem.game.check(puzzle, output)
    assert not isinstance(verdict, CheckRequest), "a game that refers outputs requires a checker"
    return verdict
