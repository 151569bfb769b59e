"""The timing rounds, against workers whose results are scripted."""

import os
import threading
from collections import Counter
from types import SimpleNamespace

import pytest
from msgspec.structs import replace

from judge.errors import HostError
from judge.judging.machine import describe_machine
from judge.judging.progress import Progress
from judge.judging.timing import rounds as rounds_module
from judge.judging.timing.cores import Load, disturbances, joint_load, judges_cores, timing_cores
from judge.judging.timing.lanes import Lanes, LocalLane, time_entries
from judge.judging.timing.rounds import RoundRunner
from judge.judging.timing.schedule import Rivals, Schedule
from judge.judging.timing.timer import Timer
from judge.judging.timing.warnings import timing_warnings
from judge.results import EntryReport, Outcome, Place, PuzzleInfo, Verdict
from judge.sandbox.base import Accounting, Cancelled
from judge.store.database import open_store
from tests.judging.scripted import FAULT, RIGHT, SLOW, Scripted, jobs_of
from tests.judging.simulation import method

WRONG = Outcome(verdict=Verdict.WRONG_ANSWER)


def takes(cpu_seconds, wall_seconds=None):
    return replace(RIGHT, cpu_seconds=cpu_seconds, wall_seconds=wall_seconds or cpu_seconds)


class Bench:
    """Entries of three puzzles, timed by the scripted worker's clock."""

    def __init__(self, store, folder, monkeypatch):
        self.store, self.folder, self._monkeypatch = store, folder, monkeypatch

    def prepare(self, usual=None, *, rounds=5, budget=None, max_rounds=200, **scripts):
        """Without a budget the number of rounds is fixed."""
        usual = usual or {"a": RIGHT, "b": RIGHT}
        self.worker = worker = Scripted(self.folder, usual, **scripts)
        self._monkeypatch.setattr(
            rounds_module, "time", SimpleNamespace(monotonic=lambda: worker.now)
        )
        rules = method(sequential=budget is not None)
        self.schedule = Schedule(rules, rounds, max_rounds, budget or 0)
        self.session = self.store.runs.begin("same", describe_machine(), resume=True)
        rivals = Rivals(
            reports=[EntryReport(name=n, outcomes=(each,) * 3) for n, each in usual.items()],
            puzzles=[PuzzleInfo(id=str(n), title="", par=None) for n in range(3)],
            method=rules,
            rulings=(),
            time_all=False,
        )
        jobs = {name: dict(enumerate(jobs_of(name.removesuffix("-copy")))) for name in usual}
        parts = rivals, self.schedule, self.session, Progress()
        self.timer = Timer(jobs, *parts, clock=lambda: worker.now)
        return self.timer

    def lane(self, core=0):
        (folder := self.folder / str(len(list(self.folder.iterdir())))).mkdir()
        self.worker.folder = folder
        return LocalLane(self.worker, core, os.sched_getaffinity(0))

    def run(self, *lanes):
        time_entries(self.timer, Lanes(lanes or [self.lane()], None, dict), Progress())
        self.session.save()
        return self.timer.times

    def timed(self, *arguments, **options):
        self.prepare(*arguments, **options)
        return self.run()

    def warnings(self):
        return list(
            map(
                "; ".join, timing_warnings(Accounting.CGROUP, None, self.schedule, self.timer.field)
            )
        )


@pytest.fixture
def bench(tmp_path, monkeypatch):
    with open_store(None) as store:
        yield Bench(store, tmp_path, monkeypatch)


def counts(times, names):
    return [times.count(name) for name in names]


def test_after_one_warm_up_run_each_the_rounds_are_interleaved_puzzle_by_puzzle(bench):
    times = bench.timed()
    keys = [key for key, _ in bench.worker.log]
    assert (times.count("a"), sorted(keys[:2])) == (5, ["a0", "b0"])
    assert set(Counter(keys[2:]).values()) == {5}
    assert all(one[1] == other[1] for one, other in zip(keys[::2], keys[1::2], strict=True))


