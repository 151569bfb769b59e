"""The longest of all shortest ladders, and every pair of words that needs it.

A search from any node c bounds the distance of every pair: d(u, v) <= d(c, u) + d(c, v). So a node
stops being a suspect once its distance from c, plus that of the farthest suspect, falls short of
the record. Searching from central and outlying nodes in turn clears a long, thin graph in a few
sweeps. In a dense one, where most nodes are about as far out as any, the suspects that remain are
searched from all at once.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import compress

from reference_solver.graph import Graph
from reference_solver.words import sorted_words

_BATCH = 4096  # sources searched at once; it bounds the memory for each node
_ANAGRAM_STEPS = 2


class LongestLadders:
    """`steps` is the greatest distance between two connected words, or None if there are none."""

    def __init__(self, graph: Graph) -> None:
        self.steps: int | None = None
        self._graph = graph
        # A node's partners are picked out of shared lists by bits, since a dense list of some
        # thousand words has a hundred million pairs.
        self._partners: dict[int, list[tuple[Sequence[int], int]]] = {}
        components = sorted(graph.components(), key=_size, reverse=True)
        for layers in components:
            if _size(layers) > self._record:
                self._search(layers)
        if self._record <= _ANAGRAM_STEPS:
            self._add_anagrams(node for layers in components for nodes in layers for node in nodes)

    def pairs(self) -> Iterator[tuple[str, str]]:
        """Every pair of words that are `steps` apart, once, in alphabetical order."""
        words = self._graph.words
        ends = sorted((word, node) for node in self._partners for word in words[node])
        for word, node in ends:
            others = {
                other
                for nodes, bits in self._partners[node]
                for partner in compress(nodes, map(int, reversed(f"{bits:b}")))
                for other in words[partner]
                if other > word
            }
            yield from ((word, other) for other in sorted(others))

    @property
    def _record(self) -> int:
        return self.steps or 0

    def _search(self, layers: list[list[int]]) -> None:
        """Find the farthest pairs in one component, given a first sweep of it."""
        suspects = {node for layer in layers for node in layer}
        outlying = dict.fromkeys(sorted(suspects), 0)  # the most steps from any outlying source
        sweeps = 0
        while True:
            self._note_sweep(layers)
            suspects = _still_suspect(suspects, layers, self._record)
            sweeps += 1
            if not suspects:
                return
            # A batch costs about a sweep for each step, so this never spends much above the best.
            if sweeps > self._record * (1 + len(suspects) // _BATCH):
                break
            if sweeps % 3 == 0:
                source = min(outlying, key=outlying.__getitem__)
                outlying[source] = len(outlying)  # it has nothing more to tell
            else:
                source = next(n for layer in reversed(layers) for n in layer if n in suspects)
            layers = self._graph.layers(source)
            if source in suspects:
                for steps, layer in enumerate(layers):
                    outlying.update({node: steps for node in layer if outlying[node] < steps})
        remaining = sorted(suspects)
        for first in range(0, len(remaining), _BATCH):
            self._note_batch(remaining[first : first + _BATCH])

    def _note_sweep(self, layers: list[list[int]]) -> None:
        if self._reaches_record(len(layers) - 1):
            self._partners.setdefault(layers[0][0], []).append(_all_of(layers[-1]))
            for node in layers[-1]:
                self._partners.setdefault(node, []).append(_all_of(layers[0]))

    def _note_batch(self, sources: list[int]) -> None:
        """Each pair is noted from one end; the other end has been or will be a source too."""
        steps, farthest = self._graph.last_layer(sources)
        if self._reaches_record(steps):
            for node, bits in farthest.items():
                self._partners.setdefault(node, []).append((sources, bits))

    def _add_anagrams(self, connected: Iterable[int]) -> None:
        for node in connected:
            if len(self._graph.words[node]) > 1 and self._reaches_record(_ANAGRAM_STEPS):
                self._partners.setdefault(node, []).append(_all_of([node]))

    def _reaches_record(self, steps: int) -> bool:
        if steps > self._record:
            self.steps = steps
            self._partners.clear()
        return steps == self.steps


def longest_ladders(words: Iterable[str], length: int, *, classic: bool = False) -> LongestLadders:
    """The diameter, over all components, of the graph of the words of this length."""
    return LongestLadders(Graph(sorted_words(words, length), classic))


def _still_suspect(suspects: set[int], layers: list[list[int]], record: int) -> set[int]:
    """Those that may be `record` steps from another suspect. The source's pairs are known."""
    suspects = suspects.difference(layers[0])
    reach = max((d for d, layer in enumerate(layers) if not suspects.isdisjoint(layer)), default=0)
    return suspects.difference(*layers[: max(record - reach, 0)])


def _size(layers: list[list[int]]) -> int:
    return sum(map(len, layers))


def _all_of(nodes: Sequence[int]) -> tuple[Sequence[int], int]:
    return nodes, (1 << len(nodes)) - 1
