import json

from tests.harness import SHORTEST


def test_an_accepted_entry_is_shown_its_ladder_steps_par_and_time(arena):
    arena.enter({"right.sh": SHORTEST})
    done = arena.judge("validate", "entries/right.sh")
    assert done.returncode == 0
    assert "public: accepted, 3 steps (par 3), " in done.stdout
    assert " ms\n  cat cot cog dog\n" in done.stdout
    assert not (arena.folder / ".judge").exists()


def test_the_secret_puzzles_are_never_opened(arena):
    arena.enter({"right.sh": SHORTEST})
    (arena.folder / "puzzles/1-pets.yaml").write_text("{ not a puzzle")
    (arena.folder / "puzzles/words.txt").unlink()
    done = arena.judge("validate", "entries/right.sh", "--json")
    assert done.returncode == 0
    assert [puzzle["id"] for puzzle in json.loads(done.stdout)["puzzles"]] == ["public"]


def test_a_failed_build_shows_the_compilers_words(arena):
    arena.enter({"broken.c": "int main(void) { return undeclared_thing; }"})
    done = arena.judge("validate", "entries/broken.c")
    assert done.returncode == 1
    assert "undeclared_thing" in done.stdout
    assert "NOT ACCEPTED" in done.stdout


def test_a_crash_shows_the_programs_standard_error(arena):
    arena.enter({"crashes.py": "raise SystemExit('lost my \\x1b[5mway')"})
    done = arena.judge("validate", "entries/crashes.py")
    assert done.returncode == 1
    assert "public: crashed" in done.stdout
    assert r"lost my \x1b[5mway" in done.stdout


def test_a_wrong_ladder_is_shown_with_its_reason(arena):
    arena.enter({"leaps.sh": "echo cat; echo dog"})
    done = arena.judge("validate", "entries/leaps.sh")
    assert done.returncode == 1
    assert "line 2: cat -> dog changes three letters" in done.stdout
