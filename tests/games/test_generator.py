import hashlib
from itertools import product

from judge.contest.folder import CHECKOUT_FOLDER, SETTINGS_FILE
from judge.contest.load import verify_contest
from judge.games.catdog import generate
from judge.games.drawing import Dice
from reference_solver import builtin_words, shortest_ladder

SECRET_SEED = 0x8F3A_11C0_57E2_9B64_D0A7_3E15_C982_46FB


def assert_full_variety(folder):
    contest, samples, _ = verify_contest(folder)
    ten = contest.puzzles
    assert contest.warnings == ()
    assert len({puzzle.files["dictionary.txt"] for puzzle in ten}) == len(ten) == 10
    assert {len(puzzle.question.start) for puzzle in ten} == set(range(3, 10))
    assert {500, 8000} <= {len(puzzle.question.words) for puzzle in ten}
    assert any(
        sorted(puzzle.question.start) == sorted(puzzle.question.end) and puzzle.par == 2
        for puzzle in ten
    )
    assert any(
        len(set(p.question.start)) < len(p.question.start)
        and len(set(p.question.end)) < len(p.question.end)
        for p in ten
    )
    assert any(
        p.par
        and not shortest_ladder(p.question.words, p.question.start, p.question.end, classic=True)
        for p in ten
    )
    assert max(puzzle.par for puzzle in ten) >= 100
    assert [puzzle.par for puzzle in ten].count(0) == 1

    assert any(
        len(p.question.start) == 4 and 1800 <= len(p.question.words) <= 2000
        for p in samples.puzzles
    )
    assert any(puzzle.par == 0 for puzzle in samples.puzzles)
    assert any(
        sorted(puzzle.question.start) == sorted(puzzle.question.end) for puzzle in samples.puzzles
    )
    assert any(len(puzzle.question.start) == 9 for puzzle in samples.puzzles)
    return ten


def test_the_builtin_puzzles_are_what_the_generator_writes():
    on_disk = {
        path.relative_to(CHECKOUT_FOLDER).as_posix(): path.read_bytes()
        for path in CHECKOUT_FOLDER.rglob("[!.]*.*")
        if path.name != SETTINGS_FILE
    }
    tree = generate(199305, builtin_words())
    generated = {name: file.content for name, file in tree.files.items()}
    stale = {name for name in on_disk | generated if on_disk.get(name) != generated.get(name)}
    assert not stale, "copy them from `judge init DIR --seed 199305`"


def test_the_builtin_puzzles_have_the_full_variety_in_english_and_nonsense():
    english = set(builtin_words())
    ten = assert_full_variety(CHECKOUT_FOLDER)
    shares = [len(puzzle.question.words & english) / len(puzzle.question.words) for puzzle in ten]
    assert shares.count(1) >= 5
    assert sum(share < 0.01 for share in shares) >= 4


def test_a_secret_seed_gives_the_same_variety_on_other_dictionaries(tmp_path):
    generate(SECRET_SEED, builtin_words()).write(tmp_path / "new")
    ours = {puzzle.files["dictionary.txt"] for puzzle in verify_contest(CHECKOUT_FOLDER)[0].puzzles}
    assert ours.isdisjoint(
        puzzle.files["dictionary.txt"] for puzzle in assert_full_variety(tmp_path / "new")
    )


def test_a_poor_word_list_is_made_up_with_nonsense(tmp_path):
    too_close = ["".join(word) for size in (5, 8) for word in product("ab", repeat=size)]
    generate(-7, ["cat", "null", "Paris", "it's", "zoë", "", *too_close]).write(tmp_path / "new")
    assert_full_variety(tmp_path / "new")


def rolls(seed, purpose):
    dice = Dice(seed, purpose)
    return tuple(dice.below(2**64) for _ in range(6))


def test_dice_are_sha256_in_counter_mode():
    key = hashlib.sha256(b"ff/purpose").digest()
    stream = b"".join(hashlib.sha256(key + bytes(7) + bytes([n])).digest() for n in range(2))
    assert b"".join(roll.to_bytes(8, "big") for roll in rolls(255, "purpose")) == stream[:48]


def test_every_bit_of_a_seed_and_the_purpose_change_the_dice():
    seeds = [SECRET_SEED, -SECRET_SEED, 10**5000, *(SECRET_SEED ^ 1 << bit for bit in range(200))]
    streams = {rolls(seed, purpose) for seed in seeds for purpose in ("secret", "sample")}
    assert len(streams) == 2 * len(seeds)
