"""The ICPC's rules, on made-up histories and on those of two real contests."""

import csv
import json
import os
from datetime import UTC, datetime, timedelta
from pathlib import Path

import msgspec
import pytest

from judge.contest.load import load_contest
from judge.errors import InputError
from judge.judging.judgements import from_history, frozen, untimed_results
from judge.report.as_json import as_json
from judge.results import Outcome, Ruling, Try, Verdict
from judge.scoring.formats.icpc import letters
from judge.scoring.ranking import entries_in_doubt, ruled_standings
from judge.scoring.times import Times
from tests.harness import write
from tests.packages.examples import GROUPED, NEW, PLAIN, QUICK

START = datetime(2027, 3, 6, 10, tzinfo=UTC)
TIMES = "start: 2027-03-06T10:00:00Z\ndeadline: 2027-03-06T15:00:00Z\n"


def contest_in(folder, ids="AB", more="", times=TIMES):
    settings = f"game: custom\nscoring: icpc\nproblems: {dict.fromkeys(ids, 1)}\n{times}{more}"
    cases = {f"{id_}/1.{suffix}": f"{id_}\n" for id_ in ids for suffix in ("in", "ans")}
    write(folder, cases | {"contest.yaml": settings})
    return load_contest(folder, part="secret")


def sent(seconds, problem, verdict):
    verdict = Verdict(verdict)
    return Try(
        problem=problem,
        received=None if seconds is None else START + timedelta(seconds=seconds),
        language=verdict.words,
        verdict=verdict,
        outcomes=(Outcome(verdict=verdict, score=0 if verdict == "AC" else None),),
    )


def results_of(contest, teams, *, is_frozen=False, rulings=()):
    reports = [from_history(name, [sent(*e) for e in own], contest) for name, own in teams.items()]
    reports = [frozen(each, contest) for each in reports] if is_frozen else reports
    results = untimed_results(contest, reports, "none", "none")
    rows, _ = ruled_standings(reports, results.puzzles, Times(), results.method, rulings)
    return msgspec.structs.replace(results, standings=rows)


def table(*arguments, **options):
    rows = json.loads(as_json(results_of(*arguments, **options)))["entries"]
    return {row["name"]: row for row in rows}


@pytest.mark.parametrize(
    ("tries", "more", "solved", "penalty"),
    [
        ([(119.9, "AC")], "", 1, 1),
        ([(10, "WA"), (20, "TLE"), (120, "AC")], "", 1, 42),
        ([(10, "WA"), (120, "AC")], "icpc: {penalty_minutes: 5}", 1, 7),
        ([(10, "WA"), (20, "RTE")], "", 0, 0),
        ([(60, "AC"), (70, "WA"), (600, "AC")], "", 1, 1),
        ([(10, "CE"), (60, "AC")], "", 1, 1),
        ([(10, "CE"), (60, "AC")], "icpc: {compile_errors_count: true}", 1, 21),
        ([(10, "JE"), (60, "AC")], "icpc: {compile_errors_count: true}", 1, 1),
        ([(-600, "AC")], "", 1, 0),
        ([(None, "AC")], "", 1, 300),
    ],
)
def test_a_problems_penalty(tmp_path, tries, more, solved, penalty):
    history = [(seconds, "A", verdict) for seconds, verdict in tries]
    row = table(contest_in(tmp_path, more=more), {"team": history})["team"]
    assert (row["score"], row["penalty"]) == (solved, penalty)


@pytest.mark.parametrize(("earlier", "is_first"), [("WA", True), ("JE", False)])
def test_nobody_is_first_while_an_earlier_submission_is_pending(tmp_path, earlier, is_first):
    rows = table(contest_in(tmp_path), {"one": [(60, "A", earlier)], "two": [(70, "A", "AC")]})
    assert rows["two"]["cells"]["A"]["first"] is is_first


def test_solves_rank_before_penalty_and_that_before_the_last_solve(tmp_path):
    teams = {
        "one": [(0, "A", "AC")],
        "slow": [(600, "A", "AC"), (3600, "B", "AC")],
        "late": [(60, "A", "AC"), (540, "B", "AC")],
        "early": [(300, "A", "AC"), (300, "B", "AC")],
        "alike": [(301, "A", "AC"), (359, "B", "AC")],
    }
    rows = table(contest_in(tmp_path), teams)
    ranks = {name: row["rank"] for name, row in rows.items()}
    assert ranks == {"alike": 1, "early": 1, "late": 3, "slow": 4, "one": 5}
    firsts = {(n, id_) for n, row in rows.items() for id_, c in row["cells"].items() if c["first"]}
    assert firsts == {("one", "A"), ("early", "B")}


def test_a_team_that_is_set_aside_takes_no_first_solve(tmp_path):
    teams = {"guest": [(0, "A", "AC")], "team": [(60, "A", "AC")]}
    ruling = Ruling(kind="out_of_competition", entries=("guest",), reason="")
    rows = table(contest_in(tmp_path), teams, rulings=[ruling])
    assert [rows[name]["cells"]["A"]["first"] for name in teams] == [False, True]


