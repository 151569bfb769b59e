"""What the solver raises."""


class SolverError(ValueError):
    """The input cannot be used. The message gives the cause and the remedy."""
