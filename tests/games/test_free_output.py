"""Answers among prompts and decoration."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from judge.contest.load import load_contest
from judge.games.base import Accepted
from judge.games.free import TALK
from reference_solver import builtin_words, distances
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
        f"{LADDER}\nNo duplicates in the path",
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


DENIALS = """
none|null|[]|-1|NO|Nope.|N/A|Infinity|false; 2147483647|Impossible!|NONE POSSIBLE.|Failure|No luck!
There is no path|No Word Ladder Exists|No such wordladder exists|NO_SOLUTION|*** no ladder ***
The ladder is empty - no solution|The ladder is empty.|Empty ladder|Found 0 ladders|Path: null
There are no words in the ladder
The queue is empty, so there is no ladder|Stack empty: no ladder|Ladder length = -1
No ladder found, exit|No solution in words.english.txt|No path exists in this file
No ladder was found, check if the words are right|No ladder. Press enter to quit
Ladder not found.|Ladder not found in the dictionary|A ladder doesn\u2019t exist|There isn't one
Failed to find a ladder|Nothing found|Sorry, that can't be done|Unable to build a word ladder
A word ladder could not be constructed for the words|These words are not connected
The words are in different components|A ladder between {0} and {1} does not exist
no word ladder can be found between {0} and {1}.|There is no word ladder from {0} to {1}!
{0} does not lead to {1}|{1} is unreachable from {0}|Cannot get from {0} to {1}
{0} cannot be transformed into {1}|It is impossible to go from {0} to {1}|no way
"""
NO_DENIALS = """
File not found|Cannot open dictionary|words.english.txt (No such file or directory)|Word not found
Could not find the file|Could not find the dictionary|{0} was not found in the dictionary
{0} is not a valid word in the dictionary.|The dictionary is empty|No path to the file was given
(or -1 to quit)|The word cannot be empty|Words cannot have capitals|Type none to stop
If there is no ladder, I say so|It prints none when no ladder exists|Checking whether no path exists
Show the ladder (yes or no)?|Answer yes or no for another ladder|No ladder yet, searching
No go back and use WordLadder to recover this.|Not implemented|A ladder from {0} to {1}:
"""


@pytest.mark.parametrize("ends", ["cold zzzz", "type exit", "open path", "quit none"])
def test_there_are_many_ways_to_say_that_there_is_no_answer(pose, ends):
    start, end = ends.split()
    check = pose("ladder", f"start: {start}, end: {end}", f"{WORDS} {ends} lead")

    def accepted(table):
        outputs = re.split(r"[|\n]", table.strip().format(start, end))
        return {each: isinstance(check(PROMPTS + each), Accepted) for each in outputs}

    assert [each for each, is_read in accepted(DENIALS).items() if not is_read] == []
    assert [each for each, is_read in accepted(NO_DENIALS).items() if is_read] == []
    assert not isinstance(check(PROMPTS), Accepted)


def test_a_program_may_show_how_far_it_got_but_not_guess(pose):
    check = pose("ladder", "start: cold, end: zzzz")
    assert read(check("cold cord\nno way")) == "none"
    assert "2 answers" in check("cold cord zzzz\nno way").reason


def test_talk_that_denies_nothing_leaves_a_ladder_right(ladder):
    for talk in re.split(r"[|\n]", NO_DENIALS.strip().format("cold", "warm")):
        assert read(ladder(f"{LADDER}\n{talk}")) == LADDER, talk


def test_after_a_list_or_a_trace_only_what_the_output_ends_with_counts(pose):
    english = [word for word in builtin_words() if len(word) == 4]
    check = pose("ladder", "start: cold, end: warm", " ".join(english))
    trace = "".join(f"Visiting {word}\n" for word in distances(english, "cold", classic=True))
    for working in (trace, "\n".join(english)):
        assert read(check(f"{working}\n{LADDER}\nFrom cold to warm in 4 steps")) == LADDER
        assert "changes two letters" in check(f"{working}\n{LADDER}\ncold card ward warm").reason
        assert "says 'none'" in check(f"{working}\nNo ladder").reason
        for output in (working, f"{LADDER}\n{working}", f"{working}\n{LADDER}\nNo ladder"):
            assert not isinstance(check(output), Accepted)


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


@pytest.mark.parametrize(
    ("output", "is_right"),
    [
        ("longest WordLadder from used to axes in 4 steps.", True),
        ("longest WordLadder from axes to used in 4 steps.", True),
        ("The words far away from each other: axes, upod (4 steps)", True),
        ("Look: axes and upod are 4 steps away", True),
        ("axes upod away 4", False),
        ("aped to axes to upod in 4 steps", False),
    ],
)
def test_the_farthest_pair_is_found_among_other_words_of_its_length(pose, output, is_right):
    check = pose("longest", "length: 4", "axes axed aped uped used upod from away each look", "")
    assert isinstance(check(output), Accepted) == is_right


def test_a_start_that_looks_like_talk_is_read_as_any_other(pose):
    check = pose("ladder", "start: word, end: card")
    assert read(check(PROMPTS + "0. word 1. cord 2. card")) == "word cord card"
    assert read(check("Word 0: word\nWord 1: cord\nWord 2: card")) == "word cord card"
    for pyramid in ("nova van an a", "mash has as a"):
        start = pyramid[:4]
        check = pose("pyramid", f"start: {start}", pyramid, "")
        assert read(check(f"{start} has a pyramid: {pyramid}")) == pyramid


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
