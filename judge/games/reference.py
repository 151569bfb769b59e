"""The reference solver as an entry, for the games that it plays."""

from pathlib import Path

import reference_solver
from judge.files.tree import File, Tree
from judge.games.base import Game
from judge.games.wordgame import DICTIONARY

_MAIN_FILES = {
    "catdog": "__main__.py",
    "ladder": "ladder.py",
    "longest": "longest.py",
    "pyramid": "pyramid.py",
    "center": "center.py",
}


def reference_entry(game: Game) -> Tree | None:
    if game.name not in _MAIN_FILES:
        return None
    folder, protocol = Path(reference_solver.__file__).parent, game.settings.protocol
    main = (folder / _MAIN_FILES[game.name]).read_bytes()
    if protocol.input == "stdin":
        dictionary = protocol.dictionary_name or DICTIONARY
        main = (
            f"import sys\nsys.argv += {dictionary!r}, *sys.stdin.read().split()\n".encode() + main
        )
    modules = {
        path.relative_to(folder.parent).as_posix(): File(path.read_bytes())
        for path in sorted(folder.rglob("*.py"))
        if path.name != "__main__.py"
    }
    return Tree({"main.py": File(main), **modules})
