"""Judging an output: by the game's own rule, or by the organiser's checker in a sandbox.

The checker is an output validator of the ICPC's problem package format.
"""

import math
import os
import re
import threading
from pathlib import Path

from msgspec.structs import replace

from judge.building.build import build, build_key
from judge.building.launch import launch
from judge.building.program import Launch
from judge.building.toolchains import Toolchains
from judge.contest.checker import Checker
from judge.entries.errors import BuildError
from judge.errors import Fault, HostError, InputError
from judge.files.blob import Blob
from judge.files.printable import printable
from judge.files.text import one_line
from judge.files.tree import File, Tree
from judge.files.untrusted import read_start
from judge.games.base import MAX_SCORE, Accepted, Game, Puzzle, Referral, Rejected
from judge.judging.workers.kept_checkers import keep_checker, kept_checker
from judge.results import Score, Scoring, whole_if_possible
from judge.sandbox.base import Sandbox
from judge.sandbox.command import Command, Facts, Limits
from judge.sandbox.endings import failure_of, log_of
from judge.sandbox.staging import staged_folder

ACCEPT, REJECT = 42, 43
# Generous, since a checker that is stopped leaves an entry unjudged.
CHECKER_LIMITS = Limits(
    cpu_seconds=60,
    wall_seconds=120,
    memory_mb=2048,
    output_kb=8192,
    processes=64,
    open_files=256,
    scratch_mb=64,
)

# No file of a program or of a puzzle has a name that begins with a dot.
_FEEDBACK, _CASE = ".feedback", ".case"
_SCORE, _SHARE = "score.txt", "score_multiplier.txt"
_SHARE_IGNORED = f"the checker's {_SHARE} is ignored, since it counts only with `scoring: points`"
_MESSAGE_BYTES = 4096
_LINE_LENGTH = 500
_NUMBER = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?")


class CheckerError(HostError):
    """The checker broke the protocol. `note` has its own words, which may quote the answer."""

    def __init__(self, trouble: str, remedy: str, note: str = "") -> None:
        super().__init__(trouble, remedy)
        self.note = note


class OutputChecker:
    """Safe to share between threads, each with a sandbox of its own."""

    def __init__(self, game: Game, checker: Checker | None, toolchains: Toolchains) -> None:
        self._game = game
        self._checker = checker
        self._toolchains = toolchains
        self._lock = threading.Lock()
        self._built: tuple[Tree, Launch] | Fault | None = None

    def prepare(self, sandbox: Sandbox, *, fresh: bool = False) -> None:
        """Build any checker, unless it was kept. Raises InputError if it does not build."""
        if self._checker is not None:
            self._program(self._checker, sandbox, fresh=fresh)

    def check(self, puzzle: Puzzle, output: bytes, sandbox: Sandbox) -> Accepted | Rejected:
        """Raises CheckerError if the checker misbehaves."""
        case = self._game.check(puzzle, output)
        if not isinstance(case, Referral):
            return case
        assert self._checker is not None, "a game that refers outputs requires a checker"
        program, start = self._program(self._checker, sandbox)
        given = {"input": case.input, "answer": case.answer, "output": Blob.of(output)}
        files = {**puzzle.files, **{f"{_CASE}/{name}": blob for name, blob in given.items()}}
        # A fresh copy of the program for each output: no check can leave anything for the next.
        fresh = Tree({**program.files, f"{_FEEDBACK}/.empty": File(b"")})
        with (
            staged_folder(fresh, sandbox) as folder,
            staged_folder(files, sandbox) as case_folder,
        ):
            (folder / _FEEDBACK / ".empty").unlink()
            paths = (f"{{puzzle}}/{_CASE}/input", f"{{puzzle}}/{_CASE}/answer")
            command = Command(
                argv=(*start.argv, *paths, f"{{entry}}/{_FEEDBACK}/", *case.args),
                limits=CHECKER_LIMITS,
                entry=folder,
                writable=True,
                puzzle=case_folder,
                stdin=f"{{puzzle}}/{_CASE}/output",
                env=start.env,
                view=start.view,
            )
            return _decision(
                sandbox.run(command), folder / _FEEDBACK, case, self._game.settings.scoring
            )

    def _program(
        self, checker: Checker, sandbox: Sandbox, *, fresh: bool = False
    ) -> tuple[Tree, Launch]:
        with self._lock:
            if self._built is None:
                self._built = self._build(checker, sandbox, fresh)
        if isinstance(self._built, Fault):
            raise InputError(self._built)
        return self._built

    def _build(
        self, checker: Checker, sandbox: Sandbox, fresh: bool
    ) -> tuple[Tree, Launch] | Fault:
        key = build_key(checker.source.digest, checker.recipe, self._toolchains, sandbox)
        try:
            if fresh or (program := kept_checker(key)) is None:
                program = build(checker.source, checker.recipe, self._toolchains, sandbox)
                keep_checker(key, program)
        except BuildError as error:
            problem = f"the checker cannot be used: {error.reason}"
            return Fault(printable(checker.path), None, problem, f"mend it\n{error.log}".strip())
        start = launch(program.run, checker.recipe, self._toolchains, sandbox, CHECKER_LIMITS)
        return program.files, start


