"""Always steps to the word that looks most like END, and backs up at a dead end.

Its ladders are valid, but often longer than they need be.
"""

import sys
from collections import defaultdict


def stems(word):
    letters = "".join(sorted(word))
    return {letters[:i] + letters[i + 1 :] for i in range(len(letters))}


def lacking(word, end):
    for letter in word:
        end = end.replace(letter, "", 1)
    return len(end)


def main(dictionary, start, end):
    with_stem = defaultdict(list)
    with open(dictionary) as file:
        for word in file.read().split():
            for stem in stems(word):
                with_stem[stem].append(word)

    def choices(word):
        near = {other for stem in stems(word) for other in with_stem[stem] if other not in seen}
        steps = (other for other in near if sorted(other) != sorted(word))
        return iter(sorted(steps, key=lambda w: (w != end, lacking(w, end), w)))

    seen = {start}
    ladder = [(start, choices(start))]
    while ladder and ladder[-1][0] != end:
        word = next((other for other in ladder[-1][1] if other not in seen), None)
        if word is None:
            ladder.pop()
        else:
            seen.add(word)
            ladder.append((word, choices(word)))
    print("\n".join(word for word, _ in ladder) or "none")


if __name__ == "__main__":
    main(*sys.argv[1:])
