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
from judge.contest.home import Home, entries_beside, find_home, refuse_kit
from judge.contest.load import load_contest
from judge.contest.model import Contest
from judge.contest.phase import read_reveal
from judge.errors import Fault, InputError
from judge.organising import reply
from judge.organising.received import read_moment
from judge.report.as_json import as_json, refusal_json, untried_json
from judge.report.disclosure import for_entrants
from judge.report.site.names import EVIDENCE_FILE
from judge.report.system_test import system_test
from judge.report.transcripts import Transcript, transcripts_of
from judge.results import Results, Verdict
from judge.store.database import open_store
from judge.store.locks import is_run_under_way
from judge.submissions.admission import NoSourceError, NotOpenError, admit
from judge.submissions.answers import answered, last_answers
from judge.submissions.log import Log, Submission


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
    if not contest.builtin and home.entries == entries_beside(contest.folder):
        home.entries.mkdir(exist_ok=True)
    return contest


def _is_revealed(home: Home, log: Log) -> bool:
    if (reveal := read_reveal(home.results)) is None:
        return False
    ids = {each.id for history in log.read().values() for each in history.submissions}
    return reveal.is_of(load_contest(home.puzzles, part="secret"), ids)


def _counting(submission: Submission, log: Log, contest: Contest) -> reply.Counting:
    """Only the secret puzzles can tell which is the best."""
    last = last_answers(log.history_of(submission.name), contest)
    by_order = (each.id for each in contest.problems if each.settings.counts == "last")
    chosen = {id_: [last[id_]] for id_ in by_order if id_ in last}
    return reply.Counting(submission, contest, answered(submission, contest), chosen)


def _tried(
    submission: Submission, contest: Contest, home: Home, level: str
) -> tuple[Results, dict[str, Transcript]]:
    """As its author may see it. A later run reuses the work, unless one is under way."""
    folder = None if is_run_under_way(home.results) else home.results
    hidden = [home.entries.resolve(), home.results.resolve()]
    with open_store(folder, is_shared=True) as store:
        whole = try_on_samples(
            contest, submission.entry, level=level, hidden=hidden, cache=store.cache
        )
        outcomes = whole.standings[0].entry.outcomes
        for cause in dict.fromkeys(o.reason for o in outcomes if o.verdict is Verdict.JUDGE_ERROR):
            warn(f"it was not judged: {cause}")
        told = for_entrants(whole)
        return told, transcripts_of(told.standings[0].entry, told, contest, store.cache)


@click.command("submit")
@click.argument("path", type=click.Path(path_type=Path))
@click.option("--name", metavar="NAME", help="The entry's name. Needed once it has sent one.")
@click.option(
    "--received",
    metavar="TIME",
    callback=_moment,
    help="When it came: ISO 8601, or a mail's Date. Local time if it has no zone.  [default: now]",
)
@click.option("--late", is_flag=True, help="Take it although the contest was not open.")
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

    All submissions are kept, and the reply says which counts: by default the last one received.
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
    received, log = received or now, Log(home.entries, contest.rules)
    try:
        submission = admit(
            path,
            contest,
            log,
            received=received,
            name=name,
            problem=problem,
            is_revealed=_is_revealed(home, log),
            take_late=late,
        )
    except (NotOpenError, NoSourceError) as error:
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
        warn("--received is in the future, so all that you file until then count as earlier")
    counting = _counting(submission, log, contest)
    receipt = reply.receipt_json(submission, contest.settings, counts=bool(counting.problems))
    if not wants_json:
        show(reply.receipt_lines(submission, contest.settings))
    if not has_samples(contest, submission.entry):
        if wants_json:
            click.echo(untried_json(receipt))
        else:
            show(["It was not tried, since there are no samples to judge.", *counting.sentences()])
        return
    judged, transcripts = _tried(submission, contest, home, sandbox)
    [row] = judged.standings
    if wants_json:
        click.echo(as_json(judged, receipt))
    else:
        runs = system_test(row, judged, transcripts=transcripts)
        show([*runs, *reply.conclusion(counting, [judged])])
    exit_unless_accepted(row.entry)
