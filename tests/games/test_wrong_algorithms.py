"""Generated puzzles defeat the usual wrong algorithms, whatever the seed and the word list."""

import heapq
import random
from collections import Counter, defaultdict, deque
from functools import cache, partial

import pytest
import yaml

from judge.games import ladder as ladders
from judge.games import longest as longests
from judge.games import pyramid as pyramids
from judge.games import registry
from judge.games.base import Accepted, GameSettings
from judge.games.ladder import Ladder, check_ladder
from judge.games.pyramid import Pyramid, check_pyramid
from reference_solver import builtin_words, find_pyramid, longest_ladders

LISTS = {"english": sorted(builtin_words()), "poor": ["a", "cat", "null"]}
DRAWS = [(1, "english"), (2, "poor")]


def puzzles_of(tree):
    """The secret ones: the keys of each, with its words."""
    for name, file in tree.files.items():
        if "/" not in name:
            keys = yaml.safe_load(file.content)
            yield keys | {"words": tree.files[keys["dictionary"]].content.decode().split()}


def graph_of(words, gaps):
    fillers = defaultdict(list)
    for word in words:
        for gap in gaps(word):
            fillers[gap].append(word)
    return {w: [x for gap in gaps(w) for x in fillers[gap] if x != w] for w in words}


def in_place(word):
    return [f"{word[:n]}_{word[n + 1 :]}" for n in range(len(word))]


def differences(word, other):
    return sum(map(str.__ne__, word, other))


def search(graph, start, rank=lambda word, count: count):
    """The word before each one that is reached. The lowest in rank goes on first."""
    before, heap = {start: None}, [(0, start)]
    while heap:
        word = heapq.heappop(heap)[1]
        for step in graph[word]:
            if step not in before:
                before[step] = word
                heapq.heappush(heap, (rank(step, len(before)), step))
    return before


def recurse(graph, start, order):
    before, stack = {}, [(start, None)]
    while stack:
        word, parent = stack.pop()
        if word not in before:
            before[word] = parent
            stack += ((step, word) for step in reversed(order(graph[word])))
    return before


def way_to(word, before):
    way = []
    while word in before:
        way.insert(0, word)
        word = before[word]
    return way


def wrong_ladders(words, start, end):
    words = [word for word in words if len(word) == len(start)]
    graph = graph_of(words, in_place)
    by_word = {word: sorted(steps) for word, steps in graph.items()}

    def with_gaps(gaps):
        return search(graph_of(words, gaps), start)

    searches = {
        "a stack": search(graph, start, lambda _, count: -count),
        "a stack, by word": search(by_word, start, lambda _, count: -count),
        "recursion": recurse(graph, start, list),
        "recursion, by word": recurse(graph, start, sorted),
        "recursion, backwards": recurse(by_word, start, lambda steps: steps[::-1]),
        "hill climbing": recurse(graph, start, partial(sorted, key=partial(differences, end))),
        "best first": search(graph, start, lambda word, n: (differences(word, end), n)),
        "best first, newest": search(graph, start, lambda word, n: (differences(word, end), -n)),
        "an anagram is a step": with_gaps(lambda w: [*in_place(w), "".join(sorted(w))]),
        "letters may move": with_gaps(
            lambda w: ["".join(sorted(w[:n] + w[n + 1 :])) for n in range(len(w))]
        ),
        "never a z": search({w: [x for x in graph[w] if "z" not in x] for w in graph}, start),
        "never the first place": with_gaps(lambda word: in_place(word)[1:]),
        "never the last place": with_gaps(lambda word: in_place(word)[:-1]),
    }
    found = {name: way_to(end, before) for name, before in searches.items()}
    backwards = search(graph, end, lambda word, n: (differences(word, start), n))
    return found | {"best first, from the end": way_to(start, backwards)[::-1]}


def ladder_passes(puzzle):
    words, start, end, par = (puzzle[key] for key in ("words", "start", "end", "par"))
    rule = Ladder(set(words), start, end, par > 0, classic=True, most_steps=par)
    return {
        name: isinstance(check_ladder(rule, "\n".join(way or ["none"]).encode()), Accepted)
        for name, way in wrong_ladders(words, start, end).items()
    }


