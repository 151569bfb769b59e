"""What the commands that run entries have in common."""

import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

import click
from rich.console import Group, RenderableType

from judge.cli import EXIT_HOST, EXIT_NOT_ACCEPTED
from judge.cli.shared.options import warn
from judge.contest.findings import Findings
from judge.contest.model import Contest
from judge.contest.seal import Seal, read_seal
from judge.contest.settings import MOST_SECONDS
from judge.entries.listing import FoundEntry, SkippedFile
from judge.errors import InputError
from judge.judging.contest import Options, judge_contest
from judge.organising.model_answers import model_faults, modelled, run_model
from judge.organising.privacy import secret_folders
from judge.report.progress_bar import progress_bar
from judge.report.terminal import console
from judge.results import EntryReport, Results
from judge.sandbox.base import Level
from judge.sandbox.host import Host, open_host
from judge.store.cache import Cache
from judge.store.database import open_store
from judge.store.locks import right_of_way
from judge.submissions.log import History, alone

_Command = TypeVar("_Command", bound=Callable[..., None])

sandbox_option = click.option(
    "--sandbox",
    type=click.Choice(["auto", *(level.value for level in Level)]),
    default="auto",
    show_default=True,
    help="How entries are isolated. `auto` never picks `none`.",
)


def budget_option(help_text: str) -> Callable[[_Command], _Command]:
    return click.option("--budget", type=float, callback=_budget, metavar="SECONDS", help=help_text)


def _budget(_: click.Context, __: click.Parameter, seconds: float | None) -> float | None:
    """Click's own range would let `nan` through, which never runs out."""
    if seconds is not None and not 0 <= seconds <= MOST_SECONDS:
        raise click.BadParameter(f"give a number of seconds from 0 to {MOST_SECONDS}")
    return seconds


def judge_entries(
    contest: Contest,
    histories: Sequence[History],
    skipped: Sequence[SkippedFile],
    *,
    level: str,
    results: Path | None,
    options: Options,
    hidden: Sequence[Path] = (),
    cache: Cache | None = None,
) -> Results:
    """With no `results` the run is not stored, but its work is if there is a `cache`."""
    found = (each.entry for history in histories for each in history.submissions[-1:])
    hidden = [*hidden, *secret_folders(contest, found), *([results] if results else [])]
    with (
        open_store(results) as own,
        open_host(level, hidden=hidden) as host,
        progress_bar() as progress,
        right_of_way(results, progress.note) if results else nullcontext(),
    ):
        for cause in host.passed_over:
            progress.note(f"{cause}, so the sandbox is `{host.level}`")
        store = replace(own, cache=cache) if cache else own
        judged = judge_contest(contest, histories, skipped, host, store, options, progress)
    for warning in judged.warnings_in_full:
        warn(warning)
    return judged


def with_time_limits(contest: Contest, level: str, seal: Seal | None) -> Contest:
    """For the packages that state none."""
    from judge.organising.verifying.time_limits import settle_time_limits  # few contests need it

    with progress_bar() as progress:
        return settle_time_limits(contest, seal, lambda: host_for(contest, level), progress)


def with_promised_limits(contest: Contest, level: str) -> Contest:
    if not contest.lacking_time_limits:
        return contest
    return with_time_limits(contest, level, read_seal(contest))


def host_for(contest: Contest, level: str) -> AbstractContextManager[Host]:
    return open_host(level, hidden=secret_folders(contest))


def try_models(parts: Sequence[Contest], level: str, findings: Findings) -> list[str]:
    """Gives the ids of the problems whose model answers pass. Elsewhere a case may be wrong."""
    passed = []
    for each in modelled(parts):
        try:
            with host_for(parts[0], level) as host, progress_bar() as progress:
                faults = list(model_faults(run_model(each, host, progress)))
        except InputError as error:
            faults = list(error.faults)
        findings.refuse_some(faults, "cases")
        passed += [] if faults else [each[parts[0].part].id]
    return passed


def has_samples(contest: Contest, found: FoundEntry) -> bool:
    """A package may have none, or only some to be read."""
    return bool(contest.problem(found.problem).puzzles if found.problem else contest.puzzles)


def try_on_samples(
    contest: Contest,
    found: FoundEntry,
    *,
    level: str,
    hidden: Sequence[Path] = (),
    cache: Cache | None = None,
) -> Results:
    """The system test of one entry. No ruling bears on it."""
    contest = with_promised_limits(contest, level)
    if found.problem:
        contest = contest.only(contest.problem(found.problem))
    unruled, options = replace(contest, rulings={}), Options()
    return judge_entries(
        unruled,
        [alone(found)],
        [],
        level=level,
        results=None,
        options=options,
        hidden=hidden,
        cache=cache,
    )


def exit_unless_accepted(entry: EntryReport) -> None:
    if entry.has_failed:
        sys.exit(EXIT_NOT_ACCEPTED)
    if not all(outcome.is_final for outcome in entry.outcomes):
        sys.exit(EXIT_HOST)


def show(parts: Iterable[RenderableType]) -> None:
    if reconfigure := getattr(sys.stdout, "reconfigure", None):
        reconfigure(errors="backslashreplace")  # a name may not fit the terminal's encoding
    console().print(Group(*parts))
