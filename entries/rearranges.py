"""Wrong on purpose: it takes any two words that share all but one letter for a step.

Anagrams pass that test too, and a pure rearrangement is not a step.
"""

import sys
from collections import defaultdict


def stems(word):
    letters = "".join(sorted(word))
    return [letters[:i] + letters[i + 1 :] for i in range(len(letters))]


def main(dictionary, start, end):
    with_stem = defaultdict(list)
    with open(dictionary) as file:
        for word in file.read().split():
            for stem in stems(word):
                with_stem[stem].append(word)

    ladders = {start: [start]}
    queue = [start]
    for word in queue:
        if word == end:
            break
        for stem in stems(word):
            for other in with_stem.pop(stem, ()):
                if other not in ladders:
                    ladders[other] = [*ladders[word], other]
                    queue.append(other)
    print("\n".join(ladders.get(end, ["none"])))


if __name__ == "__main__":
    main(*sys.argv[1:])
