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
_NETWORK_FILE_SYSTEMS = (
    *("nfs", "cifs", "smb", "afs", "afpfs", "webdav", "ceph", "lustre", "gpfs", "beegfs"),
    *("9p", "drvfs", "vboxsf", "virtiofs", "fuse", "macfuse"),
)


class Connection:
    """Safe to share between threads."""

    def __init__(self, path: Path | None, *, is_shared: bool = False) -> None:
        """With no path, a temporary database. One that `is_shared` has several connections."""
        self.path = path or Path("the temporary store")
        self._lock = threading.RLock()
        self._file: os.stat_result | None = None
        with self._explained():
            self._sqlite = _connect(path, is_shared)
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


def is_on_a_network(path: Path) -> bool:
    return file_system_of(path).startswith(_NETWORK_FILE_SYSTEMS)


def _connect(path: Path | None, is_shared: bool) -> sqlite3.Connection:
    """SQLite shares the index of its write-ahead log through a mapped file, which a network file
    system may lack or get wrong. With the exclusive locking mode it keeps the index in memory.
    Nothing else can read the store meanwhile, so that mode is used only where it is needed."""
    sqlite = sqlite3.connect(path or "", check_same_thread=False, timeout=30 if is_shared else 5)
    if path and is_on_a_network(path) and not is_shared:
        sqlite.execute("PRAGMA locking_mode = EXCLUSIVE")
    return sqlite
