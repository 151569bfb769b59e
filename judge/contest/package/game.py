"""A package as a game, and its test cases as puzzles: the custom game, by the format's rules."""

from collections.abc import Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from msgspec.structs import replace

from judge.contest.checker import Checker
from judge.contest.package.data import DataCase, fault_at
from judge.contest.package.metadata import Metadata
from judge.errors import InputError, InvalidValueError
from judge.files.blob import checksums
from judge.files.printable import printable
from judge.files.tree import digest_of
from judge.games.base import STDIN, Accepted, CheckRequest, Credit, Puzzle, Rejected
from judge.games.custom.game import CustomGame, compared
from judge.games.custom.puzzles import CustomPuzzle
from judge.games.custom.tokens import comparison_of

GAME_NAME = "package"


class PackagePuzzle(CustomPuzzle, frozen=True, kw_only=True):
    replaces_namesakes: ClassVar[bool] = False  # the format says which files a run has

    only: str | None  # these two as in `CheckRequest`
    credit: Credit | None  # None if the default validator is used


@dataclass(frozen=True)
class PackageGame(CustomGame):
    is_legacy: bool
    may_write_files: bool
    takes_scores: bool  # from its validator

    name = GAME_NAME

    @property
    def scored(self) -> bool:
        return self.takes_scores

    @property
    def allows_file_writing(self) -> bool:
        return self.may_write_files

    def verdict_settings(self) -> dict[str, object]:
        own = {"legacy": self.is_legacy, "files": self.may_write_files}
        return super().verdict_settings() | own | {"domjudge": self.settings.domjudge}

    def oddities(self, folder: Path, used: Collection[str], but: Collection[Path]) -> Iterable[str]:
        return ()

    def rules(self) -> str:
        talk = " Flush your output before you wait for a reply." * self.settings.interactive
        return (
            "The statement, the samples and any attachments are in this problem's folder "
            "`package/`, beneath\n"
            f"`puzzles/`. Read standard input and write standard output.{talk}\n"
        )

    def check(self, puzzle: Puzzle, output: bytes) -> Accepted | Rejected | CheckRequest:
        assert isinstance(puzzle, PackagePuzzle)
        if puzzle.credit is None:
            how = comparison_of(puzzle.checker_args, legacy=self.is_legacy)
            return compared(puzzle, output, puzzle.answer.read(), how)
        return replace(puzzle.check_request(output), only=puzzle.only, credit=puzzle.credit)

    def _as_compared(self, text: bytes) -> bytes:
        return text

    def secrets_of(self, puzzle: Puzzle) -> dict[str, Hashable]:
        """The samples are judged with the secret cases, and often repeated among them."""
        return {}


def puzzle_of(
    case: DataCase,
    credit: Credit,
    metadata: Metadata,
    checkers: Sequence[Checker],
    group: str | None = None,
) -> PackagePuzzle:
    """Raises InputError if its validator's arguments are wrong."""
    only, checker_args = _checker_args(case, metadata, checkers)
    files = {**case.files, **({} if metadata.is_("interactive") else {STDIN: case.input})}
    terms = (credit.score, credit.least, credit.most) if checkers else None
    given = case.args, checksums(case.files), case.input.sha256, case.answer.sha256
    return PackagePuzzle(
        id=case.name,
        title=case.name,
        args=case.args,
        files=files,
        stdin=STDIN if STDIN in files else None,
        copies={name: name for name in case.files},
        par=None,
        digest=digest_of(*given, checker_args, only, terms),
        group=group,
        answer_bytes=0 if checkers else case.answer.size,
        input=case.input,
        answer=case.answer,
        checker_args=checker_args,
        only=only,
        credit=credit if checkers else None,
    )


def _checker_args(
    case: DataCase, metadata: Metadata, checkers: Sequence[Checker]
) -> tuple[str | None, tuple[str, ...]]:
    """With the one validator that is to be used, if the case names one."""
    names = [each.name for each in checkers]
    (only, own), *more = case.arguments("output").items() or [(None, ())]
    if metadata.is_legacy and only is None and len(own) == 1 and own[0] in names:
        only, own = own[0], ()
    args = metadata.validator_args(own)
    try:
        if more or only not in (None, *names):
            raise InvalidValueError("they name no one validator", "give plain arguments")
        if own and not checkers:
            comparison_of(args, legacy=metadata.is_legacy)
    except InvalidValueError as error:
        problem = printable(f"the output validator's arguments are wrong: {error.problem}")
        fault = fault_at(case.stated, "output_validator_args", problem, error.remedy)
        raise InputError(fault) from None
    return only, args
