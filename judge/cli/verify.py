"""`judge verify`: the contest's own files."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from textwrap import fill

import click
from rich.table import Table
from rich.text import Text

from judge.cli.shared.judging import host_for, sandbox_option, show, try_models
from judge.cli.shared.options import announce, json_option, puzzles_option, warn
from judge.contest.findings import Findings
from judge.contest.home import find_home
from judge.contest.load import Verified, verify_contest
from judge.contest.model import Contest, Problem
from judge.contest.package.files import is_package
from judge.contest.seal import read_seal
from judge.errors import Fault, HostError, InputError, some_of
from judge.games.base import Puzzle
from judge.organising.checkers import open_check, weaknesses
from judge.organising.verifying.package import verify_package
from judge.organising.verifying.time_limits import outdated_limits
from judge.report.as_json import verification_json
from judge.report.progress_bar import progress_bar
from judge.report.terminal import lines_of
from judge.report.verification import Verification, package_table
from judge.report.wording import number
from judge.scoring.numbers import total
from judge.statements.tasks import drawn_tasks

_HEADINGS = ("Secret puzzles", "Samples", "Provisional puzzles")
_LISTED = 50


@click.command("verify")
@puzzles_option
@sandbox_option
@click.option("--no-data", is_flag=True, help="Try only a package's submissions, and not its data.")
@json_option
def command(puzzles: Path | None, sandbox: str, no_data: bool, wants_json: bool) -> None:
    """Report every fault in a contest's files.

    Checks contest.yaml, all the puzzles and each stated par, and that no sample or provisional
    puzzle gives a secret one away. A contest's own checker is built, and tried on broken outputs.
    A model answer is tried on every puzzle.

    Of a problem package it runs the input validators, derives any time limit that is not stated,
    holds each submission to its expected verdict, and names what a page cannot show of the
    statement. Exits with 2 if there is a fault.
    """
    findings, packages, told = Findings(), list[Verification](), list[str]()
    try:
        verified = verify_contest(find_home(puzzles).puzzles)
        announce(contest := verified.secret)
        told += contest.warnings
        findings.warnings += map(str, _left_out(contest))
        _try_checkers(verified, sandbox, findings)
        checked = try_models(verified, sandbox, findings)
        if contest.packages:
            packages = _try_packages(contest, sandbox, findings, with_data=not no_data)
    except InputError as error:
        findings.faults += error.faults
    else:
        for secret, *others in zip(*(each.problems for each in verified), strict=True):
            if not (wants_json or secret.package):
                _describe(secret)
                _list_parts([secret, *others])
                if secret.id in checked:
                    click.echo("The model answer passes them all.")
    warnings = [each for each in dict.fromkeys(findings.warnings) if each not in told]
    for warning in warnings:
        warn(warning)
    if wants_json:
        click.echo(verification_json(packages, findings.faults, [*told, *warnings]))
    else:
        for each in packages:
            show(package_table(each))
    findings.raise_faults()
    results = (submission for each in packages for submission in each.submissions)
    if unjudged := [each.path for each in results if each.ok is None and each.verdict]:
        raise HostError(f"a fault of this host left {some_of(unjudged)} unjudged", "try again")
    if not wants_json:
        click.echo("No faults.")


def _left_out(contest: Contest) -> Iterator[Fault]:
    """Packages that lie beside the problems. One may be a spare, so no other command objects."""
    if ids := contest.settings.problems:
        for path in sorted(contest.folder.iterdir()):
            id_ = path.name if path.is_dir() else path.stem
            if (
                id_ not in ids
                and path.name not in contest.settings.support_files
                and is_package(path)
            ):
                remedy = f"to use it, add '{id_}: 1' under problems in contest.yaml"
                yield Fault(path, None, "is not in the contest", remedy)


def _try_checkers(verified: Verified, level: str, findings: Findings) -> None:
    own = tuple(each for each in verified.secret.problems if not each.package)
    with open_check(replace(verified.secret, problems=own), level) as check:
        for secret, *others in zip(*(each.problems for each in verified), strict=True):
            if secret.own_checker and not secret.has_interaction:
                everything = [puzzle for each in (secret, *others) for puzzle in each.puzzles]
                findings.warnings += weaknesses(check, secret, everything)


def _try_packages(
    contest: Contest, level: str, findings: Findings, *, with_data: bool
) -> list[Verification]:
    found = []
    for drawn in drawn_tasks([each.package for each in contest.packages]):
        findings.warn_of_some(drawn.warnings)
    with host_for(contest, level) as host, progress_bar() as progress:
        for problem in contest.packages:
            try:
                found.append(verify_package(problem, host, findings, progress, with_data=with_data))
            except InputError as error:
                findings.faults += error.faults
    derived = {each.id: each.time_limit for each in found if each.time_limit_derived}
    if derived and (seal := read_seal(contest)):
        findings.warnings += outdated_limits(contest, seal, derived)
    return found


def _list_parts(parts: Sequence[Problem]) -> None:
    everything = [puzzle for each in parts for puzzle in each.puzzles]
    with_par = parts[0].game.scored and any(each.par is not None for each in everything)
    for heading, problem in zip(_HEADINGS, parts, strict=True):
        if problem.puzzles or heading == "Samples":
            _list(heading, problem.puzzles, with_par)


def _describe(problem: Problem) -> None:
    if problem.id:
        click.echo(f"Problem {problem.id}: {problem.game.name}")
    how = problem.how_scored()
    if problem.own_checker:
        best = "lowest" if problem.game.objective == "min" else "highest"
        wins = f"; the {best} total wins" * (not how)
        click.echo(f"Checker: {problem.own_checker.recipe.language.title}{wins}")
    if how:
        click.echo(fill(how, 80))


def _list(heading: str, puzzles: Sequence[Puzzle], with_par: bool) -> None:
    pars = [puzzle.par for puzzle in puzzles if with_par and puzzle.par is not None]
    summed = f", total par {number(total(pars))}" if pars and len(pars) == len(puzzles) else ""
    click.echo(f"{heading}: {len(puzzles)}{summed}")
    table = Table.grid(padding=(0, 2))
    for puzzle in puzzles[:_LISTED]:
        par = [f"par {number(puzzle.par)}"] * with_par
        title = "" if puzzle.title == puzzle.id else puzzle.title
        table.add_row(*map(Text, (f"  {puzzle.id}", *par, title)))
    for line in lines_of(table):
        click.echo(line.plain)
    if rest := puzzles[_LISTED:]:
        click.echo(f"  and {len(rest)} more")
