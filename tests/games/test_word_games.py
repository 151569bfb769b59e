"""Ladder, longest, pyramid and center: their puzzle files, checkers and generators."""

import random
from itertools import combinations, product

import pytest

from judge.contest.load import load_contest, verify_contest
from judge.contest.settings import Settings
from judge.errors import InputError
from judge.games.base import Accepted
from judge.games.registry import GAMES
from reference_solver import commuting_letters, find_pyramid, longest_ladders, shortest_ladder
from reference_solver.commuting.evidence import ALPHABET, Chart
from tests.harness import write

LADDERS = "a cold cord card ward warm word worm clod lone"
PYRAMIDS = "a as at sea set tea sat peas spear tee teen none"
# a commutes with every letter, and b with all but z.
COMMUTING = " ".join(
    f"{a}{b} {b}{a}" for a, b in combinations(ALPHABET, 2) if a == "a" or (a == "b" and b != "z")
)


@pytest.fixture
def pose(tmp_path):
    def posed(game, words, keys="", settings=""):
        files = {
            "contest.yaml": f"game: {game}\n{settings}",
            "1.yaml": f"dictionary: words\n{keys}",
            "words": words.replace(" ", "\n"),
        }
        write(tmp_path, files)
        return load_contest(tmp_path, part="secret")

    return posed


def said(contest, output):
    """The score, or the reason."""
    result = contest.problems[0].game.check(contest.puzzles[0], output.encode("latin-1"))
    return result.score if isinstance(result, Accepted) else result.reason


def test_a_ladder_keeps_its_letters_in_place_on_a_list_of_any_size(pose):
    contest = pose("ladder", LADDERS, "start: cold\nend: warm")
    assert (contest.settings.title, contest.puzzles[0].par) == ("Word ladders", 4)
    assert said(contest, "cold\ncord\nword\nworm\nwarm") == 4
    assert said(contest, "cold\ncord\ncard\nward\nword\nworm\nwarm") == 6
    contest = pose("ladder", LADDERS, "start: clod\nend: cord")
    assert said(contest, "none") == 0
    assert "must stay in place" in said(contest, "clod\ncord")


def test_homework_may_require_the_shortest_ladder(pose):
    contest = pose("ladder", LADDERS, "start: cold\nend: card", "require_optimal: true")
    assert "the shortest has 2" in said(contest, "cold\ncord\nword\nward\ncard")


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ("cold warm 4", 0),
        ("\xef\xbb\xbf warm \tcold 4\r\n\r\n", 0),
        ("cold warm 5", "cold and warm are 4 steps apart, not 5"),
        ("cold worm 4", "cold and worm are 3 steps apart, not 4"),
        ("cold worm 3", "cold and worm are 3 steps apart, but two others are 4"),
        ("cold lone 4", "there is no ladder from cold to lone"),
        ("cold cold 0", "names cold twice; print two different words, or 'none'"),
        ("cold harm 4", "'harm' is not in the dictionary"),
        ("a cold 4", "'a' is not 4 letters long"),
        ("COLD warm 4", "'COLD warm 4' is not 'WORD WORD STEPS', in lower case"),
        ("cold warm \x1b", "'cold warm \\x1b' is not 'WORD WORD STEPS', in lower case"),
        ("cold warm 4\n\nnone", "line 3: print one line only: 'WORD WORD STEPS', or 'none'"),
        ("none", "says 'none', but some words of 4 letters are connected"),
        ("", "printed nothing; expected 'WORD WORD STEPS', or 'none'"),
    ],
)
def test_longest_explains_its_verdict(pose, output, expected):
    assert said(pose("longest", LADDERS, "length: 4"), output) == expected


@pytest.mark.parametrize("seed", range(8))
def test_longest_accepts_just_the_pairs_that_the_solver_finds(pose, seed):
    words = random.Random(seed).sample(list(map("".join, product("abcd", repeat=3))), 2 + 2 * seed)
    contest = pose("longest", " ".join(words), "length: 3")
    longest = longest_ladders(words, 3, classic=True)
    answers = (f"{a} {b} {n}" for a, b in combinations(sorted(words), 2) for n in range(9))
    right = [f"{a} {b} {longest.steps}" for a, b in longest.pairs()] or ["none"]
    assert [each for each in (*answers, "none") if said(contest, each) == 0] == right


@pytest.mark.parametrize(
    ("start", "output", "expected"),
    [
        ("spear", "spear peas sea as a", 0),
        ("sat", "sat as a", 0),
        ("sat", "sat at a", 0),
        ("a", "a", 0),
        ("teen", "none", 0),
        ("none", "none", 0),
        ("sea", "none", "line 1: says 'none', but sea has a pyramid"),
        ("sea", "sea as", "line 2: the pyramid ends at 'as', not at a word of one letter"),
        ("sea", "sea as s", "line 3: 's' is not in the dictionary"),
        ("sea", "sea at a", "line 2: sea -> at brings in t"),
        ("sea", "sea a", "line 2: sea -> a does not remove exactly one letter"),
        ("sea", "sea as a a", "line 4: a -> a does not remove exactly one letter"),
        ("sea", "as a", "line 1: the pyramid starts at 'as', not at 'sea'"),
        ("sea", "sea AS a", "line 2: 'AS' has capitals; print lower case"),
        ("sea", "", "printed nothing; expected a pyramid, or 'none'"),
    ],
)
def test_pyramid_explains_its_verdict(pose, start, output, expected):
    contest = pose("pyramid", PYRAMIDS, f"start: {start}")
    assert said(contest, output.replace(" ", "\n")) == expected


