from itertools import islice, permutations, product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reference_solver import builtin_words, commuting_letters, verify_chart
from reference_solver.commuting import permuting, search
from reference_solver.commuting.commutation import Commutation
from reference_solver.commuting.evidence import PAIRS, Chart, Permutations, Projection, Weighting
from tests.solver.oracle import commuting_by_exhaustion, seeded

STRINGS = ["".join(letters) for n in range(1, 6) for letters in product("abcd", repeat=n)]


def verified(words):
    chart = commuting_letters(words)
    assert verify_chart(words, chart) == []
    return chart


@st.composite
def lists_with_anagrams(draw):
    words = draw(st.lists(st.text("abcd", min_size=3, max_size=4), min_size=2, max_size=6))
    return words + ["".join(draw(st.permutations(word))) for word in words]


@pytest.mark.parametrize(
    ("words", "commuting"),
    [
        pytest.param("abby baby am ma cat", "ab am", id="cancelling"),
        pytest.param("am ma arm ram mar", "am ar mr", id="two rounds"),
        pytest.param("dire ride dirten rident ten net", "en", id="substituting"),
        pytest.param("dire ride dirten rident ten", "", id="one word short"),
        pytest.param("stot tost sots toss cat", "ot", id="chaining"),
        pytest.param("affy yaff otto toot cat", "", id="no square roots"),
        pytest.param("roe oer rone oner cat", "", id="permuting"),
        pytest.param("aab baa aaab baaa", "ab", id="powers with no common factor"),
        pytest.param("cca acc abcd cdab dacc cadc acd cda", "cd", id="overlapping"),
        pytest.param(
            "ab ba ac ca ad da bc cb bd db cd dc aaacccx xaaaccc aaabdddx xaaabddd cccxddd dddxccc",
            "ab ac ad bc bd bx cd",
            id="adding",
        ),
        pytest.param("cat dog", "", id="no anagrams"),
        pytest.param("", "", id="no words"),
    ],
)
def test_every_pair_of_a_small_list_is_decided(words, commuting):
    chart = verified(words.split())
    assert (chart.commuting, chart.undecided) == (commuting.split(), [])


@pytest.mark.parametrize(
    ("words", "pair", "kind"),
    [
        ("abby baby", "by", Projection),
        ("affy yaff", "fy", Weighting),
        ("roe oer rone oner", "nr", Permutations),
    ],
)
def test_the_simplest_kind_of_witness_is_given(words, pair, kind):
    assert type(verified(words.split()).witnesses[pair]) is kind


@settings(seeded, max_examples=25)
@given(lists_with_anagrams())
def test_all_that_exhaustive_search_proves_is_proved(words):
    assert commuting_by_exhaustion(words, STRINGS) <= set(verified(words).commuting)


@seeded
@given(st.text("abcd", max_size=6), st.sets(st.sampled_from(["ab", "ac", "ad", "bc", "bd", "cd"])))
def test_the_normal_form_is_the_first_string_that_swaps_reach(text, pairs):
    commutation = Commutation()
    for pair in pairs:
        commutation.add(pair)
    reached = [text]
    for each in reached:
        for i in range(len(each) - 1):
            swapped = each[:i] + each[i + 1] + each[i] + each[i + 2 :]
            if "".join(sorted(each[i : i + 2])) in pairs and swapped not in reached:
                reached.append(swapped)
    assert commutation.normal(text) == min(reached)


def test_the_built_in_list_is_decided_whatever_its_order():
    words = builtin_words()
    chart = verified(words)
    assert chart.undecided == []
    assert commuting_letters(words[::-1]) == chart


def test_a_proof_makes_no_swap_that_it_does_not_need():
    words = ["ax", "xa", "bx", "xb", "abx", "bax"]
    (lemma,) = verified(words).proofs["ab"]
    assert len(lemma.steps) == 1


def test_one_huge_class_of_anagrams_is_decided():
    chart = verified(list(map("".join, islice(permutations("abcdefgh"), 8000))))
    assert chart.commuting == [pair for pair in PAIRS if pair[1] <= "h"]


def test_a_search_that_runs_out_of_budget_says_undecided(monkeypatch):
    monkeypatch.setattr(search, "_COMBINING_BUDGET", 0)
    monkeypatch.setattr(permuting, "_BUDGET_IN_ALL", 0)
    assert "en" in verified(["dire", "ride", "dirten", "rident", "ten", "net"]).undecided
    assert verified(["roe", "oer", "rone", "oner"]).undecided == ["nr"]


def test_a_letter_is_in_doubt_only_if_nothing_keeps_it_out_of_the_center():
    proofs = {pair: () for pair in PAIRS if pair not in ("ab", "bc")}
    chart = Chart(proofs, {"bc": Projection("bc")})
    assert (chart.undecided, chart.in_doubt) == (["ab"], "a")
    assert chart.center == "defghijklmnopqrstuvwxyz"
