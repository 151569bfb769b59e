"""From an upload to a submission in the log."""

import contextlib
import shutil
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from judge.contest.model import Contest
from judge.entries.errors import BuildError, OverLimitError, SentFault
from judge.entries.members import Member, files_among, roomy_bounds, write_members
from judge.entries.policy import EntryPolicy
from judge.entries.sent import slimmed
from judge.entries.tidy import refuse_clashes
from judge.errors import HostError, InputError
from judge.organising.reply import EARLIER_COUNTS
from judge.server.accounts import Account, Accounts
from judge.server.protocol import RefusedError
from judge.server.queue import Queue
from judge.server.submissions import Submissions
from judge.submissions.admission import (
    NoSourceError,
    NotOpenError,
    entry_at,
    refuse_unless_open,
    submitted_files,
)
from judge.submissions.log import Submission

_MOST_QUEUED = 100  # of one entrant
_TRIAL_COOLDOWN_SECONDS = 5  # at most
_LOOSE_FILES = "sent files"  # no problem can have this name
_MOST_NAME_BYTES = 200


@dataclass(frozen=True, kw_only=True)
class Upload:
    account: Account
    files: Sequence[Member]
    problem: str | None
    is_trial: bool
    is_practice: bool = False
    received: datetime  # its last byte


class Intake:
    def __init__(
        self, folder: Path, submissions: Submissions, accounts: Accounts, queue: Queue
    ) -> None:
        self._submissions, self._accounts, self._queue = submissions, accounts, queue
        self._incoming, self._lock = folder / "incoming", threading.Lock()

    def take(self, upload: Upload, contest: Contest, *, is_revealed: bool) -> Submission:
        """Returns once it is safely on disk. Raises RefusedError, or the host's errors."""
        try:
            if upload.account.is_organiser and not upload.is_trial:
                raise RefusedError(403, "An organiser has no entry. Send it as a trial.")
            if not (upload.is_trial or upload.is_practice):
                settings = contest.settings.for_entrant(upload.account.name)
                refuse_unless_open(settings, upload.received, is_revealed=is_revealed)
            with self._lock:
                return self._file(upload, contest)
        except NotOpenError as error:
            raise RefusedError(403, f"{error} {EARLIER_COUNTS}") from None
        except NoSourceError as error:
            raise RefusedError(422, f"{error} {EARLIER_COUNTS}") from None
        except BuildError as error:
            reason = f"Nothing was filed: {error.reason}. {EARLIER_COUNTS}"
            raise RefusedError(413 if isinstance(error, OverLimitError) else 422, reason) from None
        except InputError as error:
            raise self._explained(error, contest) from None

    def _file(self, upload: Upload, contest: Contest) -> Submission:
        name, members = upload.account.name, _under_one_top(upload.files, contest.rules.policy)
        with self._on_disk(members[:1]) as path:  # what is on top tells what it is for
            found = entry_at(path, contest, upload.problem)
        self._refuse_haste(upload, found.problem, contest)
        rules = contest.problem(found.problem).rules if found.problem else contest.rules
        with self._on_disk(slimmed(members, rules.policy, rules.provided)) as path:
            sent = submitted_files(replace(found, path=path), contest)
        submission = self._submissions.add(
            name,
            sent,
            upload.received,
            found.problem,
            is_trial=upload.is_trial,
            is_practice=upload.is_practice,
            after=0 if upload.is_trial else self._accounts.last_number(name),
        )
        if not upload.is_trial:
            with contextlib.suppress(HostError):  # it is filed, and must be acknowledged
                self._accounts.note_number(name, submission.number)
        return submission

    @contextlib.contextmanager
    def _on_disk(self, members: Sequence[Member]) -> Iterator[Path]:
        shutil.rmtree(self._incoming, ignore_errors=True)
        try:
            write_members(members, self._incoming)
            yield next(self._incoming.iterdir())
        finally:
            shutil.rmtree(self._incoming, ignore_errors=True)

    def _refuse_haste(self, upload: Upload, problem: str | None, contest: Contest) -> None:
        """Each problem has a cooldown of its own, and so have trials."""
        cooldown, name = contest.settings.serve.cooldown_seconds, upload.account.name
        if upload.is_trial:
            cooldown = min(cooldown, _TRIAL_COOLDOWN_SECONDS)
        ages = [
            abs(upload.received - each.received).total_seconds()  # a later one may be filed first
            for each in self._submissions.history(name, is_trial=upload.is_trial).submissions
            if not each.is_by_hand and (problem is None or each.may_answer(problem))
        ]
        if (wait := cooldown - min(ages, default=cooldown)) > 0:
            what = "Trials" if upload.is_trial else "Submissions"
            raise RefusedError(
                429, f"Nothing was filed. {what} must be {cooldown:g} s apart.", wait
            )
        waiting = (job.submission.name for job in self._queue.jobs() if not job.can_wait)
        if sum(each == name for each in waiting) >= _MOST_QUEUED:
            reason = f"Nothing was filed, since {_MOST_QUEUED} of yours are waiting to be judged."
            raise RefusedError(429, reason, 10)

    def _explained(self, error: InputError, contest: Contest) -> Exception:
        """Without the server's paths. A fault of any other file is none of the entrant's."""
        fault = error.faults[0]
        path = Path(fault.path)
        if path == contest.settings_path:
            return RefusedError(422, f"The contest {fault.problem}; {fault.remedy}.")
        if not path.is_relative_to(self._incoming):
            return error
        remedy = fault.senders_remedy if isinstance(fault, SentFault) else fault.remedy
        reason = f"Nothing was filed. {path.name}: {fault.problem}; {remedy}. {EARLIER_COUNTS}"
        return RefusedError(422, reason)


def _under_one_top(members: Sequence[Member], policy: EntryPolicy) -> list[Member]:
    """With one file or folder on top. Raises BuildError."""
    kept = list(files_among(members, roomy_bounds(policy)))
    if not (paths := {each.path for each in kept}):
        raise BuildError("there is no file in it", "choose a file, or paste your source")
    if len(paths) < len(kept):
        raise BuildError("two of its files have the same name", "send them in an archive")
    if any(len(part.encode()) > _MOST_NAME_BYTES for path in paths for part in path.split("/")):
        raise BuildError("a file's name is too long", "shorten it")
    refuse_clashes(paths)
    if len({path.partition("/")[0] for path in paths}) == 1:
        return kept
    return [replace(each, path=f"{_LOOSE_FILES}/{each.path}") for each in kept]
