"""Lets the letters move, as CAT-DOG does."""

import sys

from reference_solver import read_words, shortest_ladder

path, start, end = sys.argv[1:]
print("\n".join(shortest_ladder(read_words(path), start, end) or ["none"]))
