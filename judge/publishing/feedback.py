"""A private file for each entry, with all that the public files leave out."""

from collections.abc import Mapping
from pathlib import Path

from judge.errors import Fault, InputError
from judge.files.output import manifest_name, write_folder
from judge.report.as_csv import as_csv
from judge.report.as_text import feedback_text
from judge.report.slug import slug
from judge.results import Results

GRADEBOOK_FILE = "gradebook.csv"


def write_feedback(results: Results, aliases: Mapping[str, str], out: Path) -> None:
    for folder in (out.resolve(), *out.resolve().parents):
        if any((folder / name).exists() for name in (manifest_name("site"), manifest_name("kit"))):
            problem = f"lies in {folder}, which is public"
            raise InputError(Fault(out, None, problem, "name a folder outside it"))
    texts = {
        f"{slug(row.entry.name)}.txt": feedback_text(row, results, aliases.get(row.entry.name))
        for row in results.standings
    } | {GRADEBOOK_FILE: as_csv(results)}
    files = {name: text.encode() for name, text in texts.items()}
    write_folder(out, files, "feedback", private=True)
