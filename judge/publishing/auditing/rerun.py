"""`judge audit --rerun`: building and running the published sources on the auditor's machine.

Another machine or another throw of the dice gives other results honestly. So a difference is held
against a site only if nothing of that kind can explain it.
"""

import dataclasses
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from msgspec.structs import replace

from judge.contest.model import Contest, Problem
from judge.contest.package.languages import package_rules
from judge.entries.policy import rules_for
from judge.judging.contest import Options, judge_contest
from judge.judging.machine import describe_machine
from judge.judging.progress import Progress
from judge.languages.language import LanguageChange, built_in_languages
from judge.report import wording
from judge.results import EntryReport, Outcome, Results, Standing, Verdict
from judge.sandbox.host import Host
from judge.store.database import open_store
from judge.submissions.log import History

_OF_THE_MACHINE = (
    *(Verdict.CPU_LIMIT, Verdict.WALL_LIMIT, Verdict.MEMORY_LIMIT),
    Verdict.JUDGE_ERROR,
)
_NOT_RUN = {Verdict.JUDGE_ERROR, Verdict.NOT_ATTEMPTED}
_BROKEN = {Verdict.CRASH, Verdict.BUILD_FAILED}
_BY_THE_CLOCK = 0.5  # an entry that takes this share of its time may search until that is up
_FURTHER_ATTEMPTS = (7, 13)
_CLOCK_SEED_SECONDS = 1.1  # a program that is seeded by the clock repeats itself within a second
# A stranger's limits must not take the auditor's machine.
_MOST_SECONDS, _MOST_BUDGET_SECONDS, _MOST_ROUNDS, _MOST_SCRATCH_MB = 600, 300, 20, 4096
_MOST_PROCESSES, _MOST_OUTPUT_KB = 4096, 262_144


@dataclass
class Rerun:
    entries: int = 0
    agreeing: int = 0  # entries, in every verdict and score
    differences: list[str] = field(default_factory=list)  # each with what may explain it
    findings: list[str] = field(default_factory=list)
    not_run: list[str] = field(default_factory=list)  # each with the reason
    confirmed: list[str] = field(default_factory=list)  # orders that time decided
    unconfirmed: list[str] = field(default_factory=list)


def rerun(
    stated: Contest, published: Results, found: Sequence[History], host: Host, progress: Progress
) -> Rerun:
    contest, report = _on_our_terms(stated), Rerun()
    claimed = {row.entry.name: row.entry for row in published.standings}
    with open_store(None) as store:

        def judged(contest: Contest, entries: Sequence[History], rounds: int | None) -> Results:
            options = Options(rounds=rounds)
            return judge_contest(contest, entries, [], host, store, options, progress)

        own = judged(contest, found, None if _pairs(published) else 0)
        rows = {row.entry.name: row for row in own.standings}
        unexplained = _compare(claimed, rows, stated, published.sandbox != own.sandbox, report)
        suspects = [each for each in found if each.name in unexplained]
        random = _random_among(contest, suspects, rows, judged)
    report.not_run += (
        f"{n} (its source is not here)" for n in sorted(claimed.keys() - rows.keys())
    )
    for name, said in unexplained.items():
        if name in random:
            report.differences.append(f"{said}; its results vary from run to run")
        else:
            report.findings.append(f"{said}, every time and with the same toolchain")
    for first, second in _pairs(published):
        if first.entry.name in rows and second.entry.name in rows:
            is_same, said = _order(first, second, rows[first.entry.name], rows[second.entry.name])
            (report.confirmed if is_same else report.unconfirmed).append(said)
    return report


def _on_our_terms(contest: Contest) -> Contest:
    timing = contest.settings.timing
    timing = replace(
        timing,
        rounds=min(timing.rounds, _MOST_ROUNDS),
        budget_seconds=min(timing.budget_seconds, _MOST_BUDGET_SECONDS),
    )
    problems = tuple(map(_with_built_in_languages, contest.problems))
    rules = problems[0].rules
    return dataclasses.replace(
        contest,
        settings=replace(contest.settings, timing=timing),
        rules=replace(contest.rules, known=rules.known, languages=rules.languages),
        problems=problems,
        rulings={},
    )


def _with_built_in_languages(problem: Problem) -> Problem:
    """A language's definition names programs to start on the host, and what a sandbox shows."""
    most_mb = describe_machine().memory_mb // 2

    def bounded(limits: Any) -> Any:
        return replace(
            limits,
            cpu_seconds=min(limits.cpu_seconds, _MOST_SECONDS),
            wall_seconds=min(limits.wall_seconds, 2 * _MOST_SECONDS),
            memory_mb=min(limits.memory_mb, most_mb),
            scratch_mb=min(limits.scratch_mb, _MOST_SCRATCH_MB),
            processes=min(limits.processes, _MOST_PROCESSES),
            output_kb=min(limits.output_kb, _MOST_OUTPUT_KB),
        )

    names = [n for n in problem.rules.languages if n in built_in_languages()]
    policy = problem.rules.policy
    policy = replace(policy, languages=tuple(names) or None, build=bounded(policy.build))
    ours = package_rules(policy, {}) if problem.package else rules_for(policy, {})
    return dataclasses.replace(
        problem,
        settings=replace(problem.settings, limits=bounded(problem.settings.limits), languages={}),
        rules=replace(problem.rules, policy=policy, languages=ours.languages, known=ours.known),
    )


def _changed_languages(contest: Contest) -> set[str]:
    """The titles of those that the contest defines otherwise than we do."""
    return {
        problem.rules.known[name].title
        for problem in contest.problems
        for name, change in problem.settings.languages.items()
        if change != LanguageChange()
    }


