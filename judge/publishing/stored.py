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
from judge.contest.origin import changes_since, recorded_folder
from judge.errors import Fault, InputError
from judge.results import Results, Ruling
from judge.scoring.ranking import refuse_newer
from judge.scoring.rulings import ruled_standings
from judge.scoring.times import Times
from judge.store.database import FILE_NAME, Store, open_store
from judge.store.history import FinishedRun


@dataclass(frozen=True)
class Judged:
    folder: Path  # of the store
    store: Store
    run: FinishedRun
    contest: Contest
    results: Results  # with today's title, unit and rulings
    rulings: tuple[Ruling, ...]  # those that apply to it


@contextlib.contextmanager
def open_judged(folder: Path, puzzles: Path | None, *, sample: bool | None) -> Iterator[Judged]:
    """With `sample` None, the secret puzzles' run if there has been one, or else the samples'."""
    if not os.path.isfile(folder / FILE_NAME):
        remedy = "use `judge run` first, or give its folder with --results"
        raise InputError(Fault(folder, None, "holds no results", remedy))
    with open_store(folder) as store:
        run = store.history.last_run(sample=bool(sample))
        if run is None and sample is None:
            run = store.history.last_run(sample=True)
        if run is None or (origin := run.results.origin) is None:
            problem = f"holds no finished run on the {'sample' if sample else 'secret'} puzzles"
            remedy = f"use `judge run{' --sample' * bool(sample)}` first"
            raise InputError(Fault(folder, None, problem, remedy))
        refuse_newer(run.results.method, folder / FILE_NAME)
        contest = load_contest(
            puzzles or recorded_folder(origin, folder),
            part="sample" if run.results.sample else "secret",
        )
        if not (puzzles or origin.folders):
            settings = replace(contest.settings, practice=True)  # everyone has these puzzles
            contest = dataclasses.replace(contest, builtin=True, settings=settings)
        if changes := changes_since(origin, contest):
            problem = f"has changed since it was judged ({', '.join(changes)})"
            remedy = "undo that, or use `judge run` again"
            raise InputError(Fault(contest.folder, None, problem, remedy))
        yield Judged(folder, store, run, contest, *_ruled(run, contest))


def _ruled(run: FinishedRun, contest: Contest) -> tuple[Results, tuple[Ruling, ...]]:
    results = run.results
    rulings = contest.rulings_for(sample=results.sample)
    entries = [row.entry for row in results.standings]
    rows, inapplicable = ruled_standings(
        entries, results.puzzles, Times(run.rounds), results.method, rulings
    )
    if inapplicable:
        raise InputError(*(contest.ruling_fault(*each) for each in inapplicable))
    title, unit = contest.settings.title, contest.game.unit
    return replace(results, title=title, unit=unit, standings=rows), rulings
