"""Acting as a contest entry: arguments in, lines out.

This module is on the timed path of `python -m reference_solver`, so all that a legal dictionary
does not need is imported late.
"""

import os
import sys

from reference_solver.table import is_table, ladder_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from reference_solver.wordlist import WordList

EXIT_BAD_INPUT = 2
_MAX_TABLE_BYTES = 1 << 20


def run(usage: str, solve: "Callable[..., list[str] | None]", **options: bool) -> int:
    """Call `solve` with the arguments that `usage` names, print its answer, and give the status."""
    arguments = sys.argv[1:]
    if arguments in (["-h"], ["--help"]):
        return _print(f"usage: python -m {usage}")
    if len(arguments) != usage.count(" "):
        print(f"usage: python -m {usage}", file=sys.stderr)
        return EXIT_BAD_INPUT
    try:
        lines = solve(*arguments, **options)
    except ValueError as error:
        from reference_solver.errors import SolverError

        if not isinstance(error, SolverError):
            raise
        print(f"reference_solver: {error}", file=sys.stderr)
        return EXIT_BAD_INPUT
    return _print("\n".join(lines or ["none"]))


def load(path: str) -> "WordList":
    from reference_solver.wordlist import WordList

    words = WordList(path)
    if warning := words.warning():
        print(f"reference_solver: {warning}", file=sys.stderr)
    return words


def solve_ladder(path: str, start: str, end: str, *, classic: bool) -> list[str] | None:
    first, last = os.fsencode(start), os.fsencode(end)
    if rows := _table_with(path, first, last):
        ladder = ladder_in(rows, first, last, classic)
        return None if ladder is None else [word.decode() for word in ladder]

    from reference_solver.ladders import shortest_ladder

    words = load(path)
    start, end = words.find(start), words.find(end)
    return shortest_ladder(words.of_length(len(start)), start, end, classic=classic)


def _table_with(path: str, start: bytes, end: bytes) -> bytes | None:
    """The file, if it can be searched as it is. Any fault is left for the full reader to name."""
    try:
        # A pipe has no size, and must be left unread for the full reader.
        if not 0 < os.stat(path).st_size <= _MAX_TABLE_BYTES:
            return None
        with open(path, "rb", buffering=0) as stream:
            rows = stream.read()
    except OSError:
        return None
    fits = len(start) == len(end) and start.isalpha() and end.isalpha()
    if fits and is_table(rows, len(start)) and start in rows and end in rows:
        return rows
    return None


def _print(text: str) -> int:
    try:
        print(text, flush=True)
    except OSError as error:
        if not isinstance(error, BrokenPipeError):
            print(f"reference_solver: cannot write the answer: {error.strerror}", file=sys.stderr)
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes at exit
        return 1
    return 0
