"""`judge verify`: the contest's own files."""

from collections.abc import Sequence
from pathlib import Path

import click

from judge.cli.shared.judging import sandbox_option
from judge.cli.shared.options import announce, puzzles_option, warn
from judge.contest.load import verify_contest
from judge.games.base import Puzzle
from judge.organising.checker_trial import open_check, weaknesses
from judge.report.wording import number
from judge.scoring.scores import total


@click.command("verify")
@puzzles_option
@sandbox_option
def command(puzzles: Path | None, sandbox: str) -> None:
    """Report every fault in a contest's files.

    Checks contest.yaml, the secret puzzles, the samples and each stated par, and that no sample
    gives a secret puzzle away. A contest's own checker is built, and tried on broken outputs.
    Exits with 2 if there is a fault.
    """
    contest, samples = verify_contest(puzzles)
    announce(contest)
    everything = (*contest.puzzles, *samples)
    if contest.checker:
        with open_check(contest, sandbox) as check:
            for weakness in weaknesses(check, everything):
                warn(weakness)
        best = "lowest" if contest.game.objective == "min" else "highest"
        click.echo(f"Checker: {contest.checker.recipe.language.title}; the {best} total wins")
    width = max(len(puzzle.id) for puzzle in everything)
    with_par = contest.game.scored and any(puzzle.par is not None for puzzle in everything)
    _list("Secret puzzles", contest.puzzles, width, with_par)
    _list("Samples", samples, width, with_par)
    click.echo("No faults.")


def _list(heading: str, puzzles: Sequence[Puzzle], width: int, with_par: bool) -> None:
    pars = [puzzle.par for puzzle in puzzles if with_par and puzzle.par is not None]
    summed = f", total par {number(total(pars))}" if pars and len(pars) == len(puzzles) else ""
    click.echo(f"{heading}: {len(puzzles)}{summed}")
    for puzzle in puzzles:
        par = f"par {number(puzzle.par):>3}  " * with_par
        click.echo(f"  {puzzle.id:<{width}}  {par}{puzzle.title}")
