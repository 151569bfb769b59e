"""An entry for the game `pyramid`."""

from reference_solver.protocol import load, run
from reference_solver.pyramids import find_pyramid


def _solve(path: str, start: str) -> list[str] | None:
    words = load(path)
    return find_pyramid(words, words.find(start))


if __name__ == "__main__":
    raise SystemExit(run("reference_solver.pyramid DICTIONARY START", _solve))
