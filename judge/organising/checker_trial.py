"""A contest's checker at work outside a run: for `judge verify` and `judge audit`."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TypeAlias

from judge.building.toolchains import Toolchains
from judge.contest.model import Contest
from judge.games.base import Accepted, Puzzle, Referral, Rejected
from judge.judging.workers.output_checker import CheckerError, OutputChecker
from judge.sandbox.host import open_host

Check: TypeAlias = Callable[[Puzzle, bytes], Accepted | Rejected]

_POOR_OUTPUTS = {"an empty output": b"", "a garbled output": b"?! -0x \xff\x00\n"}


@contextmanager
def open_check(contest: Contest, level: str, hidden: Iterable[Path] = ()) -> Iterator[Check]:
    """Only a contest with a checker of its own needs a host that has a sandbox."""
    if contest.checker is None:
        yield partial(_by_the_game, contest)
        return
    output_checker = OutputChecker(contest.game, contest.checker, Toolchains())
    secrets = [path.resolve() for path in (contest.folder, *hidden)]
    with open_host(level, hidden=secrets) as host, host.sandbox() as sandbox:
        output_checker.prepare(sandbox)
        yield partial(output_checker.check, sandbox=sandbox)


def weaknesses(check: Check, puzzles: Sequence[Puzzle]) -> Iterator[str]:
    """What a checker does wrong with the outputs of broken entries, each on its first puzzle."""
    for what, output in _POOR_OUTPUTS.items():
        for puzzle in puzzles:
            try:
                if isinstance(verdict := check(puzzle, output), Accepted):
                    yield f"the checker accepts {what} on {puzzle.id}, with score {verdict.score}"
                    break
            except CheckerError as error:
                said = f" ({error.note.splitlines()[-1].strip()})" if error.note else ""
                yield (
                    f"on {what} for {puzzle.id}, {error.problem}{said}; "
                    "an entry that prints such a thing would be left unjudged"
                )
                break


def _by_the_game(contest: Contest, puzzle: Puzzle, output: bytes) -> Accepted | Rejected:
    verdict = contest.game.check(puzzle, output)
    assert not isinstance(verdict, Referral), "a game that refers outputs requires a checker"
    return verdict
