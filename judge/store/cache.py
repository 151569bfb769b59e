"""Builds, outcomes and judgements, each under a key that covers all that decides it."""

import hashlib
from collections.abc import Collection, Iterable, Mapping
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from judge.building.program import Run
from judge.entries.errors import ManifestKey
from judge.files.tree import Digest, Tree
from judge.results import Outcome
from judge.store.connection import Connection

_T = TypeVar("_T")


class Build(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A program and how to run it, or a failure, or neither if it stayed on another machine."""

    program: Digest | None = None
    run: Run | None = None
    failure: Outcome | None = None  # for every puzzle
    log: str = ""
    timed_out: bool = False
    unsettled: tuple[str, ManifestKey] | None = None  # a failure's problem, and its `settled_by`

    @property
    def is_final(self) -> bool:
        return self.failure is None or self.failure.is_final


class Judgement(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """How one submission did on one problem's puzzles of one part."""

    outcomes: tuple[Outcome, ...]
    is_attempt: bool = True  # if not, it has nothing for this problem, and so replaces nothing
    author: str | None = None
    language: str | None = None
    toolchain: str | None = None
    source: Digest | None = None
    builds: tuple[Digest, ...] = ()  # the keys of those that it rests on
    build_log: str = ""
    is_due: bool = False  # to be made again, with nothing reused. It stands until then.

    @property
    def is_final(self) -> bool:
        return all(each.is_final for each in self.outcomes)


class Cache:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._intact: set[Digest] = set()  # trees are read for every round, but hashed only once

    def put_tree(self, tree: Tree) -> Digest:
        digest = tree.digest  # before the lock is taken
        with self._connection.transaction() as sqlite:
            if not sqlite.execute("SELECT 1 FROM trees WHERE digest = ?", [digest]).fetchone():
                row = digest, msgspec.msgpack.encode(tree)
                sqlite.execute("INSERT OR IGNORE INTO trees VALUES (?, ?)", row)
                self._intact.add(digest)
        return digest

    def tree_if_kept(self, digest: Digest) -> Tree | None:
        with self._connection.transaction() as sqlite:
            row = sqlite.execute("SELECT 1 FROM trees WHERE digest = ?", [digest]).fetchone()
        return None if row is None else self.tree(digest)

    def tree(self, digest: Digest) -> Tree:
        with self._connection.transaction() as sqlite:
            row = sqlite.execute("SELECT files FROM trees WHERE digest = ?", [digest]).fetchone()
        try:
            tree = msgspec.msgpack.decode(row[0], type=Tree)
        except (ValueError, TypeError) as error:
            raise self._connection.damaged("a program's files are lost") from error
        if digest not in self._intact and tree.digest != digest:
            raise self._connection.damaged("a program's files have changed")
        self._intact.add(digest)
        return tree

    def put_build(self, key: Digest, source: Digest, build: Build) -> None:
        """One that is in doubt is not kept, so that the next run tries again."""
        if not build.is_final:
            return
        with self._connection.transaction() as sqlite:
            row = key, source, build.program, msgspec.json.encode(build)
            sqlite.execute("REPLACE INTO builds VALUES (?, ?, ?, ?, 0)", row)

    def builds(self, keys: Iterable[Digest]) -> dict[Digest, Build]:
        return self._look_up("SELECT build FROM builds WHERE key = ?", keys, Build)

    def put_outcome(self, key: Digest, outcome: Outcome, output: bytes) -> Outcome:
        """Returns it with its `answer`. One that is in doubt is not kept."""
        if not outcome.is_final:
            return outcome
        outcome = replace(outcome, answer=hashlib.sha256(output).hexdigest())
        with self._connection.transaction() as sqlite:
            sqlite.execute("INSERT OR IGNORE INTO answers VALUES (?, ?)", [outcome.answer, output])
            sqlite.execute(
                "REPLACE INTO outcomes VALUES (?, ?)", [key, msgspec.json.encode(outcome)]
            )
        return outcome

    def outcomes(self, keys: Iterable[Digest]) -> dict[Digest, Outcome]:
        return self._look_up("SELECT outcome FROM outcomes WHERE key = ?", keys, Outcome)

    def put_judgements(self, judgements: Mapping[Digest, Judgement]) -> None:
        """Those in doubt too, so that the server can say so."""
        rows = ((key, msgspec.json.encode(each)) for key, each in judgements.items())
        with self._connection.transaction() as sqlite:
            sqlite.executemany("REPLACE INTO judgements (key, judgement) VALUES (?, ?)", rows)

    def judgements(self, keys: Iterable[Digest]) -> dict[Digest, Judgement]:
        return self._look_up("SELECT judgement FROM judgements WHERE key = ?", keys, Judgement)

    def make_due(self, keys: Iterable[Digest]) -> None:
        self.put_judgements({k: replace(v, is_due=True) for k, v in self.judgements(keys).items()})

    def judged_since(self, mark: int) -> tuple[int, list[Digest]]:
        """The next mark, and the keys of the judgements that have been put since this one."""
        with self._connection.transaction() as sqlite:
            query = "SELECT id, key FROM judgements WHERE id > ? ORDER BY id"
            rows = sqlite.execute(query, [mark]).fetchall()
        return rows[-1][0] if rows else mark, [key for _, key in rows]

    def answer(self, digest: str) -> bytes:
        with self._connection.transaction() as sqlite:
            row = sqlite.execute("SELECT output FROM answers WHERE digest = ?", [digest]).fetchone()
        if row is None or hashlib.sha256(row[0]).hexdigest() != digest:
            raise self._connection.damaged("an entry's answer is lost")
        return bytes(row[0])

    def forget(self, keys: Collection[Digest]) -> None:
        """The builds and outcomes that have these keys."""
        with self._connection.transaction() as sqlite:
            sqlite.executemany("DELETE FROM builds WHERE key = ?", zip(keys))
            sqlite.executemany("DELETE FROM outcomes WHERE key = ?", zip(keys))

    def forget_old_builds(self, in_use: Iterable[Digest], runs_kept: int = 10) -> None:
        """Programs are the bulk of a store, and can be built again."""
        with self._connection.transaction() as sqlite:
            sqlite.execute("UPDATE builds SET idle_runs = idle_runs + 1")
            sqlite.executemany("UPDATE builds SET idle_runs = 0 WHERE key = ?", zip(in_use))
            sqlite.execute("DELETE FROM builds WHERE idle_runs > ?", [runs_kept])
            sqlite.execute(
                "DELETE FROM trees WHERE digest NOT IN (SELECT source FROM builds"
                " UNION SELECT program FROM builds WHERE program IS NOT NULL)"
            )

    def _look_up(self, query: str, keys: Iterable[Digest], kind: type[_T]) -> dict[Digest, _T]:
        with self._connection.transaction() as sqlite:
            return {
                key: self._connection.decode(value, kind)
                for key in keys
                for (value,) in sqlite.execute(query, [key])
            }
