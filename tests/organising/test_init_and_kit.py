"""A new contest, and what entrants get of it."""

import json
import re
import secrets

import pytest
from msgspec.structs import replace

from judge.contest.load import load_contest
from judge.files.tree import File, Tree
from judge.games.catdog import CatDog
from tests.harness import Arena, write
from tests.in_process import append, contents, typed


@pytest.fixture
def generated(monkeypatch):
    """The arguments that the generator got. It has tests of its own, and is slow."""
    calls = []

    def generate(_, seed, words):
        calls.append((seed, words))
        puzzle = File(b"{dictionary: words, start: aaaa, end: aaab}")
        words = "\n".join(f"a{a}{b}{c}" for a in "abcdefgh" for b in "abcdefgh" for c in "abcdefgh")
        return Tree({"1.yaml": puzzle, "words": File(words.encode())})

    monkeypatch.setattr(CatDog, "generate", generate)
    return calls


def test_a_real_contest_comes_from_128_bits_that_are_written_nowhere(
    tmp_path, generated, monkeypatch
):
    monkeypatch.setattr(secrets, "randbits", lambda bits: 2**bits - 159)
    said = typed(tmp_path, "init", "new").output
    [(seed, _)] = generated
    assert seed == 2**128 - 159
    assert not re.search(f"{seed}|{seed:x}", said + repr(contents(tmp_path)))
    assert not load_contest(tmp_path / "new/puzzles", part="secret").settings.practice
    assert (tmp_path / "new/puzzles").stat().st_mode & 0o077 == 0
    assert not list((tmp_path / "new/entries").iterdir())


def test_a_seed_marks_a_contest_as_practice_and_a_list_replaces_ours(tmp_path, generated):
    write(tmp_path, {"list": "Cat\r\nit's\r\ndog\r\n"})
    said = typed(tmp_path, "init", ".", "--seed", 0, "--words", "list").stderr
    assert generated == [(0, {"cat", "dog"})]
    assert "list:2: passed over 1 line" in said
    assert load_contest(tmp_path / "puzzles", part="secret").settings.practice


def test_init_never_replaces_a_contest(tmp_path):
    before = contents(Arena(tmp_path).folder)
    assert "is there already" in typed(tmp_path, "init", ".", status=2).stderr
    assert contents(tmp_path) == before


def test_every_example_in_a_new_contest_yaml_works_once_uncommented(tmp_path, generated):
    typed(tmp_path, "init", ".")
    path = tmp_path / "puzzles/contest.yaml"
    examples = r"^# (?=(deadline|support_files|entries|serve|rulings):|  [-#]|    r|  \w+: )"
    path.write_text(re.sub(examples, "", path.read_text(), flags=re.MULTILINE))
    write(tmp_path, {"puzzles/course.jar": ""})
    contest = load_contest(tmp_path / "puzzles", part="secret")
    assert [each.kind for each in contest.rulings] == ["disqualify", "out_of_competition", "order"]
    assert contest.settings.entries.site == "moodle"
    assert contest.settings.deadline
    assert contest.settings.serve.join_code
    assert list(contest.problems[0].support.files) == ["course.jar"]


def test_the_kit_states_this_contests_rules_and_none_of_its_secrets(tmp_path):
    Arena(tmp_path).configure(
        "title: 'Round <2>'  # a private note\nlimits: {cpu_seconds: 0.25}\ntie_break: strict\n"
        "require_optimal: true\nentries: {languages: [c], own_builds: false}\n"
        "languages: {c: {flags: -O3}}\nrulings: [{disqualify: copied, reason: a private ruling}]"
    )
    append(tmp_path / "puzzles/sample/public.yaml", "# a private note\n")
    typed(tmp_path, "kit", "kit")
    rules = (tmp_path / "kit/RULES.md").read_text()
    for fact in ("# Round &lt;2&gt;", "| 0.25 s |", " -O3 ", "however small", "longer than the"):
        assert fact in rules
    assert "Makefile is refused" in rules
    assert "Python" not in rules
    salt = json.loads((tmp_path / "puzzles/seal.json").read_text())["salt"]
    assert not re.search(f"private|zzz|pets|{salt}", repr(contents(tmp_path / "kit")))

    ours, theirs = (load_contest(tmp_path / each, part="sample") for each in ("puzzles", "kit"))
    [one], [other] = ours.puzzles, theirs.puzzles
    assert replace(other, visible_files=one.visible_files) == one
    assert (theirs.rules, theirs.settings.limits) == (ours.rules, ours.settings.limits)


