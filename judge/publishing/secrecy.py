"""Which facts of a run may leave the organiser's machine. Each is copied by name, or not at all."""

import math
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

from msgspec.structs import replace

from judge.contest.model import Contest
from judge.publishing.evidence import PublicEntry, PublicRun, PublicTry
from judge.report.board import Source
from judge.report.disclosure import unnamed
from judge.results import EntryReport, Method, Outcome, PuzzleInfo, Round, Ruling, Verdict
from judge.store.runs import Gone, PastRanks

_CHECKED = (Verdict.ACCEPTED, Verdict.WRONG_ANSWER)


@dataclass(frozen=True)
class PublicCopy:
    open_puzzles: bool  # they are samples, or are being revealed
    aliases: Mapping[str, str] | None  # for every entry, if the standings are anonymous

    def name(self, name: str) -> str:
        return name if self.aliases is None else self.aliases[name]

    def puzzles(self, contest: Contest) -> tuple[PuzzleInfo, ...]:
        return contest.puzzle_infos() if self.open_puzzles else unnamed(contest.puzzle_infos())

    def entries(
        self, entries: Iterable[EntryReport], method: Method, sources: Mapping[str, Source] | None
    ) -> tuple[PublicEntry, ...]:
        """`sources` is None unless this is a reveal."""
        public = (
            PublicEntry(
                name=self.name(entry.name),
                author=entry.author if self.aliases is None else None,
                language=entry.language,
                late=entry.late and self.aliases is None,  # classmates know who was late
                days_late=entry.days_late if method.late else {},
                puzzles_late=entry.puzzles_late,
                worse_when_timed=entry.worse_when_timed,
                sleeps=entry.sleeps,
                recorded=entry.recorded,
                source=(sources or {}).get(entry.name),
                toolchains=() if sources is None else entry.toolchains,
                runs=tuple(map(self._run, entry.outcomes)),
                history=self._history(entry, method, is_reveal=sources is not None),
            )
            for entry in entries
        )
        return tuple(sorted(public, key=lambda entry: entry.name))

    def rounds(self, rounds: Iterable[Round]) -> tuple[dict[str, tuple[int, ...]], ...]:
        """Sorted anew, since the order of the real names would give the aliases away."""
        return tuple(
            dict(sorted((self.name(name), samples) for name, samples in each.items()))
            for each in rounds
        )

    def previous(self, past: PastRanks | None, names: Collection[str]) -> PastRanks | None:
        if past is None:
            return None
        ranks = {self.name(name): past.ranks[name] for name in names if name in past.ranks}
        gone = [
            Gone(self._as_shown_before(name, past), rank)
            for name, rank in past.ranks.items()
            if name not in names
        ]
        return PastRanks(
            finished=past.finished,
            ranks=dict(sorted(ranks.items())),
            gone=tuple(sorted(gone, key=lambda each: (each.rank or math.inf, each.name or ""))),
        )

    def rulings(
        self, rulings: Iterable[Ruling], entries: Iterable[EntryReport]
    ) -> tuple[Ruling, ...]:
        """Only a `public_reason` is published. Anonymous standings put aliases for names in it."""
        if self.aliases is None:
            return tuple(
                replace(each, reason=each.public_reason or "", public_reason=None)
                for each in rulings
            )
        known = {
            called.lower(): self.name(entry.name)
            for entry in entries
            for called in (entry.author, entry.name)
            if called
        }
        longest_first = "|".join(map(re.escape, sorted(known, key=len, reverse=True)))
        mention = re.compile(rf"(?<![^\W_])(?:{longest_first})(?![^\W_])", re.IGNORECASE)
        return tuple(
            Ruling(
                kind=each.kind,
                by=each.by,
                entries=tuple(map(self.name, each.entries)),
                reason=mention.sub(
                    lambda match: known.get(match[0].lower(), "an entry"), each.public_reason or ""
                ),
            )
            for each in rulings
        )

    def _history(
        self, entry: EntryReport, method: Method, *, is_reveal: bool
    ) -> tuple[PublicTry, ...]:
        """Classmates know who sent when, so an alias has its times only if they decide a rank."""
        has_times = method.clock is not None or (is_reveal and self.aliases is None)
        return tuple(
            PublicTry(
                problem=each.problem,
                number=each.number,
                received=each.received if has_times else None,
                sha256=each.sha256 * is_reveal,
                language=each.language,
                days_late=each.days_late if method.late else 0,
                verdict=each.verdict,
                runs=tuple(map(self._run, each.outcomes)) if is_reveal else (),
            )
            for each in (entry.history if is_reveal or method.clock else ())
        )

    def _as_shown_before(self, name: str, past: PastRanks) -> str | None:
        if past.anonymous != (self.aliases is not None):
            return None
        return name if self.aliases is None else self.aliases.get(name)

    def _run(self, outcome: Outcome) -> PublicRun:
        verdict = outcome.verdict
        run = PublicRun(
            verdict=verdict,
            score=outcome.score,
            share=outcome.share,
            score_is_points=outcome.score_is_points,
            doubt=outcome.doubt,
        )
        if verdict is Verdict.JUDGE_ERROR:
            return run  # its reason describes the organiser's machine
        # A file's name, or a wrong answer's stray line, often says who wrote it.
        if self.aliases is not None and verdict in (Verdict.BUILD_FAILED, Verdict.WRONG_ANSWER):
            return run
        if verdict in (Verdict.BUILD_FAILED, Verdict.NOT_ATTEMPTED):
            return replace(
                run, reason=outcome.reason, code=outcome.code
            )  # a build has seen no puzzle
        if not self.open_puzzles:
            return run
        if outcome.exception and self.aliases is None:  # all of standard error that is published
            outcome = replace(outcome, reason=f"{outcome.reason}: {outcome.exception}")
        return replace(
            run,
            cpu_seconds=outcome.cpu_seconds,
            reason="" if outcome.accepted and self.aliases is not None else outcome.reason,
            warnings=outcome.warnings,
            code=outcome.code,
            varied=outcome.varied,
            answer=outcome.answer if verdict in _CHECKED else None,
        )
