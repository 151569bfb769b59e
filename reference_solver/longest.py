"""An entry for the game `longest`."""

from reference_solver.diameter import longest_ladders
from reference_solver.errors import SolverError
from reference_solver.protocol import load, run


def _solve(path: str, length: str) -> list[str] | None:
    try:
        letters = int(length)
    except ValueError:
        letters = 0
    if letters < 1:
        raise SolverError(f"{length!r} is not a length; give a whole number from 1 up")
    longest = longest_ladders(load(path).of_length(letters), letters, classic=True)
    pair = next(longest.pairs(), None)
    return None if pair is None else [f"{pair[0]} {pair[1]} {longest.steps}"]


if __name__ == "__main__":
    raise SystemExit(run("reference_solver.longest DICTIONARY LENGTH", _solve))
