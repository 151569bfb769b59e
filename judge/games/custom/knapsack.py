"""The small contest that `judge init --game custom` writes, as something to start from."""

from importlib.resources import files

from judge.files.tree import File, Tree
from judge.games.dice import Dice

TITLE = "Knapsack"
SETTINGS = """\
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


def generate(seed: int) -> Tree:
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