def test_each_round_runs_a_new_copy_and_those_of_entries_that_are_done_go(bench):
    bench.timed({"a": RIGHT, "b": RIGHT, "far": takes(0.1)}, budget=30, max_rounds=7)
    assert Counter(copy.name[0] for copy in bench.worker.copies) == {"a": 7, "b": 7, "f": 5}
    assert sorted(copy.name[0] for copy in bench.worker.folder.iterdir()) == ["a", "b"]


def test_the_order_of_runs_follows_from_the_seed(bench):
    [job] = bench.prepare(dict.fromkeys("abcdef", RIGHT)).issue()
    runner = RoundRunner(bench.worker)

    def order(seed):
        runner.run(replace(job, seed=seed), lambda: None)
        return [key for key, _ in bench.worker.log[-18:]]

    assert order("one") == order("one") != order("other")


def test_a_wrong_answer_in_a_timed_round_loses_the_tie_and_changes_no_score(bench):
    times = bench.timed(a1=[RIGHT, WRONG])
    assert (bench.timer.field.scores, counts(times, "ab")) == ({"a": (9,), "b": (9,)}, [4, 5])
    assert (bench.session.worse, bench.store.cache.outcomes(["a1"])) == ({"a"}, {})


@pytest.mark.parametrize(("spoilt", "in_doubt"), [(1, set()), (3, {"a"})])
def test_a_fault_of_the_host_costs_a_round_and_no_tie(bench, spoilt, in_doubt):
    times = bench.timed(a1=[FAULT] * 2 * spoilt)  # each is tried twice
    assert (counts(times, "ab"), bench.session.worse) == ([5 - spoilt, 5], set())
    assert bench.timer.in_doubt.keys() == in_doubt


def test_the_same_source_is_run_once_and_has_one_time(bench):
    times = bench.timed(dict.fromkeys(["a", "a-copy"], RIGHT), budget=30, a1=[takes(0.002)])
    assert (counts(times, ["a", "a-copy"]), len(bench.worker.log)) == ([5, 5], 1 + 5 * 3)
    assert times.seconds("a") == times.seconds("a-copy")
    assert times.interval("a").high > times.seconds("a")


def test_a_large_field_is_dealt_out_among_the_lanes(bench):
    timer = bench.prepare({f"{n} ": RIGHT for n in range(70)})
    timer.lanes = 63
    blocks = [job.runs.keys() for job in timer.issue(least_seconds=99)]
    assert sorted(map(len, blocks)) == [17] * 10 + [18] * 10
    assert set(Counter(name for each in blocks for name in each).values()) == {5}
    assert len(set(map(frozenset, blocks))) == 20


def test_a_timed_answer_that_scores_worse_is_noted_and_changes_no_score(bench):
    worse, better = (replace(RIGHT, score=score) for score in (4, 2))
    bench.timed(rounds=2, a1=[RIGHT, worse], b0=[worse, better])
    assert bench.timer.field.scores == {"a": (9,), "b": (9,)}
    assert bench.store.cache.outcomes(["a1", "b0"]) == {}
    resumed = bench.store.runs.begin("same", describe_machine(), resume=True)
    assert resumed.worse == {"a"}  # b's was in the warm-up, which is not timed


@pytest.mark.parametrize(
    ("third", "first"), [(RIGHT, "abc"), (takes(0.001, 0.1), "ab"), (replace(RIGHT, score=4), "ab")]
)
def test_an_entry_that_sleeps_or_scores_worse_holds_up_no_rivals(bench, third, first):
    times = bench.timed(dict.fromkeys("abc", RIGHT), budget=30, max_rounds=6, c1=[third] * 9)
    assert set(times.rounds[5]) == set(first)


def test_one_pause_of_the_host_makes_nobody_a_sleeper(bench):
    times = bench.timed(budget=0, a1=[takes(0.001, 5)])
    assert (bench.timer.field.sleepers, counts(times, "ab")) == (set(), [5, 5])


def test_one_timeout_in_a_timed_round_is_forgiven(bench):
    times = bench.timed(a1=[RIGHT, SLOW])
    assert bench.timer.field.scores == {"a": (9,), "b": (9,)}
    assert times.seconds("a") == pytest.approx(0.003)


