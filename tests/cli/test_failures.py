"""What is shown of a run that failed, and to whom."""

from itertools import pairwise

import pytest

from tests.harness import Shell, write
from tests.in_process import contents, typed
from tests.packages.examples import PLAIN, beneath, make
from tests.server.serving import Server

pytestmark = pytest.mark.usefixtures("host")

SUMS = {
    "puzzles/contest.yaml": "game: custom\nserve: {cooldown_seconds: 0}",
    "puzzles/1.in": "777001\n",
    "puzzles/1.ans": "777002\n",
    "puzzles/sample/1.in": "2\n1 5\n4 4\n",
    "puzzles/sample/1.ans": "6\n8\n",
}
LONG = "".join(f"{' '.join(str(100 * row + n) for n in range(100))}\n" for row in range(100))


def validated(folder, source, files=SUMS):
    write(folder, files | {"a.sh": source})
    return typed(folder, "validate", "a.sh", status=1).stdout


def test_a_failed_sample_shows_its_input_and_the_first_difference(tmp_path):
    shown = """
1: wrong answer
  line 2: '7' is not the answer
  Its input:
    2
    1 5
    4 4
  Expected:    It printed:
    1 | 6        1 | 6
    2 | 8        2 | 7
        ^            ^
"""
    assert shown in validated(tmp_path, "echo 6; echo 7")
    assert shown in typed(tmp_path, "submit", "a.sh", status=1).stdout
    assert "2 | 8          | (no more)\n" in validated(tmp_path, "echo 6")


def test_long_texts_are_cut_around_the_difference(tmp_path):
    files = SUMS | {"puzzles/sample/1.in": LONG, "puzzles/sample/1.ans": LONG}
    lines = validated(tmp_path, "sed 's/ 5050 / oops /'", files).split("\n")
    marked = [
        above[line.index("^") : line.rindex("^") + 1]
        for above, line in pairwise(lines)
        if "^" in line
    ]
    assert marked == ["5050", "oops"] and len(lines) < 70 and max(map(len, lines)) <= 80


def test_nothing_is_expected_where_many_answers_are_right(tmp_path):
    checked = {"puzzles/contest.yaml": "game: custom\nchecker: c.sh", "puzzles/c.sh": "exit 43"}
    said = validated(tmp_path, "echo 7", SUMS | checked)
    assert "Its input:\n    2\n" in said and "Expected" not in said


@pytest.mark.parametrize("ending", ["", "; kill -SEGV $$"])
def test_nor_is_an_answer_that_the_kit_lacks(tmp_path, ending):
    files = PLAIN | {"data/sample/1.ans": "SECRET", "data/sample/1.out": "3"}
    make(tmp_path, beneath("puzzles", files) | {"a.sh": f"echo 7{ending}"})
    said = typed(tmp_path, "submit", "a.sh", status=1).stdout
    assert "Its input:" in said and "SECRET" not in said and "Expected" not in said


def test_an_exception_is_shown_only_to_those_who_may_see_the_run(tmp_path):
    write(tmp_path, SUMS | {"entries/a.py": "raise type(f'E{input()}', (Exception,), {})('said')"})
    assert "it said: E777001: said" in " ".join(typed(tmp_path, "run").stdout.split())

    def written(*arguments):
        typed(tmp_path, *arguments)
        return " ".join(b" ".join(contents(tmp_path / arguments[1]).values()).decode().split())

    assert "it said: E777001: said" in written("feedback", "marks")
    assert "777001" not in written("publish", "site")
    assert "E777001" not in written("publish", "site", "--reveal", "--anonymous")
    revealed = written("publish", "site", "--reveal")
    assert "exit status 1: E777001" in revealed and "E777001: said" not in revealed
    assert "Audit passed" in typed(tmp_path, "audit", "site").stdout


def test_the_page_of_a_submission_marks_the_difference(tmp_path, browser):
    write(tmp_path, SUMS | {"puzzles/sample/1.ans": "6\n<b>8</b>\n"})
    with Server(Shell(tmp_path)) as server, browser.new_page() as page:
        entrant = server.invite("ann").signed_in()
        judged = entrant.judged({"a.sh": "echo 6; echo '<i>7</i>'"})
        assert "2 | <b>8</b>" in judged["reply"]
        page.context.add_cookies(
            [{"name": k, "value": v, "url": server.url} for k, v in entrant.cookies.items()]
        )
        page.goto(f"{server.url}submissions/{judged['id']}")
        assert page.locator(".log").inner_text() == "2\n1 5\n4 4"
        marks = page.locator(".compared mark")
        assert marks.all_inner_texts() == ["<b>8</b>", "<i>7</i>"]
        assert marks.first.bounding_box()["y"] == marks.last.bounding_box()["y"]
