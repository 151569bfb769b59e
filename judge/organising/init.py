"""A new contest in a folder: one game's, or a template's."""

import os
import secrets
import shutil
import tempfile
from collections.abc import Iterable
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path

from judge.contest.folder import DEFAULT_FOLDER, SETTINGS_FILE
from judge.contest.home import ENTRIES
from judge.contest.settings import Settings
from judge.errors import Fault, InputError
from judge.files.tree import File, Tree
from judge.games import ladder, longest, pyramid
from judge.games.registry import GAMES
from judge.organising.rules import filled
from judge.report.wording import number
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
    """Three questions on word ladders."""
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


TEMPLATES = {"homework": homework_files}


def create_contest(
    folder: Path,
    game: str,
    words: Iterable[str] | None,
    seed: int | None,
    template: str | None = None,
) -> Path:
    """Returns the folder of its puzzles. Without `seed`, one is drawn, used and forgotten."""
    puzzles = folder / DEFAULT_FOLDER
    if os.path.lexists(puzzles):
        remedy = "name another folder, or move this one away"
        raise InputError(Fault(puzzles, None, "is there already", remedy))
    make = TEMPLATES[template] if template else partial(_starter_files, game)
    files = make(secrets.randbits(128) if seed is None else seed, words, practice=seed is not None)
    try:
        (folder / ENTRIES).mkdir(parents=True, exist_ok=True)
        staging = Path(tempfile.mkdtemp(dir=folder, prefix=".judge-"))
    except (FileExistsError, NotADirectoryError, PermissionError) as error:
        problem = f"cannot hold a contest ({error.strerror})"
        raise InputError(Fault(folder, None, problem, "name another folder")) from None
    try:
        files.write(staging / puzzles.name)
        (staging / puzzles.name).chmod(0o700)  # entrants may have accounts on this machine
        (staging / puzzles.name).rename(puzzles)
    finally:
        shutil.rmtree(staging)
    return puzzles


def _starter_files(name: str, seed: int, words: Iterable[str] | None, *, practice: bool) -> Tree:
    settings = Settings(game=name)
    game = GAMES[name](settings)
    deadline = (datetime.now().astimezone() + timedelta(days=30)).replace(
        hour=23, minute=59, second=59
    )
    text = filled(
        SETTINGS_FILE,
        game=game,
        settings=settings,
        practice=practice,
        example_deadline=deadline.isoformat("T", "seconds"),
        number=number,
    )
    return Tree({**game.generate(seed, words).files, SETTINGS_FILE: File(text)})
