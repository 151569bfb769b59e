"""For maintainers: `python -m judge.contest.regenerate` rewrites the checkout's puzzles/."""

from pathlib import Path

from judge.contest.folder import CHECKOUT_FOLDER, SETTINGS_FILE
from judge.contest.settings import Settings
from judge.files.tree import Tree
from judge.files.yaml import load_yaml
from judge.games.registry import GAMES

SEED = 199305


def generated_files(folder: Path) -> Tree:
    settings = load_yaml(folder / SETTINGS_FILE, Settings)
    return GAMES[settings.game](settings).generate(SEED)


def regenerate(folder: Path) -> None:
    """Replace the puzzle files, and the files in the folders that the generator fills."""
    tree = generated_files(folder)
    for place in {(folder / name).parent for name in tree.files}:
        place.mkdir(parents=True, exist_ok=True)
        for old in place.glob("*.yaml" if place == folder else "*.*"):
            if old != folder / SETTINGS_FILE:
                old.unlink()
    for name, file in tree.files.items():
        (folder / name).write_bytes(file.content)


if __name__ == "__main__":
    regenerate(CHECKOUT_FOLDER)
