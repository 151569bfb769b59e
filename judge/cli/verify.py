"""`judge verify`: the contest's own files."""

from collections.abc import Sequence
from pathlib import Path

import click

from judge.cli.options import announce, puzzles_option
from judge.contest.load import verify_contest
from judge.games.base import Puzzle


@click.command("verify")
@puzzles_option
def command(puzzles: Path | None) -> None:
    """Report every fault in a contest's files.

    Checks contest.yaml, the secret puzzles, the samples and each stated par, and that no sample
    gives a secret puzzle away. Exits with 2 if there is a fault.
    """
    contest, samples = verify_contest(puzzles)
    announce(contest)
    width = max(len(puzzle.id) for puzzle in (*contest.puzzles, *samples))
    _list("Secret puzzles", contest.puzzles, width)
    _list("Samples", samples, width)
    click.echo("No faults.")


def _list(heading: str, puzzles: Sequence[Puzzle], width: int) -> None:
    pars = [puzzle.par for puzzle in puzzles if puzzle.par is not None]
    total = f", total par {sum(pars)}" if pars and len(pars) == len(puzzles) else ""
    click.echo(f"{heading}: {len(puzzles)}{total}")
    for puzzle in puzzles:
        par = "-" if puzzle.par is None else puzzle.par
        click.echo(f"  {puzzle.id:<{width}}  par {par:>3}  {puzzle.title}")
