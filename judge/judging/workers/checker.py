"""Judging an output: by the game's own rule, or by the organiser's checkers in a sandbox.

A checker is an output validator of the ICPC's problem package format. It answers by its exit
status and the files in its feedback folder.
"""

import contextlib
import dataclasses
import math
import os
import re
import threading
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path

import msgspec
import platformdirs
from msgspec.structs import replace

from judge.building.build import build, build_key, launch
from judge.building.program import Launch, Program
from judge.building.toolchains import Toolchains
from judge.contest.checker import Checker
from judge.contest.model import Problem
from judge.entries.errors import BuildError
from judge.errors import Fault, HostError, InputError
from judge.files.blob import Blob
from judge.files.durable import write_whole
from judge.files.printable import printable
from judge.files.text import one_line
from judge.files.tree import Digest, File, Tree, digest_of
from judge.files.untrusted import read_start
from judge.games.base import MAX_SCORE, Accepted, CheckRequest, Credit, Puzzle, Rejected
from judge.results import Score, Scoring, whole_if_possible
from judge.sandbox.base import Sandbox
from judge.sandbox.command import Command, Facts, failure_of, log_of
from judge.sandbox.workspace import staged_folder
from judge.scoring.formats import format_named

ACCEPT, REJECT = 42, 43

_SCORE, _SHARE, _NEXT_PASS = "score.txt", "score_multiplier.txt", "nextpass.in"
_NOTE = "judgemessage.txt"
_SHARE_IGNORED = f"the checker's {_SHARE} is ignored, since it counts only with `scoring: points`"
_MESSAGE_BYTES = 4096
_LINE_LENGTH = 500
_NUMBER = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?")

_MOST_KEPT = 32

# No file of a program or of a puzzle has a name that begins with a dot.
_FEEDBACK, _CASE = ".feedback", ".case"


class CheckerError(HostError):
    """The checker broke the protocol. `note` has its own words, which may quote the answer."""

    def __init__(self, trouble: str, remedy: str, note: str = "") -> None:
        super().__init__(trouble, remedy)
        self.note = note


class CheckerProgram:
    """Safe to share between threads, each with a sandbox of its own."""

    def __init__(self, checker: Checker, toolchains: Toolchains) -> None:
        self.checker = checker
        self._toolchains = toolchains
        self._lock = threading.Lock()
        self._built: tuple[Tree, Launch] | Fault | None = None

    def prepare(self, sandbox: Sandbox, *, fresh: bool = False) -> tuple[Tree, Launch]:
        """Build it, unless it was kept. Raises InputError if it does not build."""
        with self._lock:
            if self._built is None:
                self._built = self._build(sandbox, fresh)
        if isinstance(self._built, Fault):
            raise InputError(self._built)
        return self._built

    @contextmanager
    def staged(self, sandbox: Sandbox, beside: Mapping[str, File]) -> Iterator[Command]:
        """A command that lacks only its arguments and its input."""
        files, start = self.prepare(sandbox)
        with staged_folder(Tree({**files.files, **beside}), sandbox) as folder:
            yield Command(start.argv, self.checker.limits, folder, env=start.env, view=start.view)

    def _build(self, sandbox: Sandbox, fresh: bool) -> tuple[Tree, Launch] | Fault:
        checker, toolchains = self.checker, self._toolchains
        key = build_key(checker.source.digest, checker.recipe, toolchains, sandbox)
        try:
            if fresh or (program := _kept(key)) is None:
                program = build(checker.source, checker.recipe, toolchains, sandbox)
                _keep(key, program)
        except BuildError as error:
            what = "validator" if checker.name else "checker"
            problem = f"the {what} cannot be used: {error.reason}"
            return Fault(printable(checker.path), None, problem, f"mend it\n{error.log}".strip())
        start = launch(program.run, checker.recipe, toolchains, sandbox, checker.limits)
        return program.files, start


def _kept(key: Digest) -> Program | None:
    """None if it is not there, or is not whole."""
    path = _cache_folder() / key
    with contextlib.suppress(OSError, ValueError):
        digest, program = msgspec.msgpack.decode(path.read_bytes(), type=tuple[str, Program])
        if digest == digest_of(key, program):
            os.utime(path)
            return program
    return None


def _keep(key: Digest, program: Program) -> None:
    """A cache that cannot be written only costs a build."""
    folder = _cache_folder()
    with contextlib.suppress(OSError):
        folder.mkdir(0o700, parents=True, exist_ok=True)
        write_whole(folder / key, msgspec.msgpack.encode((digest_of(key, program), program)))
        for old in sorted(folder.iterdir(), key=os.path.getmtime)[:-_MOST_KEPT]:
            old.unlink()


def _cache_folder() -> Path:
    """Built checkers are kept here, where commands that have no store find them too."""
    return platformdirs.user_cache_path("catdog-judge") / "checkers"


