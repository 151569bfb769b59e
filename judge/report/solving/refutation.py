"""A witness put into words, and tried on words of the list."""

from typing import NamedTuple

from judge.report.solving.examples import (
    Reading,
    WordIndex,
    anagrams_to_check,
    letters_read,
    ordered_pairs,
    read,
    shortest_with_letter,
    word_for_each_order,
)
from reference_solver.commuting.evidence import Permutations, Projection, Weighting, Witness

WITNESS_MEANING = (
    "A witness shows that no proof can exist. It is a way of reading strings under which all "
    "anagrams in the list read the same, while the two orders of the pair read differently."
)

_MAX_SETS = 40
_MAX_WORDS_IN_SET = 8


class Example(NamedTuple):
    """Anagrams of each other, or one word that has none."""

    readings: list[Reading]
    words_left_out: int


class Refutation(NamedTuple):
    letters: str  # those that the witness reads
    method: str
    caption: str
    examples: list[Example]
    left_out: str  # empty where nothing is
    conclusion: str


def refute(pair: str, witness: Witness, index: WordIndex) -> Refutation:
    if sets := anagrams_to_check(pair, witness, index):
        caption = _caption(witness, len(sets))
    else:
        caption, sets = _without_anagrams(pair, index)
    examples = [_example(words, witness) for words in sets[:_MAX_SETS]]
    left_out = ""
    if len(sets) > _MAX_SETS or any(example.words_left_out for example in examples):
        left_out = f"Not all are shown. For the rest, run with --why {pair} --json."
    method, conclusion = _method(witness), _conclusion(pair, witness)
    return Refutation(letters_read(witness), method, caption, examples, left_out, conclusion)


def _example(words: list[str], witness: Witness) -> Example:
    shown = words[:_MAX_WORDS_IN_SET]
    return Example([read(word, witness) for word in shown], len(words) - len(shown))


def _method(witness: Witness) -> str:
    match witness:
        case Projection(letters):
            return f"Delete every letter but {_listed(letters)}."
        case Weighting(modulus, weights):
            terms = ", ".join(f"{key} {weight}" for key, weight in sorted(weights.items()))
            key = min(weights)
            return (
                f"Score a string by adding weights: that of {key} each time {key[0]} stands "
                f"anywhere before {key[1]}, and so on. The weights are: {terms}; all others 0. "
                f"Divide the sum by {modulus} and keep the remainder."
            )
        case Permutations(places, moves):
            row = read("", witness).value
            terms = ", ".join(f"{c} turns {row} into {read(c, witness).value}" for c in moves)
            return (
                f"Read a string from left to right as shuffles of {places} cards: {terms}; "
                "the other letters do nothing."
            )


def _caption(witness: Witness, count: int) -> str:
    if isinstance(witness, Permutations):
        letters = f"two or more of {_listed(letters_read(witness))}"
    else:
        letters = ", or ".join(f"both {_listed(pair)}" for pair in ordered_pairs(witness))
    sets = "just one set" if count == 1 else f"{count:,} sets"
    return (
        f"Only anagrams with {letters} could read differently. The list has {sets} of them, "
        f"and {'its words' if count == 1 else 'the words of each set'} read the same:"
    )


def _without_anagrams(pair: str, index: WordIndex) -> tuple[str, list[list[str]]]:
    both = f"both {_listed(pair)}"
    opening = f"Only anagrams with {both} could read differently, and the list has none."
    if words := index.with_both(pair):
        if len(words) == 1:
            found = "Its one word with both letters has no anagram:"
        else:
            found = f"None of its {len(words):,} words with both has an anagram. For example:"
        return f"{opening} {found}", [[word] for word in word_for_each_order(pair, words)]
    if sets := [group for letter in pair if (group := shortest_with_letter(letter, index))]:
        return f"{opening} No word has both. Those with just one have no order to change:", sets
    return f"{opening} No word in it has either letter.", []


def _conclusion(pair: str, witness: Witness) -> str:
    both = pair, pair[::-1]
    if isinstance(witness, Projection):
        contrast = "But the strings {} and {} read differently.".format(*both)
    else:
        verb = "scores" if isinstance(witness, Weighting) else "makes"
        first, second = (f"{text} {verb} {read(text, witness).value}" for text in both)
        contrast = f"But {first} and {second}."
    return (
        "Replacing and cancelling keep equal strings reading the same. "
        f"{contrast} So the rules can never give {both[0]} = {both[1]}."
    )


def _listed(letters: str) -> str:
    return f"{', '.join(letters[:-1])} and {letters[-1]}"
