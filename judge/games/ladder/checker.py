"""The rules of a ladder, stated apart from the solver so that each is a test of the other."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache

from judge.games.answer import NONE, display, form_fault, read_answer, shown
from judge.games.base import Accepted, Rejected
from judge.results import Score

_NUMBERS = dict(enumerate(("two", "three", "four", "five", "six", "seven", "eight", "nine"), 2))


@dataclass(frozen=True)
class Ladder:
    """A ladder that is asked for."""

    words: Collection[str]
    start: str
    end: str
    exists: bool
    classic: bool = False  # Carroll's rule: the letters stay in place
    most_steps: Score | None = None  # those of the shortest ladder, if only that will do

    def is_step(self, before: str, after: str) -> bool:
        fit = len(before) == len(after) == len(self.start)
        return fit and len(_new_letters(before, after, self.classic)) == 1


def check_ladder(ladder: Ladder, output: bytes) -> Accepted | Rejected:
    answer = read_answer(output)
    lines = answer.lines
    if not lines:
        return Rejected("printed nothing; expected a ladder, or 'none'", ())
    if lines == [NONE] and not ladder.exists:
        return Accepted(0, display(answer))
    words = [line.decode("latin-1") for line in lines]
    faulty, cause = _first_fault(ladder, words) or (None, "")

    def marks(index: int) -> tuple[int, ...]:
        if index == 0 or (faulty is not None and index > faulty):
            return ()
        word, previous = words[index], words[index - 1]
        comparable = word in ladder.words and len(word) == len(previous)
        return _new_letters(previous, word, ladder.classic) if comparable else ()

    if faulty is None:
        steps = len(words) - 1
        if ladder.most_steps is not None and steps > ladder.most_steps:
            reason = f"the ladder has {steps} steps, but the shortest has {ladder.most_steps}"
            return Rejected(reason, display(answer, marks))
        return Accepted(steps, display(answer, marks))
    reason = f"line {answer.line_number(faulty)}: {cause}"
    return Rejected(reason, display(answer, marks, faulty), cause=cause)


def _first_fault(ladder: Ladder, words: list[str]) -> tuple[int, str] | None:
    if words == ["none"] and ladder.start != ladder.end:
        return 0, f"says 'none', but there is a ladder from {ladder.start} to {ladder.end}"
    # A megabyte of output can only be a ladder that goes round in circles.
    good_steps: set[tuple[str, str]] = set()
    previous = ""
    for index, word in enumerate(words):
        if (previous, word) not in good_steps:
            if cause := _line_fault(ladder, previous, word):
                return index, cause
            good_steps.add((previous, word))
        previous = word
    if previous != ladder.end:
        return len(words) - 1, f"the ladder ends at '{previous}', not at '{ladder.end}'"
    return None


def _line_fault(ladder: Ladder, previous: str, word: str) -> str | None:
    known = word in ladder.words
    if not known and (cause := form_fault(word.encode("latin-1"), "ladder")):
        return cause
    if not previous:
        if word == ladder.start:
            return None
        return f"the ladder starts at '{shown(word.encode())}', not at '{ladder.start}'"
    if not known:
        return f"'{shown(word.encode())}' is not in the dictionary"
    cause = _step_fault(previous, word, ladder.classic)
    return cause and f"{previous} -> {word} {cause}"


def _step_fault(before: str, after: str, classic: bool) -> str | None:
    if len(before) != len(after):
        return "changes the length"
    added = _new_letters(before, after, classic)
    if len(added) == 1:
        return None
    if before == after:
        return "changes nothing"
    if sorted(before) == sorted(after):
        return "only rearranges"
    old = ", ".join(before[place] for place in _new_letters(after, before, classic))
    new = ", ".join(after[place] for place in added)
    cause = f"changes {_NUMBERS.get(len(added), len(added))} letters ({old} -> {new})"
    if len(_new_letters(before, after, False)) == 1:
        return f"{cause}; the other letters must stay in place"
    return cause


@lru_cache(maxsize=4096)  # the rule and the display both ask, and entries agree on most steps
def _new_letters(before: str, after: str, classic: bool) -> tuple[int, ...]:
    """The places in `after` of the letters that `before` does not supply."""
    moved = [place for place, letter in enumerate(after) if letter != before[place]]
    if classic:
        return tuple(moved)
    spare = [before[place] for place in moved]
    new = []
    for place in moved:
        if after[place] in spare:
            spare.remove(after[place])
        else:
            new.append(place)
    return tuple(new)
