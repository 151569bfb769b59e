"""The steps of a shortest ladder with networkx. Arguments: DICTIONARY START END [--classic]."""

import sys
from collections import defaultdict
from itertools import combinations

import networkx


def main(path: str, start: str, end: str, classic: bool) -> None:
    with open(path) as stream:
        words = [word for word in stream.read().split() if len(word) == len(start)]
    keys = {word: word if classic else "".join(sorted(word)) for word in words}
    gap = "_" if classic else ""
    buckets = defaultdict(list)
    for word, key in keys.items():
        for stem in {f"{key[:i]}{gap}{key[i + 1 :]}" for i in range(len(key))}:
            buckets[stem].append(word)
    graph = networkx.Graph(
        (u, v)
        for bucket in buckets.values()
        for u, v in combinations(bucket, 2)
        if keys[u] != keys[v]
    )
    print(len(networkx.shortest_path(graph, start, end)) - 1)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], sys.argv[3], classic="--classic" in sys.argv[4:])
