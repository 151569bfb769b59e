"""The seam between the judge and a game. Nothing above it knows of words, or that low wins."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Hashable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, ClassVar, Literal, NamedTuple

import msgspec

from judge.errors import InvalidValueError
from judge.files.blob import Blob
from judge.files.keys import Key, keys_of
from judge.files.tree import Digest, Tree
from judge.games.dictionary import DictionaryRules
from judge.results import Line, Objective, Score, Scoring

STDIN = ".input"  # among a puzzle's `files`, where no other name begins with a dot
MAX_PUZZLES = 20_000  # in one part of a problem
MAX_SCORE = 10**15  # whole numbers up to here are exact in every reader of JSON

Points = Annotated[float, msgspec.Meta(ge=0, le=10**9)]
GroupName = Annotated[str, msgspec.Meta(pattern=r"^\w[\w .-]{0,39}\Z", description="a short name")]
_NAME = r"[\w][\w .+-]{0,59}"
_FileName = Annotated[
    str,
    msgspec.Meta(pattern=rf"^({_NAME}/){{0,3}}{_NAME}\Z", description="a name such as words.txt"),
]
_Path = Annotated[str, msgspec.Meta(min_length=1, max_length=1000)]
_Unit = Annotated[str, msgspec.Meta(min_length=1, max_length=20)]
_WORDING = Key(place="not_package", harmless=True, sealed=False, in_verdicts=False)


class Puzzle(msgspec.Struct, frozen=True, kw_only=True):
    """One task for an entry. A game's subclass adds what its checker needs."""

    # If so its data is too large to hold for all puzzles at once, and travels with each job.
    streamed: ClassVar[bool] = False
    # If so its files replace an entry's namesakes in every folder, and not just at their paths.
    replaces_namesakes: ClassVar[bool] = True

    id: str
    title: str
    args: tuple[str, ...]  # `{puzzle}` stands for the folder that holds `files`
    files: Mapping[str, Blob]  # all that an entry may read
    stdin: str | None = None  # one of `files`
    copies: Mapping[str, str] = {}  # further names in a run's folder, each for one of `files`
    par: Score | None  # the best possible score, where the game knows it
    # Of the bytes that an entry and a checker get. Stored runs name the puzzle by it, so it is
    # made of plain data, with no code and no setting, and in a way that may never change.
    digest: Digest
    points: Score | None = None  # as stated
    group: str | None = None
    answer_bytes: int = 0  # how much an entry must print, where that is known
    warnings: tuple[str, ...] = ()  # for the organiser
    # Real paths of the organiser's files: those that went into `files`, and those that no entry
    # may get by any route. The loader holds each puzzle's against all the others'.
    visible_files: frozenset[str] = frozenset()
    secret_files: frozenset[str] = frozenset()

    @property
    def staged(self) -> Mapping[str, Blob]:
        """`files`, as a run gets them."""
        return self.files

    @property
    def size(self) -> int:
        """Of its data, in bytes."""
        return sum(blob.size for blob in self.files.values())


class Accepted(msgspec.Struct, frozen=True):
    score: Score
    display: tuple[Line, ...]
    remark: str = ""  # for the entrant, and safe to print
    note: str = ""  # for the organiser only, and safe to print
    share: Score | None = None  # these two as in `Outcome`
    score_is_points: bool = False
    warnings: tuple[str, ...] = ()


class Rejected(msgspec.Struct, frozen=True):
    reason: str  # in an entrant's words, and safe to print
    display: tuple[Line, ...]
    note: str = ""  # for the organiser only, and safe to print
    kept: Score | None = None  # the points that it earns all the same, as DOMjudge allows
    cause: str = ""  # the reason without its line's number, if it begins with one
    mismatch: tuple[slice | None, slice | None] | None = None  # the places of a `Difference`


class Difference(NamedTuple):
    """Where an output first departs from the one right answer.

    A place is None if its text has ended there, and empty if it is not known.
    """

    answer: bytes
    output: bytes
    in_answer: slice | None
    in_output: slice | None


class Credit(msgspec.Struct, frozen=True):
    """Whether a problem package's validator may score a puzzle, and within which bounds."""

    score: Literal["forbidden", "ignored", "optional", "required"]
    least: float = 0
    most: float | None = None  # if there is one, it may give a share of that instead
    # What comes of a score where none is due: for a rejected output, or where it is forbidden.
    idle: Literal["error", "ignored", "counts"] = "error"


class CheckRequest(msgspec.Struct, frozen=True, kw_only=True):
    """A game's way to leave an output to the contest's own checker, with all that it needs."""

    input: Blob
    answer: Blob
    args: tuple[str, ...]  # `{puzzle}` stands for a folder that holds the puzzle's `files`
    display: tuple[Line, ...]
    only: str | None = None  # the one to ask, of several checkers
    credit: Credit | None = None  # None leaves that to the contest's scoring


class Protocol(msgspec.Struct, frozen=True, kw_only=True):
    """How a word game's question reaches an entry, and its answer comes back."""

    input: Literal["args", "stdin"] = "args"
    output: Literal["strict", "free"] = "strict"
    dictionary_name: _FileName | None = None


