"""The plot of scores over time, on made-up scores."""

from datetime import UTC, datetime

from msgspec.structs import replace

from judge.contest.load import load_contest
from judge.judging.untimed import untimed_results
from judge.results import EntryReport, Outcome, Verdict
from judge.server.records.database import open_database
from judge.server.records.scores import Judged, Scores
from judge.server.score_plot import score_plot
from tests.server.serving import arena_at

HISTORY = [("a", 0, 8), ("b", 20, 4), ("a", 40, None), ("a", 60, 16), ("a", 80, 2)]


def plotted(folder, settings, history=HISTORY):
    arena_at(folder, settings)
    with open_database(folder / "results") as database:
        scores = Scores(database)
        for name, since, score in history:
            verdict = Verdict.ACCEPTED if score else Verdict.WRONG_ANSWER
            report = EntryReport(name=name, outcomes=(Outcome(verdict=verdict, score=score),))
            scores.put(report, Judged("puzzles", str(since), ""), since)
        contest = load_contest(folder / "puzzles", part="sample")
        results = untimed_results(contest, scores.current("puzzles"), "", "")
        results = replace(results, finished=datetime.fromtimestamp(99, UTC))
        return score_plot(results, scores, "puzzles")


def test_fewer_steps_are_higher_and_a_failure_leaves_a_gap(tmp_path):
    plot = plotted(tmp_path, "")
    assert (plot.best, plot.worst) == (2, 16)
    assert [(line.name, line.steps) for line in plot.lines] == [
        ("a", "M0 42.86H40.0M60.0 100.0H80.0V0.0H100"),
        ("b", "M20.0 14.29H100"),
    ]


def test_relative_scores_are_held_against_todays_best(tmp_path):
    plot = plotted(tmp_path, "scoring: relative")
    assert (plot.best, plot.worst) == (100, 0)
    assert plot.lines[0].dots == "M0 75.0h0M40.0 100.0h0M60.0 87.5h0M80.0 0.0h0"


def test_a_lone_score_is_drawn_beside_its_label_at_the_top(tmp_path):
    assert plotted(tmp_path, "", HISTORY[:1]).lines[0].steps == "M0 0H100"
