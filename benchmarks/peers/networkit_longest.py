"""The exact diameter by Carroll's rule with NetworKit. Arguments: DICTIONARY LENGTH."""

import sys
from collections import defaultdict
from itertools import combinations

import networkit


def main(path: str, length: int) -> None:
    with open(path) as stream:
        words = [word for word in stream.read().split() if len(word) == length]
    buckets = defaultdict(list)
    for node, word in enumerate(words):
        for i in range(length):
            buckets[f"{word[:i]}_{word[i + 1 :]}"].append(node)
    graph = networkit.Graph(len(words))
    for bucket in buckets.values():
        for u, v in combinations(bucket, 2):
            graph.addEdge(u, v)
    diameter = networkit.distance.Diameter(graph, algo=networkit.distance.DiameterAlgo.EXACT)
    print(diameter.run().getDiameter()[0])


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
