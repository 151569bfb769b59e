"""Keys of scoring and of several problems, and those that make no sense together."""

from datetime import UTC, datetime, timedelta

import pytest

from judge.contest.load import load_contest, verify_contest
from judge.errors import InputError
from tests.harness import write

DEADLINE = "deadline: 2027-06-13T23:59:59Z\n"
PUZZLE = "input: |\n  1\nanswer: |\n  2\n"
TWO = {
    "contest.yaml": "game: custom\nproblems: {a: 60, b: 40}\n",
    "a/1.yaml": PUZZLE,
    "b/1.yaml": PUZZLE,
}


def load(folder, files):
    write(folder, files)
    return load_contest(folder, part="secret")


@pytest.mark.parametrize(
    ("settings", "puzzle", "said"),
    [
        ("groups: {a: 1}", "", "contest.yaml:2: groups have no effect with 'scoring: total'"),
        ("", "points: 2", "1.yaml:1: points has no effect with 'scoring: total'"),
        ("scoring: relative", "group: a", "1.yaml:1: group has no effect"),
        ("scoring: points\ngroups: {big: 1}", "group: bag", "1.yaml:1: .*did you mean 'big'"),
        ("scoring: points\ngroups: {a: 1}", "group: a\npoints: 1", "1.yaml:2: .*group's points"),
        ("scoring: points\ngroups: {a: 1}", "", "contest.yaml:3: no puzzle is in the group 'a'"),
        ("scoring: points", "points: 0", "contest.yaml:2: no puzzle is worth anything"),
        ("scoring: points", "points: -1", "1.yaml:1: points"),
        ("scoring: points\nobjective: min", "", "contest.yaml:3: objective is min"),
        (
            "scoring: points\nlate: {per_day: 0.1}",
            "",
            "contest.yaml:3: there is no deadline for late",
        ),
        ("extensions: {a: 2027-01-01T00:00:00Z}", "", "there is no deadline for extensions"),
        (
            "start: 2027-01-02T00:00:00Z\ndeadline: 2027-01-01T00:00:00Z",
            "",
            ":3: .* after the start",
        ),
        ("scoring: relative\ncounts: best", "", ":3: counts cannot be best .* set it to last"),
        ("counts: best_per_group", "", "set it to last or best"),
        (f"{DEADLINE}late: {{per_day: 0.1}}", "", "contest.yaml:3: .*the lowest total wins"),
        (f"{DEADLINE}late: {{per_day: 10}}", "", "contest.yaml:3: .*such as 0.1 for 10%"),
        (f"{DEADLINE}late: {{per_day: 0}}", "", "contest.yaml:3: .*add 'max_days:'"),
        ("rulings: [{adjust: a, reason: r}]", "", "contest.yaml:2: .*adjust has no amount"),
        ("rulings: [{disqualify: a, by: 1, reason: r}]", "", "by is only for adjust"),
        ("deadline: 9999-12-31T00:00:00Z\nlate: {per_day: 1}", "", "yaml:2: .*leaves no days"),
        ("checker_args: exact", "", "contest.yaml:2: checker_args is wrong"),
    ],
)
def test_keys_that_make_no_sense_together_are_refused(tmp_path, settings, puzzle, said):
    files = {"contest.yaml": f"game: custom\n{settings}", "1.yaml": f"{puzzle}\n{PUZZLE}"}
    with pytest.raises(InputError, match=said):
        load(tmp_path, files)


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        (
            {"contest.yaml": "game: custom\nproblems: {a: 1, c: 1}"},
            "yaml:2: there is no folder 'c'",
        ),
        ({"contest.yaml": "problems: {sample: 1}"}, "'sample' cannot name a problem"),
        ({"contest.yaml": "problems: {../a: 1}"}, "contest.yaml:1: .*a folder's name"),
        ({"1.yaml": PUZZLE}, "1.yaml: belongs to no problem"),
        ({"a/contest.yaml": "scoring: total"}, "a/contest.yaml:1: totals of several problems"),
        ({"a/contest.yaml": DEADLINE}, "a/contest.yaml:1: deadline is for a contest"),
        ({"b/contest.yaml": "limits: {cpu: 1}"}, "b/contest.yaml:1: unknown key 'cpu'"),
        ({"b/contest.yaml": "support_files: [../a/1.yaml]"}, "entrants could read 1.yaml"),
    ],
)
def test_faulty_problems_are_refused(tmp_path, changes, said):
    with pytest.raises(InputError, match=said):
        load(tmp_path, TWO | changes)


def test_a_problem_inherits_key_by_key_and_paths_stay_with_their_file(tmp_path):
    changes = {
        "contest.yaml": TWO["contest.yaml"]
        + "limits: {cpu_seconds: 2, memory_mb: 64}\nsupport_files: [lent.h]",
        "lent.h": "",
        "b/contest.yaml": "title: Second\nlimits: {memory_mb: 32}",
    }
    assert [
        (
            p.settings.title,
            p.settings.limits.cpu_seconds,
            p.settings.limits.memory_mb,
            *p.support.files,
        )
        for p in load(tmp_path, TWO | changes).problems
    ] == [("a", 2, 64, "lent.h"), ("Second", 2, 32, "lent.h")]


def test_a_provisional_puzzle_may_not_repeat_a_secret_one(tmp_path):
    write(tmp_path, TWO | {"a/provisional/p.yaml": PUZZLE})
    with pytest.raises(InputError, match=r"provisional puzzle has the same input as the secret 1"):
        verify_contest(tmp_path)


@pytest.mark.parametrize(
    ("seconds", "days", "is_closed"),
    [(-9e4, 0, 0), (0.9, 0, 0), (1, 1, 0), (86_400, 1, 0), (86_401, 2, 0), (4 * 86_400 + 1, 5, 1)],
)
def test_each_day_begun_counts_until_nothing_is_left(tmp_path, seconds, days, is_closed):
    files = {"contest.yaml": f"{TWO['contest.yaml']}{DEADLINE}late: {{per_day: 0.3}}"}
    settings = load(tmp_path, TWO | files).settings
    time = datetime(2027, 6, 13, 23, 59, 59, tzinfo=UTC) + timedelta(seconds=seconds)
    assert (settings.days_late(time), settings.is_closed(time)) == (days, is_closed)


def test_a_sample_that_is_another_problems_secret_draws_a_warning(tmp_path):
    write(tmp_path, TWO | {"a/1.yaml": PUZZLE.replace("1", "7"), "a/sample/s.yaml": PUZZLE})
    assert f"as the secret {tmp_path}/b/1.yaml" in verify_contest(tmp_path).secret.warnings[0]
