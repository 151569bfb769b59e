"""Who gets a mark, and in which row of a course site's sheet."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from enum import Enum
from fractions import Fraction
from math import floor
from pathlib import Path
from typing import NamedTuple, TypeVar

from judge.courses.gradebooks import Gradebook, Row, number_in, read_gradebook
from judge.errors import Fault, InputError
from judge.results import EntryReport, Results, Standing
from judge.scoring.numbers import exact, plain
from judge.scoring.scores import full_marks, late_share

_T = TypeVar("_T")

_NOT_DUE = ("ex", "n/a")  # in Canvas: excused, and not assigned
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


class Marked(NamedTuple):
    rows: dict[str, list[str]]  # those to be imported, by id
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


def fill_sheet(roll: Roll, results: Results, withheld: Collection[str]) -> Marked:
    book, full = roll.book, full_marks(results.puzzles, results.method) or 1
    rows, count, left = {}, 0, defaultdict(list)
    absent = "in the sheet, but sent nothing"
    if book.site == "canvas" and _has_groups(roll):
        absent += " under their own name (Canvas gives a member's mark to the whole group)"
    for row in book.rows:
        cells, old = list(row.cells), row.cells[book.grade]
        if (standing := roll.work.get(row.id)) is None:
            left[absent].append(row.name)
        elif old.lower() in _NOT_DUE:
            left["excused, and left so"].append(row.name)
        elif standing.entry.name not in withheld:
            share = Fraction(0) if is_disqualified(standing) else exact(standing.score or 0) / full
            if not 0 <= share <= 1:
                left["kept between 0 and the maximum"].append(row.name)
            cells[book.grade] = mark = _written(share, Fraction(book.maximum))
            if old and number_in(old) != number_in(mark):
                left[f"had another mark in '{book.column}', which is replaced"].append(row.name)
            rows[row.id] = cells
            count += 1
            continue
        # Moodle passes over a row whose grade has changed since. Canvas would put the old one back.
        if book.site == "moodle":
            rows[row.id] = cells
    placed = {each.entry.name for each in roll.work.values()}
    left["sent something, but not in the sheet"] = [
        each.entry.name for each in results.standings if each.entry.name not in placed
    ]
    marks = f"{count} mark{'s' * (count != 1)} out of {plain(Fraction(book.maximum))}"
    warnings = [f"{why}: {'; '.join(who)}" for why, who in left.items() if who]
    return Marked(rows, f"{marks} in the column '{book.column}'", warnings)


def _written(share: Fraction, maximum: Fraction) -> str:
    """To two decimals, and never rounded up past the maximum, which Moodle would pass over."""
    cents = max(0, min(floor(share * maximum * 100 + Fraction(1, 2)), floor(maximum * 100)))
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


def _is_called(row: Row, entry: EntryReport) -> bool:
    """A file's name may add a group's or a login, or under blind marking say "Participant"."""
    filed = set(_words(_as_filed(_name_of(entry))))
    labels = (cell.removesuffix(row.id) for cell in row.cells if cell.endswith(row.id))
    names = (set(_words(_as_filed(name))) for name in (row.name, *labels))
    return any(words and words <= filed for words in names)


def _as_filed(name: str) -> str:
    """Moodle escapes a name as HTML, and drops some characters to make a file's name of it."""
    name = unicodedata.normalize("NFC", name).casefold().replace("_", " ")
    return " ".join(re.sub(r"""(amp|lt|gt);|[&<>"`|':\\/]""", "", name).split())


def _has_groups(roll: Roll) -> bool:
    """Canvas names a group's files after the group, with the id of one of its members."""
    return any(
        "".join(_words(row.name)) != "".join(_words(_name_of(entry)))
        for row in roll.book.rows
        if row.id in roll.work and _site_of(entry := roll.work[row.id].entry) == "canvas"
    )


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
    return list(filter(None, (" ".join(sorted(_words(name))) for name in names)))


def _words(name: str) -> list[str]:
    """The vowels of many scripts are marks, at which a regular expression would end a word."""
    name = unicodedata.normalize("NFC", name).casefold()
    return "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in name).split()
