import shutil

import pytest

from tests.harness import LONGER, SHORTEST, write
from tests.in_process import InProcessArena, typed

# Words that no sentence of ours holds, so that a search for them finds only leaks.
SECRET_PUZZLE = {
    "puzzles/3-qzj-xvk.yaml": "title: Quagga\ndictionary: okapi.txt\nstart: qzj\nend: xvk\n",
    "puzzles/okapi.txt": "qzj\nxvk\nwqx\n",
}
ENTRIES = {
    "shortest.sh": SHORTEST,
    "twin/main.sh": SHORTEST + "# another build\n",
    "twin/entry.yaml": "author: '<u>=Authored</u>'\n",
    "longer.sh": LONGER,
    "<b>x.sh": SHORTEST + "exit 77\n",
    "=1+1.sh": "echo '<script>alert(1)</script>|[a](b)'; printf '\\033[2J\\n'\n",
    "a|b.c": "#error <i>compiler-said</i>\n",
    "echoes.sh": 'echo "stderr-said $2 $3" >&2; cat "$1" >&2; echo "$2"; cat "$1"\n',
    "signals.sh": 'echo "stderr-said $2" >&2; exit 93\n',
}


@pytest.fixture
def arena(tmp_path, host):
    return InProcessArena(tmp_path)


@pytest.fixture(scope="session")
def judged_once(tmp_path_factory, host):
    arena = InProcessArena(tmp_path_factory.mktemp("judged"))
    arena.configure("tie_break: none")
    write(arena.folder, SECRET_PUZZLE)
    arena.enter(ENTRIES)
    arena.run("--rounds", 2)
    return arena.folder


@pytest.fixture
def contest(judged_once, tmp_path):
    """A copy of a contest that has been judged, results and all."""
    return shutil.copytree(judged_once, tmp_path / "contest")


@pytest.fixture(scope="session")
def revealed_once(judged_once, tmp_path_factory):
    home = shutil.copytree(judged_once, tmp_path_factory.mktemp("revealed") / "contest")
    typed(home, "kit", "kit")
    typed(home, "publish", "site", "--reveal")
    return home


@pytest.fixture
def site(revealed_once, tmp_path):
    """A copy of its revealed standings, with the kit beside them."""
    return shutil.copytree(revealed_once, tmp_path / "revealed") / "site"
