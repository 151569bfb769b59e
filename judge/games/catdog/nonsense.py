"""Dictionaries of invented words, whose graphs have a chosen shape.

Collections of words are lists or dicts here, never sets, whose order differs from run to run.
"""

from collections.abc import Callable, Iterable
from string import ascii_lowercase

from judge.games.drawing import Dice, random_word

_ANAGRAM_ONE_IN = 16


def scattered(dice: Dice, length: int, size: int, alphabet: str = ascii_lowercase) -> list[str]:
    """Words drawn evenly: the fewer there could be, the denser the graph."""
    words: dict[str, None] = {}
    while len(words) < size:
        words[random_word(dice, length, alphabet)] = None
    return list(words)


def grown(
    dice: Dice,
    roots: Iterable[str],
    size: int,
    *,
    corridor: int = 2,
    allowed: Callable[[str], bool] = lambda _: True,
) -> list[str] | None:
    """The roots, and random walks from them and from each other, `corridor` steps long on average.

    None if `allowed` leaves no room for so many.
    """
    words = list(roots)
    seen = set(words)
    last = words[-1]
    for _ in range(50 * size):
        if len(words) >= size:
            return words
        if dice.below(corridor) == 0:
            last = dice.choice(words)
        word = changed(dice, last, letters=min(1, dice.below(_ANAGRAM_ONE_IN)))
        if word not in seen and allowed(word):
            seen.add(word)
            words.append(word)
            last = word
    return None


def changed(dice: Dice, word: str, *, letters: int) -> str:
    """The word with so many letters drawn anew, and then shuffled."""
    kept = dice.sample(word, len(word) - letters)
    for letter in random_word(dice, letters):
        kept.insert(dice.below(len(kept) + 1), letter)
    return "".join(kept)


def apart_from(words: Iterable[str]) -> Callable[[str], bool]:
    """A test of whether a word is more than one replaced letter away from all of `words`."""
    taken = {stem for word in words for stem in _stems(word)}
    return lambda word: taken.isdisjoint(_stems(word))


def _stems(word: str) -> list[str]:
    letters = "".join(sorted(word))
    return [letters[:place] + letters[place + 1 :] for place in range(len(letters))]
