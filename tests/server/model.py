"""What should count, as the manual says it. This knows nothing of the judge's code."""

import math
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from fractions import Fraction

DAY = timedelta(days=1)
LONG_AGO = datetime(2000, 1, 1, tzinfo=UTC)
WORTH = {"grouped": 60, "named": 40}
# A puzzle is a letter. These are each problem's groups and their points; a lone puzzle is one.
GROUPS = {"grouped": {"ab": 3, "c": 6, "d": 1}, "named": {"e": 1, "f": 1}}
PER_DAY, MAX_DAYS = Fraction(1, 4), 2


@dataclass(eq=False)
class Sent:
    solves: dict[str, str]  # for each problem that it answers, the puzzles that it passes
    received: datetime
    only_for: str | None = None
    excused: bool = False
    by_hand: bool = False  # so `received` only gives its place


@dataclass
class Contest:
    counts: str = "last"
    start: datetime | None = None
    deadline: datetime | None = None
    extensions: dict[str, datetime] = field(default_factory=dict)
    penalty: bool = False
    revealed: bool = False
    log: dict[str, list[Sent]] = field(default_factory=dict)
    by_hand: dict[str, Sent] = field(default_factory=dict)

    def days_late(self, name, time):
        deadline = self.extensions.get(name, self.deadline)
        if deadline is None:
            return 0
        return max(0, math.ceil((time.replace(microsecond=0) - deadline) / DAY))

    def is_over(self, name, time):
        return self.days_late(name, time) > (MAX_DAYS if self.penalty else 0)

    def in_time(self, name, time):
        early = self.start and time < self.start
        return not early and not self.is_over(name, time)

    def takes(self, name, time):
        return self.in_time(name, time) and not self.revealed

    def file(self, name, sent):
        if all(each.received <= sent.received for each in self.history(name)):
            self.log[name] = self.history(name)
            self.by_hand.pop(name, None)
        self.log[name] = sorted([*self.log[name], sent], key=lambda each: each.received)

    def history(self, name):
        """In the order received. A file that is put in by hand is the latest."""
        log = self.log.get(name, [])
        if name not in self.by_hand:
            return log
        self.by_hand[name].received = log[-1].received if log else LONG_AGO
        return [*log, self.by_hand[name]]

    def eligible(self, name):
        history = self.history(name)
        return [e for e in history if e.by_hand or e.excused or self.in_time(name, e.received)]

    def lateness(self, name, sent, problem):
        """A file that is put in by hand is as late as the submission before it."""
        eligible = self.eligible(name)
        so_far = eligible[: eligible.index(sent) + 1]
        timed = [e for e in so_far if not e.by_hand and e.only_for in (None, problem)]
        return self.days_late(name, timed[-1].received) if timed and self.penalty else 0

    def earned(self, name, sent, problem):
        """By group, after the penalty, and scaled to the problem's worth."""
        days = self.lateness(name, sent, problem)
        kept = 0 if days > MAX_DAYS else 1 - days * PER_DAY
        scale = kept * Fraction(WORTH[problem], sum(GROUPS[problem].values()))
        passed = set(sent.solves[problem])
        return [
            scale * points * (set(group) <= passed) for group, points in GROUPS[problem].items()
        ]

    def own_score(self, name, sent):
        return sum(sum(self.earned(name, sent, problem)) for problem in sent.solves)

    def chosen(self, name, problem, among):
        answers = [each for each in among if problem in each.solves]
        if self.counts == "best_per_group" or not answers:
            return answers
        if self.counts == "last":
            return answers[-1:]
        return [max(answers, key=lambda each: sum(self.earned(name, each, problem)))]

    def score(self, name, among, problems=WORTH):
        return sum(
            max(group)
            for problem in problems
            for group in zip(
                *(self.earned(name, each, problem) for each in self.chosen(name, problem, among)),
                strict=True,
            )
        )

    def standings(self):
        """Each entrant's score and rank."""
        names = filter(self.eligible, {*self.log, *self.by_hand})
        scores = {name: self.score(name, self.eligible(name)) for name in names}
        return {
            name: (score, 1 + sum(other > score for other in scores.values()))
            for name, score in scores.items()
        }
