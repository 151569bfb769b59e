"""Only read a word list and group it into anagram classes. Argument: DICTIONARY."""

import sys
from collections import defaultdict


def main(path: str) -> None:
    classes = defaultdict(list)
    with open(path) as stream:
        for word in stream.read().lower().split():
            classes["".join(sorted(word))].append(word)
    print(len(classes))


if __name__ == "__main__":
    main(sys.argv[1])
