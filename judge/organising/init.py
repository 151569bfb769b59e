"""A new contest in a folder: one game's, or a template's."""

import os
import secrets
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from functools import partial
from pathlib import Path

from judge.contest.folder import DEFAULT_FOLDER, SETTINGS_FILE
from judge.contest.home import ENTRIES
from judge.contest.load import verify_contest
from judge.contest.settings import Settings
from judge.errors import Fault, InputError
from judge.files.tree import File, Tree
from judge.games import ladder, longest, pyramid
from judge.games.registry import GAMES
from judge.organising.gathering import copy_folder, copy_package
from judge.organising.rules import filled
from judge.report.wording import number
from reference_solver import builtin_words

TIMED_TEMPLATES = ("icpc", "olympiad")
TEMPLATES = ("homework", "exercise", *TIMED_TEMPLATES)
EXAMPLES = Path(__file__).resolve().parent / "examples"  # a folder for each template that has any

_CODE_LETTERS = "bcdfghjkmnpqrtvwxz346789"  # none is taken for another, and they spell no word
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


def create_contest(
    folder: Path,
    game: str,
    words: Iterable[str] | None,
    seed: int | None,
    template: str | None = None,
) -> Path:
    """Of one game, or the homework. Returns the folder of its puzzles.

    Without `seed`, one is drawn, used and forgotten.
    """
    make = homework_files if template else partial(_starter_files, game)
    with _drafting(folder) as draft:
        drawn = secrets.randbits(128) if seed is None else seed
        make(drawn, words, practice=seed is not None).write(draft)
    return folder / DEFAULT_FOLDER


def create_exercise(folder: Path) -> Path:
    with _drafting(folder) as draft:
        copy_folder(EXAMPLES / "exercise", draft)
    return folder / DEFAULT_FOLDER


def create_timed_contest(folder: Path, template: str, packages: Mapping[str, Path]) -> Path:
    """It lasts five hours, a week from now. `packages` are by id."""
    start = datetime.combine(date.today() + timedelta(weeks=1), time(10)).astimezone()
    halves = ("".join(secrets.choice(_CODE_LETTERS) for _ in range(4)) for _ in range(2))
    settings = partial(
        filled,
        "timed.yaml",
        template=template,
        start=start,
        freeze=start + timedelta(hours=4),
        deadline=start + timedelta(hours=5),
        join_code="-".join(halves),
    )
    with _drafting(folder) as draft:
        draft.mkdir()
        origins = {copy_package(path, draft, id_): path for id_, path in packages.items()}
        (draft / SETTINGS_FILE).write_bytes(settings(worths=dict.fromkeys(packages, 1)))
        try:
            contest = verify_contest(draft).secret
        except InputError as error:
            origins[draft] = folder / DEFAULT_FOLDER
            raise InputError(*(_at_its_origin(each, origins) for each in error.faults)) from None
        if template == "olympiad":
            worths = {each.id: each.grading.max_score for each in contest.packages}
            (draft / SETTINGS_FILE).write_bytes(settings(worths=worths))
    return folder / DEFAULT_FOLDER


def _at_its_origin(fault: Fault, origins: Mapping[Path, Path]) -> Fault:
    """The copies are gone by the time that it is shown."""
    path = Path(fault.path)
    copy = next(filter(path.is_relative_to, origins), None)
    return replace(fault, path=origins[copy] / path.relative_to(copy)) if copy else fault


@contextmanager
def _drafting(folder: Path) -> Iterator[Path]:
    """Gives a path at which to make the puzzles. After an error, nothing is left of them."""
    puzzles = folder / DEFAULT_FOLDER
    if os.path.lexists(puzzles):
        remedy = "name another folder, or move this one away"
        raise InputError(Fault(puzzles, None, "is there already", remedy))
    entries = folder / ENTRIES
    new_folders = [each for each in (entries, *entries.parents) if not os.path.lexists(each)]
    try:
        entries.mkdir(parents=True, exist_ok=True)
        staging = Path(tempfile.mkdtemp(dir=folder, prefix=".judge-"))
    except (FileExistsError, NotADirectoryError, PermissionError) as error:
        problem = f"cannot hold a contest ({error.strerror})"
        raise InputError(Fault(folder, None, problem, "name another folder")) from None
    try:
        yield (draft := staging / puzzles.name)
        draft.chmod(0o700)  # entrants may have accounts on this machine
        draft.rename(puzzles)
        new_folders.clear()
    finally:
        shutil.rmtree(staging)
        with suppress(OSError):
            for each in new_folders:
                each.rmdir()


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
