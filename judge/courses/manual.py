"""Which sheet has the teacher's own marks, from one `judge feedback` to the next.

The sheet is theirs, and is read again each time but never changed. A record has where it lies and
a copy of it. That is kept among the results and in the feedback's folder, so either may be lost.
"""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from msgspec import Struct

from judge.contest.origin import find_again, places_of
from judge.courses.manual_marks import (
    ManualMarks,
    Person,
    doubts_about,
    people_in,
    still_so,
    to_be_marked,
    whose_marks,
)
from judge.courses.manual_sheet import MANUAL_FILE, blank_sheet, read_manual_sheet
from judge.courses.marks import Added, Roll, as_comment
from judge.errors import Fault, InputError, some_of
from judge.files.durable import write_whole
from judge.files.output import edits_in, files_of_others, listed_files, manifest_name
from judge.files.records import Record, encode_record, read_record, write_record
from judge.files.text import read_bytes
from judge.results import Results
from judge.scoring.numbers import plain, points
from judge.scoring.scores import full_marks

RECORD_FILE = ".judge-manual.json"

_MAX_BYTES = 16 << 20
_WORKBOOKS = (".xlsx", ".xls", ".ods", ".numbers")


class _Work(Struct, frozen=True):
    """The digests of what a student was marked for."""

    sent: str | None
    source: str | None
    is_zipped: bool

    def differs_from(self, other: "_Work") -> bool:
        """Unpacking a download changes the digest of all that was sent."""
        if self.is_zipped == other.is_zipped:
            return self.sent != other.sent
        return self.source != other.source


class _Kept(Record, frozen=True, kw_only=True):
    places: tuple[bytes, ...] = ()  # of the sheet, from the results
    content: bytes = b""
    marked: Mapping[str, _Work | None] = {}  # by name
    people: tuple[Person, ...] = ()  # in the last sheet of a course site
    comments: Mapping[str, tuple[str, ...]] = {}  # by a student's id, all that we have written


@dataclass(frozen=True)
class Manual:
    sheet: Path | None
    marks: ManualMarks
    warnings: list[str]
    files: dict[str, bytes]  # for the feedback's folder
    kept: _Kept
    is_restored: bool = False  # the sheet is gone, and is to be written again

    def by_row(self) -> dict[str, Added]:
        """By the id that a course site's sheet has."""
        earlier = self.kept.comments
        return {
            each.id: self.marks.of_person(each)._replace(earlier=earlier.get(each.id, ()))
            for each in self.kept.people
        }

    def summary(self) -> str:
        """What was taken from the sheet, so that a misread one shows."""
        rows, said = [*self.marks.of_entries.values(), *self.marks.of_people.values()], []
        for heading in self.marks.columns:
            given = [row.marks[heading] for row in rows if heading in row.marks]
            span = " to ".join(dict.fromkeys(points(plain(pick(given))) for pick in (min, max)))
            said.append(f"'{heading}' for {len(given)} ({span})")
        if count := sum(bool(row.remark) for row in rows):
            said.append(f"remarks for {count}")
        return ", ".join(said) or "nothing, since it has no marks or remarks"

    def remember(self, store: Path) -> None:
        """Once the feedback has been written."""
        if self.is_restored and self.sheet:
            write_whole(self.sheet, self.kept.content)
        if RECORD_FILE in self.files:
            write_record(store / RECORD_FILE, self.kept)


