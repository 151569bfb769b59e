"""Who gets a mark, and in which row of a course site's sheet."""

import html
import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from enum import Enum
from fractions import Fraction
from math import floor
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple, TypeVar

from judge.courses.gradebooks import Gradebook, StudentRow, number_in, read_gradebook
from judge.errors import Fault, InputError
from judge.files.output import Edit, Editable, part_digest
from judge.results import EntryReport, Results, Standing
from judge.scoring.numbers import exact, plain
from judge.scoring.scores import full_marks, late_share

_T = TypeVar("_T")

_NOT_DUE = ("ex", "n/a")  # in Canvas: excused, and not assigned
_BREAK = "<br>"
_MOODLE_LATE = re.compile(r"- \d+ \w+( \d+ \w+)? late\b")  # in a row's status


class NoMark(Enum):
    """Why, as the student is told."""

    NOT_JUDGED = "it was not judged in full, through no fault of its own"
    CHANGED = "it has changed since it was judged"
    LATE = "it was late, and its penalty has yet to be set"


class Roll(NamedTuple):
    """A sheet, and whose work each row is to be marked for."""

    book: Gradebook
    work: Mapping[str, Standing]  # by the row's id. The members of a group share one.


class Added(NamedTuple):
    """What the teacher gives one student, besides the judge's score."""

    marks: Mapping[str, Fraction] = MappingProxyType({})  # by the heading in the teacher's sheet
    remark: str = ""
    earlier: Sequence[str] = ()  # the comments that we have made of their remarks

    @property
    def total(self) -> Fraction:
        return sum(self.marks.values(), Fraction(0))


class Marked(NamedTuple):
    file: Editable
    summary: str
    warnings: list[str]


def read_roll(path: Path, column: str | None, results: Results) -> Roll:
    if full_marks(results.puzzles, results.method) is None:
        problem = "cannot be filled in, since a total has no full marks"
        raise InputError(Fault(path, None, problem, "set 'scoring: points', and run again"))
    book = read_gradebook(path, column, results.title)
    own = [each for each in results.standings if _site_of(each.entry) == book.site]
    others = [each for each in results.standings if _site_of(each.entry) != book.site]
    by_site = _in_moodle(own, book, path) if book.site == "moodle" else _by_id(own, book)
    if not (work := dict(_by_name(others, book)) | by_site):
        remedy = "download the sheet and the submissions from the same assignment"
        if any(each.entry.name.startswith("anon_") for each in own):
            remedy = "Canvas imports no anonymous marks, so enter those of gradebook.csv by hand"
        raise InputError(Fault(path, None, "has none of the students who were judged", remedy))
    return Roll(book, work)


def withheld_marks(
    results: Results, changed: Collection[str], roll: Roll | None
) -> dict[str, NoMark]:
    """By the entry's name. `changed` are those that are no longer what was judged."""
    late = {
        roll.work[row.id].entry.name
        for row in (roll.book.rows if roll else ())
        if roll and row.id in roll.work
        if any(_MOODLE_LATE.search(row.cells[n]) for n in roll.book.about)
    }
    withheld, penalty = {}, results.method.late
    for standing in results.standings:
        entry, student = standing.entry, standing.entry.student
        if is_disqualified(standing):
            continue
        if entry.name in changed:
            withheld[entry.name] = NoMark.CHANGED
        elif not all(each.is_final for each in entry.outcomes):
            withheld[entry.name] = NoMark.NOT_JUDGED
        elif penalty and student and (student.late or entry.name in late):
            # These sites say that it was late, but we cannot count the days.
            is_lost = not standing.score or (student.late and late_share(1, penalty) == 1)
            if not (is_lost or any(each.kind == "ruling" for each in standing.adjustments)):
                withheld[entry.name] = NoMark.LATE
    return withheld


def is_disqualified(standing: Standing) -> bool:
    return standing.ruling is not None and standing.ruling.kind == "disqualify"


