"""A worker whose results are scripted."""

from types import SimpleNamespace

from judge.contest.settings import RunLimits
from judge.judging.workers.jobs import RunResult
from judge.results import Outcome, Verdict

RIGHT = Outcome(verdict=Verdict.ACCEPTED, score=3, cpu_seconds=0.001)
SLOW = Outcome(verdict=Verdict.CPU_LIMIT)
STALL = Outcome(verdict=Verdict.WALL_LIMIT, doubt="stall")
FAULT = Outcome(verdict=Verdict.JUDGE_ERROR)


def jobs_of(name, count=3):
    limits = RunLimits().sandbox()
    build = SimpleNamespace(key=name)
    return [SimpleNamespace(key=f"{name}{n}", build=build, limits=limits) for n in range(count)]


class Scripted:
    """Gives each job the outcomes listed for it, and after those its entry's `usual` one."""

    def __init__(self, folder=None, usual=(), **scripts):
        self.folder, self.usual, self.scripts = folder, dict(usual), scripts
        self.log, self.copies = [], []
        self.now = 0.0  # a clock that only its runs move
        self.sandbox = SimpleNamespace(cancel=lambda: None)

    def stage(self, build, old=None):
        self.copies.append(old or self.folder / f"{build.key}-{len(self.copies)}")
        self.copies[-1].mkdir(exist_ok=bool(old))
        return self.copies[-1]

    def run(self, job, copy=None, checked=None):
        self.log.append((job.key, copy))
        script = self.scripts.get(job.key)
        outcome = script.pop(0) if script else self.usual.get(job.build.key, RIGHT)
        if outcome is KeyboardInterrupt:
            raise outcome
        self.now += outcome.wall_seconds or outcome.cpu_seconds or 0
        return RunResult(outcome)
