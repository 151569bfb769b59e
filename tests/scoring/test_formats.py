"""A format is one module: nothing else needs to know it."""

import dataclasses
import sys
from types import SimpleNamespace
from typing import get_args

import pytest
from msgspec.structs import replace

from judge.publishing.formats import rendered
from judge.results import Scoring
from judge.scoring.formats import format_named
from judge.scoring.formats.base import Column
from judge.scoring.formats.points import Points
from judge.scoring.ranking import standings
from judge.scoring.times import Times
from tests.publishing.crowd import crowd


class ShortestName(Points):
    legend = short_legend = "Letters are those of the name."

    def sort_key(self, entry, score, method):
        return -score, len(entry.name)

    def columns(self, results):
        letters = Column("Letters", lambda row: str(len(row.entry.name)), "letters", "letters")
        return [*super().columns(results), letters]

    def who_wins(self, method, unit, scored):
        return "Among equal scores the shortest name wins."

    def what_earns(self, problem, info, puzzles):
        return "A puzzle earns a point."


@pytest.mark.parametrize("name", get_args(Scoring))
def test_each_scoring_that_a_contest_may_name_has_its_module(name):
    assert type(format_named(name)).__module__ == f"judge.scoring.formats.{name}"


def test_a_new_format_ranks_and_is_shown_by_every_view(monkeypatch):
    module = SimpleNamespace(FORMAT=ShortestName(), __spec__=None)
    monkeypatch.setitem(sys.modules, "judge.scoring.formats.names", module)
    board = crowd(3, puzzles=2)
    results = board.results
    problems = tuple(replace(each, scoring="names") for each in results.method.problems)
    method = replace(results.method, problems=problems, objective="max")
    right = next(row.entry for row in results.standings if row.entry.valid)
    entries = [replace(right, name=name) for name in ("aaaa", "bb", "cc")]
    rows = standings(entries, results.puzzles, Times(), method)
    assert [(row.entry.name, row.rank) for row in rows] == [("bb", 1), ("cc", 1), ("aaaa", 3)]

    results = replace(results, method=method, standings=rows)
    files = rendered(dataclasses.replace(board, results=results))
    said = {
        "leaderboard.csv": ["cpu_seconds,letters,", "3,aaaa,"],
        "leaderboard.json": ['"scoring": "names"'],
        "leaderboard.md": ["| Letters |", "| 2/2 | 4 |", "the shortest name wins"],
        "leaderboard.txt": ["Passed  Letters", "those of the name"],
        "index.html": [
            ">Letters</th>",
            'letters <span class="time">4',
            "those of the name",
            "shortest name wins",
        ],
        "judging.html": ["A puzzle earns a point."],
    }
    assert [(n, each) for n in said for each in said[n] if each not in files[n].decode()] == []
