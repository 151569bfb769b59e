"""The contest as its files now stand. While they have a fault, the last good edition holds."""

import contextlib
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from judge.contest.folder import SETTINGS_FILE
from judge.contest.load import verify_contest
from judge.contest.model import Contest
from judge.contest.package.time_limit import with_time_limits
from judge.contest.seal import read_seal
from judge.contest.settings import Settings
from judge.contest.values import deciding_values
from judge.errors import Fault, InputError, JudgeError
from judge.files.code import code_digest
from judge.files.stamps import stamp_of
from judge.files.tree import Digest, digest_of
from judge.judging.progress import Progress
from judge.organising.privacy import secret_folders
from judge.organising.verifying.time_limits import settle_time_limits
from judge.sandbox.host import open_host

_LOOK_SECONDS = 1
_MOST_SHARE = 0.02  # of the time, that looking through a large contest's files may take
_SETTLE_SECONDS = 0.1  # an editor empties a file before it writes it
_WAIT_SECONDS = 3  # of a request, for an edit to be loaded


@dataclass(frozen=True, eq=False)
class Edition:
    secret: Contest
    samples: Contest
    live: Contest  # the part that the live standings come from

    @property
    def settings(self) -> Settings:
        return self.secret.settings

    @cached_property
    def live_puzzles(self) -> Digest:
        return _digest_of_puzzles(self.live)

    @cached_property
    def terms(self) -> Digest:
        """All else that an entry's score depends on."""
        return digest_of(deciding_values(self.secret), code_digest())

    @cached_property
    def for_judging(self) -> Digest:
        """A worker serves for as long as this stays the same."""
        shown = self.settings.title, self.samples.problem_infos(), self.samples.puzzle_infos()
        puzzles = self.live_puzzles, _digest_of_puzzles(self.samples)
        return digest_of(self.terms, str(self.settings.deadline), puzzles, shown)


def load_edition(puzzles: Path | None, level: str, progress: Progress) -> Edition:
    """Raises JudgeError."""
    secret, samples, provisional = verify_contest(puzzles)
    if secret.rules.policy.site:
        problem = "entries.from says that the entries are a course site's download"
        raise InputError(Fault(secret.settings_path, None, problem, "remove it to take uploads"))
    hidden = secret_folders(secret)
    secret = settle_time_limits(
        secret, read_seal(secret), lambda: open_host(level, hidden=hidden), progress
    )
    seconds = {p.id: p.settings.limits.cpu_seconds for p in secret.problems if p.package}
    samples = with_time_limits(samples, seconds)
    parts = {"secret": secret, "sample": samples, "provisional": provisional}
    part = secret.settings.serve.live or ("provisional" if provisional.puzzles else "sample")
    if secret.settings.serve.live and not parts[part].puzzles:
        problem = f"serve.live is '{part}', but there are no {part} puzzles"
        raise InputError(Fault(secret.settings_path, None, problem, "add some, or remove it"))
    return Edition(secret, samples, parts[part])


class Editions:
    def __init__(self, load: Callable[[], Edition], log: Callable[[str], None]) -> None:
        """Raises JudgeError if there is no good edition to begin with."""
        self._load, self._log = load, log
        self.latest = load()
        self.fault = ""  # why the files as they stand are not in force
        self._all_files: object = stamp_of(self.latest.secret.folder)
        self._settings_files = self._stamp_settings()
        self._news = threading.Condition()
        self._is_stopped = False

    def current(self) -> Edition:
        """Unlike `latest`, it has an edit of contest.yaml that was made a moment ago."""
        if self._settings_files != self._stamp_settings():
            with self._news:
                self._news.notify_all()
                self._news.wait_for(
                    lambda: self._settings_files == self._stamp_settings(), _WAIT_SECONDS
                )
        return self.latest

    @contextlib.contextmanager
    def watched(self, on_change: Callable[[], None]) -> Iterator[None]:
        threading.Thread(target=self._watch, args=[on_change], daemon=True).start()
        try:
            yield
        finally:
            with self._news:
                self._is_stopped = True
                self._news.notify_all()

    def _watch(self, on_change: Callable[[], None]) -> None:
        pause: float = _LOOK_SECONDS
        while True:
            with self._news:
                self._news.wait_for(
                    lambda: self._is_stopped or self._settings_files != self._stamp_settings(),
                    pause,
                )
            if self._is_stopped:
                return
            began = time.thread_time()
            stamp = stamp_of(self.latest.secret.folder)
            pause = max(_LOOK_SECONDS, (time.thread_time() - began) / _MOST_SHARE)
            if stamp != self._all_files or self._settings_files != self._stamp_settings():
                self._reload()
                on_change()

    def _reload(self) -> None:
        folder, before = self.latest.secret.folder, None
        while before != (before := (stamp_of(folder), self._stamp_settings())):
            time.sleep(_SETTLE_SECONDS)
        try:
            self.latest, self.fault = self._load(), ""
        except (JudgeError, OSError) as error:
            self.fault = str(error)
            self._log(f"the last good settings stay in force, since\n{error}")
        with self._news:
            self._all_files, self._settings_files = before
            self._news.notify_all()

    def _stamp_settings(self) -> object:
        contest = self.latest.secret
        folders = dict.fromkeys((contest.folder, *(each.folder for each in contest.problems)))
        return [stamp_of(each / SETTINGS_FILE) for each in folders]


def _digest_of_puzzles(contest: Contest) -> Digest:
    return digest_of([(problem.id, each.digest) for problem, each in contest.puzzles_by_problem()])
