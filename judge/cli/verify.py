"""`judge verify`: the contest's own files."""

from collections.abc import Sequence
from pathlib import Path
from textwrap import fill

import click

from judge.cli.shared.judging import sandbox_option
from judge.cli.shared.options import announce, puzzles_option, warn
from judge.contest.load import verify_contest
from judge.contest.model import Contest, Problem
from judge.games.base import Puzzle
from judge.organising.checker_trial import open_check, weaknesses
from judge.report.scoring_words import how_scored
from judge.report.wording import number
from judge.scoring.numbers import total

_HEADINGS = ("Secret puzzles", "Samples", "Provisional puzzles")
_LISTED = 50


@click.command("verify")
@puzzles_option
@sandbox_option
def command(puzzles: Path | None, sandbox: str) -> None:
    """Report every fault in a contest's files.

    Checks contest.yaml, all the puzzles and each stated par, and that no sample or provisional
    puzzle gives a secret one away. A contest's own checker is built, and tried on broken outputs.
    Exits with 2 if there is a fault.
    """
    verified = verify_contest(puzzles)
    announce(verified.secret)
    with open_check(verified.secret, sandbox) as check:
        for secret, *others in zip(*(each.problems for each in verified), strict=True):
            everything = [puzzle for each in (secret, *others) for puzzle in each.puzzles]
            for weakness in weaknesses(check, secret, everything) if secret.checker else ():
                warn(weakness)
            _describe(secret, verified.secret)
            width = max(len(puzzle.id) for puzzle in everything)
            with_par = secret.game.scored and any(each.par is not None for each in everything)
            for heading, problem in zip(_HEADINGS, (secret, *others), strict=True):
                if problem.puzzles or heading == "Samples":
                    _list(heading, problem.puzzles, width, with_par)
    click.echo("No faults.")


def _describe(problem: Problem, contest: Contest) -> None:
    if problem.id:
        click.echo(f"Problem {problem.id}: {problem.game.name}")
    is_totalled = problem.settings.scoring == "total"
    if problem.checker:
        best = "lowest" if problem.game.objective == "min" else "highest"
        wins = f"; the {best} total wins" * is_totalled
        click.echo(f"Checker: {problem.checker.recipe.language.title}{wins}")
    if not is_totalled:
        click.echo(fill(how_scored(problem.method(), problem.info(), contest.puzzle_infos()), 80))


def _list(heading: str, puzzles: Sequence[Puzzle], width: int, with_par: bool) -> None:
    pars = [puzzle.par for puzzle in puzzles if with_par and puzzle.par is not None]
    summed = f", total par {number(total(pars))}" if pars and len(pars) == len(puzzles) else ""
    click.echo(f"{heading}: {len(puzzles)}{summed}")
    for puzzle in puzzles[:_LISTED]:
        par = f"par {number(puzzle.par):>3}  " * with_par
        title = "" if puzzle.title == puzzle.id else puzzle.title
        click.echo(f"  {puzzle.id:<{width}}  {par}{title}".rstrip())
    if rest := puzzles[_LISTED:]:
        click.echo(f"  and {len(rest)} more")
