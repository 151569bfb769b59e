"""Answers among prompts and decoration."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from judge.contest.load import load_contest
from judge.games.base import Accepted
from judge.games.free.tokens import TALK
from reference_solver import builtin_words
from tests.harness import write

WORDS = "cold cord card ward warm word worm wold bold lord step from zzzz a as sea seat eats at tea"
PROMPTS = "Enter word to start from (all in lower case):\nEnter word to end at:\n"
LADDER = "cold cord card ward warm"


@pytest.fixture(scope="module")
def pose(tmp_path_factory):
    def posed(game, keys, words=WORDS, more="require_optimal: true"):
        folder = tmp_path_factory.mktemp("free")
        files = {
            "contest.yaml": f"game: {game}\nprotocol: {{output: free}}\n{more}",
            "words.txt": "\n".join(words.split()),
            "1.yaml": f"{{dictionary: words.txt, {keys}}}",
        }
        write(folder, files)
        [problem] = load_contest(folder, part="secret").problems
        return lambda text: problem.game.check(problem.puzzles[0], text.encode(errors="replace"))

    return posed


@pytest.fixture(scope="module")
def ladder(pose):
    return pose("ladder", "start: cold, end: warm")


def read(result):
    assert isinstance(result, Accepted), result.reason
    return " ".join(line.text for line in result.display)


@pytest.mark.parametrize(
    "output",
    [
        PROMPTS + LADDER.replace(" ", "\n"),
        "Start word: End word: Ladder: COLD -> CORD -> CARD -> WARD -> WARM",
        "true\n4\n['cold', 'cord', 'card', 'ward', 'warm']\nTook 0.3 s",
        "cold - cord - card - ward - warm - ",
        "Start word: cold\nEnd word: warm\nThe shortest ladder from cold to warm is:\n" + LADDER,
        f"{LADDER}\nThat is 4 steps from cold to warm.\nAgain (yes or no)?",
        "".join(f"Step {n}: {word}\n" for n, word in enumerate(LADDER.split())),
        "".join(f"Word {n}: {word}\n" for n, word in enumerate(LADDER.split())),
        "".join(f"Schritt {n}) {word}\r\n" for n, word in enumerate(LADDER.split())),
        "cold → cord\ncord → card\ncard → ward\nward → warm",
        "cold to cord to card to ward to warm",
        "\x1b[1mCold\x1b[0m,\x1b[32mCord\x1b[0m,Card,Ward,Warm",
        f"Start (cannot be empty, or -1 to quit): Visited: []\n{LADDER}\nNone",
        f"Directed: false\n{LADDER}\nNo shorter ladder exists.",
        "".join(f"Vertex({word}) (changed letter x) " for word in LADDER.split()),
        "This prints none if there is no ladder.\n" + LADDER,
    ],
)
def test_a_ladder_is_found_in_any_dress(ladder, output):
    assert read(ladder(output)) == LADDER


@pytest.mark.parametrize(
    "form", ["{n}. {word}\n", "Step {n}: {word}\n", "{n}: {word} ", "Word {n}: {word}\n"]
)
def test_a_word_of_prompts_counts_where_it_is_a_step(ladder, form):
    words = "cold wold word ward warm"
    assert (
        read(ladder("".join(form.format(n=n, word=w) for n, w in enumerate(words.split()))))
        == words
    )


@pytest.mark.parametrize(
    ("output", "reason"),
    [
        ("cold -> card -> ward -> warm", "cold -> card changes two letters"),
        ("cold -> cord -> cod -> card -> ward -> warm", "'cod' is not in the dictionary"),
        ("cold cord card ward", "the ladder ends at 'ward'"),
        ("warm ward card cord cold", "the ladder starts at 'warm'"),
        ("cold bold wold word ward warm", "has 5 steps, but the shortest has 4"),
        (f"{LADDER} worm", "the ladder ends at 'worm'"),
        ("A ladder from cold to warm:", "no answer was found"),
        ("No ladder from cold to warm", "says 'none', but there is a ladder"),
        (f"{LADDER}\nNo ladder found", "2 answers, and one is wrong"),
        (f"cold bold warm\n{LADDER}", "2 answers, and one is wrong"),
        (f"cold bold\n{LADDER}", "the shortest has 4"),
        ("", "printed nothing"),
    ],
)
def test_the_rule_stays_exact_and_guessing_wins_nothing(ladder, output, reason):
    assert reason in ladder(output).reason


def test_neither_the_dictionary_nor_the_question_is_an_answer_of_one_step(pose):
    english = " ".join(word for word in builtin_words() if len(word) == 4)
    for words in ("bold card cold cord ward warm", english):
        check = pose("ladder", "start: cold, end: cord", words)
        assert read(check(PROMPTS + "COLD -> CORD")) == "cold cord"
        for output in (words, "Start: cold End: cord", "A ladder from cold to cord: "):
            assert not isinstance(check(output), Accepted)


@pytest.mark.parametrize(
    "said",
    [
        *("NO", "Failed to find a ladder", "Nothing found", "There isn't one"),
        *("none", "null", "[]", "-1", "false\n2147483647", "Impossible!", "There is no path"),
        *("No Word Ladder Exists", "No such wordladder exists", "Ladder not found."),
        *("No ladder between cold and zzzz", "A ladder doesn\u2019t exist", "cold cord\nno way"),
    ],
)
def test_there_are_many_ways_to_say_that_there_is_no_answer(pose, said):
    check = pose("ladder", "start: cold, end: zzzz")
    assert read(check(PROMPTS + said)) == "none"
    for trouble in ("", "File not found", "Cannot open dictionary", "(or -1 to quit)"):
        assert not isinstance(check(PROMPTS + trouble), Accepted)


@pytest.mark.parametrize(
    ("output", "is_right"),
    [
        ("Enter a word: seat seat sea as a", True),
        ("A pyramid for SEAT:\n1) seat\n2) tea\n3) at\n4) a\nEnter a word:", True),
        ("[seat, sea, as, a]", True),
        ("seat sea as", False),
        ("seat sea at a", False),
        ("a as sea seat", False),
        ("seat sea bold\nseat sea as a", False),
        ("There is no pyramid for seat", False),
    ],
)
def test_pyramids(pose, output, is_right):
    assert isinstance(pose("pyramid", "start: seat", more="")(output), Accepted) == is_right


@pytest.mark.parametrize(
    ("output", "is_right"),
    [
        ("longest WordLadder from warm to cold in 4.0 steps.\nGo back and recover this.", True),
        ("Among 4-letter words: COLD, WARM (length 5), in 0.25 s", True),
        ("Start: cold\nEnd: warm\nSteps: 4\nTime: 120 ms", True),
        ("New best: cold cord 1\nNew best: cold ward 3\nNew best: cold warm 4", True),
        (f"The longest ladder has 5 words: {LADDER}", True),
        ("Read 2648 words\nStart: cold\nEnd: warm\n4\nTime: 12", True),
        ("cold warm in 5 steps", False),
        ("cold ward 3", False),
        ("cold warm", False),
        ("cold card 4\ncold ward 4\ncold warm 4", False),
        ("card cold cord ward warm 4", False),
    ],
)
def test_the_longest_ladder(pose, output, is_right):
    assert isinstance(pose("longest", "length: 4", LADDER, "")(output), Accepted) == is_right


def test_the_center(pose):
    check = pose("center", "title: x", "ab ba", "")
    assert read(check("Working...\nThe center: (none)")) == "none"
    assert "a is not in the center" in check("The center is: [A, B]").reason


PIECES = st.sampled_from(
    [*WORDS.split(), *sorted(TALK)[:20], "->", "\n", ":", "1", "\udcff", "\x1b"]
)


@settings(derandomize=True, database=None, max_examples=400, deadline=None)
@given(st.lists(PIECES, max_size=12), st.lists(PIECES, max_size=3))
def test_what_is_accepted_was_printed_in_that_order(ladder, pieces, before):
    for words in (pieces, [*before, *LADDER.split(), *pieces]):
        if isinstance(result := ladder(" ".join(words)), Accepted):
            rest = iter(words)
            assert result.score == 4
            assert all(word in rest for word in read(result).split())
        else:
            assert result.reason.isprintable()
