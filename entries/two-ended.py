"""Shortest ladders, by breadth-first search from both ends at once."""

import sys


def letters(word):
    return "".join(sorted(word))


def neighbours(key, spelling):
    for stem in dict.fromkeys(key[:i] + key[i + 1 :] for i in range(len(key))):
        place = 0
        for letter in "abcdefghijklmnopqrstuvwxyz":
            while place < len(stem) and stem[place] < letter:
                place += 1
            other = stem[:place] + letter + stem[place:]
            if other in spelling and other != key:
                yield other


def path(parents, key):
    keys = []
    while key is not None:
        keys.append(key)
        key = parents[key]
    return keys


def search(spelling, first, last):
    """The keys from `first` to `last`. Anagrams share their neighbours, so one key serves all."""
    if first == last:
        middle = next(neighbours(first, spelling), None)
        return middle and [first, middle, last]
    parents = [{first: None}, {last: None}]
    frontiers = [[first], [last]]
    while all(frontiers):
        side = int(len(frontiers[1]) < len(frontiers[0]))
        level, frontiers[side] = frontiers[side], []
        for key in level:
            for other in neighbours(key, spelling):
                if other not in parents[side]:
                    parents[side][other] = key
                    frontiers[side].append(other)
                    if other in parents[1 - side]:
                        return path(parents[0], other)[::-1] + path(parents[1], other)[1:]
    return None


def main(dictionary, start, end):
    with open(dictionary) as file:
        spelling = {letters(word): word for word in file.read().split()}
    keys = search(spelling, letters(start), letters(end))
    print("\n".join([start, *map(spelling.get, keys[1:-1]), end]) if keys else "none")


if __name__ == "__main__":
    main(*sys.argv[1:])