@pytest.mark.parametrize("secret", ["words.txt", "2-stuck.yaml"])
def test_no_secret_file_gets_into_the_kit_as_a_support_file(tmp_path, secret):
    Arena(tmp_path).configure(f"support_files: [{secret}]")
    assert f"would give {secret} away" in typed(tmp_path, "kit", "kit", status=2).stderr


def test_a_kit_finds_a_tool_that_is_not_where_the_organiser_has_it(tmp_path):
    Arena(tmp_path).configure("languages: {perl: {programs: [/opt/course/perl]}}")
    typed(tmp_path, "kit", "kit")
    perl = load_contest(tmp_path / "kit", part="sample").rules.languages["perl"]
    assert perl.programs == ("/opt/course/perl", "perl")


def test_the_fingerprint_is_salted_and_changes_with_the_puzzles(tmp_path):
    def fingerprint(folder):
        done = typed(folder, "kit", "kit")
        return (folder / "kit/fingerprint.txt").read_text(), "have changed" in done.stderr

    one, other = tmp_path / "one", tmp_path / "other"
    for folder in (one, other):
        folder.mkdir()
        Arena(folder)
    first, _ = fingerprint(one)
    assert fingerprint(one) == (first, False)
    assert fingerprint(other)[0] != first
    append(one / "puzzles/words.txt", "aaa\n")
    changed, warned = fingerprint(one)
    assert (changed != first, warned) == (True, True)


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ("rulings: [{disqualify: a}]", "reason"),
        ("rulings: [{disqualify: a, order: [b], reason: x}]", "makes one decision"),
        ("rulings: [{disqualify: a, reason: x}, {order: [a], reason: x}]", "name 'a' twice"),
        ("support_files: [absent.jar]", "there is no such file"),
        ("support_files: [.]", "holds the secret puzzles"),
        ("support_files: [words.txt, sample]", "has a namesake"),
        ("entries: {name_pattern: '('}", "is no regular expression"),
        ("entries: {name_pattern: 'a'}", "has no group"),
    ],
)
def test_a_faulty_key_is_reported_with_its_line(tmp_path, settings, said):
    Arena(tmp_path).configure(settings)
    error = typed(tmp_path, "kit", "kit", status=2).stderr
    assert re.search(f"contest.yaml:2: .*{said}", error)


def kit_after(folder, settings):
    """The fingerprint of a kit, and what is said on making another with these settings."""
    arena = Arena(folder)
    arena.configure("languages: {c: {programs: [/usr/bin/gcc]}}")
    typed(folder, "kit", "kit")
    before = (folder / "kit/fingerprint.txt").read_text()
    arena.configure(settings if "languages: {" in settings else f"{settings}\n{GCC}")
    return before, typed(folder, "kit", "kit")


GCC = "languages: {c: {programs: [/opt/bin/gcc], visible: [/opt/lib]}}"


@pytest.mark.parametrize(
    "settings",
    [
        "game: ladder",
        "require_optimal: true",
        "require_exit_zero: true",
        "attempts: 2",
        "tie_break: strict",
        "timing: {margin: 0.02}",
        "timing: {margin: 0.5}",
        "limits: {memory_mb: 100}",
        "entries: {own_builds: false}",
        "languages: {c: {programs: [clang]}}",
        "support_files: [sample/words.txt]",
    ],
)
def test_a_kit_seals_every_setting_that_decides_a_score_or_a_rank(tmp_path, settings):
    before, done = kit_after(tmp_path, settings)
    assert before not in done.stdout
    assert f"changed since the last kit ({settings.partition(':')[0]})" in done.stderr


def test_it_leaves_free_what_decides_neither(tmp_path):
    settings = (
        "title: Other\ndeadline: 2999-01-01T00:00:00Z\nrulings: [{disqualify: a, reason: b}]\n"
        "entries: {name_pattern: '(.*)_', build: {cpu_seconds: 60}}\nattempts: 1"
    )
    before, done = kit_after(tmp_path, settings)
    assert before in done.stdout
