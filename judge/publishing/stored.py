"""The last run, together with the contest that it judged."""

import contextlib
import dataclasses
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from judge.contest.load import load_contest
from judge.contest.model import Contest
from judge.contest.origin import changes_since, find_again, recorded_folder
from judge.errors import Fault, InputError
from judge.results import Part, Results, Ruling
from judge.scoring.ranking import ruled_standings
from judge.scoring.times import Times
from judge.store.database import FILE_NAME, Store, open_store
from judge.store.runs import FinishedRun
from judge.upgrade.first_runs import upgraded_run
from judge.upgrade.runs import as_published


@dataclass(frozen=True)
class Judged:
    folder: Path  # of the store
    store: Store
    run: FinishedRun
    contest: Contest
    results: Results  # with today's title, unit and rulings
    rulings: tuple[Ruling, ...]  # those that apply to it


@contextlib.contextmanager
def open_judged(
    folder: Path, puzzles: Path | None, entries: Path | None, *, part: Part | None
) -> Iterator[Judged]:
    """With no `part`, the secret puzzles' run if there has been one, or else the samples'."""
    if not os.path.isfile(folder / FILE_NAME):
        remedy = "use `judge run` first, or give its folder with --results"
        raise InputError(Fault(folder, None, "holds no results", remedy))
    with open_store(folder) as store:
        run = store.runs.last_run(part or "secret")
        if run is None and part is None:
            run = store.runs.last_run("sample")
        if run is None or (origin := run.results.origin) is None:
            problem = f"holds no finished run on the {part or 'secret'} puzzles"
            remedy = f"use `judge run{f' --{part}' * (part not in (None, 'secret'))}` first"
            if part is None and store.runs.last_run("provisional"):
                remedy += ", or add --provisional"
            raise InputError(Fault(folder, None, problem, remedy))
        contest = load_contest(
            puzzles or recorded_folder(origin, folder),
            part=run.results.part,
            for_entrants=True,
            recorded=origin.settings,
        )
        if not (puzzles or origin.folders):
            settings = replace(contest.settings, practice=True)  # everyone has these puzzles
            contest = dataclasses.replace(contest, builtin=True, settings=settings)
        contest = contest.with_time_limits(contest.recorded_time_limits(origin.settings))
        run = dataclasses.replace(run, results=upgraded_run(run.results, contest, entries, folder))
        if changes := changes_since(run.results.origin or origin, contest):
            problem = f"has changed since it was judged ({', '.join(changes)})"
            remedy = "undo that, or use `judge run` again"
            raise InputError(Fault(contest.folder, None, problem, remedy))
        yield Judged(folder, store, run, contest, *_ruled(run, contest, store))


def last_entries(folder: Path, part: Part) -> Path | None:
    """Where the last run on these puzzles found its entries, or else the last on any others."""
    if not os.path.isfile(folder / FILE_NAME):
        return None
    with open_store(folder) as store:
        runs = (store.runs.last_run(each) for each in (part, "secret", "provisional", "sample"))
        run = next(filter(None, runs), None)
    origin = run.results.origin if run else None
    return find_again(origin.entry_folders, folder) if origin and origin.entry_folders else None


def _ruled(run: FinishedRun, contest: Contest, store: Store) -> tuple[Results, tuple[Ruling, ...]]:
    results = run.results
    rulings = contest.rulings_in_force()
    entries = [row.entry for row in results.standings]
    past = store.runs.published_before(dataclasses.replace(run, id=run.id + 1))
    if past and past.finished == results.finished:  # so it is this run's
        entries = as_published(entries, past.ranks, rulings)
    rows, inapplicable = ruled_standings(
        entries, results.puzzles, Times(run.rounds), results.method, rulings
    )
    if inapplicable:
        raise InputError(*(contest.ruling_fault(*each) for each in inapplicable))
    title, problems = contest.settings.title, contest.problem_infos()
    return replace(
        results, title=title, unit=contest.unit, problems=problems, standings=rows
    ), rulings
