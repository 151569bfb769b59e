"""An exact solver for word puzzles. Only the names in `__all__` are public.

`python -m reference_solver` is timed as a contest entry and passes through this file, so each name
is imported when it is first used.
"""

TYPE_CHECKING = False  # type checkers take this name for true; `typing` is slow to import

__all__ = [
    "SolverError",
    "builtin_words",
    "commuting_letters",
    "distances",
    "find_pyramid",
    "longest_ladders",
    "read_words",
    "shortest_ladder",
    "tallest_pyramids",
    "verify_chart",
]

_HOMES = {
    "SolverError": "errors",
    "builtin_words": "wordlist",
    "commuting_letters": "commuting.search",
    "distances": "ladders",
    "find_pyramid": "pyramids",
    "longest_ladders": "diameter",
    "read_words": "wordlist",
    "shortest_ladder": "ladders",
    "tallest_pyramids": "pyramids",
    "verify_chart": "commuting.verifier",
}

if TYPE_CHECKING:
    from reference_solver.commuting.search import commuting_letters
    from reference_solver.commuting.verifier import verify_chart
    from reference_solver.diameter import longest_ladders
    from reference_solver.errors import SolverError
    from reference_solver.ladders import distances, shortest_ladder
    from reference_solver.pyramids import find_pyramid, tallest_pyramids
    from reference_solver.wordlist import builtin_words, read_words
else:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from importlib import import_module

        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
