"""SQLite, with its failures turned into errors that name the remedy."""

import contextlib
import os
import sqlite3
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import TypeVar

import msgspec

from judge.errors import Fault, HostError, InputError
from judge.files.mounts import file_system_of

LOCAL_DISK = "give a folder on a local disk with --results"

_T = TypeVar("_T")
_BUSY_SECONDS = 30
_NETWORK_FILE_SYSTEMS = (
    *("nfs", "cifs", "smb", "afs", "afpfs", "webdav", "ceph", "lustre", "gpfs", "beegfs"),
    *("9p", "drvfs", "vboxsf", "virtiofs", "fuse", "macfuse"),
)


class Connection:
    """Safe to share between threads."""

    def __init__(self, path: Path | None) -> None:
        """With no path, a temporary database."""
        self.path = path or Path("the temporary store")
        self._lock = threading.RLock()
        self._file: os.stat_result | None = None
        self._is_remote = path and file_system_of(path).startswith(_NETWORK_FILE_SYSTEMS)
        with self._explained():
            self._sqlite = sqlite3.connect(
                path or "", check_same_thread=False, timeout=_BUSY_SECONDS
            )
            # SQLite shares the index of a write-ahead log through a mapped file, which a network
            # file system may lack or get wrong. This way it reads any such log in memory.
            if self._is_remote:
                self._sqlite.execute("PRAGMA locking_mode = EXCLUSIVE")
        self._file = path.stat() if path else None

    @contextlib.contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        with self._lock, self._explained(), self._sqlite:
            yield self._sqlite
            self.check_still_there()

    @contextlib.contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """Keeps other writers out from its start. One that is begun inside it is a part of it."""
        with self._lock:
            if self._sqlite.in_transaction:
                yield self._sqlite
                return
            with self.transaction() as sqlite:
                sqlite.execute("BEGIN IMMEDIATE")
                yield sqlite

    def set_journal(self, mode: str) -> None:
        """Once it is known to be ours. Until then, one on a network is held by this connection."""
        with self.transaction() as sqlite:
            sqlite.execute(f"PRAGMA journal_mode = {'DELETE' if self._is_remote else mode}")
            sqlite.execute("PRAGMA locking_mode = NORMAL")
            sqlite.execute("PRAGMA user_version")  # the lock goes with the next read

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

    def check_still_there(self) -> None:
        """SQLite would go on writing to a file that nobody can ever open."""
        with contextlib.suppress(FileNotFoundError, NotADirectoryError):
            if self._file is None or os.path.samestat(self._file, self.path.stat()):
                return
        problem = f"{self.path} was deleted or moved while in use, so this run is not stored there"
        raise HostError(problem, "run again, and leave that folder alone meanwhile")

    @contextlib.contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            self.check_still_there()
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if "LOCK" in getattr(error, "sqlite_errorname", "").partition("IOERR_")[2]:
                remedy = f"its file system cannot lock it, so {LOCAL_DISK}"
            elif code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
                remedy = "free some space on its disk and run again; what was stored is kept"
                if "SHM" in error.sqlite_errorname:
                    remedy += f". If it is a network file system, {LOCAL_DISK}"
            elif code in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_PERM):
                remedy = "make its folder writable, or give another with --results"
            elif code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
                remedy = "close the program that has it open"
            else:
                raise self.damaged(str(error)) from error
            raise HostError(f"{self.path}: {error}", remedy) from error
