"""Shortest ladders."""

from collections.abc import Iterable


def shortest_ladder(
    words: Iterable[str], start: str, end: str, *, classic: bool = False
) -> list[str] | None:
    """A shortest ladder from `start` to `end`, or None if there is none."""
    words = set(words)
    if end not in words:
        raise ValueError(f"{end!r} is not in the word list")
    parents = _parents(words, start, classic)
    if end not in parents:
        return None
    ladder = [end]
    while ladder[-1] != start:
        ladder.append(parents[ladder[-1]])
    return ladder[::-1]


def distances(words: Iterable[str], start: str, *, classic: bool = False) -> dict[str, int]:
    """The steps from `start` to every word that it reaches, ordered by steps, then by word."""
    steps: dict[str, int] = {}
    for word, parent in _parents(set(words), start, classic).items():
        steps[word] = steps.get(parent, -1) + 1
    return dict(sorted(steps.items(), key=lambda item: (item[1], item[0])))


def _parents(words: set[str], start: str, classic: bool) -> dict[str, str]:
    if start not in words:
        raise ValueError(f"{start!r} is not in the word list")
    keys = {w: w if classic else "".join(sorted(w)) for w in sorted(words) if len(w) == len(start)}
    gap = "\n" if classic else ""
    buckets: dict[str, list[str]] = {}
    for word, key in keys.items():
        for stem in {key[:i] + gap + key[i + 1 :] for i in range(len(key))}:
            buckets.setdefault(stem, []).append(word)
    parents = {start: start}
    queue = [start]
    for word in queue:
        key = keys[word]
        for i in range(len(key)):
            stem = key[:i] + gap + key[i + 1 :]
            for other in buckets[stem]:
                if other not in parents and keys[other] != key:
                    parents[other] = word
                    queue.append(other)
            buckets[stem] = [other for other in buckets[stem] if other not in parents]
    return parents
