"""The plot of scores over time, on made-up judgements."""

from datetime import UTC, datetime

from judge.contest.load import verify_contest
from judge.files.tree import File, Tree
from judge.results import Outcome, Verdict
from judge.server.database import open_database
from judge.server.editions import Edition
from judge.server.live import Live
from judge.server.plot import score_plot
from judge.server.submissions import Submissions
from judge.store.cache import Judgement
from judge.store.database import open_store
from tests.server.serving import arena_at

HISTORY = [("a", 0, 8), ("b", 20, 4), ("a", 40, None), ("a", 60, 16), ("a", 80, 2)]


def plotted(folder, settings, history=HISTORY):
    arena_at(folder, settings)
    secret, samples, _ = verify_contest(folder / "puzzles")
    edition = Edition(secret, samples, samples)
    with open_database(folder / "results") as database, open_store(None) as store:
        submissions = Submissions(folder / "entries", secret.rules, database, store.cache)
        for name, since, score in history:
            files, time = Tree({"a.sh": File(b"x")}), datetime.fromtimestamp(since, UTC)
            sent = submissions.add(name, files, time, None, is_trial=False, after=0)
            verdict = Verdict.ACCEPTED if score else Verdict.WRONG_ANSWER
            judgement = Judgement(outcomes=(Outcome(verdict=verdict, score=score),))
            store.cache.put_judgements({edition.keys["sample"].of(sent, ""): judgement})
        return score_plot(Live(edition, submissions, "", ""), datetime.fromtimestamp(100, UTC))


def test_fewer_steps_are_higher_and_a_failure_leaves_a_gap(tmp_path):
    plot = plotted(tmp_path, "")
    assert (plot.best, plot.worst) == (2, 16)
    assert [(line.name, line.steps) for line in plot.lines] == [
        ("a", "M0 42.86H40.0M60.0 100.0H80.0V0.0H100"),
        ("b", "M20.0 14.29H100"),
    ]


def test_a_worse_submission_leaves_the_line_level_where_the_best_counts(tmp_path):
    assert plotted(tmp_path, "counts: best").lines[0].dots == (
        "M0 100.0h0M40.0 100.0h0M60.0 100.0h0M80.0 0.0h0"
    )


def test_relative_scores_are_held_against_todays_best(tmp_path):
    plot = plotted(tmp_path, "scoring: relative")
    assert (plot.best, plot.worst) == (100, 0)
    assert plot.lines[0].dots == "M0 75.0h0M40.0 100.0h0M60.0 87.5h0M80.0 0.0h0"


def test_a_lone_score_is_drawn_beside_its_label_at_the_top(tmp_path):
    assert plotted(tmp_path, "", HISTORY[:1]).lines[0].steps == "M0 0H100"
