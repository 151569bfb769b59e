"""The worker process. It judges one edition of the contest, and ends when its input does.

Its standard input has the assignment and then each job, pickled. Each line of its standard output
is a `Report`.
"""

import contextlib
import os
import pickle
import signal
import sys
import threading
import time
import traceback
from dataclasses import dataclass, replace
from pathlib import Path
from queue import SimpleQueue
from typing import Literal

import msgspec

from judge.contest.model import Contest, Problem
from judge.errors import HostError, JudgeError
from judge.files.printable import printable
from judge.files.tree import Digest
from judge.judging.progress import Progress
from judge.judging.session import Attempt, Checked, Session, open_session
from judge.judging.workers.pool import Turn
from judge.organising.privacy import secret_folders
from judge.results import Outcome, Verdict
from judge.sandbox.base import Cancelled
from judge.sandbox.host import open_host
from judge.server.editions import Edition
from judge.server.queue import Job
from judge.store.cache import Judgement
from judge.store.database import open_store
from judge.store.locks import as_the_worker

_KEEP_SECONDS = 0.5  # for which a job keeps its core; most are done by then
_MOST_DEATHS = 5  # after which a job is taken to be their cause
_GRACE_SECONDS = 8  # to clean up


@dataclass(frozen=True, kw_only=True)
class Setup:
    """The options of `judge serve` that judging needs."""

    entries: Path
    results: Path
    level: str
    cluster: str | None = None


@dataclass(frozen=True)
class Assignment:
    setup: Setup
    edition: Edition
    builds_in_use: list[Digest] | None  # if so, the others are to be forgotten


class Report(msgspec.Struct, frozen=True):
    kind: Literal["ready", "judged", "done", "note"]  # a job is judged on one part after another
    text: str = ""  # a submission's id, or a note for the organiser


class _Reports(Progress):
    def __init__(self) -> None:
        self._lock = threading.Lock()

    def note(self, text: str) -> None:
        self.send(Report("note", printable(text)))

    def send(self, report: Report) -> None:
        with self._lock, contextlib.suppress(OSError):  # the server has gone
            os.write(1, msgspec.json.encode(report) + b"\n")


class _Worker:
    """Each job has a thread, and the pool decides which of them has a core."""

    def __init__(self, assignment: Assignment, reports: _Reports) -> None:
        self._assignment, self._reports = assignment, reports
        self._jobs = SimpleQueue[Job | BaseException]()
        self._is_stopped = False

    def listen(self) -> None:
        with contextlib.suppress(EOFError, pickle.UnpicklingError):
            while True:
                self._jobs.put(pickle.load(sys.stdin.buffer))
        self.stop()
        time.sleep(_GRACE_SECONDS)
        os._exit(1)

    def stop(self, *_: object) -> None:
        self._is_stopped = True
        self._jobs.put(Cancelled())

    def work(self) -> None:
        """Raises Cancelled once it is stopped."""
        setup, edition = self._assignment.setup, self._assignment.edition
        hidden = {*secret_folders(edition.secret), setup.entries.resolve(), setup.results.resolve()}
        with contextlib.ExitStack() as stack:
            if not stack.enter_context(as_the_worker(setup.results, lambda: self._is_stopped)):
                return
            cache = stack.enter_context(open_store(setup.results, is_shared=True)).cache
            if (in_use := self._assignment.builds_in_use) is not None:
                cache.forget_old_builds(in_use, runs_kept=0)
            host = stack.enter_context(open_host(setup.level, hidden=hidden))
            session = stack.enter_context(
                open_session(_problems(edition), host, cache, self._reports, cluster=setup.cluster)
            )
            stack.callback(session.pool.cancel)
            for caches in session.pool.state.compiler_caches:
                caches.puts_off = True
            _warm_up(session, edition.secret.problems[0])
            self._reports.send(Report("ready"))
            while isinstance(job := self._jobs.get(), Job) and not self._is_stopped:
                threading.Thread(target=self._do, args=[job, session], daemon=True).start()
            raise job if isinstance(job, BaseException) else Cancelled

    def _do(self, job: Job, session: Session) -> None:
        edition, submission = self._assignment.edition, job.submission
        turn = Turn(keep_seconds=0 if session.cluster else _KEEP_SECONDS, can_wait=job.can_wait)
        try:
            for part in edition.parts_for(submission):
                judged = _judged(job, part, session, turn)
                if session.pool.is_closed:  # a failure may be that of the stopping
                    return
                if submission.entry.sent() == submission.sent:  # or a scan will find the new one
                    keys = edition.keys[part.part]
                    own = {keys.of(submission, id_): each for id_, each in judged.items()}
                    session.pool.state.cache.put_judgements(own)
                    self._reports.send(Report("judged", submission.id))
            self._reports.send(Report("done", submission.id))
            session.pool.give_back(turn)
            _make_caches(session)
        except BaseException as error:
            self._jobs.put(error)
        finally:
            session.pool.give_back(turn)


