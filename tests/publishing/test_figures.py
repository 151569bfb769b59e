"""What the pages say of the task and the scores."""

import re

import pytest

from judge.games.answer import shown
from judge.scoring import numbers
from tests.harness import SHORTEST, write
from tests.in_process import append, contents, typed

ENERGY = {
    "puzzles/contest.yaml": (
        "game: custom\nchecker: check.sh\nobjective: max\nunit: kWh\ntie_break: none\n"
        "task: Make the **most** power. <b>x</b> [a](javascript:b)\n"
    ),
    "puzzles/check.sh": 'head -n 1 > "$3score.txt"; exit 42\n',
    "puzzles/1.yaml": "par: 20.5",
    "entries/beats.sh": "echo 21; seq -s ' ' 1000 1300",
    "entries/short.sh": "echo 10.1",
}


def prose(path):
    return " ".join(re.sub(r"<[^>]*>", " ", path.read_text()).split())


@pytest.fixture(scope="module")
def energy(tmp_path_factory, host):
    write(home := tmp_path_factory.mktemp("energy"), ENERGY)
    typed(home, "run", "entries")
    typed(home, "publish", "site", "--reveal")
    return home / "site"


@pytest.mark.parametrize(
    ("score", "text"),
    [
        (0.1 + 0.2, "0.30000000000000004"),
        (0.3, "0.3"),
        (1234567890.125, "1234567890.125"),
        (1e16, "10000000000000000"),
        (0.00001, "0.00001"),
        (-0.0, "0"),
    ],
)
def test_a_score_keeps_all_its_digits_and_no_more(score, text):
    assert numbers.number(score) == text


@pytest.mark.parametrize(
    ("score", "text"),
    [(100, "100"), (100 / 3, "33.33"), (0.0, "0"), (99.999, "99.999"), (-0.001234, "-0.0012")],
)
def test_points_are_rounded_but_never_to_a_whole_number(score, text):
    assert numbers.points(score) == text


def test_where_high_wins_short_of_par_is_a_minus_in_every_view(energy):
    for name in ("index.html", "puzzles.html", "leaderboard.md", "leaderboard.txt"):
        text = prose(energy / name)
        assert "-10.4" in text, name
        assert "+0.5" in text, name
        assert "Kwh" not in text
    assert "0.5 better than par" in prose(energy / "entries/beats.html")
    assert "Passed At par Better 1 1 20.5 2 0 1" in prose(energy / "puzzles.html")


def test_the_task_is_drawn_and_its_html_stays_text(energy):
    page = (energy / "task.html").read_text()
    assert "<strong>most</strong> power. &lt;b&gt;x" in page
    assert 'href="javascript' not in page


def test_long_output_is_cut_between_numbers_and_linked_whole(energy):
    page = (energy / "entries/beats.html").read_text()
    assert re.search(r'<pre class="output".* 1\d{3} \.\.\.', page, re.DOTALL)
    [link] = re.findall(r'href="\.\./(answers/.*?)"', page)
    assert (energy / link).read_text().endswith(" 1300\n")
    assert shown(b"7" * 1000).endswith("7...")


def test_an_entry_is_set_against_the_winner_and_the_next_above(site):
    assert "A step replaces exactly one letter" in prose(site / "task.html")
    text = prose(site / "entries/longer.html")
    assert text.count("It is behind by 1.") == 2
    assert re.search(r"cat to dog 4 .*? 3 .*? lost by 1", text)


def test_a_disqualified_entry_is_marked_on_every_page_that_names_it(contest):
    append(contest / "puzzles/contest.yaml", "rulings: [{disqualify: twin, reason: A copy.}]")
    typed(contest, "publish", "site")
    for name in ("index", "puzzles", "times", "judging", "entries/twin"):
        assert "disqualified" in prose(contest / f"site/{name}.html"), name


def test_visitors_get_no_advice_that_is_for_the_organiser(arena):
    arena.configure("timing: {rounds: 2, budget_seconds: 0, margin: 0}")
    arena.enter({"one.sh": SHORTEST, "other.sh": f"{SHORTEST}# too"})
    assert "--budget" in typed(arena.folder, "run", "entries").stderr
    typed(arena.folder, "publish", "site", "--reveal")
    assert "The judge noted" in prose(arena.folder / "site/times.html")
    for name, content in contents(arena.folder / "site").items():
        assert b"--budget" not in content, name
