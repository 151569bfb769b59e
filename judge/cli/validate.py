"""`judge validate`: the system test of one entry."""

from pathlib import Path

import click

from judge.cli.shared.judging import (
    exit_unless_accepted,
    has_samples,
    sandbox_option,
    show,
    try_on_samples,
)
from judge.cli.shared.options import json_option, open_contest, problem_option, puzzles_option
from judge.contest.home import find_home
from judge.contest.package.public import NOT_JUDGED, NOT_JUDGED_FILE
from judge.errors import Fault, InputError
from judge.report.as_json import as_json
from judge.report.system_test import system_test
from judge.submissions.admission import entry_at


@click.command("validate")
@click.argument("entry", type=click.Path(path_type=Path))
@problem_option
@puzzles_option
@sandbox_option
@json_option
def command(
    entry: Path, problem: str | None, puzzles: Path | None, sandbox: str, wants_json: bool
) -> None:
    """Build ENTRY and try it on the sample puzzles. The secret ones are never opened.

    Exits with 1 if it is not accepted, and with 3 if this host cannot judge it.
    """
    contest = open_contest(find_home(puzzles, entry=entry).puzzles, part="sample")
    found = entry_at(entry, contest, problem)
    if not has_samples(contest, found):
        package = contest.problem(found.problem).package if found.problem else None
        is_only_shown = package and package.files.is_file(NOT_JUDGED_FILE)
        lack = f"is for a problem that {NOT_JUDGED if is_only_shown else 'has no samples'}"
        raise InputError(Fault(entry, None, lack, "send it to the organiser"))
    judged = try_on_samples(contest, found, level=sandbox)
    [row] = judged.standings
    if wants_json:
        click.echo(as_json(judged))
    else:
        show(system_test(row, judged))
    exit_unless_accepted(row.entry)
