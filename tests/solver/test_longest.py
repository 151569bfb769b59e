import random
from itertools import islice, product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reference_solver import diameter, longest_ladders
from tests.solver.oracle import farthest_pairs, lists_of_one_length, seeded


def answer(words, classic):
    longest = longest_ladders(words, len(words[0]), classic=classic)
    return longest.steps, list(longest.pairs())


@seeded
@given(lists_of_one_length(), st.booleans())
def test_the_diameter_and_its_pairs_agree_with_brute_force(words, classic):
    assert answer(words, classic) == farthest_pairs(words, classic)


@pytest.mark.parametrize("classic", [True, False])
@pytest.mark.parametrize("batch", [16, 4096])
@pytest.mark.parametrize(("letters", "length"), [("abcde", 4), ("abcdefgh", 3), ("ab", 7)])
def test_larger_graphs_agree_however_they_are_batched(letters, length, batch, classic, monkeypatch):
    monkeypatch.setattr(diameter, "_BATCH", batch)
    words = random.Random(batch).sample(list(map("".join, product(letters, repeat=length))), 110)
    assert answer(words, classic) == farthest_pairs(words, classic)


def test_the_longest_ladder_may_lie_in_a_small_component():
    clique, path = ["aaa", "aab", "aac", "aad", "aae"], ["xxx", "xxy", "xyy", "yyy"]
    assert answer(clique + path, classic=True) == (3, [("xxx", "yyy")])


def test_two_anagrams_can_be_the_farthest_pair():
    assert answer(["rat", "tar", "cat"], classic=False) == (2, [("rat", "tar")])


@pytest.mark.parametrize("words", [[], ["cat"], ["cat", "dog"], ["rat", "tar"], ["at", "it"]])
def test_there_is_none_where_no_two_words_of_the_length_are_connected(words):
    longest = longest_ladders(words, 3)
    assert (longest.steps, list(longest.pairs())) == (None, [])


def test_millions_of_pairs_come_one_at_a_time():
    words = map("".join, product("abcdefghijklmnopq", repeat=3))
    pairs = longest_ladders(words, 3, classic=True).pairs()
    assert list(islice(pairs, 2)) == [("aaa", "bbb"), ("aaa", "bbc")]