def open_manual(
    stated: Path | None,
    out: Path,
    store: Path,
    results: Results,
    roll: Roll | None,
    *,
    offers_a_sheet: bool,
) -> Manual:
    """The `stated` sheet, or else the last one, or else the one in `out` if it is filled in."""
    records = [each / RECORD_FILE for each in (store, out) if os.path.exists(each / RECORD_FILE)]
    last = read_record(records[0], _Kept) if records else _Kept()
    earlier = find_again(last.places, store) if last.places else None
    usual, is_filled = out / MANUAL_FILE, _is_filled(out)
    sheet, warnings = stated or earlier or (usual if is_filled else None), []
    is_gone = bool(sheet and earlier and _is_same(sheet, earlier) and not sheet.exists())
    if is_gone:
        copy = "the judge's copy is used" + f", and put in {out}" * (not is_filled)
        warnings.append(f"{sheet} is gone, so {copy}; if it has moved, give it with --manual")
        sheet, content = sheet if is_filled else usual, last.content
    else:
        content = _content_of(sheet, out) if sheet else b""
    people = people_in(roll) if roll else still_so(last.people, results)
    marks = ManualMarks()
    if sheet:
        full = full_marks(results.puzzles, results.method)
        marks = whose_marks(read_manual_sheet(content, sheet, full), results, people)
    marked = _marked(marks, results)
    then = {name: last.marked.get(name, work) for name, work in marked.items()}
    kept = _Kept(
        places=places_of(sheet, store) if sheet else (),
        content=content,
        marked=marked if stated or content != last.content else then,
        people=people,
        comments=_comments(marks, people, last.comments),
    )
    if sheet and earlier:
        warnings += _what_was_lost(sheet, earlier, kept, last)
    if resent := [n for n, now in marked.items() if now and now.differs_from(then[n] or now)]:
        remedy = "look at their rows" + f", and then give --manual {sheet}" * (kept.marked == then)
        warnings.append(f"other work has come from {some_of(resent)} since you marked it; {remedy}")
    if sheet and is_filled and not _is_same(sheet, usual):
        warnings.append(f"{usual} is not read, since your sheet is {sheet}; choose with --manual")
    warnings += (*_newer_workbooks(sheet or usual), *doubts_about(marks, results, people))
    files = {RECORD_FILE: encode_record(kept)} if sheet or (people and offers_a_sheet) else {}
    is_restored = is_gone and not is_filled
    if offers_a_sheet and not (is_filled or is_restored):
        files[MANUAL_FILE] = blank_sheet(to_be_marked(results, people))
    return Manual(sheet, marks, warnings, files, kept, is_restored)


def no_manual() -> Manual:
    """For puzzles that decide no mark."""
    return Manual(None, ManualMarks(), [], {}, _Kept())


def _is_filled(out: Path) -> bool:
    """Is the sheet there anything but the blank one that we wrote?"""
    names = [MANUAL_FILE]
    return bool(files_of_others(out, "feedback", names) or edits_in(out, "feedback", names))


def _content_of(sheet: Path, out: Path) -> bytes:
    remedy = f"fill in {out / MANUAL_FILE}, which `judge feedback {out}` writes"
    if not os.path.lexists(sheet):
        raise InputError(
            Fault(sheet, None, "there is no such file", f"check the path, or {remedy}")
        )
    ours = listed_files(out / manifest_name("feedback")) - {MANUAL_FILE}
    if any(_is_same(sheet, out / name) for name in ours if Path(name).name == sheet.name):
        raise InputError(Fault(sheet, None, "is written anew by this command", remedy))
    return read_bytes(sheet, max_bytes=_MAX_BYTES)


def _marked(marks: ManualMarks, results: Results) -> dict[str, _Work | None]:
    """By name. None for one who is no entrant."""
    places = results.origin.entry_folders if results.origin else ()
    is_zipped = any(each.lower().endswith(b".zip") for each in places)
    entries = (row.entry for row in results.standings if row.entry.name in marks.of_entries)
    works = {each.name: _Work(each.sent, each.source, is_zipped) for each in entries}
    return {**{each.name: None for each in marks.of_people}, **works}


def _what_was_lost(sheet: Path, earlier: Path, now: _Kept, last: _Kept) -> Iterator[str]:
    if last.marked and now.content != last.content and not _is_same(sheet, earlier):
        yield f"{sheet} takes the place of {earlier}, whose marks no longer count"
    elif dropped := [name for name in last.marked if name not in now.marked]:
        yield f"{sheet} no longer has a mark or a remark for {some_of(dropped)}"


def _comments(
    marks: ManualMarks, people: tuple[Person, ...], earlier: Mapping[str, tuple[str, ...]]
) -> dict[str, tuple[str, ...]]:
    comments = dict(earlier)
    for each in people:
        if comment := as_comment(marks.of_person(each).remark):
            comments[each.id] = tuple(dict.fromkeys((*comments.get(each.id, ()), comment)))
    return comments


def _newer_workbooks(sheet: Path) -> Iterator[str]:
    """A spreadsheet offers to save in its own format, and leaves the CSV as it was."""
    for workbook in (sheet.with_suffix(each) for each in _WORKBOOKS if sheet.is_file()):
        if workbook.exists() and workbook.stat().st_mtime > sheet.stat().st_mtime:
            yield f"{workbook} is newer than {sheet}, and is not read; save it as CSV"


def _is_same(one: Path, other: Path) -> bool:
    return os.path.realpath(one) == os.path.realpath(other)