@dataclass
class CheckerSession:
    """One checker at work on one puzzle. Its feedback folder lasts from pass to pass.

    A checker may be a stranger's, so no link in that folder is followed.
    """

    _start: Command
    _puzzle: Puzzle
    _case: CheckRequest
    _scoring: Scoring
    _checker: Checker
    _sandbox: Sandbox

    def __post_init__(self) -> None:
        self._folder, self._limits = self._start.entry / _FEEDBACK, self._start.limits
        self._passes_left = self._checker.passes
        self.input = self._case.input  # of the pass to come
        self.wants_a_pass = True

    @contextmanager
    def command(self, output: bytes) -> Iterator[Command]:
        given = {"input": self.input, "answer": self._case.answer, "output": Blob.of(output)}
        files = {**self._puzzle.staged, **{f"{_CASE}/{name}": blob for name, blob in given.items()}}
        paths = (f"{{puzzle}}/{_CASE}/input", f"{{puzzle}}/{_CASE}/answer")
        with staged_folder(files, self._sandbox) as folder:
            yield dataclasses.replace(
                self._start,
                argv=(*self._start.argv, *paths, f"{{entry}}/{_FEEDBACK}/", *self._case.args),
                writable=True,
                puzzle=folder,
                stdin=f"{{puzzle}}/{_CASE}/output",
            )

    def check(self, output: bytes) -> Accepted | Rejected:
        with self.command(output) as command:
            return self.decision(self._sandbox.run(command))

    def decision(self, facts: Facts) -> Accepted | Rejected:
        """On the pass that has just ended. Raises CheckerError if the checker misbehaved."""
        note, case = self._note(), self._case
        if facts.exceeded is not None or facts.exit_status not in (ACCEPT, REJECT):
            trouble = failure_of(facts, self._limits) or "exited with status 0"
            remedy = f"make it exit with {ACCEPT} to accept or {REJECT} to reject"
            said = printable(self._text("judgeerror.txt") or "", keep="\n\t")
            raise self._error(trouble, remedy, said, log_of(facts)[-_MESSAGE_BYTES:])
        message = one_line(self._text("teammessage.txt") or "")[:_LINE_LENGTH]
        self.wants_a_pass = self._has(_NEXT_PASS)
        if facts.exit_status == REJECT:
            self._refuse("for an output that it rejects", _NEXT_PASS)
            reason = message or "the checker did not accept the output"
            return Rejected(reason, case.display, note, self._kept(case.credit))
        accepted = Accepted(0, case.display, message, note)
        if self.wants_a_pass:
            self._take_next_input()
            return accepted
        return self._within(case.credit, accepted) if case.credit else self._scored(accepted)

    def _take_next_input(self) -> None:
        self.input = Blob.of(self._content(_NEXT_PASS, (self._limits.scratch_mb << 20) + 1) or b"")
        self._passes_left -= 1
        if self._passes_left <= 0:
            raise self._error("asks for one run of the entry too many", "make it decide sooner")
        try:
            (self._folder / _NEXT_PASS).unlink()
        except OSError:
            raise self._error("locked its feedback folder", "leave that writable") from None

    def _kept(self, credit: Credit | None) -> Score | None:
        """What a rejected output earns all the same."""
        if credit is None or credit.score == "ignored" or credit.idle == "ignored":
            return None
        if credit.idle == "counts":
            return self._number(_SCORE, credit.least, MAX_SCORE)
        self._refuse("for an output that it rejects", _SCORE, _SHARE)
        return None

    def _scored(self, accepted: Accepted) -> Accepted:
        if format_named(self._scoring).checker_gives_points:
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
        if self._checker.sought:
            whole = self._content(_NOTE, self._limits.scratch_mb << 20) or b""
            parts += (
                each
                for each in self._checker.sought
                if each not in parts[0] and each.encode(errors="replace") in whole
            )
        return printable("\n...\n".join(parts), keep="\n\t")

    def _has(self, name: str) -> bool:
        return not self._folder.is_symlink() and os.path.lexists(self._folder / name)

    def _content(self, name: str, size: int) -> bytes | None:
        try:
            return None if self._folder.is_symlink() else read_start(self._folder / name, size)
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


class OutputChecker:
    """Safe to share between threads, each with a sandbox of its own."""

    def __init__(self, problem: Problem, toolchains: Toolchains) -> None:
        self._game = problem.game
        self._programs = [CheckerProgram(each, toolchains) for each in problem.checkers]

    def prepare(self, sandbox: Sandbox, *, fresh: bool = False) -> None:
        """Build any checker, unless it was kept. Raises InputError if it does not build."""
        for program in self._programs:
            program.prepare(sandbox, fresh=fresh)

    def check(self, puzzle: Puzzle, output: bytes, sandbox: Sandbox) -> Accepted | Rejected:
        """Every checker must accept it. Raises CheckerError if one misbehaves."""
        case = self._game.check(puzzle, output)
        if not isinstance(case, CheckRequest):
            return case
        accepted = []
        for program in self._programs:
            if case.only in (None, program.checker.name):
                with self._session(program, puzzle, case, sandbox) as session:
                    if isinstance(decision := session.check(output), Rejected):
                        return decision
                accepted.append(decision)
        return next((each for each in accepted if each.score_is_points), accepted[0])

    def session(self, puzzle: Puzzle, sandbox: Sandbox) -> AbstractContextManager[CheckerSession]:
        """For a problem whose one checker takes part in the run."""
        [program], case = self._programs, self._game.check(puzzle, b"")
        assert isinstance(case, CheckRequest)
        return self._session(program, puzzle, case, sandbox)

    @contextmanager
    def _session(
        self, program: CheckerProgram, puzzle: Puzzle, case: CheckRequest, sandbox: Sandbox
    ) -> Iterator[CheckerSession]:
        """In a fresh copy of the program: no check can leave anything for the next."""
        with program.staged(sandbox, {f"{_FEEDBACK}/.empty": File(b"")}) as start:
            (start.entry / _FEEDBACK / ".empty").unlink()
            scoring = self._game.settings.scoring
            yield CheckerSession(start, puzzle, case, scoring, program.checker, sandbox)
