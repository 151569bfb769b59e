"""From an upload to a filed and queued submission."""

import contextlib
import shutil
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from msgspec import UNSET

from judge.contest.model import Contest
from judge.entries.errors import BuildError, SentFault
from judge.entries.members import Member, files_among, roomy_bounds
from judge.entries.sent import read_sent, sha256_of
from judge.entries.tidy import refuse_clashes
from judge.errors import HostError, InputError
from judge.files.durable import sync_beneath
from judge.files.tree import File, Tree
from judge.organising.admission import (
    LateError,
    NoSourceError,
    admit,
    entry_at,
    refuse_if_closed,
    refuse_unless_submission,
)
from judge.organising.receipts import Receipt
from judge.organising.reply import EARLIER_COUNTS
from judge.server.records.accounts import Account
from judge.server.records.records import Records
from judge.server.records.submissions import Submission
from judge.server.refusal import RefusedError

_MOST_QUEUED = 100  # of one entrant
_TRIALS_KEPT = 20
_TRIAL_COOLDOWN_SECONDS = 5  # at most
_LOOSE_FILES = "sent files"  # no problem can have this name
_MOST_NAME_BYTES = 200


@dataclass(frozen=True, kw_only=True)
class Upload:
    files: Sequence[Member]
    problem: str | None
    is_trial: bool
    arrived: datetime  # its last byte

    @property
    def received(self) -> datetime:
        """As receipts have it."""
        return self.arrived.replace(microsecond=0)


class Intake:
    def __init__(self, records: Records) -> None:
        self._records = records
        self._lock = threading.Lock()
        self._incoming = records.database.folder / "incoming"

    def take(self, upload: Upload, account: Account, contest: Contest) -> str:
        """Returns its id once it is safely on disk. Raises RefusedError, or the host's errors."""
        with self._lock:
            try:
                if not upload.is_trial:
                    _refuse_organiser(account)
                    refuse_if_closed(upload.received, contest.settings)
                with self._on_disk(upload, contest) as path:
                    found = entry_at(path, contest, upload.problem)
                    own = self._records.submissions.of(account.name)
                    self._refuse_haste(upload, account.name, found.problem, own, contest)
                    if upload.is_trial:
                        refuse_unless_submission(found, contest)
                        return self._try(path, upload, account.name, found.problem, own, contest)
                    return self._file(path, upload, account.name, contest)
            except LateError as error:
                raise RefusedError(403, f"{error} {EARLIER_COUNTS}") from None
            except NoSourceError as error:
                raise RefusedError(422, f"{error} {EARLIER_COUNTS}") from None
            except BuildError as error:
                reason = f"Nothing was filed: {error.reason}. {EARLIER_COUNTS}"
                raise RefusedError(422, reason) from None
            except InputError as error:
                raise self._explained(error, contest) from None

    def _file(self, path: Path, upload: Upload, name: str, contest: Contest) -> str:
        filing = admit(
            path,
            contest,
            received=upload.received,
            name=name,
            problem=upload.problem,
            entries=self._records.entries,
        )
        try:
            return self._records.enqueue(name, filing.receipt, upload.arrived.timestamp())
        except HostError as error:
            reason = (
                f"It was filed as your submission {filing.receipt.number}, but the server cannot "
                "write to its database, so it will be judged only later. Tell the organiser."
            )
            raise RefusedError(507, reason) from error

    def _try(
        self,
        path: Path,
        upload: Upload,
        name: str,
        problem: str | None,
        own: Sequence[Submission],
        contest: Contest,
    ) -> str:
        records, trials = self._records, [each for each in own if each.is_trial]
        receipt = Receipt(
            number=1 + max((each.receipt.number for each in trials), default=0),
            received=upload.received,
            late=False,
            sha256=sha256_of(read_sent(path, contest.rules.policy)),
            problem=problem or UNSET,
        )
        for old in (each for each in trials[_TRIALS_KEPT - 1 :] if each.state == "done"):
            records.submissions.remove(old.id)
            shutil.rmtree(records.trial_folder(name, old.receipt.number), ignore_errors=True)
        folder = records.trial_folder(name, receipt.number)
        shutil.rmtree(folder, ignore_errors=True)  # of a server that was killed
        folder.mkdir(parents=True)
        path.rename(folder / path.name)
        sync_beneath(folder)
        return records.enqueue(name, receipt, upload.arrived.timestamp(), is_trial=True)

    @contextlib.contextmanager
    def _on_disk(self, upload: Upload, contest: Contest) -> Iterator[Path]:
        tree = _tree_of(upload.files, contest)
        shutil.rmtree(self._incoming, ignore_errors=True)
        try:
            tree.write(self._incoming)
            yield next(self._incoming.iterdir())
        finally:
            shutil.rmtree(self._incoming, ignore_errors=True)

    def _refuse_haste(
        self,
        upload: Upload,
        name: str,
        problem: str | None,
        own: Sequence[Submission],
        contest: Contest,
    ) -> None:
        """Each problem has a cooldown of its own, and so have trials."""
        cooldown, now = contest.settings.serve.cooldown_seconds, upload.arrived.timestamp()
        if upload.is_trial:
            cooldown = min(cooldown, _TRIAL_COOLDOWN_SECONDS)
        ages = [
            abs(now - each.arrived)  # one that came later may have been filed first
            for each in own
            if each.is_trial == upload.is_trial
            and (problem is None or each.problem in (None, problem))
        ]
        if (wait := cooldown - min(ages, default=cooldown)) > 0:
            what = "Trials" if upload.is_trial else "Submissions"
            raise RefusedError(
                429, f"Nothing was filed. {what} must be {cooldown:g} s apart.", wait
            )
        if self._records.queue.count_for(name) >= _MOST_QUEUED:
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


def _refuse_organiser(account: Account) -> None:
    if account.is_organiser:
        raise RefusedError(403, "An organiser has no entry. Send it as a trial.")


def _tree_of(members: Sequence[Member], contest: Contest) -> Tree:
    """With one file or folder on top. Raises BuildError."""
    kept = list(files_among(members, roomy_bounds(contest.rules.policy)))
    files = {each.path: File(each.read(each.size), bool(each.mode & 0o100)) for each in kept}
    if not files:
        raise BuildError("there is no file in it", "choose a file, or paste your source")
    if len(files) < len(kept):
        raise BuildError("two of its files have the same name", "send them in an archive")
    if any(len(part.encode()) > _MOST_NAME_BYTES for path in files for part in path.split("/")):
        raise BuildError("a file's name is too long", "shorten it")
    refuse_clashes(files)
    if len({path.partition("/")[0] for path in files}) == 1:
        return Tree(files)
    return Tree({f"{_LOOSE_FILES}/{path}": file for path, file in files.items()})
