"""Who gets a core. The clock moves only when a test moves it."""

import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace
from unittest.mock import Mock

import pytest

from judge.contest.settings import RunLimits
from judge.judging.workers import pool as pools
from judge.judging.workers.jobs import RunJob, RunResult
from judge.judging.workers.pool import LocalExecutor, Pool, Turn
from judge.results import Outcome, Verdict
from judge.sandbox.base import Cancelled
from tests.server.serving import until


class Bench:
    def __init__(self, threads):
        self.now, self.threads, self.pool = 0, threads, Pool(Mock(), [0, 1], Mock())

    def ask(self, **options):
        """Once this returns, the turn has a core or is waiting for one."""
        turn = Turn(keep_seconds=999, **options)
        self.threads.submit(self.pool._take, turn)
        until(lambda: self.has_core(turn) or turn in self.pool._waiting)
        return turn

    def has_core(self, turn):
        """Or is about to."""
        with self.pool._news:
            return turn.place is not None or self.pool._core_for(turn) is not None

    def holding(self, **options):
        turn = self.ask(**options)
        until(lambda: turn.place)
        return turn


@pytest.fixture
def bench(monkeypatch):
    monkeypatch.setattr(pools, "Worker", lambda *_: Mock())
    with ThreadPoolExecutor(10) as threads:
        bench = Bench(threads)
        monkeypatch.setattr(pools, "time", SimpleNamespace(monotonic=lambda: bench.now))
        yield bench
        bench.pool.cancel()


def test_a_build_shares_its_core_once_it_is_long_and_a_run_never(bench):
    build, _ = bench.holding(is_building=True), bench.holding()
    quick = bench.ask()
    assert not bench.has_core(quick)
    bench.now = 2
    core, worker = until(lambda: quick.place)
    assert (core, worker is build.place[1]) == (build.place[0], False)
    bench.now = 4
    assert not bench.has_core(bench.ask())


def test_a_core_has_three_jobs_at_most(bench):
    for _ in range(6):
        bench.holding(is_building=True)
        bench.now += 2
    assert not bench.has_core(bench.ask())


@pytest.mark.parametrize("kind", ["has_timed_out", "can_wait"])
def test_some_wait_for_a_whole_core_and_hold_nobody_up(bench, kind):
    first, _ = bench.holding(is_building=True), bench.holding(is_building=True)
    bench.now = 2
    fussy = bench.ask(**{kind: True})
    bench.pool.give_back(bench.holding())
    assert not bench.has_core(fussy)
    bench.pool.give_back(first)
    until(lambda: fussy.place)


def test_nothing_joins_the_second_try_of_a_build(bench):
    bench.holding(is_building=True, has_timed_out=True), bench.holding()
    bench.now = 2
    assert not bench.has_core(bench.ask())


def test_a_second_try_leaves_a_shared_core_wherever_the_first_was(bench):
    first, _ = bench.holding(is_building=True), bench.holding(is_building=True)
    bench.now = 2
    turn = bench.holding()
    retry = bench.threads.submit(LocalExecutor(bench.pool, turn).run_one, Mock())
    until(lambda: retry.done() or turn in bench.pool._waiting)
    assert not bench.has_core(turn) and not retry.done()
    bench.pool.give_back(first)
    assert retry.result(60)


def test_the_one_that_has_had_least_goes_first_and_timeouts_leave_a_core(bench):
    bench.holding(has_timed_out=True)
    other = bench.holding()
    slow, older, newer = bench.ask(has_timed_out=True), bench.ask(seconds=5), bench.ask(seconds=1)
    for leaving, coming in ((other, newer), (newer, older)):
        bench.pool.give_back(leaving)
        until(lambda coming=coming: coming.place)
    bench.pool.give_back(older)
    assert not bench.has_core(slow)


def test_closing_turns_away_those_that_wait_and_waits_for_the_others(bench):
    holders = [bench.holding(), bench.holding()]
    sandboxes = [each.place[1].sandbox for each in holders]
    waiting = bench.threads.submit(bench.pool._take, Turn())
    until(lambda: bench.pool._waiting)
    (closing := threading.Thread(target=bench.pool.close, daemon=True)).start()
    assert isinstance(waiting.exception(60), Cancelled)
    until(lambda: all(each.cancel.called for each in sandboxes))
    assert not any(each.close.called for each in sandboxes)
    for each in holders:
        bench.pool.give_back(each)
    closing.join(60)
    assert all(each.close.called for each in sandboxes)


@pytest.mark.parametrize(
    ("needs_seconds", "is_rush", "limits"),
    [(0.05, True, [0.1]), (2, True, [0.1, 5]), (2, False, [5])],
)
def test_in_a_rush_a_long_run_lets_the_others_go_first(bench, needs_seconds, is_rush, limits):
    own, _ = bench.holding(), bench.holding()
    rival, asked = bench.ask() if is_rush else None, []

    def run(job):
        asked.append(job.limits.cpu_seconds)
        is_enough = job.limits.cpu_seconds > needs_seconds
        return RunResult(Outcome(verdict=Verdict.ACCEPTED if is_enough else Verdict.CPU_LIMIT))

    own.place[1].run = run
    bench.now = 1
    usual = RunLimits().sandbox()
    job = RunJob(key="k", build=None, problem="", puzzle="p", limits=usual, require_exit_zero=True)
    done = bench.threads.submit(list, LocalExecutor(bench.pool, own).run([job], lambda _: True))
    if limits[1:]:
        until(lambda: rival.place)
        until(lambda: own in bench.pool._waiting)
        halfway = bench.ask(seconds=2)
        bench.pool.give_back(rival)
        until(lambda: halfway.place)
        assert asked == limits[:1]
        bench.pool.give_back(halfway)
    [(ran, result)] = done.result(30)
    assert (ran, result.outcome.accepted, asked, own.has_timed_out) == (job, True, limits, False)
