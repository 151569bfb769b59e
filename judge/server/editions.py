"""The contest as its files now stand. While they have a fault, the last good edition holds."""

import contextlib
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from judge.building.toolchains import Toolchains
from judge.contest.folder import SETTINGS_FILE
from judge.contest.load import verify_contest
from judge.contest.model import Contest
from judge.contest.seal import read_seal
from judge.contest.settings import Settings
from judge.errors import Fault, InputError, JudgeError
from judge.files.stamps import stamp_of
from judge.files.tree import Digest, digest_of
from judge.judging.judgements import JudgementKeys
from judge.judging.progress import Progress
from judge.judging.workers.checker import OutputChecker
from judge.organising.privacy import secret_folders
from judge.organising.verifying.time_limits import settle_time_limits
from judge.results import Part
from judge.sandbox.host import open_host
from judge.submissions.log import Submission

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
    def keys(self) -> dict[Part, JudgementKeys]:
        return {each.part: JudgementKeys(each) for each in (self.samples, self.live)}

    def parts_for(self, submission: Submission) -> list[Contest]:
        """Those that it is judged on, in that order."""
        is_alone = submission.is_trial or self.live.part == "sample"
        return [self.samples] if is_alone else [self.samples, self.live]

    @cached_property
    def for_judging(self) -> Digest:
        """A worker serves for as long as this stays the same.

        It reads test data only when a run needs it, so even a file that was only moved counts.
        """
        files = [str(stamp_of(each)) for each in _data_of(self.samples, self.live)]
        return digest_of({part: each.terms for part, each in self.keys.items()}, files)

    @cached_property
    def settings_files(self) -> list[Path]:
        folders = dict.fromkeys((self.secret.folder, *(p.folder for p in self.secret.problems)))
        return [each / SETTINGS_FILE for each in folders]

    @cached_property
    def places(self) -> list[Path]:
        """The contest's folder, and what its links and paths lead to outside that."""
        contest = self.secret
        places, real = [contest.folder], {contest.folder.resolve()}
        folders = [each.folder.resolve() for each in contest.problems]
        folders += (each.package.files.path.resolve() for each in contest.packages)
        for path in (*folders, *_data_of(contest, self.samples, self.live)):
            if real.isdisjoint((path, *path.parents)):
                places.append(path)
                real.add(path)
        return places


def load_edition(
    puzzles: Path | None, level: str, progress: Progress, last: Edition | None
) -> Edition:
    """Raises JudgeError."""
    secret, samples, provisional = verify_contest(puzzles)
    if secret.rules.policy.site:
        problem = "entries.from says that the entries are a course site's download"
        raise InputError(Fault(secret.settings_path, None, problem, "remove it to take uploads"))
    hidden = secret_folders(secret)
    secret = settle_time_limits(
        secret, read_seal(secret), lambda: open_host(level, hidden=hidden), progress
    )
    seconds = {p.id: p.settings.limits.cpu_seconds for p in secret.packages}
    samples = samples.with_time_limits(seconds)
    parts = {"secret": secret, "sample": samples, "provisional": provisional}
    usual = "provisional" if provisional.puzzles else "sample"
    is_judged_in_full = secret.is_of_packages or secret.format.counts_tries
    part = secret.settings.serve.live or ("secret" if is_judged_in_full else usual)
    if secret.settings.serve.live and not parts[part].puzzles:
        problem = f"serve.live is '{part}', but there are no {part} puzzles"
        raise InputError(Fault(secret.settings_path, None, problem, "add some, or remove it"))
    tried = [each.checkers for each in last.secret.problems] if last else []
    if untried := [
        each for each in secret.problems if each.checkers and each.checkers not in tried
    ]:
        with open_host(level, hidden=hidden) as host, host.sandbox() as sandbox:
            for each in untried:
                OutputChecker(each, Toolchains()).prepare(sandbox)
    return Edition(secret, samples, parts[part])


class Editions:
    def __init__(
        self, load: Callable[[Edition | None], Edition], log: Callable[[str], None]
    ) -> None:
        """`load` is given the last good edition. Raises JudgeError if there is no first one."""
        self._load, self._log = load, log
        self.latest = load(None)
        self.fault = ""  # why the files as they stand are not in force
        self._all_files: object = self._stamp_all()
        self._settings_files = self._stamp_settings()
        self._written = self._with_text()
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
            stamp = self._stamp_all()
            pause = max(_LOOK_SECONDS, (time.thread_time() - began) / _MOST_SHARE)
            if stamp != self._all_files or self._settings_files != self._stamp_settings():
                self._reload()
                on_change()

    def _reload(self) -> None:
        before = None
        while before != (before := (self._stamp_all(), self._stamp_settings())):
            time.sleep(_SETTLE_SECONDS)
        try:
            self._refuse_losses()
            edition = self._load(self.latest)
            self._refuse_losses()
            self.latest, self.fault = edition, ""
            self._written = self._with_text()
        except (JudgeError, OSError) as error:
            self.fault = str(error)
        except Exception as error:  # the next edit must still be seen
            traceback.print_exc()
            self.fault = f"the judge failed: {error!r}"
        if self.fault:
            self._log(f"the last good settings stay in force, since\n{self.fault}")
        with self._news:
            self._all_files, self._settings_files = before
            self._news.notify_all()

    def _stamp_all(self) -> object:
        return [stamp_of(each) for each in self.latest.places]

    def _stamp_settings(self) -> object:
        return [stamp_of(each) for each in self.latest.settings_files]

    def _with_text(self) -> set[Path]:
        return {
            each for each in self.latest.settings_files if each.is_file() and each.stat().st_size
        }

    def _refuse_losses(self) -> None:
        """An editor or a sync takes a file away for a moment. The deadline must not go with it."""
        for path in (each for each in self._written - self._with_text() if each.parent.is_dir()):
            remedy = "put it back, or start the server again to do without it"
            raise InputError(Fault(path, None, "is missing or empty", remedy))


def _data_of(*parts: Contest) -> list[Path]:
    """The real paths of the puzzles' files, or of the folders and zips that hold them."""
    paths: set[Path] = set()
    for problem in (each for part in parts for each in part.problems):
        if problem.package:
            top = problem.package.files.path.resolve()
            paths.add(top / "data" if top.is_dir() else top)
        else:
            paths |= {Path(f) for p in problem.puzzles for f in p.visible_files | p.secret_files}
    return sorted(paths)