def _judged(job: Job, contest: Contest, session: Session, turn: Turn) -> dict[str, Judgement]:
    """By problem. Whatever goes wrong with one job, the others are done, and it is not blamed."""
    submission = job.submission
    own = (each for each in contest.problems if submission.may_answer(each.id))
    problems = [each for each in own if job.is_whole or each.id in job.anew]
    try:
        if job.deaths >= _MOST_DEATHS:
            problem = f"the worker died {job.deaths} times while it judged this"
            raise HostError(problem, "see whether the machine runs out of memory")
        checked: dict[Attempt, Checked] = {}
        for is_anew in {each.id in job.anew for each in problems}:
            attempts = [(submission, e.id) for e in problems if (e.id in job.anew) == is_anew]
            checking = session.checking(contest, Progress(), turn)
            checked |= checking.judge(attempts, attempts * is_anew)
        return {id_: each.judgement for (_, id_), each in checked.items()}
    except Cancelled:
        raise
    except (JudgeError, OSError) as error:
        reason = str(error)
    except Exception as error:
        if not session.pool.is_closed:
            traceback.print_exc()
        reason = f"the judge failed: {error!r}"
    outcome = Outcome(verdict=Verdict.JUDGE_ERROR, reason=printable(reason))
    return {each.id: Judgement(outcomes=(outcome,) * len(each.puzzles)) for each in problems}


def _problems(edition: Edition) -> list[Problem]:
    """Each with its samples and its live puzzles together."""
    pairs = zip(edition.samples.problems, edition.live.problems, strict=True)
    both = (
        replace(one, puzzles=tuple({p.digest: p for p in one.puzzles + other.puzzles}.values()))
        for one, other in pairs
    )
    return [each for each in both if each.puzzles]


def _warm_up(session: Session, problem: Problem) -> None:
    """The first language, so that the first upload need not wait for it."""
    support = problem.support.digest if problem.support else None
    with session.pool.worker() as worker, contextlib.suppress(JudgeError):
        if toolchains := worker.state.toolchains.get(support):
            toolchains.get(next(iter(problem.rules.languages.values())), worker.sandbox)


def _make_caches(session: Session) -> None:
    """Those that an upload could have used. As with any long build, others share the core."""
    for caches in session.pool.state.compiler_caches:
        if caches.is_behind:
            with session.pool.worker(Turn(is_building=True)) as worker:
                caches.catch_up(worker.sandbox)


def main() -> None:
    reports = _Reports()
    try:
        worker = _Worker(pickle.load(sys.stdin.buffer), reports)
        signal.signal(signal.SIGTERM, worker.stop)
        threading.Thread(target=worker.listen, daemon=True).start()
        worker.work()
    except (Cancelled, EOFError, pickle.UnpicklingError):  # the last two if the server was killed
        pass
    except (JudgeError, OSError) as error:
        reports.note(f"nothing can be judged: {error}")
        os._exit(1)
    os._exit(0)  # Python would wait for the thread that holds standard input


if __name__ == "__main__":
    main()
