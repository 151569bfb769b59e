"""The rules, stated as plainly as they can be, and small random lists to try them on."""

from collections import Counter
from itertools import combinations, pairwise

from hypothesis import settings
from hypothesis import strategies as st

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=80)


@st.composite
def lists_of_one_length(draw):
    """Few letters make anagrams, doubled letters and long ladders common."""
    length = draw(st.integers(1, 5))
    letters = draw(st.sampled_from(["az", "abz", "aeqz", "acgopxz"]))
    word = st.text(letters, min_size=length, max_size=length)
    return draw(st.lists(word, min_size=draw(st.integers(1, 20)), max_size=30))


def is_step(word, other, classic):
    if classic:
        return sum(a != b for a, b in zip(word, other, strict=True)) == 1
    return (Counter(word) - Counter(other)).total() == 1


def is_ladder(ladder, words, classic):
    return set(ladder) <= set(words) and all(is_step(*pair, classic) for pair in pairwise(ladder))


def is_pyramid(pyramid, words):
    return (
        set(pyramid) <= set(words)
        and [len(word) for word in pyramid] == list(range(len(pyramid), 0, -1))
        and all(Counter(short) < Counter(long) for long, short in pairwise(pyramid))
    )


def all_distances(words, classic):
    neighbours = {word: set() for word in words}
    for word, other in combinations(neighbours, 2):
        if is_step(word, other, classic):
            neighbours[word].add(other)
            neighbours[other].add(word)
    table = {}
    for start in neighbours:
        steps = table[start] = {start: 0}
        queue = [start]
        for word in queue:
            for other in neighbours[word] - steps.keys():
                steps[other] = steps[word] + 1
                queue.append(other)
    return table


def farthest_pairs(words, classic):
    table = all_distances(words, classic)
    apart = {(a, b): steps for a in table for b, steps in table[a].items() if a < b}
    most = max(apart.values(), default=None)
    return most, sorted(pair for pair, steps in apart.items() if steps == most)


def has_pyramid(word, words):
    shorter = (w for w in words if len(w) == len(word) - 1 and Counter(w) < Counter(word))
    return len(word) == 1 or any(has_pyramid(other, words) for other in shorter)


def commuting_by_exhaustion(words, strings):
    """Apply the three rules among `strings`, which must hold all their own parts, to the end."""
    leaders = {text: text for text in strings}
    letters = [text for text in strings if len(text) == 1]

    def leader(text):
        while leaders[text] != text:
            text = leaders[text]
        return text

    equal = [(u, v) for u, v in combinations(words, 2) if sorted(u) == sorted(v)]
    while equal := [(u, v) for u, v in equal if leader(u) != leader(v)]:
        for u, v in equal:
            leaders[leader(u)] = leader(v)
        equal, firsts = [], {}
        for text in strings:
            if text + letters[0] in leaders:
                equal += [(c + text, c + leader(text)) for c in letters]
                equal += [(text + c, leader(text) + c) for c in letters]
            if len(text) > 1:
                for end, rest in (text[0] + "-", text[1:]), ("-" + text[-1], text[:-1]):
                    equal.append((firsts.setdefault((leader(text), end), rest), rest))
    return {a + b for a, b in combinations(sorted(letters), 2) if leader(a + b) == leader(b + a)}
