"""Witnesses that read letters as permutations, for the pairs that counting cannot refute."""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import permutations
from typing import NamedTuple

from reference_solver.commuting.evidence import Equation, Permutations

_PLACES = (3, 4, 5)
_BUDGET_PER_PAIR = 20_000  # equations evaluated, for each number of places
_BUDGET_IN_ALL = 1_000_000


class _Group(NamedTuple):
    """A symmetric group. Its elements are known by number, and 0 is the identity."""

    moves: list[tuple[int, ...]]
    products: list[list[int]]

    def value(self, text: str, images: dict[str, int]) -> int:
        value = 0
        for letter in text:
            if letter in images:
                value = self.products[value][images[letter]]
        return value


def permutation_witnesses(
    equations: Iterable[Equation], pairs: list[str]
) -> dict[str, Permutations]:
    """Witnesses for those of the pairs for which a bounded search finds one."""
    by_letter: dict[str, list[Equation]] = {}
    for equation in sorted(equations, key=lambda equation: (len(equation[0]), equation)):
        for letter in set(equation[0]):
            by_letter.setdefault(letter, []).append(equation)
    found: dict[str, Permutations] = {}
    budget = _BUDGET_IN_ALL
    for places in _PLACES:
        for pair in pairs:
            if pair in found or budget <= 0:
                continue
            search = _Search(_symmetric(places), by_letter)
            if images := search.separating(pair):
                for other in pairs:
                    if search.separates(other, images):
                        found.setdefault(other, _witness(_symmetric(places), images))
            budget -= search.spent
    return found


class _Search:
    """Letters move nothing until a broken equation makes one of them."""

    def __init__(self, group: _Group, by_letter: dict[str, list[Equation]]) -> None:
        self._group = group
        self._by_letter = by_letter
        self.spent = 0

    def separating(self, pair: str) -> dict[str, int] | None:
        for first, second in _noncommuting(len(self._group.moves[0])):
            if images := self._completed({pair[0]: first, pair[1]: second}):
                return images
        return None

    def separates(self, pair: str, images: dict[str, int]) -> bool:
        return not self._holds((pair, pair[::-1]), images)

    def _completed(self, images: dict[str, int]) -> dict[str, int] | None:
        if self.spent > _BUDGET_PER_PAIR:
            return None
        choices = None
        for letters in self._repairs(images):
            if not letters:
                return None
            if choices is None or len(letters) < len(choices):
                choices = letters
        if choices is None:
            return images
        for element in range(len(self._group.moves)):
            if completed := self._completed(images | {choices[0]: element}):
                return completed
        return None

    def _repairs(self, images: dict[str, int]) -> Iterator[list[str]]:
        """For each broken equation, its letters that have no image yet."""
        for letter in reversed(images):
            if images[letter]:
                for equation in self._by_letter.get(letter, ()):
                    if not self._holds(equation, images):
                        yield [c for c in dict.fromkeys(equation[0]) if c not in images]

    def _holds(self, equation: Equation, images: dict[str, int]) -> bool:
        self.spent += 1
        return self._group.value(equation[0], images) == self._group.value(equation[1], images)


@cache
def _symmetric(places: int) -> _Group:
    moves = list(permutations(range(places)))
    numbers = {move: number for number, move in enumerate(moves)}
    return _Group(moves, [[numbers[tuple(b[i] for i in a)] for b in moves] for a in moves])


@cache
def _noncommuting(places: int) -> list[tuple[int, int]]:
    """The pairs of elements that do not commute, leaving out those that only rename the places."""
    products = _symmetric(places).products
    inverses = [row.index(0) for row in products]
    pairs: list[tuple[int, int]] = []
    seen: set[tuple[int, int]] = set()
    for a, b in permutations(range(len(products)), 2):
        if products[a][b] != products[b][a] and (a, b) not in seen:
            pairs.append((a, b))
            for row, inverse in zip(products, inverses, strict=True):
                seen.add((products[row[a]][inverse], products[row[b]][inverse]))
    return pairs


def _witness(group: _Group, images: dict[str, int]) -> Permutations:
    moves = {letter: group.moves[element] for letter, element in sorted(images.items()) if element}
    return Permutations(len(group.moves[0]), moves)