def longest_passes(puzzle):
    words = [word for word in puzzle["words"] if len(word) == puzzle["length"]]
    graph = graph_of(words, in_place)

    @cache
    def farthest(start):
        steps, queue = {start: 0}, deque([start])
        while queue:
            word = queue.popleft()
            for step in graph[word]:
                if step not in steps:
                    steps[step] = steps[word] + 1
                    queue.append(step)
        return steps[word], [each for each in steps if steps[each] == steps[word]]

    def sweeps(starts):
        """As many as can help, with the luckiest choice among ties."""
        seen = list(starts)
        for word in seen:
            seen += (each for each in farthest(word)[1] if each not in seen)
        return max((farthest(word)[0] for word in seen), default=0)

    def record_in(part):
        return longest_ladders(part, puzzle["length"], classic=True).steps or 0

    components, seen = [], set()
    for word in words:
        if word not in seen:
            components.append(sorted(search(graph, word)))
            seen.update(components[-1])
    record, half = record_in(words), len(words) // 2
    longest = longest_ladders(words, puzzle["length"], classic=True)
    ends = {word for pair in longest.pairs() for word in pair}
    found = {
        "sweeps from the first word": sweeps(words[:1]),
        "sweeps from the last word": sweeps(words[-1:]),
        "sweeps from the word with most steps": sweeps([max(words, key=lambda w: len(graph[w]))]),
        "sweeps in each component": sweeps(each[n] for each in components for n in (0, -1)),
        "only the largest component": record_in(max(components, key=len)),
        "only the first component": record_in(components[0]),
        "only from leaves": record * any(len(graph[word]) == 1 for word in ends),
        "only from the first half": record * (not ends.isdisjoint(words[:half])),
        "only from the second half": record * (not ends.isdisjoint(words[half:])),
    }
    return {name: steps == record for name, steps in found.items()}


def wrong_pyramids(words, start):
    spellings = defaultdict(list)
    for word in words:
        spellings["".join(sorted(word))].append(word)

    def cuts(word):
        return [word[:n] + word[n + 1 :] for n in range(len(word))]

    def below(word, cuts=cuts):
        return [each for cut in cuts(word) for each in spellings.get("".join(sorted(cut)), ())]

    def goes_on(word, floors):
        return not floors or len(word) == 1 or any(goes_on(w, floors - 1) for w in below(word))

    def greedy(order, floors):
        way = [start]
        while choices := [word for word in order(below(way[-1])) if goes_on(word, floors)]:
            way.append(choices[0])
        return way if len(way[-1]) == 1 else []

    def backtrack(word, below):
        if len(word) == 1:
            return [word]
        return next(([word, *way] for each in below(word) if (way := backtrack(each, below))), [])

    orders = {
        "place": list,
        "place, backwards": lambda choices: choices[::-1],
        "word": sorted,
        "word, backwards": partial(sorted, reverse=True),
        "letters": partial(sorted, key=sorted),
        "most ways on": partial(sorted, key=lambda word: -len(below(word))),
        "fewest ways on": partial(sorted, key=lambda word: len(below(word))),
        **{
            f"hash {n}": partial(sorted, key=lambda w, n=n: random.Random(f"{n}{w}").random())
            for n in range(5)
        },
    }
    listed = set(words)
    return {
        **{
            f"greedy by {name}, looking {floors} ahead": greedy(order, floors)
            for name, order in orders.items()
            for floors in range(4)
        },
        "no rearranging": backtrack(start, lambda word: [w for w in cuts(word) if w in listed]),
        "any letter is a word": backtrack(start, lambda w: below(w) if w[2:] else list(w)),
        "removes every copy": backtrack(
            start, partial(below, cuts=lambda word: [word.replace(each, "") for each in word])
        ),
    }


def pyramid_passes(puzzle):
    words, start = puzzle["words"], puzzle["start"]
    rule = Pyramid(set(words), start, None, find_pyramid(words, start) is not None)
    return {
        name: isinstance(check_pyramid(rule, "\n".join(way or ["none"]).encode()), Accepted)
        for name, way in wrong_pyramids(words, start).items()
    }


def undefeated(tree, passes):
    puzzles = list(puzzles_of(tree))
    counts = Counter(name for each in puzzles for name, has in passes(each).items() if has)
    return [name for name, count in counts.items() if count == len(puzzles)]


GAMES = {
    "ladder": (ladders, ladder_passes),
    "longest": (longests, longest_passes),
    "pyramid": (pyramids, pyramid_passes),
}


@pytest.mark.parametrize(("seed", "words"), DRAWS)
@pytest.mark.parametrize("game", GAMES)
def test_no_wrong_algorithm_earns_full_marks_in_the_homework(game, seed, words):
    generator, passes = GAMES[game]
    assert undefeated(generator.homework(seed, LISTS[words]), passes) == []


@pytest.mark.parametrize("game", GAMES)
def test_nor_does_one_pass_a_contest_of_the_game(game):
    _, passes = GAMES[game]
    tree = registry.GAMES[game](GameSettings()).generate(5, LISTS["poor"])
    assert undefeated(tree, passes) == []


def test_every_puzzle_of_the_homework_has_an_answer():
    assert all(each["par"] for each in puzzles_of(ladders.homework(6, LISTS["poor"])))
    for each in puzzles_of(pyramids.homework(6, LISTS["poor"])):
        assert find_pyramid(each["words"], each["start"])
