"""Standings that may be shown to anyone. Each published format is a view of one `Board`."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated

import msgspec

from judge.contest.seal import Hex256
from judge.contest.settings import RunLimits, Settings
from judge.errors import some_of
from judge.report import wording
from judge.results import Doubt, Results, Score, Standing
from judge.scoring.ranking import entries_in_doubt
from judge.store.runs import PastRanks

_DOUBTS: dict[Doubt, str] = {
    "host": "could not be judged, through a fault of the judge's machine",
    "checker": "could not be judged, because the contest's checker failed",
    "stall": "timed out while the judge's machine was busy, which may be the cause",
}

MOST_LISTED = 100  # of a problem's languages, of its samples and of its attachments
MAX_STATEMENT_LENGTH = 8 << 20
MAX_SAMPLES_LENGTH = 50_000  # of all that are shown, since the page of each language has them

_Name = Annotated[str, msgspec.Meta(max_length=255)]
_Listed = msgspec.Meta(max_length=MOST_LISTED)


class Download(msgspec.Struct, frozen=True, kw_only=True):
    name: _Name  # to save it as
    file: Annotated[str, msgspec.Meta(pattern=r"^[0-9a-f]{64}\.(bin|pdf)\Z")]
    size: Annotated[int, msgspec.Meta(ge=0, le=1 << 40)]


class Statement(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """It is kept as it was drawn, so that an audit depends on no library that draws."""

    language: Annotated[str, msgspec.Meta(pattern=r"^[\w-]{1,20}\Z")]
    title: _Name = ""
    html: Annotated[str, msgspec.Meta(max_length=MAX_STATEMENT_LENGTH)] = ""  # not to be trusted
    pdf: Download | None = None


class Excerpt(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    text: str
    whole: Download | None = None  # if the text is not all of the file, just as it is


class Sample(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    input: Excerpt | None = None
    output: Excerpt | None = None
    interaction: Excerpt | None = None


class Task(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What a problem asks."""

    markdown: str = ""  # a game's rules
    statements: Annotated[tuple[Statement, ...], _Listed] = ()  # a package's, one a language
    samples: Annotated[tuple[Sample, ...], _Listed] = ()
    attachments: Annotated[tuple[Download, ...], _Listed] = ()
    main: str | None = None  # the class or file that is started
    worth: Score | None = None

    def __post_init__(self) -> None:
        shown = (part for each in self.samples for part in msgspec.structs.astuple(each) if part)
        if sum(len(each.text) for each in shown) > MAX_SAMPLES_LENGTH:
            raise ValueError("a problem's samples are too long")


