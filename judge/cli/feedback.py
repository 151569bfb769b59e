"""`judge feedback`: a private file for each entry."""

from datetime import UTC, datetime
from pathlib import Path

import click

from judge.cli.shared.options import announce, part_named, results_option, warn
from judge.cli.shared.publishing import (
    judged_entries_option,
    judged_puzzles_option,
    key_option,
    provisional_option,
    sample_option,
)
from judge.courses.marks import fill_sheet
from judge.errors import Fault, InputError
from judge.files.printable import printable
from judge.publishing.alias_use import aliases_to_tell, note_told
from judge.publishing.entry_changes import entry_changes
from judge.publishing.feedback import (
    GRADEBOOK_FILE,
    GRADES_FILE,
    MOODLE_FILE,
    NOTES_FILE,
    write_feedback,
)
from judge.publishing.stored import open_judged
from judge.report.wording import counted


@click.command("feedback")
@click.argument("out", type=click.Path(path_type=Path))
@results_option
@judged_puzzles_option
@judged_entries_option
@sample_option
@provisional_option
@key_option
@click.option(
    "--grades",
    type=click.Path(path_type=Path),
    metavar="SHEET",
    help="Moodle's grading worksheet or Canvas's gradebook, to be filled in as OUT/grades.csv.",
)
@click.option("--column", metavar="TITLE", help="The sheet's column, if it has several.")
def command(
    out: Path,
    results: Path,
    puzzles: Path | None,
    entries: Path | None,
    sample: bool,
    provisional: bool,
    key: Path | None,
    grades: Path | None,
    column: str | None,
) -> None:
    """Write a text file for each entry of the last run, and a gradebook, into the folder OUT.

    A file is for that entry's author alone: it has the answers, the reasons, the build's log,
    standard error, and the entry's alias if it has one.
    """
    if column and not grades:
        raise click.UsageError("--column is for --grades; add that")
    if key and not key.exists():
        remedy = "give the one that `judge publish --anonymous` wrote"
        raise InputError(Fault(key, None, "there is no such key", remedy))
    part = part_named(sample=sample, provisional=provisional)
    with open_judged(results, puzzles, part=part) as judged:
        announce(judged.contest)
        for fault in entry_changes(judged, entries).faults():
            warn(str(fault))
        marked = fill_sheet(grades, column, judged.results) if grades else None
        aliases = aliases_to_tell(results, key)
        written = write_feedback(judged, aliases, out, marked.content if marked else None)
        names = [row.entry.name for row in judged.results.standings]
        for warning in (*note_told(results, names, aliases), *(marked.warnings if marked else ())):
            warn(warning)
    part, is_open = (
        judged.results.part,
        judged.contest.settings.is_before_closing(datetime.now(UTC)),
    )
    if part == "provisional" or (part == "secret" and is_open):
        warn(f"these files show the {part} puzzles, so send none before the deadline")
    files = counted(len(judged.results.standings), "feedback file")
    click.echo(f"Wrote {files} and {GRADEBOOK_FILE} to {printable(str(out))}. They are private.")
    if not aliases:
        click.echo("They tell no aliases, since no standings were published with --anonymous.")
    if marked:
        click.echo(f"{GRADES_FILE} there is your sheet, with {marked.summary}.")
        if part != "secret":
            warn(f"those marks are from the {part} puzzles, not the secret ones")
    if MOODLE_FILE in written:
        click.echo(f"{MOODLE_FILE} there is for Moodle's upload of feedback files.")
    if NOTES_FILE in written:
        click.echo(f"{NOTES_FILE} there has the checker's messages, and is for you alone.")
