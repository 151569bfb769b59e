"""A teacher's own marks and remarks: whose each row of their sheet is, and what it adds."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache

import msgspec

from judge.courses.gradebooks import number_in
from judge.courses.manual_sheet import Given, ManualSheet
from judge.courses.marks import Added, Roll, is_disqualified, words_of
from judge.errors import Fault, InputError, InvalidValueError, did_you_mean, some_of
from judge.files.text import folded
from judge.results import Results, Standing, Student
from judge.scoring.numbers import exact, plain, points
from judge.scoring.scores import full_marks

_SENT_NOTHING = "(sent nothing)"
_FOOTER = re.compile(r"(grand )?totals?|sum|average|mean|median")


class Person(msgspec.Struct, frozen=True):
    """A student as a course site's sheet has them."""

    id: str
    name: str
    entry: str | None  # the name of their work, or their group's


@dataclass(frozen=True)
class ManualMarks:
    columns: Sequence[str] = ()  # the headings of the marks
    of_entries: Mapping[str, Given] = field(default_factory=dict)  # by name
    # For those who are no entrants: one member of a group, or a student who sent nothing.
    of_people: Mapping[Person, Given] = field(default_factory=dict)

    def of_entry(self, name: str | None) -> Added:
        return _together(self.of_entries.get(name or ""))

    def of_person(self, person: Person) -> Added:
        return _together(self.of_entries.get(person.entry or ""), self.of_people.get(person))


def _together(*rows: Given | None) -> Added:
    marks: dict[str, Fraction] = defaultdict(Fraction)
    for row in filter(None, rows):
        for heading, mark in row.marks.items():
            marks[heading] += mark
    return Added(dict(marks), "\n".join(row.remark for row in rows if row and row.remark))


def people_in(roll: Roll) -> tuple[Person, ...]:
    return tuple(
        Person(row.id, row.name, roll.work[row.id].entry.name if row.id in roll.work else None)
        for row in roll.book.rows
    )


def still_so(people: Sequence[Person], results: Results) -> tuple[Person, ...]:
    """Those of an earlier sheet, without any whose work has come or gone since."""
    names, known = {row.entry.name for row in results.standings}, {each.entry for each in people}
    new = [_as_entrant(row, ()) for row in results.standings if row.entry.name not in known]
    ids = {id_ for each in new for id_ in each.ids}
    keys = {_loose(name) for each in new for name in each.names}
    return tuple(
        each
        for each in people
        if each.entry in names
        or not (each.entry or _id_key(each.id) in ids or _loose(each.name) in keys)
    )


def to_be_marked(results: Results, people: Iterable[Person]) -> list[tuple[str, str]]:
    """The name and the id of each entrant, and of each student who sent nothing."""
    entries = (row.entry for row in results.standings)
    listed = [(each.name, each.student.id if each.student else "") for each in entries]
    listed += ((each.name, each.id) for each in people if each.entry is None)
    return sorted(listed, key=lambda each: folded(each[0]))


@dataclass(frozen=True)
class _Candidate:
    whom: str | Person  # an entry's name, if it is an entrant
    names: Sequence[str]
    ids: frozenset[str]


def whose_marks(sheet: ManualSheet, results: Results, people: Sequence[Person]) -> ManualMarks:
    """Raises InputError unless each row is for exactly one entrant or student."""
    candidates = list(_candidates(results, people))
    rows: dict[str | Person, Given] = {}
    faults = []
    for row in sheet.rows:
        try:
            if (whom := _meant_by(row, candidates)) in rows:
                problem = f"'{row.name or row.id}' has a row already, on line {rows[whom].line}"
                raise InvalidValueError(problem, "keep one, and add a column for further marks")
            if whom:
                rows[whom] = row
        except InvalidValueError as error:
            faults.append(Fault(sheet.path, row.line, error.problem, error.remedy))
    if faults:
        raise InputError(*faults)
    return ManualMarks(
        [each for each in sheet.columns if any(each in row.marks for row in rows.values())],
        {whom: row for whom, row in rows.items() if isinstance(whom, str)},
        {whom: row for whom, row in rows.items() if isinstance(whom, Person)},
    )


def _candidates(results: Results, people: Sequence[Person]) -> Iterator[_Candidate]:
    members = Counter(each.entry for each in people)
    alone = {each.entry: each for each in people if each.entry and members[each.entry] == 1}
    for row in results.standings:
        yield _as_entrant(row, filter(None, [alone.get(row.entry.name)]))
    for each in people:
        if each.entry not in alone:
            yield _Candidate(each, [each.name], frozenset([_id_key(each.id)]))


def _as_entrant(row: Standing, people: Iterable[Person]) -> _Candidate:
    known: list[Student | Person] = [*filter(None, [row.entry.student]), *people]
    names = [row.entry.name, *(each.name for each in known)]
    return _Candidate(row.entry.name, names, frozenset(_id_key(e.id) for e in known if e.id))


