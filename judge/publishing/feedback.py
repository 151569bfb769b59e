"""The private folder: a file for each entrant, with all that the public files leave out."""

import contextlib
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from textwrap import indent
from typing import NamedTuple

from msgspec.structs import replace

from judge.courses.gradebooks import Gradebook, number_in, read_gradebook
from judge.courses.marks import NoMark, is_disqualified
from judge.courses.moodle_feedback import feedback_zip
from judge.errors import Fault, InputError
from judge.files.edits import Edit, Editable, part_digests, with_edits
from judge.files.output import SHELF, Content, edits_in, manifest_name, write_folder
from judge.files.printable import printable
from judge.files.text import decode_text
from judge.games.base import Puzzle
from judge.publishing.sources import source_files
from judge.publishing.stored import Judged
from judge.report.as_csv import as_csv
from judge.report.as_text import feedback_text
from judge.report.disclosure import for_entrants
from judge.report.slug import slug
from judge.report.system_test import Transcript
from judge.results import EntryReport, Outcome, Results, Standing, Verdict
from judge.scoring.doubts import some_of

GRADEBOOK_FILE = "gradebook.csv"
GRADES_FILE = "grades.csv"
MOODLE_FILE = "moodle-feedback.zip"
NOTES_FILE = "checker.log"

_SHOWN_BYTES = 4096
_MOST_TRANSCRIPTS = 50


class Grades(NamedTuple):
    book: Gradebook
    rows: Mapping[str, Sequence[str]]  # those to be imported, by id


class Written(NamedTuple):
    names: set[str]
    warnings: list[str]


def write_feedback(
    judged: Judged,
    out: Path,
    *,
    aliases: Mapping[str, str],
    withheld: Mapping[str, NoMark],
    grades: Grades | None,
    hides_puzzles: bool,
) -> Written:
    for folder in (out.resolve(), *out.resolve().parents):
        if any((folder / name).exists() for name in (manifest_name("site"), manifest_name("kit"))):
            problem = f"lies in {folder}, which is public"
            raise InputError(Fault(out, None, problem, "name a folder outside it"))
    results = judged.results
    rows = [_as_marked(row, results, withheld.get(row.entry.name)) for row in results.standings]
    results = replace(results, standings=tuple(rows))
    is_early = hides_puzzles or results.sample
    told = for_entrants(results, hide_puzzles=hides_puzzles) if is_early else results
    texts = {}
    for row in told.standings:
        name, why = row.entry.name, withheld.get(row.entry.name)
        texts[_file_of(row)] = feedback_text(
            row,
            told,
            aliases.get(name),
            _transcripts(row.entry, judged),
            why.value if why else None,
        )
    edits = edits_in(out, "feedback", [*texts, GRADES_FILE])
    notes = _with_notes(texts, edits)
    unmarked = {name: f"no mark yet, since {why.value}" for name, why in withheld.items()}
    files: dict[str, Content] = {**notes, GRADEBOOK_FILE: as_csv(results, unmarked)}
    warnings = []
    if grades:
        files[GRADES_FILE], overridden = _with_own_cells(grades, edits.get(GRADES_FILE))
        if overridden:
            warnings.append(
                f"{GRADES_FILE} keeps your changes to the marks of {some_of(overridden)}"
            )
    elif (out / GRADES_FILE).exists():
        warnings.append(f"{GRADES_FILE} is left as it was; add --grades to bring it up to date")
    for_moodle = [
        (student, notes[_file_of(row)].content)
        for row in rows
        if (student := row.entry.student) and student.site == "moodle" and student.id
    ]
    if for_moodle:
        files[MOODLE_FILE] = feedback_zip(for_moodle)
    if log := "".join(_notes(judged.results)):
        files[NOTES_FILE] = log.encode()
    warnings += write_folder(
        out,
        {**files, **source_files(judged)},
        "feedback",
        shelf=out / SHELF,
        private=True,
        keep=[GRADES_FILE],
    )
    return Written(set(files), warnings)


