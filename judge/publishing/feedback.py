"""The private folder: a file for each entrant, with all that the public files leave out."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from textwrap import indent

from judge.courses.moodle_feedback import feedback_zip
from judge.errors import Fault, InputError
from judge.files.output import manifest_name, write_folder
from judge.files.printable import printable
from judge.games.base import Puzzle
from judge.publishing.sources import source_files
from judge.publishing.stored import Judged
from judge.report.as_csv import as_csv, for_excel
from judge.report.as_text import feedback_text
from judge.report.slug import slug
from judge.report.system_test import Transcript
from judge.results import EntryReport, Results

GRADEBOOK_FILE = "gradebook.csv"
GRADES_FILE = "grades.csv"
MOODLE_FILE = "moodle-feedback.zip"
NOTES_FILE = "checker.log"

_SHOWN_BYTES = 4096
_MOST_TRANSCRIPTS = 50


def write_feedback(
    judged: Judged, aliases: Mapping[str, str], out: Path, grades: bytes | None
) -> set[str]:
    """Returns the names of the files."""
    for folder in (out.resolve(), *out.resolve().parents):
        if any((folder / name).exists() for name in (manifest_name("site"), manifest_name("kit"))):
            problem = f"lies in {folder}, which is public"
            raise InputError(Fault(out, None, problem, "name a folder outside it"))
    results, files, for_moodle = judged.results, {}, []
    for row in results.standings:
        entry = row.entry
        text = feedback_text(row, results, aliases.get(entry.name), _transcripts(entry, judged))
        files[f"{slug(entry.name)}.txt"] = text.encode()
        if entry.student and entry.student.site == "moodle":
            for_moodle.append((entry.student, text))
    others = {
        **for_excel(GRADEBOOK_FILE, as_csv(results).encode()),
        **(
            for_excel(GRADES_FILE, grades)
            if grades and _is_utf_8(grades)
            else {GRADES_FILE: grades}
        ),
        MOODLE_FILE: feedback_zip(for_moodle) if for_moodle else None,
        NOTES_FILE: "".join(_notes(results)).encode(),
    }
    files |= {name: content for name, content in others.items() if content}
    write_folder(out, files | source_files(judged), "feedback", private=True)
    return set(files)


def _is_utf_8(content: bytes) -> bool:
    """A sheet is filled in in the encoding that it came in."""
    return content.decode(errors="replace").encode() == content


def _transcripts(entry: EntryReport, judged: Judged) -> dict[str, Transcript]:
    """Of the runs that failed, by the puzzle's id."""
    runs = zip(judged.contest.puzzles_by_problem(), entry.outcomes, strict=True)
    failed = [
        (*pair, run) for pair, run in runs if not run.accepted and run.cpu_seconds is not None
    ]
    return {
        problem.within(puzzle.id): Transcript(
            arguments=" ".join(puzzle.args).replace("{puzzle}/", ""),
            input=_start_of(_input_of(puzzle)),
            output=_start_of(judged.store.cache.answer(run.answer) if run.answer else b""),
            was_picked_out=problem.game.picks_answers_out,
        )
        for problem, puzzle, run in failed[:_MOST_TRANSCRIPTS]
    }


def _input_of(puzzle: Puzzle) -> bytes:
    return puzzle.files[puzzle.stdin].start(_SHOWN_BYTES + 1) if puzzle.stdin else b""


def _start_of(data: bytes) -> str:
    text = printable(data[:_SHOWN_BYTES].replace(b"\r\n", b"\n"), keep="\n\t")
    return text + "\n(and more)" * (len(data) > _SHOWN_BYTES)


def _notes(results: Results) -> Iterator[str]:
    """What the checker told the organiser. It may quote the answers, so no entry's file has it."""
    for row in results.standings:
        for puzzle, outcome in zip(results.puzzles, row.entry.outcomes, strict=True):
            if outcome.note:
                yield f"{row.entry.name} on {puzzle.id}: {outcome.verdict.words}\n"
                yield indent(outcome.note, "    ") + "\n"
