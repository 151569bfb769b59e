"""The languages that entrants are offered: those that are on, and that work in this sandbox."""

import contextlib
import dataclasses
import threading
from typing import NamedTuple

from msgspec.structs import replace

from judge.contest.model import Contest, Problem
from judge.errors import HostError
from judge.files.tree import Digest, digest_of
from judge.languages.installation import UnusableToolError
from judge.languages.language import Language
from judge.languages.toolchain import find_toolchain
from judge.organising.privacy import secret_folders
from judge.sandbox.host import open_host
from judge.server.editions import Edition
from judge.server.service import Service


class Offer(NamedTuple):
    contest: Contest  # to be shown, and never judged: a missing tool is no entrant's fault
    faults: list[str]  # why a language that is on is left out


class Offers:
    """The tools are tried when first asked about, and again once a new worker would find them."""

    def __init__(self, service: Service) -> None:
        self._service = service
        self._lock = threading.Lock()
        self._renewals = 0
        self._faults: dict[Digest, str] = {}  # by language; "" if it works
        self._latest: tuple[Edition, Offer] | None = None

    def of(self, edition: Edition) -> Offer:
        with self._lock:
            if self._renewals != (renewals := self._service.supervisor.renewals):
                self._renewals, self._faults, self._latest = renewals, {}, None
            if self._latest is None or self._latest[0] is not edition:
                self._latest = edition, self._offer(edition.secret)
            return self._latest[1]

    def _offer(self, contest: Contest) -> Offer:
        on = {
            digest_of(language): language
            for rules in (each.rules for each in contest.problems)
            for language in filter(rules.is_on, rules.languages.values())
        }
        untried = {key: each for key, each in on.items() if key not in self._faults}
        if untried and not self._service.setup.cluster:  # whose machines have tools of their own
            self._try(untried, contest)
        faults = {key: fault for key in on if (fault := self._faults.get(key))}
        working = [each for key, each in on.items() if key not in faults]

        def narrowed(problem: Problem) -> Problem:
            languages = {n: each for n, each in problem.rules.languages.items() if each in working}
            return dataclasses.replace(problem, rules=replace(problem.rules, languages=languages))

        problems = tuple(map(narrowed, contest.problems))
        return Offer(dataclasses.replace(contest, problems=problems), list(faults.values()))

    def _try(self, languages: dict[Digest, Language], contest: Contest) -> None:
        with (
            contextlib.suppress(HostError),  # the sandbox's own failure tells nothing of a language
            open_host(self._service.setup.level, hidden=secret_folders(contest)) as host,
            host.sandbox() as sandbox,
        ):
            for key, language in languages.items():
                try:
                    find_toolchain(language, sandbox)
                    self._faults[key] = ""
                except UnusableToolError as error:
                    self._faults[key] = str(error)
