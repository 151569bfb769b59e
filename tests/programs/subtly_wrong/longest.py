"""Searches only the largest component."""

import sys
from collections import defaultdict

from reference_solver import longest_ladders, read_words

length = int(sys.argv[2])
words = [word for word in read_words(sys.argv[1]) if len(word) == length]
parents = {}


def root(node):
    while parents.setdefault(node, node) != node:
        parents[node] = parents[parents[node]]
        node = parents[node]
    return node


for word in words:
    for place in range(length):
        parents[root(f"{word[:place]}_{word[place + 1 :]}")] = root(word)
components = defaultdict(list)
for word in words:
    components[root(word)].append(word)
longest = longest_ladders(max(components.values(), key=len), length, classic=True)
print(*([*next(longest.pairs()), longest.steps] if longest.steps else ["none"]))
