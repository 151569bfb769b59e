"""Keeping a worker running: a new one for each edition, and none while `judge run` is at work."""

import contextlib
import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from typing import IO

from judge.files.blob import pickled_for_this_machine
from judge.judging.progress import Progress
from judge.server.editions import Editions
from judge.server.worker.assignment import Assignment, Setup
from judge.store.right_of_way import is_run_under_way

_LOOK_SECONDS = 0.1
_STOP_SECONDS = 10
_LONGEST_REST_SECONDS = 15  # after a worker has said why it cannot go on


class Supervisor:
    def __init__(self, setup: Setup, editions: Editions, progress: Progress) -> None:
        self._setup, self._editions, self._progress = setup, editions, progress
        self._news = threading.Event()
        self._has_work = self._is_stopped = self._must_renew = False
        self.is_paused = False
        self.renewals = 0

    def wake(self) -> None:
        """There is new work, or a new edition."""
        self._has_work = True
        self._news.set()

    def renew(self) -> None:
        """A new worker looks for the tools again, and tries all that is in doubt."""
        self._must_renew = True
        self.renewals += 1
        self._news.set()

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        thread = threading.Thread(target=self._supervise)
        thread.start()
        try:
            yield
        finally:
            self._is_stopped = True
            self._news.set()
            thread.join()

    def _supervise(self) -> None:
        failures, resting_until = 0, 0.0
        while not self._is_stopped:
            self.is_paused = is_run_under_way(self._setup.results)
            if self.is_paused or (time.monotonic() < resting_until and not self._must_renew):
                self._nap()
                continue
            try:
                status = self._one_worker()
            except OSError as error:
                self._progress.note(f"the worker cannot be started: {error}")
                status = 1
            if status < 0:
                self._progress.note(f"the worker was killed by signal {-status}; another goes on")
            failures = failures + 1 if status > 0 else 0
            rest = min(2**failures - 1, _LONGEST_REST_SECONDS) if failures else _LOOK_SECONDS
            resting_until = time.monotonic() + rest * bool(status)

    def _one_worker(self) -> int:
        """Returns its exit status."""
        edition, self._must_renew = self._editions.latest, False
        with subprocess.Popen(
            [sys.executable, "-P", "-m", "judge.server.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            start_new_session=True,  # Ctrl-C is for the server, which then stops the worker
        ) as worker:
            assert worker.stdin is not None
            reader = threading.Thread(target=self._pass_on, args=[worker.stdout])
            reader.start()
            with contextlib.suppress(BrokenPipeError), worker.stdin as orders:
                unsent = memoryview(pickled_for_this_machine(Assignment(self._setup, edition)))
                while unsent:
                    unsent = unsent[orders.write(unsent) :]
                os.set_blocking(orders.fileno(), False)  # a worker that hangs must not hang us
                while worker.poll() is None and self._still_serves(edition.for_judging):
                    if self._has_work:
                        self._has_work = False
                        orders.write(b"!")
                    self._nap()
            try:
                worker.wait(_STOP_SECONDS)
            except subprocess.TimeoutExpired:
                worker.kill()
            reader.join()
        return worker.returncode

    def _still_serves(self, for_judging: str) -> bool:
        is_outdated = self._must_renew or self._editions.latest.for_judging != for_judging
        return not (self._is_stopped or is_outdated or is_run_under_way(self._setup.results))

    def _nap(self) -> None:
        if self._news.wait(_LOOK_SECONDS):
            self._news.clear()

    def _pass_on(self, notes: IO[bytes]) -> None:
        for line in notes:
            self._progress.note(line.decode(errors="replace").rstrip("\n"))
