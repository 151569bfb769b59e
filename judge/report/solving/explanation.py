"""Proofs and witnesses put into words, for the terminal and the page alike.

A witness is tried on words of the list. No one pair of words can show that two letters do not
commute, since a witness is a claim about all anagrams. But most anagrams agree only because they
have the same letters. Those that could have broken the witness are few, and checking them checks
it all.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations
from typing import Literal, NamedTuple

from reference_solver.commuting.evidence import (
    Chart,
    Equation,
    Lemma,
    Permutations,
    Projection,
    Proof,
    Weighting,
    Witness,
)
from reference_solver.words import anagram_classes

Status = Literal["commuting", "not_commuting", "undecided"]
WITNESS_MEANING = (
    "A witness shows that no proof can exist. It is a way of reading strings under which all "
    "anagrams in the list read the same, while the two orders of the pair read differently."
)

_MAX_SETS = 40
_MAX_WORDS_IN_SET = 8


class Reading(NamedTuple):
    """What a witness makes of a string."""

    text: str
    value: str
    working: str  # empty where the value needs none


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


class Rewrite(NamedTuple):
    """One string in a chain of equal ones, split around the part that has just changed."""

    before: str
    changed: str
    after: str
    reason: str
    cites: int | None = None  # the number of an earlier argument


class Argument(NamedTuple):
    number: int
    claim: str
    chain: list[Rewrite]
    conclusion: str  # empty where the chain itself is the claim


class Explanation(NamedTuple):
    status: Status
    headline: str
    paragraphs: list[str]
    arguments: list[Argument]
    refutation: Refutation | None = None


def status_of(chart: Chart, pair: str) -> Status:
    if pair in chart.proofs:
        return "commuting"
    return "not_commuting" if pair in chart.witnesses else "undecided"


def summary(chart: Chart) -> list[str]:
    lines = [f"Center: {chart.center or 'none'}"]
    if chart.in_doubt:
        lines.append(f"In doubt: {chart.in_doubt} (neither proved to be in it, nor outside it)")
    return lines


def explain(chart: Chart, pair: str, index: WordIndex) -> Explanation:
    letters = f"{pair[0]} and {pair[1]}"
    status = status_of(chart, pair)
    if status == "commuting":
        return Explanation(status, f"{letters} commute", [], _arguments(chart.proofs[pair]))
    if status == "not_commuting":
        refutation = refute(pair, chart.witnesses[pair], index)
        return Explanation(status, f"{letters} do not commute", [WITNESS_MEANING], [], refutation)
    paragraphs = [
        "The search found neither a proof nor a witness within its bounds.",
        WITNESS_MEANING,
    ]
    return Explanation(status, f"{letters} are undecided", paragraphs, [])


def _arguments(proof: Proof) -> list[Argument]:
    numbers: dict[Equation, int] = {}
    arguments = []
    for number, lemma in enumerate(proof, 1):
        claim = f"{lemma.left} = {lemma.right}"
        arguments.append(Argument(number, claim, _chain(lemma, numbers), _cancellation(lemma)))
        numbers[lemma.left, lemma.right] = numbers[lemma.right, lemma.left] = number
    return arguments


def _chain(lemma: Lemma, numbers: dict[Equation, int]) -> list[Rewrite]:
    chain = [Rewrite(lemma.start, "", "", "")]
    text = lemma.start
    for old, new, result, anagrams in lemma.steps:
        cites = None if anagrams else numbers[old, new]
        reason = f"{old} and {new} are anagrams" if anagrams else f"{old} = {new}"
        before, after = _context(text, result, old, new)
        chain.append(Rewrite(before, new, after, reason, cites))
        text = result
    return chain


def _cancellation(lemma: Lemma) -> str:
    front, back = _context(lemma.start, lemma.steps[-1].result, lemma.left, lemma.right)
    ends = [f"{part} at the {end}" for part, end in ((front, "front"), (back, "back")) if part]
    return f"Cancel {' and '.join(ends)}." if ends else ""


def _context(text: str, result: str, old: str, new: str) -> tuple[str, str]:
    splits = ((text[:i], text[i + len(old) :]) for i in range(len(text)))
    return next((p, q) for p, q in splits if (p + old + q, p + new + q) == (text, result))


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
    if words := sorted(index.with_both(pair), key=_shortest)[:2]:
        found = "No word with both has an anagram. For example:"
    elif words := [min(each, key=_shortest) for each in map(index.with_letter, pair) if each]:
        found = "No word has both. Those with just one have no order to change:"
    else:
        found = "No word in it has either letter."
    return f"{opening} {found}", [[word] for word in words]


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
    classes = anagram_classes(sorted(candidates)).values()
    return sorted((words for words in classes if words[1:]), key=interest)


def _only(letters: str, text: str) -> str:
    return "".join(letter for letter in text if letter in letters)


def _shortest(word: str) -> tuple[int, str]:
    return len(word), word