class Source(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """The last submission that counts, as it was sent."""

    sha256: Hex256  # as on its receipt
    problems: Mapping[str, Hex256] = {}  # the same for its entry for each, if there are several
    files: Mapping[str, Hex256] = {}  # by path, if they are published
    executable: tuple[str, ...] = ()  # those of them that are
    problem: str | None = None  # if it was sent for one of several
    counted_for: Mapping[str, Annotated[int, msgspec.Meta(ge=0)]] = {}  # with the days late
    earlier: "tuple[Source, ...]" = ()  # those that count too


@dataclass(frozen=True, kw_only=True, eq=False)
class Board:
    results: Results  # holds nothing that is to stay private
    settings: Settings
    limits: Mapping[str, RunLimits]  # by problem
    tasks: Mapping[str, Task]  # by problem
    sources: Mapping[str, Source]  # by entry, in a reveal
    judge: str  # the version that published it
    revealed: bool  # are the secret puzzles published with it?
    anonymous: bool
    early: bool  # was it published before the deadline?
    fingerprint: str | None
    announced: bool  # did entrants get that fingerprint beforehand?
    previous: PastRanks | None
    outdated: int  # how many entries were added, changed or removed after the run
    promised_method: int | None = None  # the version of it that the kit sealed
    is_frozen: bool = False  # what came from the freeze on is pending

    @cached_property
    def in_doubt(self) -> dict[Doubt, list[str]]:
        return entries_in_doubt(self.results.standings)

    @cached_property
    def untimed(self) -> bool:
        """Are there equal scores that the rules would have told apart by time?"""
        return any(not row.rounds for row in self._rivals)

    @cached_property
    def fixed_rounds(self) -> int:
        """How many rounds told equal scores apart, if the organiser chose that at the run."""
        method, rounds = self.results.method, max((row.rounds for row in self._rivals), default=0)
        is_as_set = method.tie_break == "strict" and rounds == self.settings.timing.rounds
        return 0 if method.sequential or is_as_set else rounds

    @property
    def other_method(self) -> str:
        """A sentence, if the judge's way of ranking has changed since the kit was made."""
        if self.promised_method in (None, used := self.results.method.version):
            return ""
        return (
            f"The kit promised version {self.promised_method} of the method for ranking equal "
            f"scores, and these standings follow version {used}."
        )

    @cached_property
    def _rivals(self) -> list[Standing]:
        """Those that only time may part. It goes by scores, which no ruling on the order hides."""
        if self.results.method.tie_break == "none":
            return []
        ranked = (row for row in self.results.standings if row.rank and row.entry.valid)
        valid = [row for row in ranked if not row.entry.worse_when_timed]
        sharing = Counter(row.score for row in valid)
        return [row for row in valid if sharing[row.score] > 1]

    @property
    def is_final(self) -> bool:
        may_change = self.early or self.is_frozen or self.in_doubt or self.outdated
        return self.results.part == "secret" and not may_change

    @property
    def heading(self) -> str:
        if self.results.sample:
            return "Status on the samples"
        if self.results.part == "provisional":
            return "Standings on the provisional puzzles"
        if self.is_frozen:
            return "Frozen standings"
        if not self.is_final:
            return "Provisional standings"
        return "Final standings" if self.revealed else "Standings"

    def notices(self) -> Iterator[str]:
        """What a reader must know before trusting the ranks."""
        if self.results.sample:
            yield "These are the public samples. Only the secret puzzles decide the contest."
        if self.results.part == "provisional":
            yield "Other puzzles, which are secret too, decide the contest."
        if (self.results.part != "secret" or self.early) and self.settings.deadline:
            yield f"The deadline is {wording.moment(self.settings.deadline)}."
        yield from filter(None, [self.freeze_notice])
        for doubt, names in self.in_doubt.items():
            yield f"{wording.counted(len(names), 'entry', 'entries')} {_DOUBTS[doubt]}."
        if self.outdated:
            entries = wording.counted(self.outdated, "entry was", "entries were")
            yield f"{entries} added, changed or removed after this was judged."
        yield from self.timing_notices()
        if self.settings.practice:
            yield "This is a practice contest: anyone could have known its puzzles."

    @property
    def freeze_notice(self) -> str:
        if not (self.is_frozen and self.settings.freeze):
            return ""
        since = wording.moment(self.settings.freeze)
        return f"The standings are frozen: what was sent since {since} is pending until the reveal."

    def timing_notices(self) -> Iterator[str]:
        if self.other_method:
            yield self.other_method
        if self.untimed:
            yield "No times were taken, so entries that differ only in speed share a rank."
        elif self.fixed_rounds:
            yield (
                f"Ties were broken on {wording.counted(self.fixed_rounds, 'timing round')}, as the "
                "organiser chose for this run, and not on as many as the settings give."
            )

    @property
    def gone(self) -> str:
        """A sentence on the entries that the last published standings had, and these lack."""
        said = [
            (each.name or "an entry") + (f" (was {each.rank})" if each.rank else "")
            for each in (self.previous.gone if self.previous else ())
        ]
        return f"No longer entered: {some_of(said)}." if said else ""

    def previous_rank(self, row: Standing) -> int | None:
        return self.previous.ranks.get(row.entry.name) if self.previous else None

    def movement(self, row: Standing) -> str:
        """Since the last published standings. Empty if there is none to report."""
        if self.previous is None:
            return ""
        if row.entry.name not in self.previous.ranks:
            return "new"
        before = self.previous_rank(row)
        if before == row.rank:
            return ""
        if before is None or row.rank is None:
            return "was unranked" if before is None else f"was {before}"
        return f"{'up' if row.rank < before else 'down'} {abs(row.rank - before)}"