def test_a_pyramid_counts_doubled_letters(pose):
    contest = pose("pyramid", "e ee tee set sete este", "start: set")
    assert said(contest, "set\nee\ne") == "line 2: set -> ee brings in e"


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ("a\r\n", 0),
        ("ab", "b is not in the center: it does not commute with z"),
        ("a b", "b is not in the center: it does not commute with z"),
        ("b", "a is missing: it commutes with every other letter"),
        ("none", "says 'none', but a commutes with every other letter"),
        ("aa", "'aa' does not give each letter once, in alphabetical order"),
        ("A", "'A' has characters other than a-z; print only the letters"),
    ],
)
def test_center_explains_its_verdict(pose, output, expected):
    assert said(pose("center", COMMUTING), output) == expected


@pytest.mark.parametrize(
    ("spoil", "problem"),
    [
        (lambda chart: chart.witnesses.pop("bz"), "cannot settle whether the center has b;"),
        (lambda chart: chart.proofs.update(ab=chart.proofs["ac"]), "evidence .* is flawed"),
    ],
)
def test_a_center_that_is_not_proved_is_refused(pose, monkeypatch, spoil, problem):
    chart = Chart(*map(dict, commuting_letters(COMMUTING.split())))
    spoil(chart)
    monkeypatch.setattr("reference_solver.commuting_letters", lambda _: chart, raising=False)
    with pytest.raises(InputError, match=f"1.yaml:1: .*{problem}"):
        pose("center", COMMUTING)


@pytest.mark.parametrize(
    ("game", "keys", "settings", "fault"),
    [
        ("ladder", "start: a\nend: cold", "", "1.yaml:3: 'a' and 'cold' differ in length"),
        ("ladder", "start: cold\nend: warm\npar: 3", "", "1.yaml:4: par is 3, but the shortest"),
        ("longest", "", "", "length is missing"),
        ("longest", "length: 0", "", "1.yaml:2: length cannot be '0'"),
        ("pyramid", "start: hot", "", "1.yaml:2: start 'hot' is not in words"),
        ("center", "start: a", "", "1.yaml:2: unknown key 'start'"),
        ("center", "", "objective: max", "contest.yaml:2: objective has no effect in the game"),
    ],
)
def test_a_faulty_puzzle_is_refused_at_its_line(pose, game, keys, settings, fault):
    with pytest.raises(InputError, match=fault):
        pose(game, LADDERS, keys, settings)


def test_lines_that_are_no_words_are_passed_over_with_a_warning(pose):
    contest = pose("pyramid", "A it's at", "start: at")
    assert contest.puzzles[0].files["dictionary.txt"].read() == b"a\nat\n"
    assert any("words:2: 'it's' and any lines like it" in each for each in contest.warnings)


@pytest.mark.parametrize(
    ("game", "keys", "rest"),
    [
        ("ladder", "start: at\nend: it", 'start: "at"\nend: "it"\npar: 1\n'),
        ("longest", "length: 2", "length: 2\n"),
        ("pyramid", "start: AT", 'start: "at"\n'),
        ("center", "", ""),
    ],
)
def test_the_bytes_that_are_fingerprinted_never_change(pose, game, keys, rest):
    contest = pose(game, "it at a", f"title: Zoë\n{keys}")
    files = contest.problems[0].game.export(contest.puzzles[0])
    name = "dictionaries/2e5db9fb32e3.txt"
    assert {name: blob.read().decode() for name, blob in files.items()} == {
        "1.yaml": f'format: 1\ntitle: "Zoë"\ndictionary: "{name}"\n{rest}',
        name: "a\nat\nit\n",
    }


def solved(game, puzzle):
    words, given = puzzle.files["dictionary.txt"].read().decode().split(), puzzle.given
    if game == "longest":
        longest = longest_ladders(words, given["length"], classic=True)
        lines = [f"{a} {b} {longest.steps}" for a, b in longest.pairs()][:1]
    elif game == "ladder":
        lines = shortest_ladder(words, given["start"], given["end"], classic=True)
    elif game == "pyramid":
        lines = find_pyramid(words, given["start"])
    else:
        lines = [commuting_letters(words).center or "none"]
    return "\n".join(lines or ["none"]).encode()


@pytest.mark.parametrize("game", ["ladder", "longest", "pyramid", "center"])
def test_even_a_poor_list_gives_puzzles_that_no_constant_output_passes(tmp_path, game):
    rules = GAMES[game](Settings())
    tree = rules.generate(2**100, ["a", "cat", "null"])
    assert tree == rules.generate(2**100, ["null", "cat", "a"])
    tree.write(tmp_path / "new")
    write(tmp_path, {"new/contest.yaml": f"game: {game}"})
    contest, samples, _ = verify_contest(tmp_path / "new")
    assert not contest.warnings
    for puzzles in (contest.puzzles, samples.puzzles):
        answers = [solved(game, puzzle) for puzzle in puzzles]
        assert b"none" in answers
        for own, answer in zip(puzzles, answers, strict=True):
            passed = [p for p in puzzles if isinstance(rules.check(p, answer), Accepted)]
            assert own in passed
            assert len(passed) <= (2 if answer == b"none" else 1)
