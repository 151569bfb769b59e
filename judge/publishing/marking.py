"""Each student's mark, with what the teacher adds, as their text and the gradebook give it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from judge.courses.manual_marks import ManualMarks, Person
from judge.courses.manual_sheet import PLAIN_MARKS
from judge.courses.marks import Added, NoMark, is_disqualified
from judge.report.exports import as_csv
from judge.report.wording import of_full_marks
from judge.results import EntryReport, Outcome, Results, Standing, Student, Verdict
from judge.scoring.formats import format_of
from judge.scoring.numbers import exact, plain, points, signed
from judge.scoring.scores import highest_score


class Mark(NamedTuple):
    row: Standing  # with the figures that every file must agree on
    added: Added
    withheld: NoMark | None
    about: str = ""  # who they are, if they are no entrant

    def lines(self, results: Results, *, is_a_mark: bool) -> Iterator[str]:
        """For the student. In a race, a score is no mark."""
        score = self.row.score
        if score is not None and not is_disqualified(self.row):
            for heading, mark in self.added.marks.items():
                what = f" for {heading}" * (heading != PLAIN_MARKS)
                yield f"Included in its score: {signed(plain(mark))}{what}, from the teacher"
        if is_a_mark and score is not None and (of := of_full_marks(score, results)):
            yield f"Mark: {points(score)} {of}."
        if self.added.remark:
            yield f"\nThe teacher's remarks:\n{self.added.remark}"

    def remarks(self) -> str:
        """For the gradebook, besides those that any table has."""
        unmarked = self.withheld and f"no mark yet, since {self.withheld.value}"
        return "; ".join(filter(None, (self.about, unmarked, *_about_untaken(self.row.entry))))


def marks_of_entrants(
    results: Results, withheld: Mapping[str, NoMark], manual: ManualMarks
) -> list[Mark]:
    return [
        _mark(row, results, manual.of_entry(row.entry.name), withheld.get(row.entry.name))
        for row in results.standings
    ]


def marks_of_others(
    results: Results, withheld: Mapping[str, NoMark], manual: ManualMarks
) -> list[Mark]:
    """Of the members of groups, and those who sent nothing, whom the teacher has marked."""
    names = [*(row.entry.name for row in results.standings), *(e.name for e in manual.of_people)]
    marks = []
    for person in manual.of_people:
        about = f"a member of {person.entry}" if person.entry else "sent nothing"
        is_unique = names.count(person.name) == 1
        name = person.name if is_unique else f"{person.name} ({person.id or about})"
        row, why = _row_of(person, name, results), withheld.get(person.entry or "")
        marks.append(_mark(row, results, manual.of_person(person), why)._replace(about=about))
    return marks


def gradebook(results: Results, marks: Sequence[Mark], headings: Sequence[str]) -> bytes:
    """`headings` are those of the teacher's own marks."""
    added = {each.row.entry.name: each.added for each in marks}

    def cell(heading: str, row: Standing) -> object:
        given = added[row.entry.name].marks
        return plain(given[heading]) if heading in given else None

    columns: dict[str, Callable[[Standing], object]] = {
        f"manual: {each}": partial(cell, each) for each in headings
    }
    if any(each.remark for each in added.values()):
        columns["manual: remarks"] = lambda row: added[row.entry.name].remark
    remarks = {each.row.entry.name: each.remarks() for each in marks}
    return as_csv(replace(results, standings=tuple(each.row for each in marks)), remarks, columns)


def marks_that_may_be_low(results: Results, manual: ManualMarks) -> Iterator[str]:
    """Warnings for the teacher."""
    if names := [row.entry.name for row in results.standings if _about_untaken(row.entry)]:
        yield f"an answer may have a wrong name, as the gradebook's remarks say: {'; '.join(names)}"
    full, most = results.method.full_marks, highest_score(results.puzzles, results.method)
    if full and most and exact(full) > most and not manual.columns:
        yield (
            f"the puzzles earn at most {points(plain(most))} of the full marks of {points(full)}; "
            "give the rest with --manual, or lower full_marks"
        )


def _mark(row: Standing, results: Results, added: Added, withheld: NoMark | None) -> Mark:
    outcomes = tuple(
        each
        if each.is_final
        else Outcome(verdict=Verdict.JUDGE_ERROR, reason=each.reason, doubt=each.doubt)
        for each in row.entry.outcomes
    )
    row = replace(row, entry=replace(row.entry, outcomes=outcomes))
    if is_disqualified(row) and format_of(results.method).partial_credit:
        row = replace(row, score=0, problems=dict.fromkeys(row.problems, 0), adjustments=())
    elif withheld:
        row = replace(row, rank=None, score=None, problems={}, adjustments=(), too_close=False)
    elif added.marks:
        row = replace(row, score=plain(exact(row.score or 0) + added.total))
    return Mark(row, added, withheld)


def _row_of(person: Person, name: str, results: Results) -> Standing:
    """Their group's, or an empty one."""
    sites = (row.entry.student.site for row in results.standings if row.entry.student)
    student = next((Student(site=each, id=person.id, name=person.name) for each in sites), None)
    for row in results.standings:
        if row.entry.name == person.entry:
            return replace(row, entry=replace(row.entry, name=name, student=student))
    nothing = (Outcome(verdict=Verdict.NOT_ATTEMPTED),) * len(results.puzzles)
    entry = EntryReport(name=name, student=student, outcomes=nothing)
    return Standing(entry=entry, rank=None, points=(None,) * len(nothing), over_par=None)


def _about_untaken(entry: EntryReport) -> list[str]:
    unanswered = (each for each in entry.outcomes if each.verdict is Verdict.NOT_ATTEMPTED)
    return list(dict.fromkeys(warning for each in unanswered for warning in each.warnings))
