"""`judge submit`: file an entry, test it, and print the reply."""

import sys
from datetime import datetime
from pathlib import Path

import click

from judge.cli import EXIT_BAD_INPUT, EXIT_NOT_ACCEPTED
from judge.cli.shared.judging import (
    exit_unless_accepted,
    has_samples,
    sandbox_option,
    show,
    try_on_samples,
)
from judge.cli.shared.options import (
    announce,
    entries_option,
    json_option,
    problem_option,
    puzzles_option,
    warn,
    web_address,
)
from judge.contest.home import Home, find_home, refuse_kit
from judge.contest.load import load_contest
from judge.contest.model import Contest
from judge.errors import Fault, InputError
from judge.organising import reply
from judge.organising.admission import LateError, NoSourceError, admit
from judge.organising.received import read_moment
from judge.report.as_json import as_json, refusal_json, untried_json
from judge.report.disclosure import for_entrants
from judge.report.site.names import EVIDENCE_FILE
from judge.report.system_test import system_test
from judge.results import Verdict


def _moment(_: click.Context, __: click.Parameter, text: str | None) -> datetime | None:
    if text is None:
        return None
    if (time := read_moment(text)) is None:
        examples = "2027-06-13T21:05:00-04:00 or a mail's 'Sun, 13 Jun 2027 21:05:00 -0400'"
        raise click.BadParameter(f"use the 24-hour clock and a zone in digits, as in {examples}")
    return time


def _contest_to_file_in(home: Home) -> Contest:
    """An entry that is filed on its author's own disk reaches nobody."""
    remedy = "an entrant sends an entry with `judge submit --server URL`, or as the organiser asks"
    if home.puzzles and (home.puzzles / ".." / EVIDENCE_FILE).exists():
        problem = "is a published site, and not the contest itself"
        raise InputError(Fault(home.puzzles.resolve().parent, None, problem, remedy))
    contest = load_contest(home.puzzles, part="sample", needs_puzzles=False, for_entrants=True)
    if contest.lacks_secrets:
        refuse_kit(contest.folder)
    if (contest.builtin or contest.lacks_secrets) and not home.entries.is_dir():
        problem = "there is no such folder, and no contest here that takes entries"
        remedy += ", and an organiser gives --puzzles or makes that folder"
        raise InputError(Fault(home.entries, None, problem, remedy))
    return contest


@click.command("submit")
@click.argument("path", type=click.Path(path_type=Path))
@click.option("--name", metavar="NAME", help="The entry's name. Needed to replace an entry.")
@click.option(
    "--received",
    metavar="TIME",
    callback=_moment,
    help="When it came: ISO 8601, or a mail's Date. Local time if it has no zone.  [default: now]",
)
@click.option("--late", is_flag=True, help="Take it although it came after the deadline.")
@entries_option
@click.option(
    "--server", metavar="URL", callback=web_address, help="Send it there, with $JUDGE_TOKEN."
)
@click.option("--try", "is_trial", is_flag=True, help="With --server: do not make it count.")
@problem_option
@puzzles_option
@sandbox_option
@json_option
def command(
    path: Path,
    name: str | None,
    received: datetime | None,
    late: bool,
    entries: Path | None,
    server: str | None,
    is_trial: bool,
    problem: str | None,
    puzzles: Path | None,
    sandbox: str,
    wants_json: bool,
) -> None:
    """File the entry at PATH, try it on the samples, and print a reply for its author.

    Of an entry's submissions the last one received counts, even if it is broken, and all are kept.
    With --server it is filed there, and this waits for the verdict.
    Exits with 1 if it is refused as late or is not accepted, and with 2 if it has no source.
    """
    if server:
        if name or received or late or entries:
            raise click.UsageError("the server decides the name and the time; give only --problem")
        from judge.cli.shared.sending import send  # only this needs a web client

        send(path, server, problem, is_trial=is_trial, wants_json=wants_json)
        return
    if is_trial:
        raise click.UsageError("--try is for --server; here, use `judge validate`")
    home = find_home(puzzles, entries, entry=path)
    announce(contest := _contest_to_file_in(home))
    title, now = contest.settings.title, datetime.now().astimezone()
    received = received or now.replace(microsecond=0)
    try:
        filing = admit(
            path,
            contest,
            received=received,
            name=name,
            problem=problem,
            entries=home.entries,
            take_late=late,
        )
    except (LateError, NoSourceError) as error:
        if wants_json:
            click.echo(refusal_json(str(error)))
        else:
            show(reply.refusal(title, error))
        if isinstance(error, NoSourceError):
            click.echo(f"Nothing was filed. {error}", err=True)
            sys.exit(EXIT_BAD_INPUT)
        click.echo("Nothing was filed. If it came in time, say when with --received.", err=True)
        click.echo("To take it all the same, pass --late.", err=True)
        sys.exit(EXIT_NOT_ACCEPTED)
    if received > now:
        warn("--received is in the future, so this one will outlast all that come before then")
    for each in filing.set_aside:
        warn(f"the entry that it replaces was not one that had been submitted; it is now {each}")
    if not wants_json:
        show(reply.acknowledgement(filing, contest.settings))
    receipt = reply.receipt_json(filing.found.name, filing.receipt, counts=filing.counts)
    if not has_samples(contest, filing.found):
        untried = "It was not tried, since the problem has no samples to judge."
        click.echo(untried_json(receipt) if wants_json else untried)
        return
    whole = try_on_samples(contest, filing.found, level=sandbox, hidden=[filing.entries.resolve()])
    outcomes = whole.standings[0].entry.outcomes
    for cause in dict.fromkeys(o.reason for o in outcomes if o.verdict is Verdict.JUDGE_ERROR):
        warn(f"it was not judged: {cause}")
    judged = for_entrants(whole)
    [row] = judged.standings
    if wants_json:
        click.echo(as_json(judged, receipt))
    else:
        last = reply.conclusion(
            judged, contest.settings, counts=filing.counts, has_rival=bool(filing.rival)
        )
        show([*system_test(row, judged), last])
    exit_unless_accepted(row.entry)
