"""SQLite, with its failures turned into errors that name the remedy."""

import contextlib
import sqlite3
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import TypeVar

import msgspec

from judge.errors import Fault, HostError, InputError

_T = TypeVar("_T")


class Connection:
    """Safe to share between threads."""

    def __init__(self, path: Path | None) -> None:
        """With no path, a temporary database."""
        self.path = path or Path("the temporary store")
        self._lock = threading.RLock()
        with self._explained():
            self._sqlite = sqlite3.connect(path or "", check_same_thread=False)

    @contextlib.contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        with self._lock, self._explained(), self._sqlite:
            yield self._sqlite

    def decode(self, data: bytes, kind: type[_T]) -> _T:
        try:
            return msgspec.json.decode(data, type=kind)
        except (ValueError, TypeError) as error:
            raise self.damaged(str(error)) from error

    def damaged(self, cause: str) -> InputError:
        remedy = "restore it from a backup, or move its folder aside to judge everything anew"
        return InputError(Fault(self.path, None, f"the store is damaged ({cause})", remedy))

    def close(self) -> None:
        with self._lock:
            self._sqlite.close()

    @contextlib.contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
                remedy = "free some space on its disk and run again; what was stored is kept"
            elif code in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_PERM):
                remedy = "make its folder writable, or give another with --results"
            elif code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
                remedy = "close the program that has it open"
            else:
                raise self.damaged(str(error)) from error
            raise HostError(f"{self.path}: {error}", remedy) from error
