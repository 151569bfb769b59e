"""Words of the list on which a reader can try a witness.

No one pair of words can show that two letters do not commute, since a witness is a claim about all
anagrams. But most anagrams agree only because they have the same letters. Those that could have
broken the witness are few, and checking them checks it all.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import NamedTuple

from reference_solver.commuting.evidence import Permutations, Projection, Weighting, Witness
from reference_solver.words import anagram_classes


class Reading(NamedTuple):
    """What a witness makes of a string."""

    text: str
    value: str
    working: str  # empty where the value needs none


class WordIndex:
    """Finds words by their letters. It does no work until asked, as most commands never ask."""

    def __init__(self, words: Sequence[str]) -> None:
        self._words = words
        self._by_letter: dict[str, list[str]] = {}

    def with_letter(self, letter: str) -> list[str]:
        if letter not in self._by_letter:
            self._by_letter[letter] = [word for word in self._words if letter in word]
        return self._by_letter[letter]

    def with_both(self, pair: str) -> set[str]:
        fewer, more = sorted(pair, key=lambda letter: len(self.with_letter(letter)))
        return {word for word in self.with_letter(fewer) if more in word}


def letters_read(witness: Witness) -> str:
    match witness:
        case Projection(letters):
            return letters
        case Weighting(_, weights):
            return "".join(sorted(set("".join(weights))))
        case Permutations(_, moves):
            return "".join(moves)


def ordered_pairs(witness: Witness) -> list[str]:
    """The pairs of letters whose order in a string can matter to the witness."""
    if isinstance(witness, Weighting):
        return sorted(witness.weights)
    return list(map("".join, combinations(letters_read(witness), 2)))


def read(text: str, witness: Witness) -> Reading:
    kept = _only(letters_read(witness), text)
    match witness:
        case Projection():
            return Reading(text, kept, "")
        case Weighting(modulus, weights):
            counts = Counter(x + y for x, y in combinations(kept, 2) if x + y in weights)
            total = sum(weights[pair] * times for pair, times in counts.items())
            terms = (f"{n} * {pair}" if n > 1 else pair for pair, n in sorted(counts.items()))
            working = f"{' + '.join(terms)} = {total}" if counts else "nothing to add"
            return Reading(text, str(total % modulus), working)
        case Permutations(places, moves):
            cards = "".join(str(place + 1) for place in range(places))
            for letter in kept:
                cards = "".join(card for _, card in sorted(zip(moves[letter], cards, strict=True)))
            return Reading(text, cards, f"shuffled by {', '.join(kept)}")


def anagrams_to_check(pair: str, witness: Witness, index: WordIndex) -> list[list[str]]:
    """Every set of anagrams that could have broken the witness.

    First come those that put the pair itself in different orders: they look as if they should make
    it commute, so they are what a doubter would bring up.
    """

    def interest(words: list[str]) -> tuple[int, bool, int, str]:
        orders = {_only(pair, word) for word in words}
        return -min(len(orders), 2), not set(pair) <= set(words[0]), *_shortest(words[0])

    candidates = set().union(*map(index.with_both, ordered_pairs(witness)))
    return sorted(_anagram_sets(candidates), key=interest)


def word_for_each_order(pair: str, words: Iterable[str]) -> list[str]:
    """Of words with both letters, the shortest in which each letter comes before the other."""
    firsts: dict[str, str] = {}
    for word in sorted(words, key=_shortest):
        firsts.setdefault(_only(pair, word)[0], word)
    return [firsts[letter] for letter in pair if letter in firsts]


def shortest_with_letter(letter: str, index: WordIndex) -> list[str]:
    """The shortest anagrams with the letter, or failing that the shortest word, if there is one."""
    by_length: dict[int, set[str]] = {}
    for word in index.with_letter(letter):
        by_length.setdefault(len(word), set()).add(word)
    for length in sorted(by_length):
        if sets := _anagram_sets(by_length[length]):
            return sets[0]
    return [min(by_length[min(by_length)])] if by_length else []


def _anagram_sets(words: set[str]) -> list[list[str]]:
    return [group for group in anagram_classes(sorted(words)).values() if len(group) > 1]


def _only(letters: str, text: str) -> str:
    return "".join(letter for letter in text if letter in letters)


def _shortest(word: str) -> tuple[int, str]:
    return len(word), word
