import string
import tracemalloc
from itertools import islice, permutations, product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reference_solver import SolverError, distances, shortest_ladder
from tests.solver.oracle import all_distances, is_ladder, lists_of_one_length, seeded


@seeded
@given(lists_of_one_length(), st.booleans())
def test_ladders_and_distances_agree_with_brute_force(words, classic):
    start = words[0]
    expected = all_distances(words, classic)[start]
    assert distances(words, start, classic=classic) == expected
    for end in words:
        ladder = shortest_ladder(words, start, end, classic=classic)
        if end in expected:
            assert (ladder[0], ladder[-1], len(ladder) - 1) == (start, end, expected[end])
            assert is_ladder(ladder, words, classic)
        else:
            assert ladder is None


@seeded
@given(lists_of_one_length(), st.booleans())
def test_the_order_and_repeats_of_the_list_do_not_change_the_answer(words, classic):
    start, end, other = words[0], words[-1], words[::-1] + words[:3]
    ladders = [shortest_ladder(each, start, end, classic=classic) for each in (words, other)]
    orders = [list(distances(each, start, classic=classic)) for each in (words, other)]
    assert ladders[0] == ladders[1]
    assert orders[0] == orders[1]


@pytest.mark.parametrize(
    ("words", "ladder"),
    [
        pytest.param("rat tar cat", ["rat", "cat", "tar"], id="anagrams are two steps apart"),
        pytest.param("rat tar dog", None, id="anagrams alone have no ladder"),
        pytest.param("aab abb", ["aab", "abb"], id="one copy of a doubled letter changes"),
        pytest.param("aab ccb", None, id="two copies do not change at once"),
        pytest.param("cat cat", ["cat"], id="a word is no steps from itself"),
        pytest.param("cat dog cot cots do", None, id="other lengths are no help"),
    ],
)
def test_the_corners_of_the_rule(words, ladder):
    start, end, *_ = words.split()
    assert shortest_ladder(words.split(), start, end) == ladder


@pytest.mark.parametrize(
    ("words", "start", "end", "complaint"),
    [
        (["cat", "dog"], "cot", "dog", "'cot' is not in the word list; try cat"),
        (["cat", "dog"], "cat", "xyz", "'xyz' is not in the word list; choose"),
        (["cat", "dogs"], "cat", "dogs", "choose two words of one length"),
        (["cat", "dog", "Cot"], "cat", "dog", "'Cot' is not a word of the letters a-z"),
        (["cat", "dog", "côt"], "cat", "dog", "'côt' is not a word of the letters a-z"),
        ([""], "", "", "'' is not a word"),
    ],
)
def test_an_impossible_question_is_an_error(words, start, end, complaint):
    with pytest.raises(SolverError, match=complaint):
        shortest_ladder(words, start, end)


def test_one_string_is_not_taken_for_a_list_of_letters():
    with pytest.raises(TypeError, match="not one string"):
        shortest_ladder("words.txt", "w", "o")


@pytest.mark.parametrize(
    ("letters", "extra", "steps"),
    [
        pytest.param(lambda: product(string.ascii_lowercase, repeat=3), [], 3, id="all strings"),
        pytest.param(
            lambda: islice(permutations("abcdefgh"), 8000), ["abcdefgz"], 2, id="anagrams"
        ),
    ],
)
def test_a_dense_list_needs_memory_for_its_words_and_not_for_its_pairs(letters, extra, steps):
    words = list(map("".join, letters()))
    tracemalloc.start()
    try:
        ladder = shortest_ladder(words + extra, words[0], words[-1])
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert len(ladder) - 1 == steps
    assert peak < 200 * len(words)
