"""What holds where contest.yaml is silent."""

import pytest

from judge.contest.load import load_contest
from judge.upgrade.settings import promise_of
from tests.harness import SHORTEST, write
from tests.in_process import typed

CASES = {"1.in": "1", "1.ans": "1"}


def configure(folder, settings):
    write(folder, {"puzzles/contest.yaml": f"dictionary: {{min_words: 2}}\n{settings}"})


def settings_in(folder):
    return load_contest(folder / "puzzles", part="secret").settings


@pytest.mark.parametrize(
    ("files", "tie_break"),
    [
        ({"contest.yaml": "game: custom", **CASES}, "adaptive"),
        ({"contest.yaml": "{game: custom, scoring: points}", **CASES}, "none"),
        ({"contest.yaml": "{game: custom, scoring: relative}", **CASES}, "none"),
        ({"contest.yaml": "{game: custom, scoring: points, tie_break: strict}", **CASES}, "strict"),
        ({"contest.yaml": "{game: custom, problems: {a: 1}}", "a/1.in": "", "a/1.ans": ""}, "none"),
        ({"problem.yaml": "name: A", "data/secret/1.in": "", "data/secret/1.ans": ""}, "none"),
    ],
)
def test_time_parts_only_equal_totals(tmp_path, files, tie_break):
    write(tmp_path / "puzzles", files)
    assert settings_in(tmp_path).tie_break == tie_break


def test_a_removed_line_changes_no_kit_but_the_next_one(arena):
    home = arena.folder
    configure(home, "limits: {cpu_seconds: 2}\nentries: {languages: [shell]}")
    typed(home, "kit", "kit")
    configure(home, "")
    assert settings_in(home).limits.cpu_seconds == 2
    said = typed(home, "verify").stderr
    assert "no longer states entries.languages, limits.cpu_seconds" in said

    assert "have changed since the last kit" in typed(home, "kit", "kit").stderr
    assert settings_in(home).limits.cpu_seconds == 5
    assert "no longer states" not in typed(home, "verify").stderr


def test_a_run_is_published_with_the_values_that_it_used(arena):
    configure(arena.folder, "limits: {cpu_seconds: 2}")
    arena.enter({"right.sh": SHORTEST})
    typed(arena.folder, "run", "entries", "--rounds", 0)
    configure(arena.folder, "")
    typed(arena.folder, "publish", "site", "--reveal")
    assert "2 s of CPU time" in (arena.folder / "site/judging.html").read_text()


def test_a_removed_penalty_is_gone(arena):
    deadline = "scoring: points\ndeadline: 2020-06-13T23:59:59Z\n"
    configure(arena.folder, deadline + "late: {per_day: 0.5}")
    typed(arena.folder, "kit", "kit")
    configure(arena.folder, deadline)
    assert settings_in(arena.folder).late is None


def test_a_promise_that_does_not_fit_beside_what_is_stated_gives_way(arena):
    configure(arena.folder, "timing: {max_rounds: 10}")
    typed(arena.folder, "kit", "kit")
    configure(arena.folder, "timing: {rounds: 20}")
    assert settings_in(arena.folder).timing.max_rounds == 10_000


@pytest.mark.parametrize(
    ("limits", "recorded", "wall_seconds"),
    [
        ("{cpu_seconds: 1}", {}, 15),
        ("{cpu_seconds: 20}", {}, 41),
        ("{cpu_seconds: 86400}", {}, 86_400),
        ("{cpu_seconds: 20, wall_seconds: 10}", {}, 10),
        ("{cpu_seconds: 20}", {"limits": {"cpu_seconds": 20, "wall_seconds": 15}}, 15),
        ("{cpu_seconds: 20}", {"limits": {"cpu_seconds": 5, "wall_seconds": 15}}, 41),
        ("{}", {"limits": {"cpu_seconds": 20, "wall_seconds": 41}}, 41),
        ("{cpu_seconds: 20}", promise_of(None).values, 15),
    ],
)
def test_the_wall_limit_follows_the_cpu_limit(tmp_path, limits, recorded, wall_seconds):
    write(tmp_path, {"contest.yaml": f"{{game: custom, limits: {limits}}}", **CASES})
    contest = load_contest(tmp_path, part="secret", to_judge=True, recorded=recorded)
    assert contest.settings.limits.wall_seconds == wall_seconds


def test_each_problem_has_the_wall_limit_of_its_own_cpu_limit(tmp_path):
    top = "{game: custom, limits: {cpu_seconds: 20}, problems: {a: 1, b: 1}}"
    cases = {f"{id_}/{name}": text for id_ in "ab" for name, text in CASES.items()}
    write(tmp_path, {"contest.yaml": top, "b/contest.yaml": "limits: {cpu_seconds: 2}", **cases})
    problems = load_contest(tmp_path, part="secret").problems
    assert [each.settings.limits.wall_seconds for each in problems] == [41, 15]
