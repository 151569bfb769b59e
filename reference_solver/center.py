"""An entry for the game `center`."""

import sys

from reference_solver.commuting.search import commuting_letters
from reference_solver.protocol import load, run


def _solve(path: str) -> list[str] | None:
    chart = commuting_letters(load(path))
    if chart.in_doubt:
        print(f"reference_solver: in doubt, and left out: {chart.in_doubt}", file=sys.stderr)
    return [chart.center] if chart.center else None


if __name__ == "__main__":
    raise SystemExit(run("reference_solver.center DICTIONARY", _solve))
