"""The checking pass and the timing rounds, against a worker whose results are scripted."""

import random
from collections import Counter
from types import SimpleNamespace

import pytest
from msgspec.structs import replace

from judge.contest.settings import RunLimits
from judge.judging.checking.checking_pass import CheckingPass
from judge.judging.machine import describe_machine
from judge.judging.progress import Progress
from judge.judging.timing.load import Load, disturbances
from judge.judging.timing.rivals import Rivals
from judge.judging.timing.rounds import RoundTimer, time_entries
from judge.judging.timing.schedule import Schedule
from judge.judging.workers.jobs import RunResult
from judge.results import EntryReport, Outcome, PuzzleInfo, Verdict
from judge.store.database import open_store
from tests.judging.simulation import method

RIGHT = Outcome(verdict=Verdict.ACCEPTED, score=3, cpu_seconds=0.001)
SLOW = Outcome(verdict=Verdict.CPU_LIMIT)
STALL = Outcome(verdict=Verdict.WALL_LIMIT, doubt="stall")
FAULT = Outcome(verdict=Verdict.JUDGE_ERROR)


def jobs_of(name, count=3):
    limits = RunLimits().sandbox()
    build = SimpleNamespace(key=name)
    return [SimpleNamespace(key=f"{name}{n}", build=build, limits=limits) for n in range(count)]


class Scripted:
    """Gives each job the outcomes listed for it, and after those the right answer."""

    def __init__(self, folder=None, **scripts):
        self.folder, self.scripts = folder, scripts
        self.log, self.copies = [], []

    def stage(self, build):
        self.copies.append(self.folder / f"{build.key}-{len(self.copies)}")
        self.copies[-1].mkdir()
        return self.copies[-1]

    def run(self, job, copy=None, checked=None):
        self.log.append((job.key, copy))
        script = self.scripts.get(job.key)
        outcome = script.pop(0) if script else RIGHT
        if outcome is KeyboardInterrupt:
            raise outcome
        return RunResult(outcome)


@pytest.fixture
def store():
    with open_store(None) as opened:
        yield opened


def checked(store, jobs, crowded, alone, redo=()):
    executor = SimpleNamespace(run=lambda jobs: ((job, crowded.run(job)) for job in jobs))
    alone.state = store
    checking = CheckingPass(alone, Progress())
    checking.check(jobs, executor, redo)
    return [checking.outcomes[job.key].verdict for job in jobs]


def test_a_timeout_or_a_fault_is_tried_again_alone_before_it_counts(store):
    alone = Scripted()
    assert checked(store, jobs_of("a"), Scripted(a0=[SLOW], a2=[FAULT]), alone) == ["AC"] * 3
    assert [key for key, _ in alone.log] == ["a0", "a2"]


def test_a_program_that_times_out_alone_is_not_tried_on_every_puzzle_again(store):
    crowded, alone = Scripted(a0=[SLOW], a1=[SLOW], a2=[SLOW]), Scripted(a0=[SLOW])
    assert checked(store, jobs_of("a"), crowded, alone) == ["TLE"] * 3
    assert len(alone.log) == 1


def test_a_timeout_on_a_stalled_machine_is_always_tried_again_and_never_stored(store):
    crowded, alone = Scripted(a0=[SLOW], a1=[STALL], a2=[STALL]), Scripted(a0=[SLOW], a1=[STALL])
    assert checked(store, jobs_of("a"), crowded, alone) == ["TLE", "WTL", "AC"]
    assert store.cache.outcomes(["a0", "a1", "a2"]).keys() == {"a0", "a2"}


def test_timeouts_that_were_found_outlast_an_interruption_and_are_still_confirmed(store):
    jobs = [*jobs_of("a"), *jobs_of("b")]
    crowded = Scripted(**{job.key: [SLOW] for job in jobs})
    with pytest.raises(KeyboardInterrupt):
        checked(store, jobs, crowded, Scripted(a0=[SLOW], b0=[KeyboardInterrupt]))
    crowded, alone = Scripted(), Scripted(b1=[SLOW])
    assert checked(store, jobs, crowded, alone) == ["TLE"] * 3 + ["AC", "TLE", "TLE"]
    assert (crowded.log, [key for key, _ in alone.log]) == ([], ["b0", "b1"])


def test_a_verdict_that_is_redone_never_comes_back(store):
    checked(store, jobs_of("a", 1), Scripted(a0=[SLOW]), Scripted(a0=[SLOW]))
    faulty = Scripted(a0=[FAULT]), Scripted(a0=[FAULT])
    assert checked(store, jobs_of("a", 1), *faulty, redo={"a"}) == ["JE"]
    assert checked(store, jobs_of("a", 1), Scripted(), Scripted()) == ["AC"]


def test_a_fault_of_the_host_is_never_stored(store):
    assert checked(store, jobs_of("a", 1), Scripted(a0=[FAULT]), Scripted(a0=[FAULT])) == ["JE"]
    assert store.cache.outcomes(["a0"]) == {}


