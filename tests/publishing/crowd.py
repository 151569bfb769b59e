"""Standings of any size, made without running anything."""

import random
from datetime import UTC, datetime

from judge.contest.folder import builtin_folder
from judge.contest.load import load_contest
from judge.judging.machine import describe_machine
from judge.publishing.evidence import Evidence, PublicEntry, PublicRun, board_of
from judge.results import PuzzleInfo, Verdict
from judge.store.runs import PastRanks


def crowd(count, puzzles=10):
    dice, now = random.Random(count), datetime(2027, 6, 14, tzinfo=UTC)
    names = [f"entry-{number}" for number in range(count - 1)] + ["Dé-tour " + "W" * 120]

    def run():
        if dice.random() < 0.01:
            return PublicRun(verdict=Verdict.MEMORY_LIMIT)
        return PublicRun(verdict=Verdict.ACCEPTED, score=dice.choices((5, 6, 90), (90, 8, 2))[0])

    entries = [
        PublicEntry(
            name=name,
            author=f"by {name[::-1]}",
            language="C",
            runs=tuple(run() for _ in range(puzzles)),
        )
        for name in names
    ]
    speeds = {name: 400 * 2000 ** dice.random() for name in names}
    contest = load_contest(builtin_folder(), part="sample")
    evidence = Evidence(
        judge="0",
        finished=now,
        anonymous=False,
        early=False,
        fingerprint=None,
        announced=False,
        salt=None,
        sandbox="namespaces",
        accounting="cgroup",
        machine=describe_machine(),
        method=contest.method(sequential=False),
        seed=0,
        copy_spread=None,
        warnings=(),
        puzzles=tuple(PuzzleInfo(id=f"p{n}", title=f"Puzzle {n}", par=5) for n in range(puzzles)),
        rulings=(),
        previous=PastRanks(finished=now, ranks={name: n + 1 for n, name in enumerate(names[5:])}),
        entries=tuple(entries),
        rounds=tuple(
            {name: (int(speeds[name] * dice.gauss(1, 0.02)),) * puzzles for name in names}
            for _ in range(5)
        ),
    )
    return board_of(evidence, contest, {})
