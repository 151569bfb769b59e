"""What the commands that read a contest have in common."""

from pathlib import Path

import click

from judge.contest.load import load_contest
from judge.contest.model import Contest, Part
from judge.files.printable import printable

puzzles_option = click.option(
    "--puzzles",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="The contest's folder.  [default: ./puzzles, else the built-in contest]",
)
results_option = click.option(
    "--results",
    type=click.Path(path_type=Path),
    default=".judge",
    show_default=True,
    metavar="DIR",
    help="Where builds, verdicts and times are kept.",
)


def open_contest(puzzles: Path | None, *, part: Part) -> Contest:
    contest = load_contest(puzzles, part=part)
    announce(contest)
    return contest


def announce(contest: Contest) -> None:
    """Say on standard error which contest is used, and what is odd about it."""
    source = "built in" if contest.builtin else f"from {printable(str(contest.folder))}"
    click.echo(f"Contest: {contest.settings.title} ({source})", err=True)
    for warning in contest.warnings:
        warn(warning)


def warn(warning: str) -> None:
    click.echo(f"warning: {printable(warning)}", err=True)