def _decision(
    facts: Facts, feedback: Path, case: Referral, scoring: Scoring
) -> Accepted | Rejected:
    note = printable(_text(feedback, "judgemessage.txt") or "", keep="\n\t")
    if facts.exceeded is not None or facts.exit_status not in (ACCEPT, REJECT):
        trouble = failure_of(facts, CHECKER_LIMITS) or "exited with status 0"
        remedy = f"the organiser must make it exit with {ACCEPT} to accept or {REJECT} to reject"
        said = (note, printable(_text(feedback, "judgeerror.txt") or "", keep="\n\t"))
        note = "\n".join(filter(None, (*said, log_of(facts)[-_MESSAGE_BYTES:])))
        raise CheckerError(f"the checker {trouble}", remedy, note)
    if _text(feedback, "nextpass.in") is not None:
        remedy = "the organiser must make it decide on one output"
        raise CheckerError("the checker asks for a second run of the entry", remedy, note)
    message = one_line(_text(feedback, "teammessage.txt") or "")[:_LINE_LENGTH]
    if facts.exit_status == REJECT:
        return Rejected(message or "the checker did not accept the output", case.display, note)
    return _credited(Accepted(0, case.display, message, note), feedback, scoring)


def _credited(accepted: Accepted, feedback: Path, scoring: Scoring) -> Accepted:
    score = _number(feedback, _SCORE, -MAX_SCORE, MAX_SCORE)
    accepted = replace(accepted, score=score or 0)
    if scoring != "points":
        ignored = (_SHARE_IGNORED,) if os.path.lexists(feedback / _SHARE) else ()
        return replace(accepted, warnings=ignored)
    share = _number(feedback, _SHARE, 0, 1)
    if score is not None and share is not None:
        remedy = "the organiser must make it write one of them"
        raise CheckerError(f"the checker wrote both {_SCORE} and {_SHARE}", remedy)
    return replace(accepted, share=share, score_is_points=score is not None)


def _text(feedback: Path, name: str) -> str | None:
    """The start of a file that the checker wrote. A checker may be a stranger's: no links."""
    try:
        if feedback.is_symlink():
            return None
        content = read_start(feedback / name, _MESSAGE_BYTES)
    except FileNotFoundError:
        return None
    except OSError as error:
        problem = f"the checker's {name} cannot be read ({error.strerror})"
        raise CheckerError(problem, "the organiser must make it write an ordinary file") from None
    return content.decode("utf-8-sig", "surrogateescape").strip()


def _number(feedback: Path, name: str, least: int, most: int) -> Score | None:
    if (text := _text(feedback, name)) is None:
        return None
    number = float(text) if _NUMBER.fullmatch(text) else math.inf
    if not least <= number <= most:
        remedy = f"the organiser must make it write one number, from {least:g} to {most:g}"
        note = f"{name}: {printable(text[:_LINE_LENGTH])}"
        raise CheckerError(f"the checker's {name} holds no score", remedy, note)
    return whole_if_possible(number)
