"""`judge run`: a folder of entries in, a leaderboard out."""

from pathlib import Path

import click

from judge.cli.shared.judging import (
    budget_option,
    judge_entries,
    sandbox_option,
    show,
    try_models,
    with_promised_limits,
)
from judge.cli.shared.options import (
    announce_results,
    json_option,
    open_contest,
    part_named,
    puzzles_option,
    results_option,
    warn,
)
from judge.contest.findings import Findings
from judge.contest.home import Home, find_home, note_use
from judge.contest.seal import settings_against_seal
from judge.courses.downloads import find_entrants
from judge.entries.listing import SkippedFile, named_among
from judge.errors import Fault, HostError, InputError
from judge.files.printable import printable
from judge.judging.contest import Options
from judge.publishing.stored import last_entries
from judge.report.as_json import as_json
from judge.report.terminal import leaderboard
from judge.report.wording import work_done
from judge.results import Part
from judge.submissions.log import Log


@click.command("run")
@click.argument("entries", required=False, type=click.Path(path_type=Path))
@puzzles_option
@results_option
@sandbox_option
@click.option(
    "--rounds",
    type=click.IntRange(min=0),
    metavar="N",
    help="Time every valid entry exactly N times; 0 only checks.",
)
@budget_option("Time close rivals for this much longer, going on from the last run's rounds.")
@click.option(
    "--jobs",
    type=click.IntRange(min=1),
    metavar="N",
    help="Build and check on N cores.  [default: all]",
)
@click.option(
    "--timing-cores",
    type=click.IntRange(min=1),
    metavar="N",
    help="Time on up to N physical cores of a machine.  [default: all but one]",
)
@click.option("--sample", is_flag=True, help="Use the public puzzles, not the secret ones.")
@click.option(
    "--provisional", is_flag=True, help="Use the provisional puzzles, not the secret ones."
)
@click.option("--fresh", is_flag=True, help="Reuse nothing from earlier runs.")
@click.option(
    "--rejudge",
    metavar="NAME",
    multiple=True,
    help="Build and check this entry again, and reuse the rest. May be repeated.",
)
@click.option(
    "--cluster", metavar="ADDRESS", help="Build, check and time on this Dask scheduler's workers."
)
@json_option
def command(
    entries: Path | None,
    puzzles: Path | None,
    results: Path | None,
    sandbox: str,
    rounds: int | None,
    budget: float | None,
    jobs: int | None,
    timing_cores: int | None,
    sample: bool,
    provisional: bool,
    fresh: bool,
    rejudge: tuple[str, ...],
    cluster: str | None,
    wants_json: bool,
) -> None:
    """Build, check and time every entry in the folder ENTRIES, and print the leaderboard.

    It may also be a contest's folder, or the download of Moodle, Canvas, Gradescope or
    Classroom 50. By default it is entries/, beside the puzzles, or if that is empty, what the last
    run was given.

    Entries that fail are listed with the reason, and do not make this command fail.
    """
    part = part_named(sample=sample, provisional=provisional)
    home = find_home(puzzles, entries, results)
    contest = open_contest(home.puzzles, part=part or "secret")
    if budget is not None and (rounds is not None or contest.settings.tie_break != "adaptive"):
        raise click.UsageError("--budget is for `tie_break: adaptive`, and not beside --rounds")
    announce_results(home.results, results)
    entries = entries if entries == home.entries else _usual_entries(home, contest.part)
    found, skipped, hint = find_entrants(entries, contest.rules)
    if hint:
        warn(hint)
    settings, histories = contest.settings, Log(entries, contest.rules).histories(found)
    entered = {name: each for name, each in histories.items() if each.in_time(settings)}
    why = "nothing of it was received while the contest was open; check the start and the deadline"
    skipped += (SkippedFile(name, why) for name in histories if name not in entered)
    if not entered:
        faults = [Fault(entries / each.name, None, "is no entry", each.reason) for each in skipped]
        remedy = "put source files, folders or archives in it, or name a course site's download"
        raise InputError(*faults, Fault(entries, None, "holds no entries", remedy))

    contest = with_promised_limits(contest, sandbox)
    options = Options(
        rounds=rounds,
        budget_seconds=budget,
        jobs=jobs,
        timing_cores=timing_cores,
        rejudge=named_among(rejudge, entered, entries) | (set(entered) if fresh else set()),
        fresh=fresh,
        cluster=cluster,
        folder=entries,
    )
    students = [each.student for each in found if each.student and not each.student.received]
    if settings.late and any(each.late or each.site != "canvas" for each in students):
        warn("the download does not tell how late work was; settle each with an `adjust` ruling")
    for fault in (*settings_against_seal(contest), *contest.idle_extensions(histories)):
        warn(str(fault))
    if results is None:
        note_use(home)
    judged = judge_entries(
        contest, [*entered.values()], skipped, level=sandbox, results=home.results, options=options
    )
    click.echo(work_done(judged.work), err=True)
    if wants_json:
        click.echo(as_json(judged))
    else:
        show(leaderboard(judged))
    try:
        try_models([contest], sandbox, findings := Findings())
        for fault in findings.faults:
            warn(f"the scores may be wrong: {fault}")
    except HostError as error:
        warn(str(error))  # the run is done, and stored


def _usual_entries(home: Home, part: Part) -> Path:
    if any(home.entries.glob("[!.]*")):
        return home.entries
    last = last_entries(home.results, part)
    if last is None or last.resolve() == home.entries.resolve():
        return home.entries
    click.echo(printable(f"Entries: {last}, as in the last run"), err=True)
    return last