def _meant_by(row: Given, candidates: Sequence[_Candidate]) -> str | Person | None:
    """None for a row of totals. Raises InvalidValueError."""
    name, id_ = re.sub(r"(?i)\s*\(sent nothing\)$", "", row.name), _id_key(row.id)
    if not (name or id_):
        raise InvalidValueError("this row has no name", "say whose it is, or remove it")
    named = _called(name, candidates)
    numbered = [each for each in named or candidates if id_ in each.ids]
    if id_ and not numbered and named and all(each.ids for each in named):
        raise InvalidValueError(f"{row.id} is not the id of '{name}'", "mend one of them")
    # An id alone is not enough beside another name: a group's number may be a student's too.
    if len(fitting := numbered or named) == 1 and (named or not name):
        return fitting[0].whom
    if fitting[1:] and (named or not name):
        which = some_of([f"{e.names[0]} (id {', '.join(sorted(e.ids))})" for e in fitting])
        problem = f"'{name or row.id}' could mean any of {which}"
        raise InvalidValueError(problem, "give both the name and, in a column called id, the id")
    if name != row.name:
        return Person(row.id, name, None)
    if _FOOTER.fullmatch(folded(name).rstrip(":")):
        return None
    absent = f"if they sent nothing, write {_SENT_NOTHING} after the name"
    guess = did_you_mean(name, (each for one in candidates for each in one.names), "check it,")
    if numbered:
        guess = f"did you mean '{numbered[0].names[0]}'?"
    joint = " or " if guess.endswith(",") else " Or "
    raise InvalidValueError(f"nobody is called '{name or row.id}'", guess + joint + absent)


def _called(name: str, candidates: Sequence[_Candidate]) -> list[_Candidate]:
    """To the letter if any is, and otherwise by the words in any order."""
    for key in (folded, _loose):
        if (wanted := key(name)) and (
            found := [c for c in candidates if wanted in map(key, c.names)]
        ):
            return found
    return []


@lru_cache(maxsize=1 << 15)
def _loose(name: str) -> str:
    """A spreadsheet drops the zeros before a number."""
    return " ".join(sorted(word.lstrip("0") or "0" for word in words_of(name)))


def _id_key(id_: str) -> str:
    """Moodle's worksheet has a word before the number."""
    number = number_in(re.sub(r"^\D+ (?=\d+$)", "", id_))
    return folded(id_).removeprefix("'") if number is None else f"{number.normalize():f}"


def doubts_about(marks: ManualMarks, results: Results, people: Sequence[Person]) -> Iterator[str]:
    """What the teacher should look at, since a student might get a mark that was not meant."""
    full = full_marks(results.puzzles, results.method) or Fraction(0)
    told = defaultdict[str, list[str]](list)
    above = (
        f"your marks lift these above the full marks of {points(plain(full))} (if they are a part "
        "of the full marks, raise full_marks)"
    )
    for row in results.standings:
        name = row.entry.name
        added = marks.of_entry(name)
        if is_disqualified(row):
            told["disqualified, so your marks are not added"] += [name] * bool(added.marks)
        elif added.total > 0:
            is_late = any(each.kind == "late" for each in row.adjustments)
            told["late, and the penalty takes nothing off your marks"] += [name] * is_late
            told[above] += [name] * (exact(row.score or 0) + added.total > full)
    told["sent nothing, so your marks are all that they get"] = [
        each.name for each, row in marks.of_people.items() if row.marks and not each.entry
    ]
    yield from (f"{why}: {'; '.join(names)}" for why, names in told.items() if names)
    rows = [*marks.of_entries.values(), *marks.of_people.values()]
    for heading in marks.columns:
        lacking = list(_without_a_mark(heading, marks, results, people))
        if lacking and any(row.marks.get(heading, 0) > 0 for row in rows):
            yield f"'{heading}' is empty, and so adds nothing, for {some_of(lacking)}"
        is_a_sum = all(2 * row.marks.get(heading, 0) == sum(row.marks.values()) for row in rows)
        if is_a_sum and marks.columns[2:]:
            yield f"'{heading}' is the sum of the other marks; if it is one, put # before it"


def _without_a_mark(
    heading: str, marks: ManualMarks, results: Results, people: Sequence[Person]
) -> Iterator[str]:
    """The entrants. Where some of a group have one of their own, its other members."""
    having = {each for each, row in marks.of_people.items() if heading in row.marks}
    for name in (row.entry.name for row in results.standings):
        if heading not in marks.of_entry(name).marks:
            members = [each for each in people if each.entry == name]
            others = [each.name for each in members if each not in having]
            yield from [name] if len(others) == len(members) else others