def fill_sheet(
    roll: Roll,
    results: Results,
    withheld: Collection[str],
    added: Mapping[str, Added],
    edit: Edit | None,
) -> Marked:
    """With our marks, and over them whatever was typed into the last sheet that we filled.

    `added` is by the row's id.
    """
    book, told = roll.book, defaultdict[str, list[str]](list)
    marks = _marks(roll, results, withheld, added, told)
    ours = {row.id: list(row.cells) for row in book.rows}
    for id_, cells in ours.items():
        # Moodle passes over a row whose grade has changed since. Canvas would put the old one back.
        cells[book.grade] = marks.get(id_, cells[book.grade] if book.site == "moodle" else "")
        if book.comments is not None and id_ in added:
            cells[book.comments] = _with_remark(cells[book.comments], added[id_])
    if book.site == "moodle" and book.comments is None:
        remarked = [row.name for row in book.rows if added.get(row.id, Added()).remark]
        told["the sheet has no feedback comments, so only their files have your remarks"] = remarked
    rows = {id_: list(cells) for id_, cells in ours.items()}
    for row, column, cell in list(_typed(book, ours, edit)) if edit else ():
        rows[row.id][column] = cell
        if _value(cell) != _value(ours[row.id][column]):
            if column == book.grade:
                marks[row.id] = cell
                told["your own changes to the marks are kept"].append(row.name)
            elif column == book.comments and added.get(row.id, Added()).remark:
                told["the comment that you typed is kept, in place of your remark"].append(row.name)
        elif edit and edit.path.samefile(book.path):
            ours[row.id][column] = ""  # only this file has it, so it must not pass for ours
    for row in book.rows:
        for column, (old, new) in enumerate(zip(row.cells, rows[row.id], strict=True)):
            if column == book.comments and new == ours[row.id][column]:
                if (remark := as_comment(added.get(row.id, Added()).remark)) and new != remark:
                    told["have a comment in the sheet, which stays too"].append(row.name)
            elif old and new and _value(old) != _value(new):
                what = "another mark" if column == book.grade else "other text"
                told[f"had {what} in '{book.header[column]}', which is replaced"].append(row.name)
    parts = [
        _part(id_, column, cells[column])
        for id_, cells in ours.items()
        for column in range(book.grade, len(cells))
    ]
    file = Editable(
        book.as_csv(rows.values()),
        book.as_csv(ours.values()),
        [*ours, *parts],
        is_clean=not edit or edit.parts is not None,
    )
    count = sum(map(bool, marks.values()))
    summary = f"{count} mark{'s' * (count != 1)} out of {plain(Fraction(book.maximum))}"
    warnings = [f"{why}: {'; '.join(who)}" for why, who in told.items() if who]
    return Marked(file, f"{summary} in the column '{book.column}'", warnings)


def as_comment(remark: str) -> str:
    """Moodle takes a comment for HTML."""
    return html.escape(remark, quote=False).replace("\n", _BREAK)


def _with_remark(comment: str, added: Added) -> str:
    """What was written on the site stays. A remark that came there from us gives way."""
    for ours in sorted(added.earlier, key=len, reverse=True):
        if (rest := comment.removeprefix("'")) == ours or rest.endswith(_BREAK + ours):
            comment = rest.removesuffix(ours).removesuffix(_BREAK)
            break
    remark = as_comment(added.remark)
    is_there = added.earlier and f">{remark}<" in comment  # the site's editor has wrapped it
    return comment if is_there else _BREAK.join(filter(None, (comment, remark)))


def _marks(
    roll: Roll,
    results: Results,
    withheld: Collection[str],
    added: Mapping[str, Added],
    told: defaultdict[str, list[str]],
) -> dict[str, str]:
    """By the row's id. Whom the teacher should look at is added to `told`, under the reason."""
    book, full, marks = roll.book, full_marks(results.puzzles, results.method) or 1, {}
    absent, too_high = "in the sheet, but sent nothing", "kept between 0 and the maximum"
    if book.site == "canvas":
        absent += " themselves (in a group, Canvas gives one member's mark to all)"
    # Canvas takes a mark above the maximum for extra credit. Moodle passes over it in silence.
    takes_a_bonus = book.site == "canvas" and results.method.full_marks is not None
    if results.method.full_marks:
        too_high = "their bonus is cut off, since Moodle takes no mark above the maximum"
    for row in book.rows:
        standing, own = roll.work.get(row.id), added.get(row.id, Added())
        if standing is None:
            told[absent].append(row.name)
        if standing is None and not own.marks:
            continue
        if row.cells[book.grade].lower() in _NOT_DUE:
            told["excused, and left so"].append(row.name)
        elif standing is None or standing.entry.name not in withheld:
            share = (exact(standing.score or 0 if standing else 0) + own.total) / full
            if standing and is_disqualified(standing):
                share = Fraction(0)
            if share < 0:
                told["kept between 0 and the maximum"].append(row.name)
            elif share > 1 and not takes_a_bonus:
                told[too_high].append(row.name)
            marks[row.id] = _written(share if takes_a_bonus else min(share, Fraction(1)), book)
    placed = {each.entry.name for each in roll.work.values()}
    if unplaced := [e.entry.name for e in results.standings if e.entry.name not in placed]:
        told["sent something, but not in the sheet"] = unplaced
    return marks


def _typed(
    book: Gradebook, ours: Mapping[str, Sequence[str]], edit: Edit
) -> Iterator[tuple[StudentRow, int, str]]:
    """The cells that were changed in the last sheet. To remove a row is to take its mark out."""
    try:
        last = read_gradebook(edit.path, book.column, "")
    except InputError:
        return
    if (last.header, last.maximum) != (book.header, book.maximum):
        return
    theirs, written = {row.id: row.cells for row in last.rows}, set(edit.parts or ())
    for row in book.rows:
        cells = theirs.get(row.id, [""] * (book.grade + 1))
        for n in range(book.grade, len(cells)):
            if edit.parts is None:
                is_typed = not (row.cells[n] or ours[row.id][n])
            else:
                is_typed = _part(row.id, n, cells[n]) not in written
            # Of the other cells only the last, the comment, and any empty ones are for people.
            is_open = n in (book.grade, len(row.cells) - 1) or not row.cells[n]
            if is_typed and is_open and (cells[n] or row.id in written):
                yield row, n, cells[n]


