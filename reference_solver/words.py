"""The vocabulary that the solvers share. A word is one or more of the letters a-z."""

from collections.abc import Collection, Iterable

from reference_solver.errors import SolverError

_SUGGESTIONS = 5


def letters_of(word: str) -> str:
    """The letters in order: the same for all anagrams of a word, and for no other."""
    return "".join(sorted(word))


def anagram_classes(words: Iterable[str]) -> dict[str, list[str]]:
    """The words, in the order given, under their `letters_of`."""
    classes: dict[str, list[str]] = {}
    for word in words:
        classes.setdefault(letters_of(word), []).append(word)
    return classes


def only_words(words: Iterable[str], length: int | None = None) -> list[str]:
    """The words, or those of one length, once they are seen to be words."""
    if isinstance(words, str):
        raise TypeError("words must be a collection of words, not one string")
    chosen = list(words) if length is None else [word for word in words if len(word) == length]
    if chosen and not (all(chosen) and _is_word("".join(chosen))):
        odd = next(word for word in chosen if not _is_word(word))
        raise SolverError(f"{odd!r} is not a word of the letters a-z; leave it out of the list")
    return chosen


def sorted_words(words: Iterable[str], length: int | None = None) -> list[str]:
    """`only_words`, sorted and without repeats."""
    # Unlike a set, a dict keeps the order, and sorting a sorted list costs one pass.
    return sorted(dict.fromkeys(only_words(words, length)))


def require_listed(word: str, words: Collection[str]) -> None:
    if word not in words:
        raise SolverError(not_listed(word, words))


def require_one_length(start: str, end: str) -> None:
    if len(start) != len(end):
        raise SolverError(
            f"{start!r} has {len(start)} letters and {end!r} has {len(end)}; "
            "choose two words of one length"
        )


def not_listed(word: str, words: Iterable[str]) -> str:
    """The complaint about a word that is not in the list, with some near ones that are."""
    from difflib import get_close_matches

    rivals = {other for other in words if abs(len(other) - len(word)) <= 1}
    near = get_close_matches(word, rivals, _SUGGESTIONS)
    remedy = f"try {', '.join(near)}" if near else "choose a word that is, or another list"
    return f"{word!r} is not in the word list; {remedy}"


def _is_word(text: str) -> bool:
    data = text.encode("ascii", "replace")
    return data.isalpha() and data.islower()
