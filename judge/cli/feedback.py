"""`judge feedback`: a private file for each entry."""

from datetime import UTC, datetime
from pathlib import Path

import click

from judge.cli.shared.options import (
    announce,
    announce_results,
    part_named,
    stored_run_options,
    warn,
)
from judge.contest.home import find_home
from judge.contest.phase import Phase, phase_at
from judge.courses.last_sheet import Sheet, last_sheet
from judge.courses.manual import no_manual, open_manual
from judge.courses.manual_sheet import MANUAL_FILE
from judge.courses.marks import Roll, read_roll
from judge.errors import Fault, InputError
from judge.files.printable import printable
from judge.publishing.aliases import aliases_to_tell, note_told
from judge.publishing.entry_changes import entry_changes
from judge.publishing.feedback import (
    GRADEBOOK_FILE,
    GRADES_FILE,
    MOODLE_FILE,
    NOTES_FILE,
    write_feedback,
)
from judge.publishing.freeze import freeze_holds
from judge.publishing.stored import open_judged
from judge.report.disclosure import Thing, Who, may_see
from judge.report.wording import counted
from judge.results import Results
from judge.store.locks import is_served


@click.command("feedback")
@click.argument("out", type=click.Path(path_type=Path))
@stored_run_options
@click.option(
    "--grades",
    type=click.Path(path_type=Path),
    metavar="SHEET",
    help="Moodle's grading worksheet or Canvas's gradebook, to be filled in as OUT/grades.csv."
    "  [default: the last one]",
)
@click.option("--column", metavar="TITLE", help="The sheet's column, if it has several.")
@click.option(
    "--manual",
    type=click.Path(path_type=Path),
    metavar="SHEET",
    help="Your own marks and remarks, to be added.  [default: the last one, else OUT/manual.csv]",
)
def command(
    out: Path,
    results: Path | None,
    puzzles: Path | None,
    entries: Path | None,
    sample: bool,
    provisional: bool,
    key: Path | None,
    grades: Path | None,
    column: str | None,
    manual: Path | None,
) -> None:
    """Write a text file for each entry of the last run, and a gradebook, into the folder OUT.

    A file is for that entry's author alone: it has the answers, the reasons, the build's log,
    standard error, and the entry's alias if it has one. What you have written in these files
    is kept. Where marks are given, OUT/manual.csv is a sheet to fill in with your own.
    """
    if column and not grades:
        raise click.UsageError("--column is for --grades; add that")
    if manual and (sample or provisional):
        raise click.UsageError("--manual adds only to the marks of the secret puzzles")
    if key and not key.exists():
        remedy = "give the one that `judge publish --anonymous` wrote"
        raise InputError(Fault(key, None, "there is no such key", remedy))
    # Marks come from the samples only if that is asked for.
    part = part_named(sample=sample, provisional=provisional)
    part = part or ("secret" if grades or manual else None)
    home = find_home(puzzles, entries, results, needs="run")
    announce_results(home.results, results)
    results, puzzles, entries = home.results, puzzles and home.puzzles, entries and home.entries
    with open_judged(results, puzzles, entries, part=part) as judged:
        announce(judged.contest)
        changes, part = entry_changes(judged, entries), judged.results.part
        for fault in changes.faults():
            warn(str(fault))
        aliases = aliases_to_tell(results, key)
        settings, now = judged.contest.settings, datetime.now(UTC)
        phase = phase_at(settings, now, is_revealed=False)
        if part == "secret" and not (settings.deadline or is_served(results)):
            phase = Phase.CLOSED  # the organiser decides when it is over
        may_have = may_see(Who.ENTRANT, phase, Thing.HIDDEN_PUZZLES, judged.contest)
        is_in_use = part != "sample" and not may_have
        sheet = Sheet(grades, column) if grades else None
        roll, own = sheet and read_roll(*sheet, judged.results), no_manual()
        if part == "secret":
            if not sheet and (sheet := last_sheet(out)):
                roll = _read_again(sheet, judged.results)
            offers = judged.contest.gives_marks
            own = open_manual(manual, out, results, judged.results, roll, offers_a_sheet=offers)
        written = write_feedback(
            judged,
            out,
            aliases=aliases,
            changed=changes.names.get("changed", ()),
            roll=roll,
            sheet=sheet,
            manual=own,
            hides_puzzles=is_in_use,
            is_frozen=freeze_holds(judged, changes, now),
        )
        names = [row.entry.name for row in judged.results.standings]
        for warning in (*note_told(results, names, aliases), *written.warnings):
            warn(warning)
    if is_in_use:
        warn(
            "entries can still be sent, so these files have only verdicts and scores; for the "
            "inputs and outputs, write them again after the deadline"
        )
    files = counted(written.texts, "feedback file")
    click.echo(f"Wrote {files} and {GRADEBOOK_FILE} to {printable(str(out))}. They are private.")
    if not aliases:
        click.echo("They tell no aliases, since no standings were published with --anonymous.")
    if own.sheet:
        click.echo(printable(f"Added from {own.sheet}: {own.summary()}."))
    elif MANUAL_FILE in written.names:
        click.echo(f"To add marks or remarks, fill in {MANUAL_FILE} there and repeat this command.")
    if written.marks:
        which = sheet.path if sheet and not grades else "your sheet"
        click.echo(printable(f"{GRADES_FILE} there is {which}, with {written.marks}."))
        if part != "secret":
            warn(f"those marks are from the {part} puzzles, not the secret ones")
    if MOODLE_FILE in written.names:
        click.echo(f"{MOODLE_FILE} there is for Moodle's upload of feedback files.")
        click.echo("If you write in a student's file, repeat this command to put that in the zip.")
    if NOTES_FILE in written.names:
        click.echo(f"{NOTES_FILE} there has the checker's messages, and is for you alone.")


def _read_again(sheet: Sheet, results: Results) -> Roll | None:
    """Nobody has asked for it this time, so its loss stops nothing else."""
    try:
        return read_roll(*sheet, results)
    except InputError as error:
        warn(f"the last sheet is not used: {error.faults[0]}")
        return None
