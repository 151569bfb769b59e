"""An optimal solver for word puzzles. Only the names in `__all__` are public."""

from reference_solver.ladders import distances, shortest_ladder
from reference_solver.wordlist import builtin_words

__all__ = ["builtin_words", "distances", "shortest_ladder"]
