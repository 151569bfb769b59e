"""`judge validate`: the system test of one entry."""

import sys
from pathlib import Path

import click

from judge.cli import EXIT_HOST, EXIT_NOT_ACCEPTED
from judge.cli.judging import json_option, judge_entries, sandbox_option, show
from judge.cli.options import open_contest, puzzles_option
from judge.entries.find import found_at
from judge.judging.contest import Options
from judge.report.as_json import as_json
from judge.report.system_test import system_test
from judge.results import Verdict


@click.command("validate")
@click.argument("entry", type=click.Path(path_type=Path))
@puzzles_option
@sandbox_option
@json_option
def command(entry: Path, puzzles: Path | None, sandbox: str, wants_json: bool) -> None:
    """Build ENTRY and try it on the sample puzzles. The secret ones are never opened.

    Exits with 1 if it is not accepted, and with 3 if this host cannot judge it.
    """
    contest = open_contest(puzzles, part="sample")
    found = found_at(entry, contest.rules)
    options = Options(sample=True)
    judged = judge_entries(contest, [found], [], level=sandbox, results=None, options=options)
    [row] = judged.standings
    if wants_json:
        click.echo(as_json(judged))
    else:
        show(system_test(row, judged))
    if failures := {outcome.verdict for outcome in row.entry.outcomes} - {Verdict.ACCEPTED}:
        sys.exit(EXIT_HOST if failures == {Verdict.JUDGE_ERROR} else EXIT_NOT_ACCEPTED)
