"""A CAT-DOG entry: `python -m reference_solver DICTIONARY START END`."""

import sys

from reference_solver.ladders import shortest_ladder
from reference_solver.text import decode


def main(arguments: list[str]) -> int:
    if len(arguments) != 3:
        print("usage: python -m reference_solver DICTIONARY START END", file=sys.stderr)
        return 2
    path, start, end = arguments
    try:
        with open(path, "rb") as stream:
            words = decode(stream.read()).lower().split()
        ladder = shortest_ladder(words, start.lower(), end.lower())
    except OSError as error:
        print(f"{path}: {error.strerror}; give the path of a word list", file=sys.stderr)
        return 2
    except ValueError as error:
        print(f"{path}: {error}; choose a word from it", file=sys.stderr)
        return 2
    print("\n".join(ladder or ["none"]))
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
