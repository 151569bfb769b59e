"""The checking pass, against a worker whose results are scripted."""

from types import SimpleNamespace

import pytest

from judge.judging.checking.checking_pass import CheckingPass, Stops
from judge.judging.progress import Progress
from judge.store.database import open_store
from tests.judging.scripted import FAULT, SLOW, STALL, Scripted, jobs_of


@pytest.fixture
def store():
    with open_store(None) as opened:
        yield opened


def checked(store, jobs, crowded, alone, redo=(), stops=None):
    executor = SimpleNamespace(
        run=lambda jobs, is_wanted: ((job, crowded.run(job)) for job in jobs if is_wanted(job))
    )
    checking = CheckingPass(SimpleNamespace(state=store, run_one=alone.run), Progress())
    checking.redo.update(redo)
    checking.check(jobs, executor, stops or Stops())
    return [checking.outcomes[job.key].verdict for job in jobs if job.key in checking.outcomes]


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


def stopping(jobs):
    stops = Stops()
    stops.add([[job] for job in jobs], lambda failures: range(min(failures, default=9) + 1, 9))
    return stops


def test_what_follows_a_failure_is_not_run_now_or_next_time(store):
    jobs = jobs_of("a")
    for ran in (["a0", "a1"], []):
        crowded, alone = Scripted(a1=[SLOW]), Scripted(a1=[SLOW])
        assert checked(store, jobs, crowded, alone, stops=stopping(jobs)) == ["AC", "TLE"]
        assert [key for key, _ in crowded.log] == ran


def test_what_follows_a_timeout_is_run_after_all_if_that_is_overturned(store):
    jobs = jobs_of("a")
    assert checked(store, jobs, Scripted(a0=[SLOW]), Scripted(), stops=stopping(jobs)) == ["AC"] * 3
