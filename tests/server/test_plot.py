"""The live scores and their plot over time, on made-up judgements."""

import contextlib
import shutil
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest

from judge.contest.load import verify_contest
from judge.files.tree import File, Tree
from judge.results import Outcome, Verdict
from judge.server.database import open_database
from judge.server.editions import Edition
from judge.server.live import Kept, Live
from judge.server.plot import score_plot
from judge.server.submissions import Submissions
from judge.store.cache import Judgement
from judge.store.database import open_store
from tests.harness import write
from tests.server.serving import arena_at

HISTORY = [("a", 0, 8), ("b", 20, 4), ("a", 40, None), ("a", 60, 16), ("a", 80, 2)]
HALF_A_DAY = "scoring: points\ndeadline: 1970-01-01T00:00:10Z\nlate: {per_day: 0.5}"


@contextlib.contextmanager
def live_after(folder, settings, history):
    """What has no time is put in by hand."""
    arena_at(folder, settings)
    secret, samples, _ = verify_contest(folder / "puzzles")
    edition = Edition(secret, samples, samples)
    with open_database(folder / "results") as database, open_store(None) as store:
        submissions = Submissions(folder / "entries", secret.rules, database, store.cache)
        for name, since, score in history:
            if since is None:
                write(folder / "entries", {f"{name}.sh": "x"})
                submissions.scan(secret.rules)
                sent = submissions.history(name).submissions[-1]
            else:
                files, time = Tree({"a.sh": File(b"x")}), datetime.fromtimestamp(since, UTC)
                sent = submissions.add(name, files, time, None, is_trial=False, after=0)
            verdict = Verdict.ACCEPTED if score else Verdict.WRONG_ANSWER
            outcome = score if isinstance(score, Outcome) else Outcome(verdict=verdict, score=score)
            judgement = Judgement(outcomes=(outcome,))
            store.cache.put_judgements({edition.keys["sample"].of(sent, ""): judgement})
        yield Live(edition, submissions, "", "")


def plotted(folder, settings, history=HISTORY):
    with live_after(folder, settings, history) as live:
        return score_plot(live, datetime.fromtimestamp(100, UTC))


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


def test_a_file_put_in_by_hand_is_as_late_as_the_submission_that_is_now_before_it(tmp_path):
    history = [("a", 0, None), ("a", 20, None), ("a", None, 3)]
    with live_after(tmp_path, f"{HALF_A_DAY}\ncounts: best", history) as live:
        by_hand = live.submissions.history("a").submissions[-1]
        assert live.score(by_hand) == score_plot(live, datetime.now(UTC)).best == 0.5
        shutil.rmtree(tmp_path / "entries/.submissions/a/2")
        live.submissions.scan(live.edition.secret.rules)
        assert live.score(live.submissions.history("a").submissions[-1]) == 1


@pytest.mark.parametrize(
    ("settings", "since", "keys", "is_final"),
    [
        ("", 0, {"score": 8}, False),
        (HALF_A_DAY, 0, {"score": 0}, True),
        (HALF_A_DAY, 0, {"score": 0, "share": 0.5}, False),
        (HALF_A_DAY, 20, {"score": 0}, False),
    ],
)
def test_the_best_is_not_final_while_an_unjudged_one_may_beat_it(
    tmp_path, settings, since, keys, is_final
):
    passed, unjudged = (
        Outcome(verdict=Verdict.ACCEPTED, **keys),
        Outcome(verdict=Verdict.JUDGE_ERROR),
    )
    history = [("a", 0, unjudged), ("a", since, passed)]
    with live_after(tmp_path, f"{settings}\ncounts: best", history) as live:
        [outcome] = live.board().results.standings[0].entry.outcomes
    assert (outcome.accepted, outcome.is_final) == (True, is_final)


def test_a_view_is_fresh_until_it_has_used_up_its_share_of_the_time(monkeypatch):
    clock = SimpleNamespace(now=1000, cpu=0)
    time = SimpleNamespace(monotonic=lambda: clock.now, thread_time=lambda: clock.cpu)
    monkeypatch.setattr("judge.server.live.time", time)
    kept = Kept()

    def asked_for(version):
        def make():
            clock.cpu += 0.015
            return version

        clock.now += 0.05
        return kept.get(version, make)

    assert list(map(asked_for, range(10))) == list(range(10))
    assert list(map(asked_for, range(10, 2000)))[-1] > 1950
    assert clock.cpu < 0.03 * (clock.now - 1000)
