"""That `judge_contest` really uses what its parts offer: keys, resuming, and the timing core."""

import json
import os

import pytest

from judge.building import build
from judge.contest.load import load_contest
from judge.judging import contest as story
from judge.judging.contest import Options, judge_contest
from judge.judging.progress import Progress
from judge.judging.timing.cores import physical_cores, timing_cores
from judge.store.database import open_store
from judge.submissions.log import Log
from tests.harness import LONGER, SHORTEST, c_entry, write
from tests.in_process import typed


class Watcher(Progress):
    """Calls `when_timing` after each timed run."""

    def __init__(self, when_timing):
        self.when_timing, self.stage = when_timing, ""

    def begin(self, stage, steps):
        self.stage = stage

    def advance(self):
        if self.stage == "Timing":
            self.when_timing()


@pytest.fixture
def judged(arena, host):
    arena.enter({"right.sh": SHORTEST + "exit 3"})

    def judge(when_timing=lambda: None, **options):
        contest = load_contest(arena.folder / "puzzles", part="secret")
        found = list(Log(arena.folder / "entries", contest.rules).read().values())
        with open_store(arena.folder / ".judge") as store:
            progress = Watcher(when_timing)
            return judge_contest(contest, found, [], host, store, Options(**options), progress)

    return judge


@pytest.mark.parametrize(
    ("settings", "verdict"), [("require_exit_zero: true", "RTE"), ("require_optimal: true", "WA")]
)
def test_a_setting_that_decides_a_verdict_is_in_its_key(arena, judged, settings, verdict):
    arena.enter({"right.sh": LONGER + "exit 3"})
    assert judged(rounds=0).standings[0].entry.valid
    arena.configure(settings)
    assert judged(rounds=0).standings[0].entry.outcomes[0].verdict == verdict


def test_so_is_the_checker(arena, judged):
    for path in arena.folder.glob("puzzles/**/*.yaml"):
        path.write_text(f"args: {path.stem}")
    arena.configure("game: custom\nchecker: check.sh")
    for status, valid in ((42, True), (43, False)):
        write(arena.folder, {"puzzles/check.sh": f"exit {status}"})
        assert judged(rounds=0).standings[0].entry.valid == valid


def test_so_is_the_judges_own_code(judged, monkeypatch):
    assert [judged(rounds=0).work.checks for _ in range(2)] == [2, 0]
    monkeypatch.setattr(build, "code_digest", lambda: "of a later judge")
    work = judged(rounds=0).work
    assert (work.builds, work.checks) == (1, 2)


def interrupt(judged):
    """After two rounds."""
    runs = iter(range(4))

    def count():
        if next(runs, None) is None:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        judged(count, rounds=4, timing_cores=1)


def test_an_interrupted_run_goes_on_from_its_rounds(judged):
    interrupt(judged)
    work = judged(rounds=4, timing_cores=1).work
    assert (work.rounds_reused, work.rounds) == (2, 2)


@pytest.mark.parametrize("change", ["entry", "limit", "margin", "rounds", "boot", "rejudge"])
def test_but_not_after_a_change_of(arena, judged, monkeypatch, change):
    interrupt(judged)
    options = {"rounds": 4, "timing_cores": 1}
    match change:
        case "entry":
            arena.enter({"right.sh": SHORTEST})
        case "limit":
            arena.configure("limits: {memory_mb: 100}")
        case "margin":
            arena.configure("timing: {margin: 0.5}")
        case "rounds":
            options["rounds"] = 3
        case "boot":
            monkeypatch.setattr(story, "this_boot", lambda: "a later one")
        case "rejudge":
            options["rejudge"] = frozenset({"right"})
    assert judged(**options).work.rounds_reused == 0


def two_cores(host):
    if len(cores := timing_cores(physical_cores(host.cores), 2)) < 2:
        pytest.skip("there is only one physical core")
    return cores


def test_rounds_run_side_by_side_each_on_the_core_that_is_recorded(arena, host):
    cores = two_cores(host)
    # It takes five times as long on the first of them.
    spend = f"int sched_getcpu(void); burn(sched_getcpu() == {cores[0]} ? 0.02 : 0.004);"
    arena.enter({"tells-its-core.c": c_entry(spend)})
    timed_on = arena.run("--rounds", "6", "--timing-cores", "2")["timed_on"]
    assert {(each["machine"], each["core"]) for each in timed_on} == {(0, core) for core in cores}

    typed(arena.folder, "publish", "site", "--reveal")
    evidence = json.loads((arena.folder / "site/evidence.json").read_text())
    for place, samples in zip(evidence["places"], evidence["rounds"], strict=True):
        assert {us > 15_000 for us in samples["tells-its-core"]} == {place["core"] == cores[0]}


def test_sleeping_buys_no_tie_and_an_audit_knows_it(arena):
    arena.configure("timing: {budget_seconds: 0}")
    arena.enter({"awake.c": c_entry("burn(0.05);"), "sleeps.c": c_entry("burn(0.053); sleep(1);")})
    assert [(entry["rank"], entry["rounds"]) for entry in arena.run()["entries"]] == [
        (1, 5),
        (2, 1),
    ]
    typed(arena.folder, "publish", "site", "--reveal")
    assert "Audit passed" in typed(arena.folder, "audit", "site").stdout
    published = json.loads((arena.folder / "site/leaderboard.json").read_text())
    assert [entry["rank"] for entry in published["entries"]] == [1, 2]


def test_the_judge_keeps_off_the_timing_core_and_then_comes_back(judged, host):
    two_cores(host)
    seen = []
    judged(lambda: seen.append(os.sched_getaffinity(0)), rounds=1, timing_cores=1)
    assert len(seen) == 2
    assert not any(host.cores[-1] in cores for cores in seen)
    assert os.sched_getaffinity(0) == set(host.cores)
