"""The custom game behind the seam. It leaves each output to the checker, or compares tokens."""

import hashlib
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping
from importlib.resources import files
from pathlib import Path

from judge.errors import InvalidValueError
from judge.files.blob import Blob
from judge.files.text import as_utf_8, one_line
from judge.files.tree import File, Tree
from judge.games.base import STDIN, Accepted, CheckRequest, Difference, Game, Puzzle, Rejected
from judge.games.custom import puzzles
from judge.games.custom.prompts import find_answer
from judge.games.custom.puzzles import CustomPuzzle, stray_cases
from judge.games.custom.tokens import Comparison, compare, comparison_of
from judge.games.drawing import Dice
from judge.games.fields import puzzle_file
from judge.results import Objective
from judge.scoring.formats import format_named

_STARTER_SETTINGS = """\
# The program that judges and scores each output: a source file or a folder. Entrants get it in
# their kit, so keep what is secret in the puzzles' answers. docs/games.md has its protocol.
checker: checker.py
# Whether the checker's lowest score is best (min) or its highest (max), and what it counts.
objective: max
unit: coins

# What an entry is ranked on:
#   relative   on each puzzle its score as a percentage of the best entry's, and then the mean
#   points     the points of the puzzles that it passes
#   total      the sum of its scores, if it passes every puzzle
scoring: relative

# For the kit's RULES.md, in Markdown.
task: |
  Pack a knapsack with items of as much value as you can.

  The first line of standard input has the number of items and the knapsack's capacity. Each
  further line has one item's weight, and its value in coins. All are whole numbers.

  Print the numbers of the items that you pack, counting from 1, with spaces or line breaks between
  them. Together they may not weigh more than the capacity. Your score is their total value.
"""

_SECRET_SIZES = (8, 12, 16, 20, 30, 40, 50, 60, 80, 100)
_SIZES = {"": _SECRET_SIZES, "provisional/": (10, 25, 45, 70, 90), "sample/": (4, 10, 25)}


