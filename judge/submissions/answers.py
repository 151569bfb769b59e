"""What a submission has for each problem."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, TypeAlias

from msgspec import structs

from judge.building.entry import Entry, NoMainError, entry_of, read_entry, read_files, restored
from judge.contest.model import Contest, Problem
from judge.entries.entrant import author_in, entrant_folder, entry_for, named_after
from judge.entries.errors import BuildError
from judge.entries.listing import FoundEntry
from judge.entries.policy import EntryRules
from judge.entries.source import reading, refuse_unless_source_among, source_among, unpacked
from judge.errors import HostError
from judge.files.tree import Tree
from judge.submissions.log import History, Submission
from judge.submissions.untaken import about_untaken, untaken_source


class NoAnswer(NamedTuple):
    reason: str
    warnings: tuple[str, ...] = ()  # they name files, so they are never published


Answer: TypeAlias = Entry | NoAnswer | BuildError | HostError


def answers_of(submission: Submission, contest: Contest) -> Iterator[tuple[Problem, Answer]]:
    """For each problem that it may answer. It is unpacked once."""
    found = submission.entry
    problems = [each for each in contest.problems if submission.may_answer(each.id)]
    try:
        if submission.fault:
            raise HostError(*submission.fault)
        with found.on_disk(contest.rules) as path:
            if found.problem or not contest.rules.problems:
                for each in problems:
                    yield each, read_entry(FoundEntry(found.name, path), each.rules)
                return
            with entrant_folder(path, contest.rules) as folder:
                yield from _Whole(found.name, folder).answers(problems)
    except (BuildError, HostError) as error:
        yield from ((each, error) for each in problems)


def answered(submission: Submission, contest: Contest) -> set[str]:
    """The ids of the problems that it answers, however badly."""
    if submission.problem or not contest.rules.problems:
        return {submission.problem or ""}
    return {p.id for p, each in answers_of(submission, contest) if not isinstance(each, NoAnswer)}


def last_answers(history: History, contest: Contest) -> dict[str, Submission]:
    """By problem, of those that were in time."""
    last: dict[str, Submission] = {}
    for each in reversed(history.in_time(contest.settings)):
        if any(each.may_answer(p.id) and p.id not in last for p in contest.problems):
            last = dict.fromkeys(answered(each, contest), each) | last
    return last


class _Whole:
    """One that may be for any of several problems."""

    def __init__(self, name: str, folder: Path) -> None:
        self._name, self._folder, self._author = name, folder, author_in(folder)
        self._last_read: tuple[EntryRules, Tree] | None = None

    def answers(self, problems: Sequence[Problem]) -> list[tuple[Problem, Answer]]:
        answers = [(each, self._answer_or_error(each)) for each in problems]
        unanswered = [each for each, answer in answers if isinstance(answer, NoAnswer)]
        if not (unanswered and (untaken := self._untaken(answers, unanswered[0].rules))):
            return answers
        return [
            (each, answer._replace(warnings=(about_untaken(each, untaken),)))
            if isinstance(answer, NoAnswer)
            else (each, answer)
            for each, answer in answers
        ]

    def _untaken(self, answers: Sequence[tuple[Problem, Answer]], rules: EntryRules) -> list[str]:
        try:
            sent = self._files(self._folder, rules)
        except (BuildError, HostError):
            return []  # the parts that are named after problems may be sound all the same
        entries = [answer for _, answer in answers if isinstance(answer, Entry)]
        faulty = [each for each, answer in answers if isinstance(answer, Exception)]
        return untaken_source(sent, rules, entries, faulty)

    def _answer_or_error(self, problem: Problem) -> Answer:
        try:
            answer = self._answer(problem)
        except (BuildError, HostError) as error:
            return error
        if isinstance(answer, Entry) and self._author:
            return replace(answer, author=self._author)
        return answer

    def _answer(self, problem: Problem) -> Entry | NoAnswer:
        """What is named after the problem may be only a helper of the main file."""
        rules, folder = problem.rules, self._folder
        reason = f"no source file, folder or archive is named {problem.id}"
        with reading(folder):
            places = [*named_after(problem.id, folder, rules), folder] if rules.policy.main else []
        for path in places:
            try:
                files = self._files(path, rules)
                entry = entry_of(self._name, files, rules, is_whole=True)
                return NoAnswer("its source is empty") if _is_blank(entry) else entry
            except NoMainError as error:
                reason = error.reason
        if (named := entry_for(problem.id, folder, rules)) is None:
            return NoAnswer(reason)
        with reading(named):
            try:  # a stub or a damaged archive must not take the place of an earlier answer
                refuse_unless_source_among(members := unpacked(named, rules), rules)
            except BuildError as error:
                return NoAnswer(error.reason)
            return entry_of(self._name, restored(source_among(members, rules), rules), rules)

    def _files(self, path: Path, rules: EntryRules) -> Tree:
        """Problems that differ only in their main file share one reading of the whole folder."""
        if path != self._folder:
            return read_files(FoundEntry(self._name, path), rules)
        alike = structs.replace(rules, policy=structs.replace(rules.policy, main="any"))
        if self._last_read is None or self._last_read[0] != alike:
            self._last_read = alike, read_files(FoundEntry(self._name, path), alike)
        return self._last_read[1]


def _is_blank(entry: Entry) -> bool:
    main = entry.source.files.get(entry.recipe.main or "")
    return main is not None and not main.content.strip()
