"""The log, the trials and their judgements, as the server has last read them."""

import contextlib
import threading
from collections.abc import Iterator, Mapping
from datetime import datetime
from pathlib import Path

from msgspec.structs import replace

from judge.entries.policy import EntryRules
from judge.errors import InputError
from judge.files.text import folded
from judge.files.tree import Digest, Tree
from judge.report.disclosure import for_rivals
from judge.results import Outcome
from judge.server.database import Database
from judge.store.cache import Cache, Judgement
from judge.submissions.log import History, Log, Submission
from judge.upgrade.log import earlier_ids, upgrade_trials

_TRIALS_KEPT = 20


class Submissions:
    """For any thread. The mappings are replaced and never changed, so a reader needs no lock."""

    def __init__(self, entries: Path, rules: EntryRules, database: Database, cache: Cache) -> None:
        trials = database.folder / "trials"
        with database.writing() as sqlite:
            upgrade_trials(sqlite, trials)
            self._earlier_ids = earlier_ids(sqlite)
        self.cache = cache
        self.version = object()  # another whenever the standings may have changed
        self._logs = {False: Log(entries, rules), True: Log(trials, rules, of_trials=True)}
        self._histories: dict[bool, Mapping[str, History]] = {False: {}, True: {}}
        self._by_id: Mapping[str, Submission] = {}
        self._judgements: dict[Digest, Judgement | None] = {}
        self._mark = cache.judged_since(0)[0]
        self._filing, self._reading = threading.Lock(), threading.Lock()
        self.scan(rules)

    @property
    def histories(self) -> Mapping[str, History]:
        return self._histories[False]

    def __iter__(self) -> Iterator[Submission]:
        return iter(self._by_id.values())

    def __contains__(self, id_: object) -> bool:
        return id_ in self._by_id

    def get(self, id_: str) -> Submission | None:
        if earlier := self._earlier_ids.get(id_):
            name, is_trial, number = earlier
            history = self.history(name, is_trial=is_trial)
            return next((each for each in history.submissions if each.number == number), None)
        return self._by_id.get(id_)

    def history(self, name: str, *, is_trial: bool = False) -> History:
        """In any spelling. It may be empty."""
        histories, wanted = self._histories[is_trial], folded(name)
        alike = (each for other, each in histories.items() if folded(other) == wanted)
        return histories.get(name) or next(alike, History(name, ()))

    def of(self, name: str) -> list[Submission]:
        """With the trials, and the latest first."""
        own = (*self.history(name).submissions, *self.history(name, is_trial=True).submissions)
        return sorted(own, key=lambda each: each.received)[::-1]

    def scan(self, rules: EntryRules) -> None:
        """For what came by another way than an upload. What cannot be read now stays as it was."""
        for is_trial, log in self._logs.items():
            with self._filing, contextlib.suppress(InputError, OSError):
                log.rules = rules
                self._keep(is_trial, log.read())
        self.read_judgements()

    def add(
        self,
        name: str,
        sent: Tree,
        received: datetime,
        problem: str | None,
        *,
        is_trial: bool,
        is_practice: bool = False,
        after: int,
    ) -> Submission:
        with self._filing:
            log = self._logs[is_trial]
            added = log.add(name, sent, received, problem, practice=is_practice, after=after)
            for old in log.history_of(name).submissions[:-_TRIALS_KEPT] if is_trial else ():
                log.remove(old)
            self._keep(is_trial, {**self._histories[is_trial], added.name: log.history_of(name)})
        return added

    def judgement(self, key: Digest) -> Judgement | None:
        """Only as much of it as a rival may see. The `cache` has the rest."""
        with self._reading:
            if key not in self._judgements:
                whole = self.cache.judgements([key]).get(key)
                self._judgements[key] = whole and _for_rivals(whole)
            return self._judgements[key]

    def read_judgements(self, *, afresh: bool = False) -> None:
        """Whoever made them: our worker, `judge run` or `judge submit`."""
        with self._reading:
            self._mark, keys = self.cache.judged_since(self._mark)
            for key in list(self._judgements) if afresh else keys:
                self._judgements.pop(key, None)
            if keys:
                self.version = object()

    def _keep(self, is_trial: bool, histories: Mapping[str, History]) -> None:
        if histories != self._histories[is_trial]:
            self._histories[is_trial] = histories
            every = (history for each in self._histories.values() for history in each.values())
            self._by_id = {each.id: each for history in every for each in history.submissions}
            self.version = object()


def _for_rivals(judgement: Judgement) -> Judgement:
    alike: dict[Outcome, Outcome] = {}  # most of a long row can share a few
    outcomes = (alike.setdefault(each, each) for each in map(for_rivals, judgement.outcomes))
    return replace(judgement, outcomes=tuple(outcomes), build_log="")
