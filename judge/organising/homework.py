"""The contest that `judge init --template homework` makes: three questions on word ladders."""

from collections.abc import Iterable

from judge.contest.folder import SETTINGS_FILE
from judge.files.tree import File, Tree
from judge.games.ladder import generator as ladder
from judge.games.longest import generator as longest
from judge.games.pyramid import generator as pyramid
from judge.organising.templates import filled
from reference_solver import builtin_words

_PROBLEMS = {
    "ladder": (ladder.homework, "WordLadder", "require_optimal: true\n"),
    "longest": (
        longest.homework,
        "LongestWordLadder",
        "limits: {cpu_seconds: 60, wall_seconds: 120}\n",
    ),
    "pyramid": (pyramid.homework, "WordPyramid", "limits: {cpu_seconds: 30, wall_seconds: 60}\n"),
}
_SUPPORT_NOTE = "Every build and run can use what you put here, such as the course's algs4.jar.\n"


def homework_files(seed: int, words: Iterable[str] | None, *, practice: bool) -> Tree:
    listed = sorted(set(builtin_words() if words is None else words))
    files = {
        SETTINGS_FILE: File(filled("homework.yaml", practice=practice)),
        "support/README.txt": File(_SUPPORT_NOTE.encode()),
    }
    for game, (draw, main, more) in _PROBLEMS.items():
        files |= {f"{game}/{name}": file for name, file in draw(seed, listed).files.items()}
        settings = f"game: {game}\nentries: {{main: {main}}}\n{more}"
        files[f"{game}/{SETTINGS_FILE}"] = File(settings.encode())
    return Tree(files)
