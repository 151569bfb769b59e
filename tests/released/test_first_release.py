"""The first release is installed from the history, and what it made is opened by today's code."""

import json
import shutil

import pytest

from tests.entries.support import zipped
from tests.harness import write
from tests.in_process import append, contents, typed
from tests.released.history import ONLY_THE_PAGES_UNCHECKED, installed

RELEASE = "56df672"
WORDS = "a\nat\ncat\ncog\ncot\ndog\nact\ntac\nam\nma\nzzz\n"
CHECKER = """#include <stdio.h>
int main(int argc, char **argv) { return argc > 3 && getchar() == 'o' ? 42 : 43; }
"""
# For each game: its settings, a secret puzzle, the same once it has really changed, and the answer.
GAMES = {
    "catdog": (
        "dictionary: {min_words: 2}\nrequire_optimal: true\ntiming: {margin: 0.05}",
        "{dictionary: three.txt, start: cat, end: dog}",
        "{dictionary: three.txt, start: cat, end: cog}",
        "cat cot cog dog",
    ),
    "ladder": (
        "limits: {cpu_seconds: 2}\nsupport_files: [lent.h]\nlanguages: {c: {flags: -O1}}",
        "{dictionary: words.txt, start: cat, end: dog}",
        "{dictionary: three.txt, start: cat, end: dog}",
        "cat cot cog dog",
    ),
    "longest": (
        "entries: {build: {cpu_seconds: 30}, languages: [shell]}",
        "{dictionary: words.txt, length: 3}",
        "{dictionary: words.txt, length: 2}",
        "'cat dog 3'",
    ),
    "pyramid": (
        "tie_break: strict",
        "{dictionary: words.txt, start: cat}",
        "{dictionary: words.txt, start: act}",
        "cat at a",
    ),
    "center": ("", "{dictionary: words.txt}", "{dictionary: three.txt}", "none"),
    "custom": (
        "checker: check.c\nobjective: max",
        "{args: x, input: three.txt, answer: lent.h}",
        "{args: x, input: words.txt, answer: lent.h}",
        "ok",
    ),
}


@pytest.fixture(scope="module")
def released(tmp_path_factory, host):
    judge = installed(RELEASE, home := tmp_path_factory.mktemp("released"))
    assert "0.1.0" in judge(home, "--version")
    return judge


@pytest.fixture(scope="module")
def made(released, tmp_path_factory):
    """Gives a copy of a contest that the release has taken from its kit to a site."""
    homes = {}

    def copy(game):
        if game not in homes:
            homes[game] = home = tmp_path_factory.mktemp(game)
            write(home, files_of(game))
            released(home, "kit", "kit")
            if game == "catdog":
                received = ("--received", "2020-06-14T00:00:00Z", "--late")
                released(home, "submit", "mail/tardy.sh", *received)
            released(home, "run", "entries", "--rounds", 2)
            released(home, "publish", "old-site", "--reveal", *["--anonymous"] * (game == "ladder"))
        return shutil.copytree(homes[game], tmp_path_factory.mktemp("copy") / game)

    return copy


def files_of(game):
    settings, puzzle, _, answer = GAMES[game]
    right = f"printf '%s\\n' {answer}\n"
    return {
        "puzzles/contest.yaml": f"game: {game}\ndeadline: 2020-06-13T23:59:59Z\n{settings}\n",
        "puzzles/1.yaml": puzzle,
        "puzzles/words.txt": WORDS,
        "puzzles/three.txt": "cat\ncog\ncot\ndog\n",
        "puzzles/lent.h": "/* for all */",
        "puzzles/check.c": CHECKER,
        "puzzles/sample/1.yaml": puzzle.replace(", answer: lent.h", ""),
        "puzzles/sample/words.txt": f"{WORDS}yak\n",
        "puzzles/sample/three.txt": "cat\ncog\ncot\ndog\nyak\n",
        "entries/right.sh": right.replace("\n", "\r\n"),
        "entries/packed.zip": zipped({"top/main.sh": right, "top/tests/data.txt": "", "a.o": ""}),
        "entries/wrong.sh": "echo wrong",
        "entries/unreadable.zip": "not an archive",
        "mail/tardy.sh": f"{right}# tardy",
    }


def standings(site):
    entries = json.loads((site / "leaderboard.json").read_text())["entries"]
    keys = ("name", "rank", "steps", "cpu_seconds", "late")
    return [[entry[key] for key in keys] for entry in entries]