def timer_on(worker, store, names="ab"):
    jobs = {name: dict(enumerate(jobs_of(name))) for name in names}
    outcomes = {name: [RIGHT] * 3 for name in names}
    worker.state = store
    rivals = Rivals(
        reports=lambda: [EntryReport(name=n, outcomes=tuple(outcomes[n])) for n in names],
        puzzles=[PuzzleInfo(id=str(n), title="", par=None) for n in range(3)],
        method=method(),
        rulings=(),
        time_all=False,
    )
    return RoundTimer(jobs, outcomes, rivals, worker, Progress())


def timed(worker, store, rounds=5):
    timer = timer_on(worker, store)
    session = store.history.begin("same", describe_machine(), resume=True)
    schedule = Schedule(method(sequential=False), rounds, 200)
    return time_entries(timer, schedule, 30, session, Progress())[0], timer


def test_a_warm_up_and_five_rounds_are_interleaved_puzzle_by_puzzle(store, tmp_path):
    worker = Scripted(tmp_path)
    times, _ = timed(worker, store)
    keys = [key for key, _ in worker.log]
    assert (times.count("a"), set(Counter(keys).values())) == (5, {6})
    assert all(one[1] == other[1] for one, other in zip(keys[::2], keys[1::2], strict=True))


def test_each_round_runs_a_new_copy_and_old_ones_are_removed(store, tmp_path):
    worker = Scripted(tmp_path)
    timed(worker, store)
    assert len({copy for key, copy in worker.log if key == "a0"}) == 6
    assert len(list(tmp_path.iterdir())) == 2


def test_the_order_of_runs_follows_from_the_seed(store, tmp_path):
    worker = Scripted(tmp_path)
    timer = timer_on(worker, store, "abcdef")

    def order(seed):
        worker.log.clear()
        timer.round(list("abcdef"), seed)
        return [key for key, _ in worker.log]

    assert order("one") == order("one") != order("other")


def test_a_wrong_answer_in_a_timed_round_ends_that_entry_and_is_stored(store, tmp_path):
    wrong = Outcome(verdict=Verdict.WRONG_ANSWER)
    times, timer = timed(Scripted(tmp_path, a1=[RIGHT, RIGHT, wrong]), store)
    assert (timer.scores, times.count("b")) == ({"b": 9}, 5)
    assert store.cache.outcomes(["a1"])["a1"].verdict == "WA"


def test_a_timed_answer_that_scores_worse_is_noted_and_changes_no_score(store, tmp_path):
    worse, better = (replace(RIGHT, score=score) for score in (4, 2))
    _, timer = timed(Scripted(tmp_path, a1=[RIGHT, worse], b0=[worse, better]), store, rounds=2)
    assert timer.scores == {"a": 9, "b": 9}
    assert store.cache.outcomes(["a1", "b0"]) == {}
    resumed = store.history.begin("same", describe_machine(), resume=True)
    assert resumed.worse == {"a"}  # b's was in the warm-up, which is not timed


def extra_rounds(worker, store):
    """Who runs the first round beyond the five that all do."""
    session = store.history.begin("same", describe_machine(), resume=False)
    timer, schedule = timer_on(worker, store, "abc"), Schedule(method(margin=0), 5, 6)
    return set(time_entries(timer, schedule, 30, session, Progress())[0].rounds[5])


def jittery(name, **changes):
    dice = random.Random(name)
    return [replace(RIGHT, cpu_seconds=dice.uniform(9e-4, 11e-4), **changes) for _ in range(9)]


@pytest.mark.parametrize(
    ("changes", "first"), [({}, "abc"), ({"wall_seconds": 1}, "ab"), ({"score": 4}, "ab")]
)
def test_an_entry_that_sleeps_or_scores_worse_holds_up_no_rivals(store, tmp_path, changes, first):
    worker = Scripted(tmp_path, a0=jittery("a"), b0=jittery("b"), c0=jittery("c", **changes))
    assert extra_rounds(worker, store) == set(first)


def test_one_timeout_in_a_timed_round_is_forgiven(store, tmp_path):
    times, timer = timed(Scripted(tmp_path, a1=[RIGHT, SLOW]), store)
    assert timer.scores == {"a": 9, "b": 9}
    assert times.seconds("a") == pytest.approx(0.003)


def test_timing_goes_on_from_the_stored_rounds(store, tmp_path):
    worker = Scripted(tmp_path)
    timed(worker, store, rounds=3)
    worker.log.clear()
    times, _ = timed(worker, store, rounds=5)
    assert (times.count("a"), len(worker.log)) == (5, (1 + 2) * 6)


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
    warnings = disturbances(Load(0, 0, 0, 0, 0), after)
    assert all(word in warning for word, warning in zip(said, warnings, strict=True))
