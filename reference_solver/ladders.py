"""Shortest ladders, by the CAT-DOG rule or, with `classic`, by Carroll's."""

from collections.abc import Iterable

from reference_solver.graph import Graph
from reference_solver.table import ladder_in
from reference_solver.words import require_listed, require_one_length, sorted_words


def shortest_ladder(
    words: Iterable[str], start: str, end: str, *, classic: bool = False
) -> list[str] | None:
    """A shortest ladder from `start` to `end`, or None if there is none.

    Which one depends only on the set of words, not on their order.
    """
    require_one_length(start, end)
    rows = sorted_words(words, len(start))
    require_listed(start, rows)
    require_listed(end, rows)
    ladder = ladder_in("\n".join([*rows, ""]).encode(), start.encode(), end.encode(), classic)
    return None if ladder is None else [word.decode() for word in ladder]


def distances(words: Iterable[str], start: str, *, classic: bool = False) -> dict[str, int]:
    """The steps from `start` to every word that it reaches, ordered by steps, then by word."""
    rows = sorted_words(words, len(start))
    require_listed(start, rows)
    graph = Graph(rows, classic)
    origin = next(node for node, group in enumerate(graph.words) if start in group)
    layers = [[w for node in layer for w in graph.words[node]] for layer in graph.layers(origin)]
    anagrams = [word for word in layers[0] if word != start]
    layers[0] = [start]
    if len(layers) > 1:  # an anagram is a step out and a step back away
        layers.append([])
        layers[2] += anagrams
    return {word: steps for steps, layer in enumerate(layers) for word in sorted(layer)}
