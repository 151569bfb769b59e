"""The rule of a pyramid. The solver tells only whether there is one."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

from judge.games.answer import NONE, display, form_fault, read_answer, shown
from judge.games.base import Accepted, Rejected


@dataclass(frozen=True)
class Pyramid:
    words: Collection[str]
    start: str
    exists: bool


def is_step(above: str, word: str) -> bool:
    return len(word) == len(above) - 1 and not Counter(word) - Counter(above)


def check_pyramid(pyramid: Pyramid, output: bytes) -> Accepted | Rejected:
    answer = read_answer(output)
    lines = answer.lines
    if not lines:
        return Rejected("printed nothing; expected a pyramid, or 'none'", ())
    words = [line.decode("latin-1") for line in lines]
    faulty, cause = _first_fault(pyramid, words) or (None, "")

    def marks(index: int) -> tuple[int, ...]:
        """The letter that the next line does without."""
        if index + 1 >= (len(words) if faulty is None else faulty):
            return ()
        [letter] = Counter(words[index]) - Counter(words[index + 1])
        return (words[index].index(letter),)

    if faulty is None:
        return Accepted(0, display(answer, marks))
    reason = f"line {answer.line_number(faulty)}: {cause}"
    return Rejected(reason, display(answer, marks, faulty), cause=cause)


def _first_fault(pyramid: Pyramid, words: list[str]) -> tuple[int, str] | None:
    if words == [NONE.decode()]:
        return (0, f"says 'none', but {pyramid.start} has a pyramid") if pyramid.exists else None
    for index, word in enumerate(words):
        if cause := _line_fault(pyramid, words[index - 1] if index else "", word):
            return index, cause
    if len(words[-1]) > 1:
        return len(words) - 1, f"the pyramid ends at '{words[-1]}', not at a word of one letter"
    return None


def _line_fault(pyramid: Pyramid, above: str, word: str) -> str | None:
    known = word in pyramid.words
    if not known and (cause := form_fault(word.encode("latin-1"), "pyramid")):
        return cause
    if not above and word != pyramid.start:
        return f"the pyramid starts at '{shown(word.encode())}', not at '{pyramid.start}'"
    if not known:
        return f"'{shown(word.encode())}' is not in the dictionary"
    if not above:
        return None
    if len(word) != len(above) - 1:
        return f"{above} -> {word} does not remove exactly one letter"
    if added := Counter(word) - Counter(above):
        return f"{above} -> {word} brings in {', '.join(added.elements())}"
    return None
