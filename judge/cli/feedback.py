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
from judge.errors import Fault, InputError
from judge.files.printable import printable
from judge.publishing.aliases import KEY_FILE, read_aliases
from judge.publishing.entry_changes import entry_changes
from judge.publishing.feedback import GRADEBOOK_FILE, NOTES_FILE, write_feedback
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
def command(
    out: Path,
    results: Path,
    puzzles: Path | None,
    entries: Path | None,
    sample: bool,
    provisional: bool,
    key: Path | None,
) -> None:
    """Write a text file for each entry of the last run, and a gradebook, into the folder OUT.

    A file is for that entry's author alone: it has the answers, the reasons, the build's log,
    standard error, and the entry's alias if it has one.
    """
    if key and not key.exists():
        remedy = "give the one that `judge publish --anonymous` wrote"
        raise InputError(Fault(key, None, "there is no such key", remedy))
    part = part_named(sample=sample, provisional=provisional)
    with open_judged(results, puzzles, part=part) as judged:
        announce(judged.contest)
        for fault in entry_changes(judged, entries).faults():
            warn(str(fault))
        noted = write_feedback(judged.results, read_aliases(key or results / KEY_FILE), out)
    part, is_open = (
        judged.results.part,
        judged.contest.settings.is_before_closing(datetime.now(UTC)),
    )
    if part == "provisional" or (part == "secret" and is_open):
        warn(f"these files show the {part} puzzles, so send none before the deadline")
    files = counted(len(judged.results.standings), "feedback file")
    click.echo(f"Wrote {files} and {GRADEBOOK_FILE} to {printable(str(out))}. They are private.")
    if noted:
        click.echo(f"{NOTES_FILE} there has the checker's messages, and is for you alone.")
