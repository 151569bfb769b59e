"""`judge validate`: the system test of one entry, and its time against another's."""

import sys
from contextlib import ExitStack
from pathlib import Path

import click

from judge.cli import EXIT_NOT_ACCEPTED
from judge.cli.shared.judging import (
    budget_option,
    exit_unless_accepted,
    has_samples,
    sandbox_option,
    show,
    try_on_samples,
    with_promised_limits,
)
from judge.cli.shared.options import (
    json_option,
    open_contest,
    problem_option,
    puzzles_option,
    warn,
)
from judge.contest.home import find_home
from judge.contest.model import Contest
from judge.contest.package.public import NOT_JUDGED, NOT_JUDGED_FILE
from judge.entries.listing import FoundEntry, shown_name
from judge.errors import Fault, InputError
from judge.games.reference import reference_entry
from judge.judging.comparing import (
    REFERENCE,
    Comparison,
    Side,
    compare,
    entry_to_compare,
    reference_side,
    side_of,
)
from judge.organising.privacy import secret_folders
from judge.report.as_json import as_json
from judge.report.comparison import comparison_json, comparison_text
from judge.report.progress_bar import progress_bar
from judge.report.system_test import system_test
from judge.report.transcripts import transcripts_of
from judge.sandbox.host import open_host
from judge.store.database import Store, open_store
from judge.submissions.admission import entry_at

_BUDGET_SECONDS = 10


@click.command("validate")
@click.argument("entry", type=click.Path(path_type=Path))
@click.option(
    "--against",
    type=click.Path(),
    metavar="OTHER",
    help=f"Time it against this entry, or with the word `{REFERENCE}` against our solver.",
)
@budget_option(f"With --against: time them for up to so long.  [default: {_BUDGET_SECONDS}]")
@problem_option
@puzzles_option
@sandbox_option
@json_option
def command(
    entry: Path,
    against: str | None,
    budget: float | None,
    problem: str | None,
    puzzles: Path | None,
    sandbox: str,
    wants_json: bool,
) -> None:
    """Build ENTRY and try it on the sample puzzles. The secret ones are never opened.

    Exits with 1 if it or OTHER is not accepted, and with 3 if this host cannot judge it.
    """
    if against == "":
        raise click.UsageError(f"--against needs an entry, or the word `{REFERENCE}`")
    if budget is not None and against is None:
        raise click.UsageError("--budget is for --against")
    contest = open_contest(find_home(puzzles, entry=entry).puzzles, part="sample")
    found = entry_at(entry, contest, problem)
    if not has_samples(contest, found):
        package = contest.problem(found.problem).package if found.problem else None
        is_only_shown = package and package.files.is_file(NOT_JUDGED_FILE)
        lack = f"is for a problem that {NOT_JUDGED if is_only_shown else 'has no samples'}"
        raise InputError(Fault(entry, None, lack, "send it to the organiser"))
    contest = with_promised_limits(contest, sandbox)
    with ExitStack() as stack:
        sides = _sides(found, against, contest, stack) if against else None
        store = stack.enter_context(open_store(None))
        judged = try_on_samples(contest, found, level=sandbox, cache=store.cache)
        [row] = judged.standings
        if not wants_json:
            transcripts = transcripts_of(row.entry, judged, contest, store.cache)
            show(system_test(row, judged, transcripts=transcripts))
        seconds = _BUDGET_SECONDS if budget is None else budget
        compared = sides and _compared(sides, found, sandbox, store, seconds)
    if wants_json:
        click.echo(comparison_json(judged, compared) if compared else as_json(judged))
    elif compared:
        show(comparison_text(compared))
    exit_unless_accepted(row.entry)
    if compared:
        for each in compared.checked.standings:
            exit_unless_accepted(each.entry)
        if compared.ratio is None:
            sys.exit(EXIT_NOT_ACCEPTED)


def _sides(
    found: FoundEntry, against: str, contest: Contest, stack: ExitStack
) -> tuple[Side, Side]:
    """Namesakes are called by their paths."""
    path = shown_name(str(found.path))
    if against == REFERENCE:
        own = contest.only(contest.problem(found.problem)) if found.problem else contest
        sources = {each.id: tree for each in own.in_play if (tree := reference_entry(each.game))}
        solver = stack.enter_context(reference_side(own, sources))
        if Path(REFERENCE).exists():
            warn(f"`{REFERENCE}` is our solver; for your own file or folder, give ./{REFERENCE}")
        name = f"./{path}" if path == REFERENCE else path if found.name == REFERENCE else found.name
        return side_of(found, name, contest), solver
    other = entry_to_compare(Path(against), found, contest)
    names = (found.name, other.name) if found.name != other.name else (path, shown_name(against))
    again = " (again)" * (names[0] == names[1])
    return side_of(found, names[0], contest), side_of(other, names[1] + again, contest)


def _compared(
    sides: tuple[Side, Side], found: FoundEntry, level: str, store: Store, seconds: float
) -> Comparison:
    hidden = secret_folders(sides[0].contest, [found])
    with open_host(level, hidden=hidden) as host, progress_bar() as progress:
        compared = compare(*sides, host, store, seconds, progress)
    for warning in compared.warnings:
        warn(warning)
    return compared