def _compare(
    claimed: Mapping[str, EntryReport],
    rows: Mapping[str, Standing],
    stated: Contest,
    in_another_sandbox: bool,
    report: Rerun,
) -> dict[str, str]:
    """Returns the first difference of each entry for which this machine is no explanation."""
    unexplained, changed_languages = {}, _changed_languages(stated)
    for name, row in rows.items():
        theirs, ours = claimed[name], row.entry
        unjudged = [each for each in ours.outcomes if each.verdict is Verdict.JUDGE_ERROR]
        if unjudged and {each.verdict for each in ours.outcomes} <= _NOT_RUN:
            report.not_run.append(f"{name} ({unjudged[0].reason})")
            continue
        report.entries += 1
        differences = list(_differences(theirs, ours, stated, in_another_sandbox))
        if not differences:
            report.agreeing += 1
        elif not (said := next((text for text, why in differences if not why), None)):
            report.differences.append("; ".join(differences[0]))
        elif changed_languages & set((theirs.language or "").split(", ")):
            report.differences.append(f"{said}; the contest built it with commands of its own")
        elif theirs.toolchains != ours.toolchains:
            report.differences.append(f"{said}; the toolchain here is another")
        else:
            unexplained[name] = said
    return unexplained


def _differences(
    theirs: EntryReport, ours: EntryReport, stated: Contest, in_another_sandbox: bool
) -> Iterator[tuple[str, str]]:
    """Each with what may explain it, if anything does."""
    differing: set[str] = set()  # problems
    runs = zip(stated.puzzles_by_problem(), theirs.outcomes, ours.outcomes, strict=True)
    for (problem, puzzle), said, truth in runs:
        is_a_consequence = problem.id in differing and "skipped" in (said.code, truth.code)
        if _gist(said) != _gist(truth) and not is_a_consequence:
            differing.add(problem.id)
            place = f"{theirs.name} on {problem.within(puzzle.id)}"
            text = f"{place}: published as {_gist(said)}, but {_gist(truth)} here"
            yield text, _explanation(said, truth, problem, in_another_sandbox)


def _explanation(said: Outcome, truth: Outcome, problem: Problem, in_another_sandbox: bool) -> str:
    broken = [each for each in (said, truth) if each.verdict in _BROKEN]
    if {said.verdict, truth.verdict} & set(_OF_THE_MACHINE) or any(
        each.code == "machine" for each in broken
    ):
        return "that depends on the machine"
    if said.varied:
        return "the site says that its results varied"
    if broken and in_another_sandbox:
        return "the sandbox here is another"
    seconds = max(said.cpu_seconds or 0, truth.cpu_seconds or 0)
    is_long = seconds > _BY_THE_CLOCK * problem.settings.limits.cpu_seconds
    if said.accepted and truth.accepted and is_long:
        return "it takes most of its time, so its score may depend on the machine"
    return ""


def _gist(outcome: Outcome) -> str:
    figures = [f"score {wording.number(outcome.score)}"] * bool(outcome.score)
    figures += [f"share {wording.number(outcome.share)}"] * (outcome.share is not None)
    return wording.verdict(outcome) + f" ({', '.join(figures)})" * bool(figures)


def _random_among(
    contest: Contest,
    suspects: Sequence[History],
    first: Mapping[str, Standing],
    judged: Callable[[Contest, Sequence[History], int], Results],
) -> set[str]:
    """Those whose results are seen to vary, in the timed runs or in further attempts."""
    random = {name for name, row in first.items() if row.entry.worse_when_timed}
    for more in _FURTHER_ATTEMPTS:
        if not (suspects := [each for each in suspects if each.name not in random]):
            break
        time.sleep(_CLOCK_SEED_SECONDS)
        problems = tuple(
            dataclasses.replace(
                p, settings=replace(p.settings, attempts=p.settings.attempts + more)
            )
            for p in contest.problems
        )
        for row in judged(dataclasses.replace(contest, problems=problems), suspects, 0).standings:
            before = first[row.entry.name].entry.outcomes
            has_changed = list(map(_gist, before)) != list(map(_gist, row.entry.outcomes))
            if has_changed or any(each.varied for each in row.entry.outcomes):
                random.add(row.entry.name)
    return random


def _pairs(published: Results) -> list[tuple[Standing, Standing]]:
    """Neighbours in the standings whose order rests on their times."""
    timed = [row for row in published.standings if row.rank and row.rounds]
    return [
        (first, second)
        for first, second in pairwise(timed)
        if first.score == second.score and published.method.tie_break != "none"
        if not (second.lost_tie or first.ruling or second.ruling)
    ]


def _order(first: Standing, second: Standing, one: Standing, other: Standing) -> tuple[bool, str]:
    """`one` and `other` are the same two entries on this machine."""
    is_shared = first.rank == second.rank
    claim = f"{first.entry.name} {'level with' if is_shared else 'ahead of'} {second.entry.name}"
    if not (one.cpu_seconds and other.cpu_seconds and one.rank and other.rank):
        return False, f"{claim}: they were not both timed here"
    if one.score != other.score:
        return False, f"{claim}: their scores differ here"
    times = f"{wording.duration(one.cpu_seconds)} against {wording.duration(other.cpu_seconds)}"
    if one.rank == other.rank:
        return is_shared, f"{claim}: {'so' if is_shared else 'too close to call'} here, at {times}"
    is_same = one.rank < other.rank and not is_shared
    how = "so" if is_same else "apart" if is_shared else "the other way round"
    return is_same, f"{claim}: {how} here, at {times}"
