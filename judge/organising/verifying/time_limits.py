"""The time limit of a package that states none: derived from its submissions, and remembered."""

import contextlib
import math
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path

import platformdirs

from judge.building.entry import Entry
from judge.contest.findings import Findings
from judge.contest.load import load_contest
from judge.contest.model import Contest, PackageProblem
from judge.contest.package.metadata import Metadata
from judge.contest.package.submissions import JurySubmission, read_submissions
from judge.contest.seal import Seal, has_sealed_puzzles, read_seal
from judge.errors import InputError
from judge.files.blob import checksums
from judge.files.records import Record, read_record, write_record
from judge.files.tree import digest_of
from judge.judging.machine import describe_machine
from judge.judging.progress import Progress
from judge.organising.verifying.jury_runs import JuryRuns, open_jury_runs
from judge.report.wording import number
from judge.results import whole_if_possible
from judge.sandbox.host import Host
from judge.scoring.numbers import exact


class _Remembered(Record, frozen=True, kw_only=True):
    seconds: float


def limit_for(slowest_seconds: float, metadata: Metadata) -> float:
    """The least multiple of the package's resolution that leaves its margin."""
    step = exact(metadata.limits.time_resolution)
    steps = math.ceil(exact(slowest_seconds) * exact(metadata.accepted_factor) / step)
    return float(max(1, steps) * step)


def in_time_positions(submissions: Sequence[JurySubmission]) -> dict[str, Collection[int]]:
    """By submission, the test cases whose times the limit must leave room for."""
    found = {
        each.path: {n for r in each.requirements if r.must_be_in_time for n in r.positions}
        for each in submissions
    }
    return {path: positions for path, positions in found.items() if positions}


def derive(runs: JuryRuns, submissions: Sequence[JurySubmission]) -> float | None:
    """None if no submission that it rests on runs here. They must have been built."""
    problem = runs.problem
    if (slowest := runs.slowest_run(in_time_positions(submissions))) is None:
        return None
    seconds, path = limit_for(slowest, problem.package.metadata), _place(problem, submissions)
    with contextlib.suppress(OSError):  # a cache that cannot be written only costs time
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        write_record(path, _Remembered(seconds=seconds))
    return seconds


def without_a_basis(problem: PackageProblem) -> str:
    usual = number(whole_if_possible(problem.settings.limits.cpu_seconds))
    return (
        f"{problem.folder} states no time limit, and no accepted submission runs here to derive "
        f"one from, so it is {usual} s; set limits.time_limit in its problem.yaml"
    )


def settle_time_limits(
    contest: Contest,
    seal: Seal | None,
    open_host: Callable[[], contextlib.AbstractContextManager[Host]],
    progress: Progress,
) -> Contest:
    """Each is the one that the kit promised, or that was last derived here, or is derived now."""
    if seal:
        contest = contest.with_time_limits(contest.recorded_time_limits(seal.settings or {}))
    if not (ids := [each.id for each in contest.lacking_time_limits]):
        return contest
    secret = contest if contest.part == "secret" else load_contest(contest.folder, part="secret")
    limits = {}
    for problem in (each for each in secret.packages if each.id in ids):
        submissions = read_submissions(problem, Findings())
        seconds = None
        with contextlib.suppress(InputError):
            seconds = read_record(_place(problem, submissions), _Remembered).seconds
        if seconds is None and (needed := in_time_positions(submissions)):
            with open_host() as host, open_jury_runs(problem, host, progress) as runs:
                runs.build([each for each in submissions if each.path in needed])
                seconds = derive(runs, submissions)
        if seconds is None:
            progress.note(without_a_basis(problem))
        else:
            whose = f" of {problem.id}" * bool(problem.id)
            shown = number(whole_if_possible(seconds))
            progress.remark(f"the time limit{whose} is {shown} s, derived from its own submissions")
        limits[problem.id] = seconds or problem.settings.limits.cpu_seconds
    return contest.with_time_limits(limits)


def limits_for_a_kit(contest: Contest, derived: Contest) -> tuple[Contest, list[str]]:
    """The last kit's hold while its puzzles do, with a warning where `derived` has another."""
    last = read_seal(contest)
    if not (last and last.settings and has_sealed_puzzles(contest, last)):
        return derived, []
    ids = {each.id for each in contest.lacking_time_limits}
    seconds = {p.id: p.settings.limits.cpu_seconds for p in derived.problems if p.id in ids}
    promised = contest.with_time_limits(seconds | contest.recorded_time_limits(last.settings))
    return promised, outdated_limits(contest, last, seconds)


def outdated_limits(contest: Contest, seal: Seal, derived: Mapping[str, float]) -> list[str]:
    """Warnings where a kit promised another limit than is `derived` now, by problem."""
    folders = {each.id: each.folder for each in contest.problems}
    return [
        f"{folders[id_]}: entries get the time limit of {promised:g} s that the kit promised, "
        f"though it would now be {derived[id_]:g} s; to change it, state a limit and hand out a "
        "new kit"
        for id_, promised in contest.recorded_time_limits(seal.settings or {}).items()
        if derived.get(id_, promised) != promised
    ]


def _place(problem: PackageProblem, submissions: Sequence[JurySubmission]) -> Path:
    """Named after all that the limit was derived from."""
    needed = in_time_positions(submissions)
    programs = [
        (each.entry.source.digest, each.entry.recipe, sorted(needed[each.path]))
        for each in submissions
        if each.path in needed and isinstance(each.entry, Entry)
    ]
    files = checksums(problem.package.judged_files)
    key = digest_of(files, programs, describe_machine().processor)
    return platformdirs.user_cache_path("catdog-judge") / "time-limits" / f"{key}.json"
