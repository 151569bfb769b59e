"""The words that are shown with a witness."""

from itertools import permutations

import pytest

from judge.report.solving.explanation import WordIndex, anagrams_to_check, read, refute
from reference_solver import builtin_words, commuting_letters
from reference_solver.commuting.evidence import Projection
from reference_solver.words import anagram_classes, letters_of


def test_every_witness_of_the_built_in_list_shows_listed_anagrams_that_agree():
    words = builtin_words()
    listed, index = set(words), WordIndex(words)
    for pair, witness in commuting_letters(words).witnesses.items():
        examples = refute(pair, witness, index).examples
        assert examples, pair
        for readings, _ in examples:
            assert {reading.text for reading in readings} <= listed
            assert len({(letters_of(text), value) for text, value, _ in readings}) == 1
        assert read(pair, witness).value != read(pair[::-1], witness).value


@pytest.mark.parametrize(
    "text", ["bury ruby act cat", "exalt latex lix lxi alp pal", "roe oer rone oner ant tan"]
)
def test_anagrams_that_are_not_shown_agree_in_any_order(text):
    words = text.split()
    for pair, witness in commuting_letters(words).witnesses.items():
        shown = anagrams_to_check(pair, witness, WordIndex(words))
        for letters, group in anagram_classes(words).items():
            if sorted(group) not in shown:
                orders = map("".join, permutations(letters))
                assert len({read(order, witness).value for order in orders}) == 1


def test_anagrams_that_swap_the_pair_come_first():
    words = ["lix", "lxi", "exalt", "latex"]
    witness = commuting_letters(words[2:]).witnesses["lx"]
    assert anagrams_to_check("lx", witness, WordIndex(words))[0] == ["exalt", "latex"]


def test_what_is_too_much_to_show_is_said_to_be_left_out():
    words = ["by" + "a" * n + "".join(end) for n in range(50) for end in permutations("cdef")]
    refutation = refute("by", Projection("by"), WordIndex(words))
    assert "50 sets" in refutation.caption
    assert [(len(shown), rest) for shown, rest in refutation.examples] == [(8, 16)] * 40
    assert "--why by --json" in refutation.left_out
