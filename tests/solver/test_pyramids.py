import pytest
from hypothesis import given
from hypothesis import strategies as st

from reference_solver import SolverError, find_pyramid, tallest_pyramids
from tests.solver.oracle import has_pyramid, is_pyramid, seeded


@seeded
@given(st.lists(st.text("abc", min_size=1, max_size=5), min_size=8, max_size=20, unique=True))
def test_pyramids_agree_with_brute_force(words):
    starts = [word for word in words if has_pyramid(word, words)]
    for word in words:
        pyramid = find_pyramid(words, word)
        assert (pyramid is not None) == (word in starts)
        assert pyramid is None or (pyramid[0] == word and is_pyramid(pyramid, words))
    height = max(map(len, starts), default=0)
    tallest = tallest_pyramids(words)
    assert [each[0] for each in tallest] == sorted(w for w in starts if len(w) == height)
    assert all(is_pyramid(each, words) for each in tallest)


def test_a_dead_end_is_passed_over():
    assert find_pyramid(["tea", "et", "ta", "a"], "tea") == ["tea", "ta", "a"]


def test_a_pyramid_may_be_taller_than_the_stack_is_deep():
    words = ["a" * length for length in range(1100, 0, -1)]
    assert find_pyramid(words, words[0]) == words


def test_the_start_must_be_in_the_list():
    with pytest.raises(SolverError, match="'ta' is not in the word list"):
        find_pyramid(["at", "a"], "ta")