class CustomGame(Game):
    name = "custom"
    title = "A contest"
    starter_title = "Knapsack"
    starter_settings = _STARTER_SETTINGS
    answer_is_text = True
    keys = frozenset(
        {"checker", "checker_args", "interactive", "model_answer", "objective", "unit", "task"}
    )

    @property
    def scored(self) -> bool:
        return self.settings.checker is not None

    @property
    def _gives_points(self) -> bool:
        return format_named(self.settings.scoring).checker_gives_points

    @property
    def objective(self) -> Objective:
        return self.settings.objective or ("max" if self._gives_points else "min")

    @property
    def unit(self) -> str:
        return one_line(self.settings.unit or "") or "points"

    def verdict_settings(self) -> dict[str, object]:
        """What a checker's files mean depends on the scoring."""
        return super().verdict_settings() | {"points": self._gives_points}

    def setting_faults(self) -> Iterator[InvalidValueError]:
        if self.settings.interactive and self.settings.checker is None:
            problem, remedy = "an entry has nothing to interact with", "name a checker"
            yield InvalidValueError(problem, remedy, ("interactive",))
        try:
            puzzles.checker_words(self.settings.checker_args, self.settings)
        except InvalidValueError as error:
            yield InvalidValueError(
                f"checker_args {error.problem}", error.remedy, ("checker_args",)
            )

    def read_puzzles(self, path: Path) -> Mapping[Path, Puzzle]:
        return puzzles.read_puzzles(path, self.settings)

    def bare_puzzles(self, folder: Path, but: Collection[Path]) -> Mapping[Path, Puzzle]:
        return puzzles.bare_puzzles(folder, self.settings, but)

    def oddities(self, folder: Path, used: Collection[str], but: Collection[Path]) -> Iterable[str]:
        return map(str, stray_cases(folder, used, but))

    def export(self, puzzle: Puzzle) -> dict[str, Blob]:
        assert isinstance(puzzle, CustomPuzzle)
        given = {name: blob for name, blob in puzzle.files.items() if name != STDIN}
        sums = "".join(f"{given[name].sha256[:16]} {name}\n" for name in sorted(given))
        folder = f"files/{hashlib.sha256(sums.encode()).hexdigest()[:16]}"
        files = {f"{folder}/{name}": blob for name, blob in given.items()}
        fields: dict[str, object] = {
            "args": puzzle.args,
            "files": sorted({f"{folder}/{name.partition('/')[0]}" for name in given}),
            "checker_args": puzzle.checker_args,
        }
        answer = puzzle.answer if puzzle.answer.size or not self.settings.checker else None
        for key, blob in (("input", puzzle.input), ("answer", answer)):
            if blob:
                fields[key] = name = f"{key}s/{blob.sha256[:16]}.txt"
                files[name] = blob
        if puzzle.par is not None:
            fields["par"] = puzzle.par
        return {f"{puzzle.id}.yaml": puzzle_file(puzzle, fields), **files}

    def task(self) -> str:
        return (self.settings.task or "The organiser states the task separately.").strip()

    def rules(self) -> str:
        if self.settings.interactive:
            how = (
                "goes to the program in `checker/`, beside the kit's samples,\nand its replies "
                "come on standard input. Flush your output before you wait for one."
            )
        elif self.settings.checker:
            how = "is judged and scored by the program in `checker/`, beside the kit's samples."
        elif "ignore_prompts" in (flags := puzzles.words_of(self.settings.checker_args)):
            how = (
                "must have the answer's words and numbers, in order.\nYou may prompt for input, "
                "repeat it, and label your answer, as in `Sum: 5`. Print one answer only,\nand "
                "print it last."
            )
            asked = comparison_of(flags)
            how += " Letter case must match." * asked.case_sensitive
            margins = [f"{asked.absolute:g}"] if asked.absolute is not None else []
            margins += [f"{asked.relative:g} times its size"] if asked.relative is not None else []
            if margins:
                how += f" A number may be off by {', or by '.join(margins)}."
        else:
            how = (
                "is compared with the answer token by token. Letter case and the amount of space "
                "make\nno difference, and numbers must be written alike, unless a puzzle's "
                "`checker_args` say otherwise."
            )
            if flags:
                how += f" By default those are `{' '.join(flags)}`."
        return f"{self.task()}\n\nWhat you print on standard output {how}\n"

    def check(self, puzzle: Puzzle, output: bytes) -> Accepted | Rejected | CheckRequest:
        assert isinstance(puzzle, CustomPuzzle)
        if self.settings.checker is None:
            # A C program prints its strings in the encoding that its source was saved in.
            texts = as_utf_8(output), as_utf_8(puzzle.answer.read())
            return compared(puzzle, *texts, comparison_of(puzzle.checker_args))
        return puzzle.check_request(output)

    def difference(self, puzzle: Puzzle, output: bytes) -> Difference | None:
        assert isinstance(puzzle, CustomPuzzle)
        if not isinstance(found := self.check(puzzle, output), Rejected):
            return None
        answer, output = map(self._as_compared, (puzzle.answer.read(), output))
        return Difference(answer, output, *found.mismatch or (slice(0, 0), slice(0, 0)))

    def _as_compared(self, text: bytes) -> bytes:
        return as_utf_8(text)

    def secrets_of(self, puzzle: Puzzle) -> dict[str, Hashable]:
        assert isinstance(puzzle, CustomPuzzle)
        secrets: dict[str, Hashable] = {
            "input": (puzzle.args, frozenset(puzzle.files.items()), puzzle.input)
        }
        if self.settings.interactive:  # the checker may play by the answer alone
            return {"input and answer": (secrets["input"], puzzle.answer, puzzle.checker_args)}
        if (given := puzzle.input) and given.size:
            if puzzle.answer.size:
                secrets["input and answer"] = given, puzzle.answer
            if puzzle.is_case:
                secrets["standard input"] = given
        return secrets

    def generate(self, seed: int, words: Iterable[str] | None = None) -> Tree:
        return _knapsack(seed)


def compared(
    puzzle: CustomPuzzle, output: bytes, answer: bytes, how: Comparison
) -> Accepted | Rejected:
    if not how.ignore_prompts:
        return compare(output, answer, how)
    typed = as_utf_8(puzzle.input.read()) if puzzle.input else b""
    arguments = " ".join(puzzle.args).encode(errors="replace")
    return find_answer(output, answer, b"\n".join((arguments, typed)), how)


def _knapsack(seed: int) -> Tree:
    """The small contest that `judge init --game custom` writes, as something to start from."""
    made = {"checker.py": files(__package__).joinpath("knapsack_checker.py").read_text("utf-8")}
    for folder, sizes in _SIZES.items():
        for number, size in enumerate(sizes, 1):
            stem = f"{number:02}-{size}-items"
            capacity, items = _draw(Dice(seed, folder + stem), size)
            rows = [(size, capacity), *items]
            made[f"{folder}data/{stem}.in"] = "".join(f"{a} {b}\n" for a, b in rows)
            made[f"{folder}data/{stem}.ans"] = f"{_best_value(capacity, items)}\n"
            made[f"{folder}{stem}.yaml"] = (
                f"title: Packing {size} items\ninput: data/{stem}.in\nanswer: data/{stem}.ans\n"
            )
    return Tree({name: File(text.encode()) for name, text in made.items()})


def _draw(dice: Dice, size: int) -> tuple[int, list[tuple[int, int]]]:
    """Values follow weights closely, so taking the best ratio first seldom gives the best."""
    weights = [20 + dice.below(80) for _ in range(size)]
    return sum(weights) // 2, [(weight, weight + dice.below(20)) for weight in weights]


def _best_value(capacity: int, items: list[tuple[int, int]]) -> int:
    best = [0] * (capacity + 1)
    for weight, value in items:
        for room in range(capacity, weight - 1, -1):
            best[room] = max(best[room], best[room - weight] + value)
    return best[capacity]
