"""A private file for each entry, with all that the public files leave out."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from textwrap import indent

from judge.errors import Fault, InputError
from judge.files.output import manifest_name, write_folder
from judge.report.as_csv import as_csv
from judge.report.as_text import feedback_text
from judge.report.slug import slug
from judge.results import Results

GRADEBOOK_FILE = "gradebook.csv"
NOTES_FILE = "checker.log"


def write_feedback(results: Results, aliases: Mapping[str, str], out: Path) -> bool:
    """Returns whether a checker had notes for the organiser."""
    for folder in (out.resolve(), *out.resolve().parents):
        if any((folder / name).exists() for name in (manifest_name("site"), manifest_name("kit"))):
            problem = f"lies in {folder}, which is public"
            raise InputError(Fault(out, None, problem, "name a folder outside it"))
    texts = {
        f"{slug(row.entry.name)}.txt": feedback_text(row, results, aliases.get(row.entry.name))
        for row in results.standings
    } | {GRADEBOOK_FILE: as_csv(results)}
    if notes := "".join(_notes(results)):
        texts[NOTES_FILE] = notes
    files = {name: text.encode() for name, text in texts.items()}
    write_folder(out, files, "feedback", private=True)
    return bool(notes)


def _notes(results: Results) -> Iterator[str]:
    """What the checker told the organiser. It may quote the answers, so no entry's file has it."""
    for row in results.standings:
        for puzzle, outcome in zip(results.puzzles, row.entry.outcomes, strict=True):
            if outcome.note:
                yield f"{row.entry.name} on {puzzle.id}: {outcome.verdict.words}\n"
                yield indent(outcome.note, "    ") + "\n"
