"""The private folder: a file for each entrant, with all that the public files leave out."""

import io
import re
import sys
import zipfile
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from textwrap import indent
from typing import NamedTuple

from msgspec.structs import replace

from judge.courses.last_sheet import SHEET_RECORD_FILE, Sheet
from judge.courses.manual import RECORD_FILE, Manual
from judge.courses.manual_sheet import MANUAL_FILE
from judge.courses.marks import (
    NoMark,
    Roll,
    fill_sheet,
    withheld_marks,
    words_of,
)
from judge.entries.tidy import HEADER_SUFFIXES
from judge.errors import Fault, InputError
from judge.files.output import (
    SHELF,
    Content,
    Edit,
    Editable,
    edits_in,
    manifest_name,
    part_digest,
    with_edits,
    write_folder,
)
from judge.files.tree import Digest
from judge.languages.language import language_of
from judge.publishing.marking import (
    Mark,
    gradebook,
    marks_of_entrants,
    marks_of_others,
    marks_that_may_be_low,
)
from judge.publishing.stored import Judged
from judge.report.disclosure import for_entrants
from judge.report.groups import as_told
from judge.report.site.names import slug
from judge.report.system_test import feedback_text
from judge.report.terminal import Indented, plain_text
from judge.report.transcripts import transcripts_of
from judge.results import Results, Student

GRADEBOOK_FILE = "gradebook.csv"
GRADES_FILE = "grades.csv"
MOODLE_FILE = "moodle-feedback.zip"
NOTES_FILE = "checker.log"

_FOR_NO_MARK = {
    NoMark.NOT_JUDGED: "not judged in full, through no fault of theirs; use `judge run` again",
    NoMark.CHANGED: "changed since the run; use `judge run` again",
    NoMark.LATE: (
        "late, by days that the download does not tell (from Canvas one is charged, from Moodle "
        "none); settle each with an `adjust` ruling, even by 0, or take `late` out of contest.yaml "
        "and have the site deduct it"
    ),
}


class Written(NamedTuple):
    names: set[str]
    texts: int  # how many of them are for students
    marks: str | None  # what the sheet was filled with
    warnings: list[str]


def write_feedback(
    judged: Judged,
    out: Path,
    *,
    aliases: Mapping[str, str],
    changed: Collection[str],
    roll: Roll | None,
    sheet: Sheet | None,
    manual: Manual,
    hides_puzzles: bool,
    is_frozen: bool,
) -> Written:
    """`changed` are the entries that are no longer what was judged. `sheet` is to be noted."""
    for folder in (out.resolve(), *out.resolve().parents):
        if any((folder / name).exists() for name in (manifest_name("site"), manifest_name("kit"))):
            problem = f"lies in {folder}, which is public"
            raise InputError(Fault(out, None, problem, "name a folder outside it"))
    withheld = withheld_marks(judged.results, changed, roll)
    entrants = marks_of_entrants(judged.results, withheld, manual.marks)
    others = marks_of_others(judged.results, withheld, manual.marks)
    texts = _texts(
        judged, entrants, others, aliases, hides_puzzles=hides_puzzles, is_frozen=is_frozen
    )
    edits = edits_in(out, "feedback", [*texts, GRADES_FILE])
    notes = _with_notes(texts, edits)
    book = gradebook(judged.results, [*entrants, *others], manual.marks.columns)
    files: dict[str, Content] = {**notes, GRADEBOOK_FILE: book, **manual.files}
    marks, warnings = None, [*manual.warnings, *marks_that_may_be_low(judged.results, manual.marks)]
    if roll:
        filled = fill_sheet(roll, judged.results, withheld, manual.by_row(), edits.get(GRADES_FILE))
        files[GRADES_FILE], marks = filled.file, filled.summary
        warnings += filled.warnings
    elif (out / GRADES_FILE).exists():
        warnings.append(f"{GRADES_FILE} is left as it was; add --grades to bring it up to date")
    if sheet:
        files[SHEET_RECORD_FILE] = sheet.record(out)
    for why, remedy in _FOR_NO_MARK.items():
        if names := [name for name in withheld if withheld[name] is why]:
            warnings.append(f"there is no mark for {'; '.join(names)}: {remedy}")
    for_moodle = [
        (student, notes[_file_of(row.entry.name)].content)
        for row in judged.results.standings
        if (student := row.entry.student) and student.site == "moodle" and student.id
    ]
    if for_moodle:
        files[MOODLE_FILE] = _moodle_zip(for_moodle)
    if log := "".join(_checker_log(judged.results)):
        files[NOTES_FILE] = log.encode()
    files |= _sources(judged)
    keep = [GRADES_FILE, MANUAL_FILE, RECORD_FILE, SHEET_RECORD_FILE]
    warnings += write_folder(out, files, "feedback", shelf=out / SHELF, private=True, keep=keep)
    manual.remember(judged.folder)
    return Written(set(files), len(texts), marks, warnings)


