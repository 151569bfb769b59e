"""What today's code made, opened by a copy of it that has been edited as an upgrade would."""

import shutil

import pytest

from judge.contest.load import load_contest
from judge.contest.values import deciding_values
from judge.entries.sent import sent_digest
from judge.files import code
from tests.harness import ROOT, SHORTEST, write
from tests.in_process import append, typed


@pytest.fixture
def later(tmp_path_factory):
    folder = tmp_path_factory.mktemp("later")
    for package in ("judge", "reference_solver", "puzzles"):
        shutil.copytree(ROOT / package, folder / package)
    return folder


def swap(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


def test_new_code_new_keys_and_another_tidying_leave_a_run_and_its_seal_true(arena, later):
    arena.enter({"right.sh": SHORTEST, "project/main.sh": SHORTEST, "project/notes.txt": ""})
    typed(arena.folder, "kit", "kit")
    typed(arena.folder, "run", "entries", "--rounds", 2)
    announced = (arena.folder / "kit/fingerprint.txt").read_text().strip()

    append(later / "judge/games/pyramid.py", "# a comment\n")
    append(later / "judge/games/ladder.py", "# a comment\n")
    swap(
        later / "judge/contest/settings.py", "    max_rounds:", "    more: int = 1\n    max_rounds:"
    )
    swap(later / "judge/contest/settings.py", "    practice:", "    more: int = 1\n    practice:")
    swap(later / "judge/entries/tidy.py", "|__macosx|", "|__macosx|notes.txt|")
    swap(
        later / "judge/entries/tidy.py",
        "return Tree(files)",
        "return Tree(files | {'x': File(b'')})",
    )
    env = {"PYTHONPATH": str(later)}

    done = arena.judge("publish", "site", "--reveal", env=env)
    assert "Final standings" in done.stdout, done.stderr
    assert "more: 1" in (arena.folder / "site/puzzles/contest.yaml").read_text()
    assert (
        "Audit passed" in arena.judge("audit", "site", "--fingerprint", announced, env=env).stdout
    )
    assert announced in arena.judge("kit", "kit", env=env).stdout
    arena.configure("timing: {more: 2}")
    assert "(timing)" in arena.judge("publish", "site", env=env).stderr


def test_new_defaults_break_nothing_and_a_new_method_is_owned_up_to(arena, later):
    write(arena.folder, {"puzzles/contest.yaml": "dictionary: {min_words: 2}"})
    arena.enter({"right.sh": SHORTEST})
    typed(arena.folder, "kit", "kit")
    typed(arena.folder, "run", "entries")
    announced = (arena.folder / "kit/fingerprint.txt").read_text().strip()
    swap(later / "judge/contest/settings.py", "_Megabytes = 512", "_Megabytes = 640")
    swap(later / "judge/results.py", "METHOD_VERSION = ", "METHOD_VERSION = 1 + ")

    def said(*arguments):
        done = arena.judge(*arguments, env={"PYTHONPATH": str(later)})
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout + done.stderr

    assert "warning: The kit promised" not in said("publish", "site", "--reveal")
    assert announced in said("kit", "kit")
    said("run", "entries")
    assert "warning: The kit promised version" in said("publish", "site", "--reveal")
    assert "512 MB" in (arena.folder / "site/judging.html").read_text()
    assert "The kit promised version" in (arena.folder / "site/index.html").read_text()
    assert "The kit promised version" in said("audit", "site", "--fingerprint", announced)


def test_the_code_in_a_key_is_all_that_can_decide_a_verdict(later, monkeypatch):
    monkeypatch.setattr(code, "_ROOT", later)

    def is_covered(name):
        before = code.code_digest.__wrapped__()
        append(later / name, "\n")
        return code.code_digest.__wrapped__() != before

    deciding = [
        "judge/judging/workers/worker.py",
        "judge/judging/timing/rounds.py",
        "judge/sandbox/isolated.py",
        "judge/sandbox/launcher/watch.c",
        "judge/games/ladder.py",
        "judge/building/program.py",
        "reference_solver/ladders.py",
    ]
    assert [name for name in deciding if not is_covered(name)] == []
    assert not is_covered("judge/report/terminal.py")


def test_the_digests_that_runs_are_stored_under_will_never_change(arena):
    [pets, _] = load_contest(arena.folder / "puzzles", part="secret").puzzles
    files = {
        "custom/contest.yaml": "{game: custom, checker: check.sh}",
        "custom/check.sh": "exit 42",
        "custom/1.yaml": "args: x\nchecker_args: y\ninput: |\n  1\nanswer: |\n  2\n",
        "entries/project/src/main.c": "int main() {}\r\n",
        "entries/project/README": "",
    }
    write(arena.folder, files)
    custom = load_contest(arena.folder / "custom", part="secret")
    digests = (
        pets.digest,
        custom.puzzles[0].digest,
        deciding_values(custom)["checker"],
        sent_digest(arena.folder / "entries/project"),
        sent_digest(arena.folder / "entries/project/src/main.c"),
    )
    assert [each[:12] for each in digests] == [
        "5a7c7ca7feab",
        "41a4e93694e0",
        "b93983ca22a4",
        "58bcb106a9d1",
        "66a831b08f49",
    ]
