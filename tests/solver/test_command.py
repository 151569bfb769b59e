"""`judge solve`."""

import json
import re
from html.parser import HTMLParser
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from judge.cli import judge
from judge.report.solving.chart import chart_lines, why_lines
from reference_solver.commuting import search
from reference_solver.commuting.evidence import ALPHABET, PAIRS, Chart, Projection

LADDERS = "act cat cog cot dog rat tar zzz"
PYRAMIDS = "a at cat dog tan"
CHAINED = "dire ride dirten rident ten net"
PROOF_OF_EN = """\
e and n commute.

1. dir = rid
     dire
   = ride   dire and ride are anagrams
   Cancel e at the back.

2. ent = ten
     rident
   = dirten   rident and dirten are anagrams
   = ridten   dir = rid, by 1
   Cancel rid at the front.

3. en = ne
     ent
   = ten   ent = ten, by 2
   = net   ten and net are anagrams
   Cancel t at the back.
"""


@pytest.fixture
def solve(word_file):
    def run(line, words, *more, terminal=False, name="words.txt"):
        arguments = ["solve", *line.split(), *more, "--words", word_file(words, name)]
        return CliRunner().invoke(judge, arguments, color=terminal, catch_exceptions=False)

    return run


@pytest.mark.parametrize(
    ("line", "words", "answer"),
    [
        ("ladder rat tar", LADDERS, {"words": ["rat", "act", "tar"]}),
        ("ladder rat tar --classic", LADDERS, {"words": None}),
        ("ladder Cat cog", "cat Cot cog", {"words": ["cat", "cot", "cog"]}),
        ("ladder cat cog --lowercase-only", "cat Cot cog", {"words": None}),
        (
            "longest --length 2",
            "an at it",
            {"steps": 2, "words": ["an", "at", "it"], "pairs": [["an", "it"]]},
        ),
        (
            "longest --length 2 --rearrange",
            "an at ma",
            {
                "steps": 1,
                "words": ["an", "at"],
                "pairs": [["an", "at"], ["an", "ma"], ["at", "ma"]],
            },
        ),
        ("longest --length 9", LADDERS, {"steps": None, "words": None, "pairs": []}),
        ("pyramid cat", PYRAMIDS, {"words": ["cat", "at", "a"]}),
        ("pyramid dog", PYRAMIDS, {"words": None}),
        ("pyramid --tallest", PYRAMIDS, {"words": ["cat", "at", "a"], "starts": ["cat", "tan"]}),
        ("pyramid --tallest", "at cat", {"words": None, "starts": []}),
    ],
)
def test_answers_come_as_json(solve, line, words, answer):
    result = solve(line, words, "--json")
    assert (result.exit_code, json.loads(result.stdout)) == (0, answer)


@pytest.mark.parametrize(
    ("line", "words", "output"),
    [
        ("ladder cat dog", LADDERS, "cat\ncot\ncog\ndog\n"),
        ("ladder cat zzz", LADDERS, "none\n"),
        ("pyramid cat", PYRAMIDS, "cat\nat\na\n"),
        ("pyramid --tallest", PYRAMIDS, "cat\nat\na\n\nAs tall:\ntan\n"),
        ("longest --length 3", "cat dog", "none\n"),
        (
            "longest --length 2",
            "an at it",
            "A longest ladder, of 2 steps:\nan\nat\nit\n\n"
            "Every pair that is 2 steps apart:\nan it\n",
        ),
    ],
)
def test_answers_come_as_plain_lines_in_a_pipe(solve, line, words, output):
    result = solve(line, words)
    assert (result.exit_code, result.stdout, result.stderr) == (0, output, "")


@pytest.mark.parametrize(
    ("line", "words", "marked"),
    [
        ("ladder cat tag", "cat tag", "cat taG"),
        ("ladder bets bees", "bets bees", "bets beEs"),
        ("ladder aab abb --classic", "aab abb", "aab aBb"),
        ("pyramid cat", PYRAMIDS, "Cat aT a"),
    ],
)
def test_a_terminal_shows_which_letter_changes(solve, line, words, marked):
    styled = re.sub("[A-Z]", lambda m: click.style(m[0].lower(), bold=True, underline=True), marked)
    assert solve(line, words, terminal=True).stdout.split() == styled.split()


def test_the_built_in_list_is_the_default():
    result = CliRunner().invoke(judge, ["solve", "ladder", "cold", "warm", "--classic"])
    assert len(result.stdout.split()) == 5


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_a_list_may_be_in_any_usual_encoding(solve, encoding):
    done = solve("ladder cat cot --json", "cat\r\nZoë\r\ncot\r\n".encode(encoding))
    assert json.loads(done.stdout) == {"words": ["cat", "cot"]}
    assert "'Zoë' on line 2" in done.stderr


def test_skipped_entries_are_counted_on_standard_error(solve):
    result = solve("ladder cat cot", "cat cat's cot co-op")
    assert result.stdout == "cat\ncot\n"
    assert "skipped 2 entries" in result.stderr


@pytest.mark.parametrize(
    ("line", "words", "complaint"),
    [
        ("ladder cat dig", LADDERS, "words.txt: 'dig' is not in the word list; try dog"),
        ("ladder cat at", PYRAMIDS, "choose two words of one length"),
        ("ladder cat dog", "", "there are no words in it"),
        ("longest --length 0", LADDERS, "--length"),
        ("pyramid", PYRAMIDS, "give either WORD or --tallest"),
        ("pyramid cat --tallest", PYRAMIDS, "give either WORD or --tallest"),
        ("center --why ee", CHAINED, "not two different letters"),
        ("center --why é1", CHAINED, "not two different letters"),
    ],
)
def test_a_bad_question_gets_a_message_and_status_2(solve, line, words, complaint):
    result = solve(line, words)
    assert (result.exit_code, result.stdout) == (2, "")
    assert complaint in result.stderr