def _texts(
    judged: Judged,
    entrants: Sequence[Mark],
    others: Sequence[Mark],
    aliases: Mapping[str, str],
    *,
    hides_puzzles: bool,
    is_frozen: bool,
) -> dict[str, str]:
    """By the file's name."""
    results = replace(judged.results, standings=tuple(each.row for each in entrants))
    is_early = hides_puzzles or results.sample
    told = for_entrants(results, hide_puzzles=hides_puzzles) if is_early else results
    told = as_told(told, judged.contest) if hides_puzzles else told
    has_marks = judged.contest.gives_marks or bool(results.method.full_marks)
    is_a_mark, texts = has_marks and results.part == "secret", {}
    for row, mark in zip(told.standings, entrants, strict=True):
        name = row.entry.name
        transcripts = transcripts_of(row.entry, told, judged.contest, judged.store.cache)
        why, lines = mark.withheld and mark.withheld.value, mark.lines(told, is_a_mark=is_a_mark)
        texts[_file_of(name)] = feedback_text(
            row, told, aliases.get(name), transcripts, why, lines, is_frozen=is_frozen
        )
    for mark in others:
        name = mark.row.entry.name
        said = (results.title, f"{name}: {mark.remarks()}.", *mark.lines(told, is_a_mark=True))
        texts[_file_of(name)] = plain_text(Indented(line, 0) for line in said)
    return texts


def _file_of(name: str) -> str:
    """A slug keeps only Latin letters, and the teacher has to tell whose file it is."""
    latin, _, digest = slug(name).partition("--")
    words = words_of(name) if sys.getfilesystemencoding() == "utf-8" else []
    if digest and words and re.fullmatch(r"entry|[\d-]+", latin):
        return f"{'-'.join(words)[:40]}--{digest}.txt"
    return f"{slug(name)}.txt"


def _with_notes(texts: Mapping[str, str], edits: Mapping[str, Edit]) -> dict[str, Editable]:
    """Where our own lines are not on record, they are those that look like some of today's."""
    files, usual = {}, set[str]()
    for name, text in texts.items():
        if (edit := edits.get(name)) and edit.parts is None:
            usual = usual or {_shape(line) for each in texts.values() for line in each.splitlines()}
            parts = [part_digest(line) for line in edit.lines() if _shape(line) in usual]
            files[name] = with_edits(text, edit._replace(parts=parts))._replace(is_clean=False)
        else:
            files[name] = with_edits(text, edit)
    return files


def _shape(line: str) -> str:
    return "Judged" if re.match(r"Judged \d+ \w+ \d{4}, ", line) else re.sub(r"[\d.]+", "0", line)


def _moodle_zip(texts: Iterable[tuple[Student, bytes]]) -> bytes:
    """Moodle takes a folder's id from between the first two underscores.

    It gives a group's file to each member.
    """
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for student, text in texts:
            name = re.sub(r"[_/\\]", " ", student.name).lstrip(". ")
            archive.writestr(f"{name}_{student.id}_assignsubmission_file_/feedback.txt", text)
    return buffer.getvalue()


def _checker_log(results: Results) -> Iterator[str]:
    """What the checker told the organiser. It may quote the answers, so no entry's file has it."""
    for row in results.standings:
        for puzzle, outcome in zip(results.puzzles, row.entry.outcomes, strict=True):
            if outcome.note:
                yield f"{row.entry.name} on {puzzle.id}: {outcome.verdict.words}\n"
                yield indent(outcome.note, "    ") + "\n"


def _sources(judged: Judged) -> dict[str, bytes]:
    """To look for copied work, JPlag takes a folder for each entrant, and Dolos a single file."""
    files: dict[str, bytes] = {}
    for problem in judged.contest.in_play:
        for entry in (row.entry for row in judged.results.standings):
            digest = entry.sources.get(problem.id) or (None if problem.id else entry.source)
            if digest is None or (tree := judged.store.cache.tree_if_kept(Digest(digest))) is None:
                continue
            titles = (entry.language or "").split(", ")
            known = [each for each in problem.rules.known.values() if each.title in titles]
            suffixes = {p: match[1] for p in tree.files if (match := language_of(p, known))}
            code = {
                path: file.content
                for path, file in sorted(tree.files.items())
                if path in suffixes or path.endswith(HEADER_SUFFIXES)
            }
            place = problem.within(slug(entry.name))
            files |= {f"sources/jplag/{place}/{path}": each for path, each in code.items()}
            if suffixes:
                largest = max(suffixes, key=lambda path: len(code[path]))
                joined = b"\n".join(code.values())
                files[f"sources/dolos/{place}{suffixes[largest]}"] = joined
    return files
