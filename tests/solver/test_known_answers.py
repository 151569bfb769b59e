"""Answers that others have published, or computed by other means, for well-known word lists."""

import pytest

from reference_solver import (
    commuting_letters,
    find_pyramid,
    longest_ladders,
    shortest_ladder,
    tallest_pyramids,
    verify_chart,
)
from reference_solver.graph import Graph
from tests.solver.oracle import is_ladder, is_pyramid

KNUTH = "sgb-words.txt"
HEINEMAN = "words.english.txt"
WEB2_APART = "bq bx dq fj fq fx gx hq jk jq jv jw jx jy jz kq qw qx qy vx vz wz"


@pytest.mark.parametrize(
    ("name", "start", "end", "classic", "steps"),
    [
        (KNUTH, "chaos", "order", True, 12),
        (KNUTH, "nodes", "graph", True, 9),
        (KNUTH, "pound", "marks", True, None),
        (KNUTH, "words", "graph", True, 7),
        (KNUTH, "chaos", "order", False, 4),
        (KNUTH, "nodes", "graph", False, 5),
        (KNUTH, "pound", "marks", False, 5),
        (HEINEMAN, "cold", "warm", True, 4),
    ],
)
def test_ladders_have_the_known_length(outside_words, name, start, end, classic, steps):
    ladder = shortest_ladder(outside_words(name), start, end, classic=classic)
    assert (ladder and len(ladder) - 1) == steps
    assert is_ladder(ladder or [], outside_words(name), classic)


@pytest.mark.parametrize(("classic", "edges", "parts"), [(True, 14_135, 853), (False, 112_278, 16)])
def test_knuths_graph_has_the_known_shape(outside_words, classic, edges, parts):
    graph = Graph(outside_words(KNUTH), classic)
    sizes = [len(words) for words in graph.words]
    links = {(u, v) for clique in graph._cliques for u in clique for v in clique if u < v}
    components = list(graph.components())
    connected = sum(sizes[node] for layers in components for layer in layers for node in layer)
    assert sum(sizes[u] * sizes[v] for u, v in links) == edges
    assert len(components) + sum(sizes) - connected == parts


@pytest.mark.parametrize(
    ("name", "length", "steps", "pairs"),
    [
        (KNUTH, 5, 29, "amigo-highs amigo-repro amigo-signs"),
        (HEINEMAN, 4, 16, "abri-isms abri-obol inch-isms"),
        (HEINEMAN, 6, 54, "arauan-impure arauan-impute"),
    ],
)
def test_classic_diameters_have_the_known_ends(outside_words, name, length, steps, pairs):
    longest = longest_ladders(outside_words(name), length, classic=True)
    assert (longest.steps, list(map("-".join, longest.pairs()))) == (steps, pairs.split())


def test_rearranging_shrinks_the_four_letter_diameter_to_six(outside_words):
    longest = longest_ladders(outside_words(HEINEMAN), 4)
    assert (longest.steps, len(list(longest.pairs()))) == (6, 899)


def test_the_known_pyramids_are_found(outside_words):
    words = outside_words(HEINEMAN)
    assert is_pyramid(find_pyramid(words, "relapse"), words)
    assert find_pyramid(words, "rhythm") is None
    assert find_pyramid(words, "jukebox") is None
    assert {len(pyramid) for pyramid in tallest_pyramids(words)} == {16}


@pytest.mark.parametrize(
    ("lowercase_only", "center", "apart"),
    [
        pytest.param(False, "aceilmnoprstu", WEB2_APART, id="folded"),
        pytest.param(True, "aceilrt", WEB2_APART + " bj jm jn jo jp js ju qu", id="lower case"),
    ],
)
def test_every_pair_of_web2_is_decided(outside_words, lowercase_only, center, apart):
    words = outside_words("web2", lowercase_only)
    chart = commuting_letters(words)
    assert (chart.center, chart.undecided) == (center, [])
    assert chart.not_commuting == sorted(apart.split())
    assert verify_chart(words, chart) == []