def _file_of(row: Standing) -> str:
    return f"{slug(row.entry.name)}.txt"


def _as_marked(row: Standing, results: Results, why: NoMark | None) -> Standing:
    """With the figures that may be taken for its mark, so that every file agrees with the sheet."""
    outcomes = tuple(
        each
        if each.is_final
        else Outcome(verdict=Verdict.JUDGE_ERROR, reason=each.reason, doubt=each.doubt)
        for each in row.entry.outcomes
    )
    row = replace(row, entry=replace(row.entry, outcomes=outcomes))
    if is_disqualified(row) and results.method.has_partial_credit:
        return replace(row, score=0, problems=dict.fromkeys(row.problems, 0), adjustments=())
    if why:
        return replace(row, rank=None, score=None, problems={}, adjustments=(), too_close=False)
    return row


def _with_notes(texts: Mapping[str, str], edits: Mapping[str, Edit]) -> dict[str, Editable]:
    """Where our own lines are not on record, they are those that look like some of today's."""
    files, usual = {}, set[str]()
    for name, text in texts.items():
        if (edit := edits.get(name)) and edit.parts is None:
            usual = usual or {_shape(line) for each in texts.values() for line in each.splitlines()}
            lines = decode_text(edit.content, name=edit.path).splitlines()
            parts = part_digests(line for line in lines if _shape(line) in usual)
            files[name] = with_edits(text, edit._replace(parts=parts))._replace(is_clean=False)
        else:
            files[name] = with_edits(text, edit)
    return files


def _shape(line: str) -> str:
    return "Judged" if re.match(r"Judged \d+ \w+ \d{4}, ", line) else re.sub(r"[\d.]+", "0", line)


def _with_own_cells(grades: Grades, edit: Edit | None) -> tuple[Editable, list[str]]:
    """With the marks and comments that were typed into the last one, and whose marks they are."""
    book, rows = grades.book, {id_: list(cells) for id_, cells in grades.rows.items()}

    def part(id_: str, column: int, cell: str) -> str:
        number = number_in(cell)  # which a spreadsheet spells in its own way
        return part_digests([f"{id_} {column} {cell if number is None else number.normalize()}"])[0]

    columns = range(book.grade, len(book.header))
    own = book.as_csv(rows.values())
    parts = [part(id_, n, cells[n]) for id_, cells in rows.items() for n in columns if cells[n]]
    parts += (part(id_, -1, "marked") for id_, cells in rows.items() if cells[book.grade])
    theirs, overridden = None, []
    with contextlib.suppress(InputError):
        theirs = edit and read_gradebook(edit.path, book.column, "")
    if not (edit and theirs and (theirs.header, theirs.maximum) == (book.header, book.maximum)):
        return Editable(own, own, parts), []
    ours, students = set(edit.parts or ()), {row.id: row for row in book.rows}
    for row in (each for each in theirs.rows if each.id in students):
        cells = rows.get(row.id) or list(students[row.id].cells)
        # Of the other cells only the last, the comment, and any empty ones are a person's to fill.
        for n in (n for n in columns if n in (book.grade, columns[-1]) or not cells[n]):
            typed = part(row.id, n, row.cells[n])
            is_theirs = not cells[n] if edit.parts is None else typed not in ours
            if row.cells[n] and is_theirs and typed != part(row.id, n, cells[n]):
                cells[n], rows[row.id] = row.cells[n], cells
                overridden += [row.name] * (n == book.grade)
    marked = {row.id for row in theirs.rows if row.cells[book.grade]}
    for id_ in [each for each in rows if each not in marked and part(each, -1, "marked") in ours]:
        overridden.append(students[id_].name)  # whose mark was taken out
        rows[id_][book.grade] = ""
        if book.site == "canvas":
            del rows[id_]
    content = book.as_csv(rows.values())
    return Editable(content, own, parts, is_clean=edit.parts is not None), overridden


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
    return puzzle.staged[puzzle.stdin].start(_SHOWN_BYTES + 1) if puzzle.stdin else b""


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
