"""Links that were just made, so that their page can be loaded again. None reaches the disk."""

import threading
import time
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

from judge.server.accounts import Account, Accounts
from judge.server.invitations import Invitation

SHOWN_MINUTES = 15


class _Batch(NamedTuple):
    until: float
    session: str
    links: Sequence[Invitation]


class NewLinks:
    """Only the session that made them gets them. For any thread."""

    def __init__(self, accounts: Accounts) -> None:
        self._accounts, self._lock = accounts, threading.Lock()
        self._batches = deque[_Batch]()

    def add(self, maker: Account, links: Sequence[Invitation]) -> None:
        with self._lock:
            self._forget_old()
            self._batches.appendleft(_Batch(time.time() + 60 * SHOWN_MINUTES, maker.csrf, links))

    def of(self, maker: Account) -> list[Invitation]:
        """The latest of each name, if it has not been ended since. The latest batch is first."""
        latest: dict[str, Invitation] = {}
        with self._lock:
            self._forget_old()
            for batch in (each for each in self._batches if each.session == maker.csrf):
                latest |= {each.name: each for each in batch.links if each.name not in latest}
        return [each for each in latest.values() if self._accounts.holder(each.token)]

    def _forget_old(self) -> None:
        while self._batches and self._batches[-1].until <= time.time():
            self._batches.pop()