def test_standings_are_not_final_while_an_earlier_try_was_not_judged(tmp_path):
    teams = {
        "before": [(0, "A", "JE"), (60, "A", "AC")],
        "after": [(0, "A", "AC"), (60, "A", "JE")],
        "unsolved": [(0, "A", "WA"), (60, "A", "JE")],
    }
    rows = results_of(contest_in(tmp_path), teams).standings
    assert entries_in_doubt(rows) == {"host": ["before", "unsolved"]}


@pytest.mark.parametrize("before", [[], [(60, "A", "WA")], [(60, "A", "CE")]])
def test_a_frozen_row_does_not_say_that_nothing_was_sent_or_that_it_failed(tmp_path, before):
    contest = contest_in(tmp_path, more="freeze: 2027-03-06T14:00:00Z")
    results = results_of(contest, {"a": [*before, (16_000, "A", "AC")]}, is_frozen=True)
    assert {(each.words, each.reason) for each in results.standings[0].entry.outcomes} == {
        ("pending", "its verdict is not out yet"),
        ("not attempted", "nothing was sent for this problem"),
    }


def test_an_id_that_is_a_letter_keeps_it():
    assert letters(["sum", "a", "max"]) == {"sum": "B", "a": "A", "max": "C"}
    assert list(letters([f"p{n}" for n in range(28)]).values())[25:] == ["Z", "AA", "AB"]


@pytest.mark.parametrize(
    ("times", "more", "said"),
    [
        ("", "", "counts minutes from the start"),
        (TIMES, "counts: last", "counts cannot be last"),
        (TIMES, "late: {per_day: 0.1}", "late has no place"),
        (TIMES, "freeze: 2027-03-06T09:00:00Z", "this is before the start"),
    ],
)
def test_settings_that_do_not_fit_are_refused_with_their_line(tmp_path, times, more, said):
    with pytest.raises(InputError, match=rf"contest.yaml:\d+: .*{said}"):
        contest_in(tmp_path, more=more, times=times)


def test_a_package_by_itself_can_be_the_problem_unless_it_is_scored(tmp_path):
    write(tmp_path, {"contest.yaml": f"package: sum\nscoring: icpc\n{TIMES}"})
    write(tmp_path / "sum", PLAIN)
    assert load_contest(tmp_path, part="secret").problems[0].letter == "A"
    write(tmp_path / "sum", GROUPED | {"problem.yaml": f"{NEW}type: scoring\n{QUICK}"})
    with pytest.raises(InputError, match="is a scored problem"):
        load_contest(tmp_path, part="secret")


@pytest.fixture(params=[(2007, 63, "true"), (2017, 132, "false")])
def nwerc(request, tmp_path):
    """The contest, each team's submissions, and its recorded solves and penalty."""
    year, count, compile_errors = request.param
    if not (folder := os.environ.get("JUDGE_TEST_DATA")):
        pytest.skip("JUDGE_TEST_DATA names no folder with NWERC's logs")
    log, standings = (
        list(csv.DictReader(Path(folder, f"nwerc-{year}-{each}.csv").read_text().splitlines()))
        for each in ("submissions", "standings")
    )
    recorded = {row["team"]: (int(row["solved"]), int(row["penalty"])) for row in standings}
    assert len(recorded) == count
    teams = {name: [] for name in recorded}
    for row in log:
        verdict = row["verdict"].replace("NO", "WA")
        teams[row["team"]].append((float(row["seconds"]), row["problem"], verdict))
    more = f"freeze: 2027-03-06T14:00:00Z\nicpc: {{compile_errors_count: {compile_errors}}}"
    return contest_in(tmp_path, sorted({row["problem"] for row in log}), more), teams, recorded


def test_a_real_contest_comes_out_as_recorded(nwerc):
    contest, teams, recorded = nwerc
    rows = table(contest, teams)
    assert {name: (row["score"], row["penalty"]) for name, row in rows.items()} == recorded


def test_its_frozen_standings_are_the_same_whatever_came_later(nwerc):
    contest, teams, _ = nwerc

    def with_later(verdict):
        return {
            name: [(at, id_, own if at < 4 * 3600 else verdict) for at, id_, own in tries]
            for name, tries in teams.items()
        }

    shown = table(contest, teams, is_frozen=True)
    for verdict in ("AC", "CE"):
        assert list(table(contest, with_later(verdict), is_frozen=True).items()) == [*shown.items()]
    before = table(contest, {n: [e for e in own if e[0] < 4 * 3600] for n, own in teams.items()})
    keys = "rank", "score", "penalty"
    assert all(shown[name][key] == row[key] for name, row in before.items() for key in keys)
    assert sum(cell["pending"] for row in shown.values() for cell in row["cells"].values()) > 100
