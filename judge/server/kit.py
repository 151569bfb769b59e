"""The kit as one archive. The contest is sealed when somebody first downloads it."""

import os
import threading
from pathlib import Path

from judge.contest.model import Contest
from judge.contest.seal import Seal, read_seal, write_seal
from judge.organising.kit import kit_of, next_seal
from judge.publishing.archive import Archive
from judge.server.editions import Edition
from judge.server.protocol import RefusedError


def is_outdated(edition: Edition) -> bool:
    """Only `judge kit` seals a contest anew, or any edit would undo the promise in silence."""
    last = read_seal(edition.secret)
    return last is not None and last != next_seal(edition.secret, last)


class KitArchive:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._lock = threading.Lock()
        self._made_from: Contest | None = None

    def archive(self, contest: Contest, samples: Contest) -> Path:
        """While the contest is not as it was sealed, the last one that was."""
        with self._lock:
            last = read_seal(contest)
            if (seal := next_seal(contest, last)) != (last or seal):
                if last and self._path(last).exists():
                    return self._path(last)
                raise RefusedError(503, "The rules have changed, and the new kit is not ready.")
            path = self._path(seal)
            if self._made_from is not contest or not path.exists():
                files = kit_of(contest, samples, seal.fingerprint).files
                if last is None and not contest.builtin:
                    write_seal(contest, seal)
                draft = self._folder / "draft.zip"
                Archive({f"kit/{name}": each for name, each in files.items()}).write(draft)
                os.replace(draft, path)
                self._made_from = contest
            return path

    def _path(self, seal: Seal) -> Path:
        return self._folder / f"kit-{seal.fingerprint[:16]}.zip"
