"""All the tables together."""

from pathlib import Path

from judge.organising.receipts import ARCHIVE_FOLDER, SENT_FOLDER, Receipt
from judge.server.records.accounts import Accounts
from judge.server.records.database import Database
from judge.server.records.messages import Messages
from judge.server.records.queue import Queue
from judge.server.records.scores import Scores
from judge.server.records.submissions import Submission, Submissions


class Records:
    def __init__(self, database: Database, entries: Path) -> None:
        self.database, self.entries = database, entries
        self.accounts = Accounts(database)
        self.messages = Messages(database)
        self.queue = Queue(database)
        self.scores = Scores(database)
        self.submissions = Submissions(database)

    def enqueue(
        self,
        name: str,
        receipt: Receipt,
        arrived: float,
        *,
        is_trial: bool = False,
        can_wait: bool = False,
    ) -> str:
        """Returns the submission's id. It is queued once, however often it is found."""
        with self.database.writing():
            id_ = self.submissions.add(name, receipt, arrived, is_trial=is_trial)
            known = self.submissions.get(id_)  # which does not see what is not committed
            if known is None or known.state == "queued":
                self.queue.add(name, id_, can_wait=can_wait)
        return id_

    def trial_folder(self, name: str, number: int) -> Path:
        return self.database.folder / "trials" / name / str(number)

    def path_of(self, submission: Submission) -> Path:
        """Its file or folder, as it was sent. Nothing is there if the organiser has removed it."""
        name, number = submission.name, submission.receipt.number
        if submission.is_trial:
            folder = self.trial_folder(name, number)
        else:
            folder = self.entries / ARCHIVE_FOLDER / name / str(number) / SENT_FOLDER
        return next(folder.glob("*"), folder / "lost")
