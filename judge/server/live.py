"""The live standings: verdicts and scores, with nothing else of a puzzle or of a rival."""

import threading
import time
from collections.abc import Callable
from typing import Generic, TypeVar

from msgspec.structs import replace

from judge.judging.untimed import untimed_results
from judge.publishing.secrecy import Disclosure
from judge.report.board import Board
from judge.server.editions import Edition
from judge.server.records.scores import Scores

_T = TypeVar("_T")
_CHEAP_SECONDS = 0.02  # a view that takes no longer is never out of date
_MOST_SHARE = 0.05  # of the time, that making a dearer one may take


def live_board(edition: Edition, scores: Scores, level: str, accounting: str) -> Board:
    contest, reports = edition.live, scores.current(edition.live_puzzles)
    # Only `judge publish` makes sure that a ruling's reason gives nothing away.
    rulings = [replace(each, reason="", public_reason=None) for each in contest.rulings_in_force()]
    results = untimed_results(contest, reports, level, accounting, rulings)
    if not results.sample:
        hidden = Disclosure(open_puzzles=False, aliases=None).puzzles(contest)
        rows = tuple(replace(row, over_par=None) for row in results.standings)
        puzzles = tuple(replace(each, par=None) for each in hidden)
        results = replace(results, puzzles=puzzles, standings=rows)
    return Board(
        results=results,
        settings=replace(contest.settings, practice=contest.settings.practice or contest.builtin),
        limits={},
        tasks={},
        sources={},
        judge=results.machine.judge,
        revealed=False,
        anonymous=False,
        early=True,
        fingerprint=None,
        announced=False,
        previous=None,
        outdated=0,
    )


class Kept(Generic[_T]):
    """A value that is made again when what it rests on changes, but not too often."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._made: tuple[object, _T] | None = None
        self._not_before = 0.0

    def get(self, basis: object, make: Callable[[], _T]) -> _T:
        made = self._made
        if made and (made[0] == basis or time.monotonic() < self._not_before):
            return made[1]
        with self._lock:
            if self._made is None or (
                self._made[0] != basis and time.monotonic() >= self._not_before
            ):
                began = time.thread_time()
                self._made = basis, make()
                cost = time.thread_time() - began
                self._not_before = time.monotonic() + cost / _MOST_SHARE * (cost > _CHEAP_SECONDS)
            return self._made[1]