@pytest.mark.parametrize("game", GAMES)
def test_its_store_site_and_kit_open_without_a_new_run(made, game):
    home = made(game)
    announced = ("--fingerprint", (home / "kit/fingerprint.txt").read_text())
    assert ONLY_THE_PAGES_UNCHECKED in typed(home, "audit", "old-site", *announced).stdout

    anonymous = ["--anonymous"] * (game == "ladder")
    assert "Final standings" in typed(home, "publish", "site", "--reveal", *anonymous).stdout
    assert standings(home / "site") == standings(home / "old-site")
    assert standings(home / "site")[0][1] == 1
    assert "Audit passed" in typed(home, "audit", "site", *announced).stdout
    assert "warning: entries" not in typed(home, "feedback", "private").stderr
    assert "Accepted on 1 puzzle" in (home / "private/right.txt").read_text()
    assert "Accepted on" in typed(home / "kit", "validate", home / "entries/right.sh").stdout

    write(home, {"puzzles/1.yaml": GAMES[game][2]})
    assert "since it was judged (puzzle 1)" in typed(home, "publish", "site", status=2).stderr


@pytest.mark.parametrize(
    ("game", "file", "addition", "said"),
    [
        ("custom", "puzzles/check.c", "/* mended */", "(checker)"),
        ("ladder", "puzzles/lent.h", "/* mended */", "(support_files)"),
        ("center", "puzzles/contest.yaml", "timing: {margin: 0.5}", "(timing)"),
        ("center", "puzzles/contest.yaml", "attempts: 2", "(attempts)"),
        ("center", "puzzles/contest.yaml", "limits: {stack_mb: 8}", "(limits)"),
        ("center", "entries/wrong.sh", " # mended", "(changed: wrong)"),
    ],
)
def test_a_change_since_its_run_is_still_noticed(made, game, file, addition, said):
    home = made(game)
    append(home / file, addition)
    assert said in typed(home, "publish", "site", status=2).stderr


def test_its_aliases_still_name_the_same_entries(made):
    home = made("ladder")
    key = (home / ".judge/aliases.json").read_bytes()
    typed(home, "run", "entries", "--rounds", 0)
    typed(home, "publish", "old-site", "--anonymous")
    typed(home, "feedback", "private")
    alias = json.loads(key)["aliases"]["wrong"]
    assert alias in (home / "private/wrong.txt").read_text()
    assert f"entries/{alias}.html" in contents(home / "old-site")
    assert not (home / "old-site/evidence.json").exists()  # so its manifest was read too


def test_its_receipts_still_count(made):
    home = made("catdog")
    assert "taken after the deadline" in typed(home, "run", "entries", "--rounds", 0).stdout
    earlier = ("--name", "tardy", "--received", "2020-06-01T00:00:00Z")
    said = typed(home, "submit", "mail/tardy.sh", *earlier).stdout
    assert "submission 2 of tardy" in said
    assert "It DOES NOT COUNT: submission 1 was received later" in said


def test_its_fingerprint_outlasts_a_new_kit_which_seals_the_settings(made):
    home = made("pyramid")
    old = (home / "kit/fingerprint.txt").read_text().strip()
    assert old in typed(home, "kit", "kit").stdout
    new = (home / "kit/fingerprint.txt").read_text().strip()
    typed(home, "publish", "site", "--reveal")
    for fingerprint, sealed in ((old, False), (new, True)):
        said = typed(home, "audit", "site", "--fingerprint", fingerprint).stdout
        assert ("Audit passed" in said, "which the fingerprint seals" in said) == (True, sealed)


def test_a_timeout_that_it_doubted_blocks_publishing(released, arena):
    arena.configure("limits: {cpu_seconds: 0.3, wall_seconds: 0.6}")
    polls = "#include <time.h>\n#include <unistd.h>\nmain() { while (clock() < 40000); pause(); }"
    arena.enter({"dozes.c": polls})
    (arena.folder / "puzzles/2-stuck.yaml").unlink()
    assert "a busy machine may have held it up" in released(arena.folder, "run", "entries")
    said = typed(arena.folder, "publish", "site", status=2).stderr
    assert "a busy machine may have caused a timeout of dozes" in said


def test_entries_that_cannot_be_checked_for_changes_are_mentioned(made):
    home = made("center")
    (home / "entries").rename(home / "sent")
    assert "were not checked for changes" in typed(home, "publish", "site").stderr
    assert "not checked" not in typed(home, "publish", "site", "--entries", "sent").stderr


def test_it_can_use_a_new_kit_or_asks_to_be_upgraded(released, made):
    home = made("center")
    typed(home, "kit", "kit")
    assert "Accepted on" in released(home / "kit", "validate", home / "entries/right.sh")
    append(home / "puzzles/contest.yaml", "attempts: 2")
    typed(home, "kit", "kit")
    with pytest.raises(AssertionError, match="upgrade judge"):
        released(home / "kit", "validate", home / "entries/right.sh")
    assert "Accepted on" in typed(home / "kit", "validate", home / "entries/right.sh").stdout
