from collections import Counter
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from judge.games.answer import MAX_DISPLAY_LINES
from judge.games.base import Accepted, Rejected
from judge.games.ladder import Ladder, check_ladder
from judge.results import Line
from reference_solver import shortest_ladder

LADDERS = [
    ("cat rat tag got dog", 4),
    ("rat cat tar", 2),
    ("bees bets bite nite vine hive", 5),
    ("cold mold molt potm tomb mote mode code dock duck", 9),
]
OTHERS = "tog cot cog bass boss none nine"
WORDS = frozenset(" ".join([OTHERS, *(ladder for ladder, _ in LADDERS)]).split())


def check(output, start="cat", end="dog", *, exists=True, classic=False, words=WORDS):
    if isinstance(output, str):
        output = output.replace(" ", "\n").encode() + b"\n"
    return check_ladder(Ladder(words, start, end, exists, classic), output)


def mutations(words):
    for index, word in enumerate(words):
        before, after = words[:index], words[index + 1 :]
        yield before + after
        yield [*before, word, word, *after]
        for changed in (word.upper(), word + "s", word[:-1], "q" + word[1:], word[::-1] + "."):
            yield [*before, changed, *after]
    yield words[::-1]


@pytest.mark.parametrize(("ladder", "steps"), LADDERS)
def test_the_ladders_of_the_rules_are_accepted(ladder, steps):
    words = ladder.split()
    assert check(ladder, words[0], words[-1]).score == steps


@pytest.mark.parametrize("ladder", [ladder for ladder, _ in LADDERS])
def test_mutations_of_the_ladders_of_the_rules_are_rejected(ladder):
    words = ladder.split()
    mutants = [" ".join(mutant) for mutant in mutations(words)]
    accepted = [m for m in mutants if isinstance(check(m, words[0], words[-1]), Accepted)]
    # These three drop a word that happens to be a detour.
    short_cuts = {
        "cat rat tag got dog": ["cat tag got dog"],
        "cold mold molt potm tomb mote mode code dock duck": [
            "cold mold molt tomb mote mode code dock duck",
            "cold mold molt potm mote mode code dock duck",
        ],
    }
    assert accepted == short_cuts.get(ladder, [])


@pytest.mark.parametrize(
    ("output", "start", "reason"),
    [
        ("cat rat tog dog", "cat", "line 3: rat -> tog changes two letters (r, a -> o, g)"),
        ("rat tar", "rat", "line 2: rat -> tar only rearranges"),
        ("cat rat tag gox dog", "cat", "line 4: 'gox' is not in the dictionary"),
        ("cat dog", "cat", "line 2: cat -> dog changes three letters (c, a, t -> d, o, g)"),
        ("bees boss", "bees", "line 2: bees -> boss changes two letters (e, e -> o, s)"),
        ("cat cat", "cat", "line 2: cat -> cat changes nothing"),
        ("cat cold", "cat", "line 2: cat -> cold changes the length"),
        ("rat tag got dog", "cat", "line 1: the ladder starts at 'rat', not at 'cat'"),
        ("cat tag got", "cat", "line 3: the ladder ends at 'got', not at 'dog'"),
        ("cat TAG", "cat", "line 2: 'TAG' has capitals; print lower case"),
        ("NONE", "cat", "line 1: 'NONE' has capitals; print lower case"),
        ("none", "cat", "line 1: says 'none', but there is a ladder from cat to dog"),
        ("", "cat", "printed nothing; expected a ladder, or 'none'"),
        (b"\ncat\n\n\ngox\n", "cat", "line 5: 'gox' is not in the dictionary"),
    ],
)
def test_a_rejection_names_the_line_and_the_cause(output, start, reason):
    assert check(output, start).reason == reason


@pytest.mark.parametrize(
    ("output", "words"),
    [
        (b"cat tag got dog\n", "line 1: 'cat tag got dog' is not a single word"),
        (b"cat\ntag\ngot\ndog\n3\n", "line 5: '3' has characters other than a-z"),
        (b"cat\nt\xffg\n", r"line 2: 't\xffg'"),
        (b"cat\0\n", r"line 1: 'cat\x00'"),
        (b"\x1b[31mcat\n", r"line 1: '\x1b[31mcat'"),
        ("cat\u202e\n".encode(), r"line 1: 'cat\u202e'"),
        (b"cat\rtag\rgot\rdog\r", r"line 1: 'cat\rtag\rgot\rdog'"),
    ],
)
def test_anything_else_on_standard_output_is_wrong_and_shown_escaped(output, words):
    assert words in check(output).reason