class GameSettings(msgspec.Struct, frozen=True, kw_only=True):
    """The keys of contest.yaml that games read."""

    # To leave out `scoring` or `interactive` is to mean another contest, so neither is held.
    scoring: Annotated[Scoring, Key(place="not_package", held=False)] = "total"
    groups: Annotated[dict[GroupName, Points], Key(place="not_package")] = msgspec.field(
        default_factory=dict
    )
    dictionary: Annotated[
        DictionaryRules, Key(place="not_package", harmless=True, in_verdicts=False)
    ] = DictionaryRules()
    require_optimal: Annotated[bool, Key(place="not_package", harmless=True)] = False
    protocol: Annotated[Protocol, Key(place="not_package", harmless=True)] = Protocol()
    # For a verdict, the checker and its arguments count by their content.
    checker: Annotated[_Path | None, Key(place="not_package", in_verdicts=False)] = None
    checker_args: Annotated[str | tuple[str, ...], Key(place="not_package", in_verdicts=False)] = ()
    interactive: Annotated[bool, Key(place="not_package", held=False)] = False
    model_answer: Annotated[
        _Path | None, Key(place="not_package", sealed=False, public=False, in_verdicts=False)
    ] = None
    # Of a package. If it is not stated, the package's files decide.
    domjudge: Annotated[bool | None, Key(held=True)] = None
    objective: Annotated[Objective | None, Key(place="not_package", in_verdicts=False)] = None
    unit: Annotated[_Unit | None, _WORDING] = None
    task: Annotated[str | None, _WORDING] = None


@dataclass(frozen=True)
class Game(ABC):
    """The rules of one game, as one contest has set them."""

    settings: GameSettings

    name: ClassVar[str]  # the value of `game` in contest.yaml
    title: ClassVar[str]  # what a contest is called that has no title
    starter_settings: ClassVar[str] = ""  # its lines of a new contest.yaml, with their comments
    # The fields of `GameSettings` that it reads, besides `scoring` and `groups`.
    keys: ClassVar[frozenset[str]] = frozenset()
    usual_count: ClassVar[int | None] = None  # of secret puzzles, if the rules have one
    answer_is_text: ClassVar[bool] = False  # these two as in `ProblemInfo`
    answer_labels: ClassVar[tuple[str, ...]] = ()

    @property
    def scored(self) -> bool:
        """False if every right answer scores 0."""
        return True

    def verdict_settings(self) -> dict[str, object]:
        """Those of its `keys` that can change a verdict."""
        declared = keys_of(GameSettings)
        return {k: getattr(self.settings, k) for k in self.keys if declared[k].in_verdicts}

    @property
    def picks_answers_out(self) -> bool:
        """If so, what is displayed of an output is only what was read from it."""
        return False

    @property
    def allows_file_writing(self) -> bool:
        """In a run's working folder."""
        return True

    def setting_faults(self) -> Iterable[InvalidValueError]:
        """What is wrong with its `keys` that their types do not show."""
        return ()

    @property
    def starter_title(self) -> str:
        """What a new contest is called."""
        return self.title

    @property
    @abstractmethod
    def objective(self) -> Objective:
        """Whether the lowest total wins, or the highest."""

    @property
    @abstractmethod
    def unit(self) -> str:
        """What a score counts, in the plural."""

    @abstractmethod
    def read_puzzles(self, path: Path) -> Mapping[Path, Puzzle]:
        """Those that a YAML file sets, each by the file that stands for it: usually just this one.

        Raises `InputError` with every fault found.
        """

    def bare_puzzles(self, folder: Path, but: Collection[Path]) -> Mapping[Path, Puzzle]:
        """Those of a folder with no YAML file of a puzzle. `but` has real paths to pass over."""
        return {}

    def oddities(self, folder: Path, used: Collection[str], but: Collection[Path]) -> Iterable[str]:
        """Warnings of files that look like puzzles, but are not `used` as such (by real path)."""
        return ()

    @abstractmethod
    def export(self, puzzle: Puzzle) -> dict[str, Blob]:
        """Files from which `read_puzzles` gives the same puzzle, `ID.yaml` among them.

        Puzzles may share a file. Fingerprints are taken of these bytes, so they may never change.
        """

    @abstractmethod
    def rules(self) -> str:
        """The task as this contest sets it, in Markdown for entrants."""

    def task(self) -> str:
        """The same for a visitor, who has no kit."""
        return self.rules()

    @abstractmethod
    def check(self, puzzle: Puzzle, output: bytes) -> Accepted | Rejected | CheckRequest:
        """Judge an entry's standard output on one of this game's puzzles. Pure and quick.

        Only `OutputChecker` calls this, since only it can follow up a `CheckRequest`.
        """

    def difference(self, puzzle: Puzzle, output: bytes) -> Difference | None:
        """None if the output is right, or if no one text is the puzzle's answer."""
        return None

    @abstractmethod
    def secrets_of(self, puzzle: Puzzle) -> dict[str, Hashable]:
        """What a secret puzzle may not have in common with a sample, by what to call it."""

    @abstractmethod
    def generate(self, seed: int, words: Iterable[str] | None = None) -> Tree:
        """The files of a new contest, samples included, without contest.yaml.

        The same arguments always give the same bytes. `words` replaces the built-in word list.
        """
