"""A ladder asked for outside any contest, on a word list of any size and mix of lengths."""

from pathlib import Path

from judge.errors import Fault, InputError
from judge.games.dictionary import fold, quoted, read_word_list
from judge.games.ladder.checker import Ladder
from reference_solver import shortest_ladder


def pose_ladder(dictionary: Path, start: str, end: str, *, classic: bool) -> tuple[Ladder, int]:
    """The ladder and its par. Lines of the list that are not words are passed over."""
    listed = read_word_list(dictionary, pipes=True)
    start, end = fold(start), fold(end)
    faults = [
        Fault(dictionary, None, f"{quoted(word)} is not in it", "give two of its words")
        for word in dict.fromkeys((start, end))
        if word not in listed.words
    ]
    if faults and (other := next(listed.other_lines(), None)):
        problem = f"{quoted(other[1])} and any lines like it were passed over"
        faults.append(Fault(dictionary, other[0], problem, "write one word of a-z on each line"))
    if len(start) != len(end) and not faults:
        problem = f"{quoted(start)} and {quoted(end)} differ in length"
        faults.append(Fault(dictionary, None, problem, "give two words of one length"))
    if faults:
        raise InputError(*faults)
    shortest = shortest_ladder(listed.words, start, end, classic=classic)
    ladder = Ladder(listed.words, start, end, exists=shortest is not None, classic=classic)
    return ladder, len(shortest) - 1 if shortest else 0