@pytest.mark.parametrize(
    "output",
    [
        b"cat\r\ntag\r\ngot\r\ndog\r\n",
        b"\xef\xbb\xbfcat\ntag\ngot\ndog\n",
        b"  cat \n\ttag\ngot\t\n dog\n",
        b"\n\ncat\n \ntag\n\r\ngot\ndog\n\n\n",
        b"cat\ntag\ngot\ndog",
    ],
)
def test_layout_is_forgiven_and_never_counted(output):
    assert [line.text for line in check(output).display] == ["cat", "tag", "got", "dog"]
    assert check(output).score == 3


def test_a_correct_none_is_valid_with_no_steps():
    assert check(b" none\r\n\n", exists=False) == Accepted(0, (Line("none", number=1),))


def test_none_must_be_the_whole_output():
    result = check("cat none", exists=False, words={"cat", "dog"})
    assert result.reason == "line 2: 'none' means no ladder only as the whole output"


def test_none_is_an_ordinary_word_of_a_ladder():
    assert check("none nine vine", "none", "vine").score == 2
    assert check("vine nine none", "vine", "none").score == 2
    assert "says 'none'" in check("none", "none", "vine").reason
    assert check("none", "none", "duck", exists=False).score == 0


def test_every_step_of_a_detour_or_a_repeat_counts():
    assert check("cat rat cat tag got dog got dog").score == 7


def test_by_carrolls_rule_the_letters_stay_in_place():
    assert check("cat cot cog dog", classic=True).score == 3
    assert check("cat tag", classic=True).reason == (
        "line 2: cat -> tag changes two letters (c, t -> t, g); "
        "the other letters must stay in place"
    )


def test_the_display_marks_each_new_letter():
    assert check("cat tag got dog").display == (
        Line("cat", number=1),
        Line("tag", (2,), number=2),
        Line("got", (1,), number=3),
        Line("dog", (0,), number=4),
    )
    faulty, after = check("cat rat tog dog").display[2:]
    assert (faulty, after) == (Line("tog", (1, 2), True, 3), Line("dog", number=4))


def test_a_displayed_line_has_the_number_that_the_reason_gives():
    result = check(b"\ncat\n\ndog\n")
    assert result.reason.startswith("line 4: ")
    assert [(line.number, line.faulty) for line in result.display] == [(2, False), (4, True)]


def test_a_megabyte_of_output_has_a_small_display_that_keeps_the_faulty_line():
    circles = b"cat\nrat\n" * 65_000
    result = check(circles + b"x" * 9999 + b"\n" + circles)
    assert result.reason.startswith("line 130001: 'xxx")
    assert len(result.reason) < 200
    assert len(result.display) <= MAX_DISPLAY_LINES + 2
    assert [line.text[:3] for line in result.display if line.faulty] == ["xxx"]


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.sampled_from([b"cat", b"tag", b"\n"]) | st.binary(max_size=4)).map(b"".join))
def test_any_bytes_are_answered_with_text_that_is_safe_to_print(output):
    result = check(output)
    assert result.reason.isprintable()
    assert all(line.text.isprintable() for line in result.display)


WORD = st.text("abcd", min_size=4, max_size=4)


@settings(derandomize=True, deadline=None, max_examples=120)
@given(st.lists(WORD, min_size=2, max_size=3))
def test_a_step_is_one_letter_of_the_multiset_replaced(words):
    legal = all((Counter(a) - Counter(b)).total() == 1 for a, b in pairwise(words))
    result = check(" ".join(words), words[0], words[-1], words=words)
    assert isinstance(result, Accepted if legal else Rejected)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(WORD, min_size=2, max_size=30, unique=True), st.booleans())
def test_the_solvers_ladders_pass_and_none_of_their_words_can_be_left_out(words, classic):
    start, end = words[:2]
    ladder = shortest_ladder(words, start, end, classic=classic)
    options = {"exists": ladder is not None, "classic": classic, "words": words}
    answer = ladder or ["none"]
    assert check(" ".join(answer), start, end, **options).score == len(answer) - 1
    for index in range(len(answer)):
        shorter = " ".join(answer[:index] + answer[index + 1 :])
        assert isinstance(check(shorter, start, end, **options), Rejected)
