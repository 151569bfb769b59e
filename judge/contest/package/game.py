"""A package behind the seam of the games: the custom game, by the format's own conventions."""

from collections.abc import Collection, Hashable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from msgspec.structs import replace

from judge.games.base import Accepted, Credit, Puzzle, Referral, Rejected
from judge.games.custom.game import CustomGame
from judge.games.custom.puzzles import CustomPuzzle
from judge.games.custom.tokens import compare, comparison_of

GAME_NAME = "package"


class PackagePuzzle(CustomPuzzle, frozen=True, kw_only=True):
    replaces_namesakes: ClassVar[bool] = False  # the format says which files a run has

    only: str | None  # these two as in `Referral`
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

    def check(self, puzzle: Puzzle, output: bytes) -> Accepted | Rejected | Referral:
        assert isinstance(puzzle, PackagePuzzle)
        if puzzle.credit is None:
            how = comparison_of(puzzle.checker_args, legacy=self.is_legacy)
            return compare(output, puzzle.answer.read(), how)
        return replace(puzzle.referral(output), only=puzzle.only, credit=puzzle.credit)

    def secrets_of(self, puzzle: Puzzle) -> dict[str, Hashable]:
        """The samples are judged with the secret cases, and often repeated among them."""
        return {}
