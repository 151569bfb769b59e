"""An entry for the game `ladder`."""

from reference_solver.protocol import run, solve_ladder

if __name__ == "__main__":
    raise SystemExit(
        run("reference_solver.ladder DICTIONARY START END", solve_ladder, classic=True)
    )
