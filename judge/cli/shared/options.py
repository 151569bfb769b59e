"""The options and announcements that commands have in common."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar
from urllib.parse import urlsplit

import click

from judge.contest.home import RESULTS
from judge.contest.load import load_contest
from judge.contest.model import Contest
from judge.files.printable import printable
from judge.results import Part

_Command = TypeVar("_Command", bound=Callable[..., None])

puzzles_option = click.option(
    "--puzzles",
    type=click.Path(path_type=Path),
    metavar="PATH",
    help="The contest's folder, or a package.  [default: the nearest, else the built-in one]",
)
results_option = click.option(
    "--results",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="Where builds, verdicts and times are kept.  [default: .judge, beside the puzzles]",
)
json_option = click.option("--json", "wants_json", is_flag=True, help="Print JSON for programs.")
entries_option = click.option(
    "--entries",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="The folder of entries.  [default: entries, beside the puzzles]",
)
problem_option = click.option(
    "--problem", metavar="ID", help="Of several problems, the one that this is the entry for."
)


def stored_run_options(command: _Command) -> _Command:
    """For the commands that read one."""
    options = (
        results_option,
        click.option(
            "--puzzles",
            type=click.Path(path_type=Path),
            metavar="PATH",
            help="The contest's folder or package, if it has moved.  [default: the one judged]",
        ),
        click.option(
            "--entries",
            type=click.Path(path_type=Path),
            metavar="DIR",
            help="The folder of entries, if it has moved.  [default: the one judged]",
        ),
        click.option(
            "--sample",
            is_flag=True,
            help="Take the last run on the samples, not on the secret puzzles.",
        ),
        click.option(
            "--provisional", is_flag=True, help="Take the last run on the provisional puzzles."
        ),
        click.option(
            "--key",
            type=click.Path(path_type=Path, dir_okay=False),
            metavar="FILE",
            help="The private key to the aliases.  [default: aliases.json among the results]",
        ),
    )
    for option in reversed(options):
        command = option(command)
    return command


def web_address(_: click.Context, __: click.Parameter, text: str | None) -> str | None:
    """With a slash at its end."""
    if text is not None and not _is_web_address(text):
        raise click.BadParameter(
            "give the server's address alone, as in https://example.org/winter/"
        )
    return text and f"{text.rstrip('/')}/"


def _is_web_address(text: str) -> bool:
    if not re.fullmatch(r"https?://([\w.-]+|\[[\da-fA-F:.]+\])(:\d+)?(/[\w.~%/-]*)?", text):
        return False
    try:
        return urlsplit(text).port != 0
    except ValueError:
        return False


def open_contest(puzzles: Path | None, *, part: Part) -> Contest:
    contest = load_contest(puzzles, part=part, to_judge=True)
    announce(contest)
    return contest


def announce(contest: Contest) -> None:
    """Say on standard error which contest is used, and what is odd about it."""
    source = "built in" if contest.builtin else f"from {printable(str(contest.folder))}"
    click.echo(f"Contest: {contest.settings.title} ({source})", err=True)
    for warning in contest.warnings:
        warn(warning)


def announce_results(results: Path, stated: Path | None) -> None:
    if stated is None and results != RESULTS:
        click.echo(f"Results: {printable(str(results))}", err=True)


def warn(warning: str) -> None:
    click.echo(f"warning: {printable(warning)}", err=True)


def part_named(*, sample: bool, provisional: bool) -> Part | None:
    if sample and provisional:
        raise click.UsageError("give either --sample or --provisional")
    return "sample" if sample else "provisional" if provisional else None
