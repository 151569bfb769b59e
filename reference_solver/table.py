"""Shortest ladders in a table: words of one length, each followed by a newline.

A set of words is an integer with a bit for each row, the first row highest. A feature is a letter
in a given place (Carroll's rule) or a first, second or later copy of a letter (CAT-DOG). A word of
n letters has n features, and its neighbours are the words that lack exactly one of them, which 3n
operations on sets find. So no graph is built, and no object is made for a word that is not visited.

This module is on the timed path of `python -m reference_solver`, and imports nothing.
"""

_SMALL_LETTERS = b"abcdefghijklmnopqrstuvwxyz"
_CODE_BITS = 5  # the low bits of ASCII tell the letters apart
_CODE_MASK = (1 << _CODE_BITS) - 1


def is_table(data: bytes, length: int) -> bool:
    count, rest = divmod(len(data), length + 1)
    newlines = b"\n" * count
    return (
        not rest
        and data[length :: length + 1] == newlines
        and data.translate(None, _SMALL_LETTERS) == newlines
    )


def ladder_in(rows: bytes, start: bytes, end: bytes, classic: bool) -> list[bytes] | None:
    """Search from both ends, a layer at a time, always on the side with the smaller layer."""
    if start == end:
        return [start]
    table = _Table(rows, len(start), classic)
    from_start, from_end = [table.only(start)], [table.only(end)]
    unseen = table.everything ^ from_start[0] ^ from_end[0]
    while from_start[-1] and from_end[-1]:
        near, far = from_start, from_end
        if far[-1].bit_count() < near[-1].bit_count():
            near, far = far, near
        waiting, goal, reached = near[-1], far[-1], 0
        while waiting:
            word = table.first(waiting)
            neighbours = table.neighbours(word)
            if neighbours & goal:
                ladder = [*table.descent(word, near[:-1])[::-1], word, *table.descent(word, far)]
                return ladder if near is from_start else ladder[::-1]
            reached |= neighbours
            waiting ^= 1 << waiting.bit_length() - 1
        near.append(reached & unseen)
        unseen ^= near[-1]
    return None


class _Table:
    def __init__(self, rows: bytes, length: int, classic: bool) -> None:
        self._rows = rows
        self._width = length + 1
        self._count = len(rows) // self._width
        self._classic = classic
        self.everything = (1 << self._count) - 1
        places = [_by_letter(rows[i :: self._width], self.everything) for i in range(length)]
        self._by_place = places
        self._by_copy = [] if classic else [_by_copy(sets) for sets in zip(*places, strict=True)]

    def only(self, word: bytes) -> int:
        row = self._rows.index(word + b"\n") // self._width
        return 1 << self._count - 1 - row

    def first(self, words: int) -> bytes:
        offset = (self._count - words.bit_length()) * self._width
        return self._rows[offset : offset + self._width - 1]

    def neighbours(self, word: bytes) -> int:
        lack_none = lack_at_most_one = self.everything
        for place, letter in enumerate(word):
            if self._classic:
                holders = self._by_place[place][letter & _CODE_MASK]
            else:
                holders = self._by_copy[letter & _CODE_MASK][word.count(letter, 0, place)]
            lack_at_most_one = lack_at_most_one & holders | lack_none
            lack_none &= holders
        return lack_at_most_one ^ lack_none

    def descent(self, word: bytes, layers: list[int]) -> list[bytes]:
        """The steps from `word` through the layers of a search, back to where it began."""
        steps = []
        for layer in reversed(layers):
            word = self.first(self.neighbours(word) & layer)
            steps.append(word)
        return steps


def _by_letter(column: bytes, everything: int) -> list[int]:
    """For each letter's code, the words that have it in this column."""
    sets = [everything]
    for bit in range(_CODE_BITS):
        binary_digits = (b"0" * (1 << bit) + b"1" * (1 << bit)) * (128 >> bit)
        ones = int(column.translate(binary_digits), 2)
        zeros = everything ^ ones
        sets = [words & half for half in (zeros, ones) for words in sets]
    return sets


def _by_copy(places: tuple[int, ...]) -> list[int]:
    """From the words with a letter in each place, those with at least 1, 2, ... copies of it."""
    at_least: list[int] = []
    for carry in places:
        for copy, holders in enumerate(at_least):
            at_least[copy] = holders | carry
            carry &= holders
        if carry:
            at_least.append(carry)
    return at_least
