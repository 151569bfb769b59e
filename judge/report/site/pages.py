"""The site's files. Templates escape everything, so an entrant's text stays text."""

from collections.abc import Iterator
from importlib.resources import files
from itertools import groupby
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from judge.report import scoring_words, wording
from judge.report.board import Board
from judge.report.columns import Figures, has_relative, points
from judge.report.site import plot
from judge.report.slug import slug
from judge.results import Line, Objective, Outcome, PuzzleInfo, Results, Score, Verdict
from judge.scoring.earnings import FULL_MARKS
from judge.scoring.numbers import badness

_ASSETS = ("site.css", "site.js")
_PAGES = ("puzzles.html", "times.html", "judging.html", "index.html")


class _Tally(NamedTuple):
    puzzle: PuzzleInfo
    passed: int
    at_par: int


def site_files(board: Board) -> dict[str, str]:
    """index.html comes last, so that it appears only after all that it links to."""
    environment, rows = _environment(board), board.results.standings
    texts = {name: files(__package__).joinpath(name).read_text("utf-8") for name in _ASSETS}
    entry_page = environment.get_template("entry.html.j2")
    for before, row, after in zip((None, *rows), rows, (*rows[1:], None), strict=False):
        page = entry_page.render(root="../", page="", row=row, before=before, after=after)
        texts[_entry_path(row.entry.name)] = page
    for name in _PAGES:
        texts[name] = environment.get_template(f"{name}.j2").render(root="", page=name)
    return texts


def _environment(board: Board) -> Environment:
    results = board.results
    scored, partial = wording.has_scores(results), results.method.has_partial_credit
    environment = Environment(
        loader=PackageLoader("judge.report.site"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
    )
    environment.globals.update(
        board=board,
        results=results,
        wording=wording,
        field=wording.field(results),
        scored=scored,
        figures=Figures(results),
        partial=partial,
        several=results.method.has_several_problems,
        infos={info.id: info for info in results.problems},
        points=points,
        share=lambda earned, puzzle: _share(earned, puzzle, results),
        scoring_words=scoring_words,
        relative=has_relative(results),
        any_par=scored
        and not partial
        and any(puzzle.par is not None for puzzle in results.puzzles),
        Verdict=Verdict,
        entry_path=_entry_path,
        pieces=_pieces,
        gap=lambda outcome, puzzle: _gap(outcome, puzzle, results.method.objective),
        tallies=list(_tallies(results)),
        timed=plot.timed(results.standings),
        axis=plot.logarithmic_axis(results.standings),
        close_ups=plot.close_ups(results.standings, results.method.margin),
        open_puzzles=board.revealed or results.sample,
    )
    return environment


def _entry_path(name: str) -> str:
    return f"entries/{slug(name)}.html"


def _pieces(line: Line) -> Iterator[tuple[str, bool]]:
    """The line in runs of characters, each with whether it is marked."""
    if not line.marks:
        yield line.text, False
        return
    for marked, run in groupby(enumerate(line.text), key=lambda item: item[0] in line.marks):
        yield "".join(character for _, character in run), marked


def _gap(outcome: Outcome, puzzle: PuzzleInfo, objective: Objective) -> Score | None:
    """How much worse than par."""
    if outcome.score is None or puzzle.par is None:
        return None
    return badness(outcome.score, objective) - badness(puzzle.par, objective)


def _share(earned: Score | None, puzzle: PuzzleInfo, results: Results) -> float:
    """Of what the puzzle could have earned. One in a group is taken to have all or nothing."""
    if puzzle.group:
        method = results.method.by_problem[puzzle.problem]
        return float(bool(earned or (method.grading and not method.groups[puzzle.group])))
    is_relative = results.method.by_problem[puzzle.problem].scoring == "relative"
    full = float(FULL_MARKS) if is_relative else puzzle.points
    return (earned or 0) / full if full else 1


def _tallies(results: Results) -> Iterator[_Tally]:
    for position, puzzle in enumerate(results.puzzles):
        outcomes = [row.entry.outcomes[position] for row in results.standings]
        gaps = [_gap(outcome, puzzle, results.method.objective) for outcome in outcomes]
        at_par = sum(gap is not None and gap <= 0 for gap in gaps)
        yield _Tally(puzzle, sum(outcome.accepted for outcome in outcomes), at_par)