def _part(id_: str, column: int, cell: str) -> str:
    return part_digest(f"{id_} {column} {_value(cell)}")


def _value(cell: str) -> str:
    """However a spreadsheet spells it."""
    number = number_in(cell)
    return cell.removeprefix("'") if number is None else str(number.normalize())


def _written(share: Fraction, book: Gradebook) -> str:
    """To two decimals, and never rounded up past the maximum, which Moodle would pass over."""
    most = Fraction(book.maximum) * 100
    cents = max(0, floor(share * most + Fraction(1, 2)))
    cents = cents if share > 1 else min(cents, floor(most))
    return f"{cents // 100}.{cents % 100:02}"


def _by_id(standings: Iterable[Standing], book: Gradebook) -> dict[str, Standing]:
    sent = _unique((each.entry.student.id, each) for each in standings if each.entry.student)
    return {row.id: sent[row.id] for row in book.rows if row.id in sent}


def _in_moodle(standings: Sequence[Standing], book: Gradebook, path: Path) -> dict[str, Standing]:
    """A group's files are named just as a participant's are, but with the group's name and number.

    The sheet has no such number, so only the names tell which kind of download this is.
    """
    by_id = _by_id(standings, book)
    agreeing = sum(_is_called(row, by_id[row.id].entry) for row in book.rows if row.id in by_id)
    groups = _unique((_as_filed(_name_of(each.entry)), each) for each in standings)

    def found_in(column: int) -> dict[str, Standing]:
        names = _unique((_as_filed(name), name) for name in {r.cells[column] for r in book.rows})
        filed = ((row.id, _as_filed(row.cells[column])) for row in book.rows)
        return {id_: groups[name] for id_, name in filed if name in groups and name in names}

    def count(work: Mapping[str, Standing]) -> int:
        return len({each.entry.name for each in work.values()})

    columns = [n for n in book.about if n != book.name]
    by_group = max(map(found_in, reversed(columns)), key=count, default={})
    if by_group and count(by_group) >= agreeing:
        return by_group
    if 2 * agreeing <= len(by_id) > 0:
        problem = "does not have the download's names beside the same numbers"
        remedy = (
            "download both again from the same assignment, keep the sheet's names and any "
            "Group column, and save it only as CSV UTF-8"
        )
        raise InputError(Fault(path, None, problem, remedy))
    return by_id


def _is_called(row: StudentRow, entry: EntryReport) -> bool:
    """A file's name may add a group's or a login, or under blind marking say "Participant"."""
    filed = set(words_of(_as_filed(_name_of(entry))))
    labels = (cell.removesuffix(row.id) for cell in row.cells if cell.endswith(row.id))
    names = (set(words_of(_as_filed(name))) for name in (row.name, *labels))
    return any(words and words <= filed for words in names)


def _as_filed(name: str) -> str:
    """Moodle escapes a name as HTML, and drops some characters to make a file's name of it."""
    name = unicodedata.normalize("NFC", name).casefold().replace("_", " ")
    return " ".join(re.sub(r"""(amp|lt|gt);|[&<>"`|':\\/]""", "", name).split())


def _by_name(standings: Iterable[Standing], book: Gradebook) -> Iterator[tuple[str, Standing]]:
    """For work that came by another way: by an id or a name that only one row has."""
    rows: dict[str, set[str]] = defaultdict(set)
    for row in book.rows:
        for key in _keys((row.name, *(row.cells[n] for n in book.about))):
            rows[key].add(row.id)
    claims = []
    for standing in standings:
        entry = standing.entry
        called = [entry.student.id, entry.student.name] if entry.student else [entry.name]
        if ids := next((rows[key] for key in _keys(called) if len(rows[key]) == 1), None):
            claims.append((min(ids), standing))
    yield from _unique(claims).items()


def _unique(pairs: Iterable[tuple[str, _T]]) -> dict[str, _T]:
    """Without the keys that come twice."""
    found = defaultdict(list)
    for key, value in pairs:
        found[key].append(value)
    return {key: values[0] for key, values in found.items() if len(values) == 1}


def _site_of(entry: EntryReport) -> str | None:
    return entry.student.site if entry.student else None


def _name_of(entry: EntryReport) -> str:
    return entry.student.name if entry.student else entry.name


def _keys(names: Iterable[str]) -> list[str]:
    """In any order of words: "Last, First" is "First Last"."""
    return list(filter(None, (" ".join(sorted(words_of(name))) for name in names)))


def words_of(name: str) -> list[str]:
    """The vowels of many scripts are marks, at which a regular expression would end a word."""
    name = unicodedata.normalize("NFC", name).casefold()
    return "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in name).split()