def test_the_center_as_json_sorts_all_the_pairs(solve):
    assert json.loads(solve("center --json", CHAINED).stdout) == {
        "center": "",
        "in_doubt": "",
        "commuting": ["en"],
        "not_commuting": [pair for pair in PAIRS if pair != "en"],
        "undecided": [],
    }


def test_evidence_comes_as_json_too(solve):
    proof, witness = (
        json.loads(solve(f"center --json --why {pair}", "abby baby").stdout)["why"]
        for pair in ("ab", "by")
    )
    step = {"old": "abby", "new": "baby", "result": "baby", "anagrams": True}
    assert proof["proof"] == [{"start": "abby", "steps": [step], "left": "ab", "right": "ba"}]
    assert witness["witness"] == {"kind": "projection", "letters": "by"}
    assert witness["anagrams"] == [["abby", "baby"]]


def test_the_chart_has_a_row_for_each_letter(solve):
    lines = solve("center", "abby baby").stdout.splitlines()
    assert lines[0] == "Center: none"
    assert lines[3:5] == ["a    ." + " #" * 24, "b  .  " + " #" * 24]
    assert lines[28] == "z " + " #" * 25


def test_doubt_is_reported_as_such():
    chart = Chart(dict.fromkeys(PAIRS[1:], ()), {})
    lines = list(chart_lines(chart))
    assert lines[0] == "Center: cdefghijklmnopqrstuvwxyz"
    assert lines[1].startswith("In doubt: ab ")
    assert lines[4].startswith("a    ? .")
    assert next(why_lines(chart, "ab", [])) == "a and b are undecided."


def test_a_proof_reads_as_numbered_chains_of_equal_strings(solve):
    assert solve("center --why NE", CHAINED).stdout == PROOF_OF_EN


@pytest.mark.parametrize(
    ("words", "pair", "sentence"),
    [
        ("abby baby", "by", "Delete every letter but b and y."),
        ("affy yaff", "fy", "The weights are: fy 1; all others 0."),
        ("roe oer rone oner", "nr", "But nr makes 312 and rn makes 231."),
    ],
)
def test_each_kind_of_witness_is_put_into_words(solve, words, pair, sentence):
    assert sentence in " ".join(solve("center --why", words, pair).stdout.split())


@pytest.mark.parametrize(
    ("words", "pair", "shown"),
    [
        ("bury ruby boy", "by", "just one set of them, and its words read the same: bury -> by"),
        ("affy yaff", "fy", "affy -> 0 2 * fy = 2 yaff -> 0 nothing to add"),
        ("roe oer rone oner", "nr", "oner -> 123 shuffled by o, n, e, r rone -> 123"),
        ("jab job banjo", "bj", "No word with both has an anagram. For example: jab -> jb job"),
        ("act cat cod", "ad", "no order to change: act -> a cod -> d"),
        ("act cat", "qz", "No word in it has either letter."),
    ],
)
def test_a_witness_is_explained_and_tried_on_words_of_the_list(solve, words, pair, shown):
    text = " ".join(solve("center --why", words, pair).stdout.split())
    assert "A witness shows that no proof can exist." in text
    assert shown in text


def test_an_answer_with_flawed_evidence_is_not_given(solve, monkeypatch):
    monkeypatch.setattr(search, "commuting_letters", lambda _: Chart({}, {"ab": Projection("ab")}))
    result = solve("center", "abby baby")
    assert (result.exit_code, result.stdout) == (3, "")
    assert "tells abby from baby" in result.stderr


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags = []
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))


def test_each_square_of_the_page_opens_its_proof(solve, tmp_path):
    path = tmp_path / "chart.html"
    assert solve("center --html", CHAINED, str(path), name="<script>.txt").exit_code == 0
    text = path.read_text(encoding="utf-8")
    tags = Page(text).tags
    squares = [attrs for tag, attrs in tags if tag == "a" and "title" in attrs]
    assert sorted(square["href"][1:] for square in squares) == sorted(PAIRS * 2)
    assert [square["href"] for square in squares if square["class"] == "commuting"] == ["#en"] * 2
    assert [attrs["id"] for tag, attrs in tags if tag == "section"] == [*ALPHABET, *PAIRS]
    assert "rident and dirten are anagrams" in text
    assert [tag for tag, _ in tags].count("script") == 1
    assert "&lt;script&gt;.txt" in text
    ids = [attrs["id"] for _, attrs in tags if "id" in attrs]
    assert len(ids) == len(set(ids))
    assert {attrs["href"][1:] for tag, attrs in tags if tag == "a"} <= set(ids)


@pytest.mark.parametrize(
    ("name", "complaint"), [("words.txt", "this is the word list"), ("no/a.html", "No such file")]
)
def test_a_page_is_not_saved_in_a_bad_place(solve, tmp_path, name, complaint):
    result = solve("center --html", CHAINED, str(tmp_path / name))
    assert result.exit_code == 2
    assert complaint in result.stderr
    assert Path(tmp_path, "words.txt").read_text().split() == CHAINED.split()