def test_timing_goes_on_from_the_stored_rounds(bench):
    bench.timed(rounds=3)
    assert (bench.timed(rounds=5).count("a"), len(bench.worker.log)) == (5, 2 + 2 * 6)
    assert [each.place for each in bench.session.notes] == [Place(core=0)] * 5


@pytest.mark.parametrize("third", [takes(2), takes(0.01, 3), takes(0.001, 20)])
def test_a_slow_entry_runs_once_unless_it_computes_beside_a_close_rival(bench, third):
    times = bench.timed({"a": RIGHT, "b": RIGHT, "slow": third}, budget=30)
    assert counts(times, ["a", "slow"]) == [100, 1]
    assert sum(key.startswith("slow") for key, _ in bench.worker.log) == 3  # with no warm-up


def test_a_sleeper_with_a_close_rival_gets_the_rounds_that_fit_the_budget(bench):
    times = bench.timed({"a": RIGHT, "sleeper": takes(0.001, 3)}, budget=30)
    assert times.count("sleeper") == 1 + 3


@pytest.mark.parametrize(("budget", "extra"), [(0, 0), (5.9, 0), (6.1, 1), (29, 4)])
def test_no_extra_round_is_begun_that_will_not_fit(bench, budget, extra):
    times = bench.timed({"a": takes(1), "b": takes(1)}, budget=budget)
    assert counts(times, "ab") == [5 + extra] * 2


def test_a_lower_question_gets_the_time_that_a_higher_one_cannot_use(bench):
    longer = replace(RIGHT, score=4)
    times = bench.timed({"a": takes(9), "b": takes(9), "y": longer, "z": longer}, budget=30)
    assert counts(times, "abyz") == [5, 5, 100, 100]


def test_a_resumed_run_has_only_the_rest_of_the_budget(bench):
    field = {"a": takes(1), "b": takes(1)}
    bench.timed(field, budget=13)
    assert bench.timed(field, budget=19).count("a") == 5 + 3


def test_so_has_one_of_sleepers_which_are_still_known_as_such(bench):
    field = dict.fromkeys("ab", takes(0.001, 1))
    assert [bench.timed(field, budget=13).count("a") for _ in range(2)] == [1 + 2] * 2
    assert bench.timer.field.sleepers == {"a", "b"}


def test_rounds_that_go_to_a_lane_together_fit_the_budget_together(bench):
    bench.prepare({"a": takes(1), "b": takes(1)}, budget=20)
    (lane := bench.lane()).least_seconds = 100
    assert bench.run(lane).count("a") == 5 + 3


@pytest.mark.parametrize(("seconds", "warned"), [(0.00103, True), (0.001, False)])
def test_a_gap_that_is_left_undecided_is_named_with_the_time_that_it_needs(bench, seconds, warned):
    noisy = [takes(seconds + change) for change in (3e-4, -3e-4) * 3]
    bench.timed({"a": RIGHT, "b": takes(seconds)}, budget=30, max_rounds=6, b1=noisy)
    said = "if b is 3.0% slower than a, as it seems, `judge run --budget 10` should show it"
    assert [said in each for each in bench.warnings()] == [True] * warned


def test_a_gap_that_no_budget_could_show_gets_no_budget(bench):
    noisy = [takes(1.012 + change) for change in (0.9, -0.9) * 3]
    bench.timed({"a": takes(1), "b": takes(1.012)}, budget=30, max_rounds=6, b1=noisy)
    [warning] = bench.warnings()
    assert warning.endswith("it would take over a day to show")


def test_stored_rounds_may_have_a_slow_entry_that_is_no_longer_timed(bench):
    bench.timed({"a": takes(1), "b": takes(1)}, budget=0)
    bench.prepare({"a": takes(1), "b": replace(takes(1), score=4)}, budget=10)
    assert counts(bench.run(), "ab") == [5, 5]


