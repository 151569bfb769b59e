"""The graph of all steps among words of one length, for searches that must visit all of it."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import compress, count
from operator import ne

from reference_solver.words import anagram_classes


class Graph:
    """A node is a word or, by the CAT-DOG rule, a class of anagrams, which all step alike.

    Nodes that are the same once a letter is taken out form a clique. Cliques are stored in place
    of edges, so the size is that of the words however dense they are.
    """

    def __init__(self, words: Sequence[str], classic: bool) -> None:
        self.words: Sequence[Sequence[str]]  # of each node
        if classic:
            self.words = list(zip(words))
            self._cliques = [c for stems in _stems(words) for c in _sharing([stems])]
        else:
            classes = anagram_classes(words)
            self.words = list(classes.values())
            self._cliques = _sharing(_stems(list(classes)))
        self._cliques_of: dict[int, list[int]] = {}
        for number, clique in enumerate(self._cliques):
            for node in clique:
                self._cliques_of.setdefault(node, []).append(number)

    def components(self) -> Iterator[list[list[int]]]:
        """The `layers` of one node in each component that has a step."""
        seen: set[int] = set()
        for node in self._cliques_of:
            if node not in seen:
                layers = self.layers(node)
                seen.update(*layers)
                yield layers

    def layers(self, source: int) -> list[list[int]]:
        """The nodes at 0, 1, 2, ... steps from `source`."""
        if source not in self._cliques_of:
            return [[source]]
        cliques, cliques_of = self._cliques, self._cliques_of
        seen, used = {source}, set()
        layers, layer = [], [source]
        while layer:
            layers.append(layer)
            layer = []
            for node in layers[-1]:
                for clique in cliques_of[node]:
                    if clique not in used:
                        used.add(clique)
                        for other in cliques[clique]:
                            if other not in seen:
                                seen.add(other)
                                layer.append(other)
        return layers

    def last_layer(self, sources: Sequence[int]) -> tuple[int, dict[int, int]]:
        """Search from all of `sources` at once, each being a bit of an integer.

        Gives the greatest distance from any of them, and for each node at that distance the bits
        of the sources that it is so far from.
        """
        layer = {source: 1 << bit for bit, source in enumerate(sources)}
        seen = dict(layer)
        steps = 0
        while True:
            spread = _spread(_spread(layer, self._cliques_of), self._cliques)
            fresh = {}
            for node, bits in spread.items():
                before = seen.get(node, 0)
                if (after := before | bits) != before:
                    seen[node] = after
                    fresh[node] = after ^ before
            if not fresh:
                return steps, layer
            steps, layer = steps + 1, fresh


def _spread(
    bits_of: dict[int, int], links: dict[int, list[int]] | list[list[int]]
) -> dict[int, int]:
    reached: dict[int, int] = {}
    for item, bits in bits_of.items():
        for other in links[item]:
            reached[other] = reached[other] | bits if other in reached else bits
    return reached


def _stems(keys: Sequence[str]) -> Iterator[list[bytes]]:
    """For each place, all the keys without their letter in that place."""
    rows = "\n".join(keys).encode()
    length = len(keys[0]) if keys else 0
    for place in range(length):
        shorter = bytearray(rows)
        del shorter[place :: length + 1]
        yield bytes(shorter).split(b"\n")


def _sharing(stem_lists: Iterable[list[bytes]]) -> list[list[int]]:
    """The groups of two or more nodes that have a stem in common."""
    owners: dict[bytes, int] = {}
    groups: dict[bytes, list[int]] = {}
    for stems in stem_lists:
        # Most stems belong to one word only; this passes over those without a loop in Python.
        firsts = list(map(owners.setdefault, stems, count()))
        for node in compress(count(), map(ne, firsts, count())):
            group = groups.setdefault(stems[node], [firsts[node]])
            if node not in group:  # a doubled letter gives the same stem twice
                group.append(node)
    return list(groups.values())
