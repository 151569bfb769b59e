"""An entry for CAT-DOG."""

from reference_solver.protocol import run, solve_ladder

if __name__ == "__main__":
    raise SystemExit(run("reference_solver DICTIONARY START END", solve_ladder, classic=False))