def test_rounds_are_used_in_the_order_that_they_were_issued(bench):
    timer = bench.prepare(rounds=3, a1=[takes(0.001), takes(0.002), takes(0.003)])
    lane, jobs = bench.lane(), [timer.issue()[0] for _ in range(3)]
    assert timer.issue() == []
    ran = [entries for entries, _ in lane.run(jobs, lambda: None)]
    for number, used in (2, 0), (0, 1), (1, 3):
        timer.take(jobs[number], ran[number], Place(core=number))
        assert len(timer.times.rounds) == used
    assert [each["a"][1] for each in timer.times.rounds] == [1000, 2000, 3000]
    assert [each.place.core for each in bench.session.notes] == [0, 1, 2]


class Beside:
    """Its first round waits until every other lane has one too, and then goes as `first` says."""

    least_seconds = 0

    def __init__(self, lane, meeting, first=None):
        self._lane, self._meeting, self._first = lane, meeting, first
        self.cancelled = threading.Event()
        self.cancel = self.cancelled.set

    def run(self, jobs, advance):
        if meeting := self._meeting:
            self._meeting = None
            meeting.wait(timeout=30)
            if self._first:
                return self._first(self)
        return self._lane.run(jobs, advance)


def side_by_side(bench, *firsts):
    meeting = threading.Barrier(len(firsts))
    lane = bench.lane()
    return bench.run(*(Beside(lane, meeting, first) for first in firsts))


def test_lanes_together_never_pass_max_rounds(bench):
    bench.prepare(budget=30, max_rounds=17)
    assert counts(side_by_side(bench, *[None] * 4), "ab") == [17, 17]


@pytest.mark.parametrize("lost", [(0,), (1,), (0, 2)])
def test_the_round_of_a_lost_lane_goes_to_another(bench, lost):
    bench.prepare()
    times = side_by_side(bench, *((lambda _: None) if n in lost else None for n in range(3)))
    assert counts(times, "ab") == [5, 5]


@pytest.mark.parametrize("error", [KeyboardInterrupt(), HostError("the disk is full", "")])
@pytest.mark.parametrize("order", [1, -1])
def test_an_error_in_one_lane_stops_the_others(bench, error, order):
    def fail(_):
        raise error

    def run_on(lane):
        assert lane.cancelled.wait(timeout=30)
        raise Cancelled

    bench.prepare()
    with pytest.raises(type(error)):
        side_by_side(bench, *[fail, run_on][::order])


PAIRED = {0: "0,4", 1: "1,5", 2: "2,6", 3: "3,7", 4: "0,4", 5: "1,5", 6: "2,6", 7: "3,7"}


@pytest.mark.parametrize(
    ("physical", "wanted", "timing", "own"),
    [
        (PAIRED, None, [7, 6, 5], {0, 4}),
        (PAIRED, 1, [7], {0, 1, 2, 4, 5, 6}),
        (PAIRED, 8, [7, 6, 5, 4], {7}),
        ({0: "0-1", 1: "0-1"}, None, [1], {1}),
        ({0: "0", 1: "1"}, None, [1], {0}),
        ({3: "3"}, 2, [3], {3}),
    ],
)
def test_no_two_threads_of_one_core_are_used(physical, wanted, timing, own):
    assert timing_cores(physical, wanted) == timing
    assert judges_cores(physical, timing, timing[0]) == own


@pytest.mark.parametrize(
    ("after", "said"),
    [
        (Load(10, 0.5, 0.1, 0, 0), []),
        (Load(10, 9.0, 0.0, 0, 0), ["busy"]),
        (Load(10, 0.0, 2.0, 0, 0), ["hypervisor"]),
        (Load(10, 0.0, 0.0, 3, 1), ["quota", "heat"]),
    ],
)
def test_a_busy_or_throttled_machine_is_reported(after, said):
    warnings = list(map("; ".join, disturbances(Load(0, 0, 0, 0, 0), after)))
    assert all(word in warning for word, warning in zip(said, warnings, strict=True))


def test_our_own_workers_do_not_make_their_machine_busy():
    each = Load(
        10, others_seconds=9.5, stolen_seconds=0, quota_stops=0, heat_stops=0, our_seconds=9
    )
    assert disturbances(Load(0, 0, 0, 0, 0), joint_load([each, each])) == []
