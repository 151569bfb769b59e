"""What a checker has said, by its exit status and the files in its feedback folder."""

import math
import os
import re
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from judge.errors import HostError
from judge.files.printable import printable
from judge.files.text import one_line
from judge.files.untrusted import read_start
from judge.games.base import MAX_SCORE, Accepted, CheckRequest, Credit, Rejected
from judge.results import Score, Scoring, whole_if_possible
from judge.sandbox.command import Facts, Limits, failure_of, log_of
from judge.scoring.formats import format_named

ACCEPT, REJECT = 42, 43

_SCORE, _SHARE, _NEXT_PASS = "score.txt", "score_multiplier.txt", "nextpass.in"
_NOTE = "judgemessage.txt"
_SHARE_IGNORED = f"the checker's {_SHARE} is ignored, since it counts only with `scoring: points`"
_MESSAGE_BYTES = 4096
_LINE_LENGTH = 500
_NUMBER = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?")


class CheckerError(HostError):
    """The checker broke the protocol. `note` has its own words, which may quote the answer."""

    def __init__(self, trouble: str, remedy: str, note: str = "") -> None:
        super().__init__(trouble, remedy)
        self.note = note


@dataclass(frozen=True)
class Feedback:
    """A checker may be a stranger's, so no link in its folder is followed."""

    folder: Path
    limits: Limits
    sought: tuple[str, ...] = ()  # as in `Checker`

    def decision(self, facts: Facts, case: CheckRequest, scoring: Scoring) -> Accepted | Rejected:
        note = self._note()
        if facts.exceeded is not None or facts.exit_status not in (ACCEPT, REJECT):
            trouble = failure_of(facts, self.limits) or "exited with status 0"
            remedy = f"make it exit with {ACCEPT} to accept or {REJECT} to reject"
            said = printable(self._text("judgeerror.txt") or "", keep="\n\t")
            raise self._error(trouble, remedy, said, log_of(facts)[-_MESSAGE_BYTES:])
        message = one_line(self._text("teammessage.txt") or "")[:_LINE_LENGTH]
        if facts.exit_status == REJECT:
            self._refuse("for an output that it rejects", _NEXT_PASS)
            reason = message or "the checker did not accept the output"
            return Rejected(reason, case.display, note, self._kept(case.credit))
        accepted = Accepted(0, case.display, message, note)
        if self._has(_NEXT_PASS):
            return accepted
        return self._within(case.credit, accepted) if case.credit else self._by(scoring, accepted)

    def take_next_input(self, *, may_ask: bool) -> bytes | None:
        """That of a further run of the entry, if the checker asks for one."""
        if (content := self._content(_NEXT_PASS, (self.limits.scratch_mb << 20) + 1)) is None:
            return None
        if not may_ask:
            raise self._error("asks for one run of the entry too many", "make it decide sooner")
        try:
            (self.folder / _NEXT_PASS).unlink()
        except OSError:
            raise self._error("locked its feedback folder", "leave that writable") from None
        return content

    def _kept(self, credit: Credit | None) -> Score | None:
        """What a rejected output earns all the same."""
        if credit is None or credit.score == "ignored" or credit.idle == "ignored":
            return None
        if credit.idle == "counts":
            return self._number(_SCORE, credit.least, MAX_SCORE)
        self._refuse("for an output that it rejects", _SCORE, _SHARE)
        return None

    def _by(self, scoring: Scoring, accepted: Accepted) -> Accepted:
        if format_named(scoring).checker_gives_points:
            return self._credited(accepted, -MAX_SCORE, MAX_SCORE)
        score = self._number(_SCORE, -MAX_SCORE, MAX_SCORE) or 0
        return replace(accepted, score=score, warnings=(_SHARE_IGNORED,) * self._has(_SHARE))

    def _within(self, credit: Credit, accepted: Accepted) -> Accepted:
        if credit.score == "ignored" or (credit.score, credit.idle) == ("forbidden", "ignored"):
            return accepted
        if credit.score == "forbidden":
            remedy = "make it leave that out, or in a legacy package say 'validation: custom score'"
            self._refuse("for a test case that takes no score", _SCORE, _SHARE, remedy=remedy)
        if credit.most is None:
            self._refuse("for a test case with no highest score", _SHARE)
        if credit.score == "required" and not self._has(_SCORE):
            raise self._error(f"wrote no {_SCORE}, which this test case needs", "make it do so")
        most = MAX_SCORE if credit.most is None else credit.most
        return self._credited(accepted, credit.least, most)

    def _credited(self, accepted: Accepted, least: float, most: float) -> Accepted:
        score, share = self._number(_SCORE, least, most), self._number(_SHARE, 0, 1)
        if score is not None and share is not None:
            raise self._error(f"wrote both {_SCORE} and {_SHARE}", "make it write one of them")
        return replace(accepted, score=score or 0, share=share, score_is_points=score is not None)

    def _refuse(self, when: str, *names: str, remedy: str = "make it leave that out") -> None:
        for name in filter(self._has, names):
            raise self._error(f"wrote {name} {when}", remedy)

    def _error(self, trouble: str, remedy: str, *said: str) -> CheckerError:
        note = "\n".join(filter(None, (self._note(), *said)))
        return CheckerError(f"the checker {trouble}", f"the organiser must {remedy}", note)

    def _note(self) -> str:
        parts = [self._text(_NOTE) or ""]
        if self.sought:
            whole = self._content(_NOTE, self.limits.scratch_mb << 20) or b""
            parts += (
                each
                for each in self.sought
                if each not in parts[0] and each.encode(errors="replace") in whole
            )
        return printable("\n...\n".join(parts), keep="\n\t")

    def _has(self, name: str) -> bool:
        return not self.folder.is_symlink() and os.path.lexists(self.folder / name)

    def _content(self, name: str, size: int) -> bytes | None:
        try:
            return None if self.folder.is_symlink() else read_start(self.folder / name, size)
        except FileNotFoundError:
            return None
        except OSError as error:
            problem = f"the checker's {name} cannot be read ({error.strerror})"
            remedy = "the organiser must make it write an ordinary file"
            raise CheckerError(problem, remedy) from None

    def _text(self, name: str) -> str | None:
        content = self._content(name, _MESSAGE_BYTES)
        return None if content is None else content.decode("utf-8-sig", "surrogateescape").strip()

    def _number(self, name: str, least: float, most: float) -> Score | None:
        if (text := self._text(name)) is None:
            return None
        number = float(text) if _NUMBER.fullmatch(text) else math.inf
        if not least <= number <= most:
            remedy = f"the organiser must make it write one number, from {least:g} to {most:g}"
            note = f"{name}: {printable(text[:_LINE_LENGTH])}"
            raise CheckerError(f"the checker's {name} holds no score", remedy, note)
        return whole_if_possible(number)
