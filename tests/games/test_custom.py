"""An organiser's own game: its puzzle files, the checker's protocol, and who may see what."""

import json
import pickle
import shutil

import pytest

from judge.building.toolchains import Toolchains
from judge.contest.load import load_contest
from judge.errors import HostError, InputError
from judge.files.blob import write_blobs
from judge.games.base import Rejected
from judge.judging.workers.checker import OutputChecker
from tests.harness import Shell, verdicts, write
from tests.in_process import append, contents, typed

SETTINGS = "game: custom\nchecker: check.sh\nobjective: max\nunit: metres\n"
# Scores an output as the number that it is.
SCORES = """read -r said
echo "judge-only $(cat "$2")" > "$3judgemessage.txt"
case $said in
  [0-9]*) echo "$said" > "$3score.txt"; echo "<b>well</b> thrown" > "$3teammessage.txt"; exit 42;;
  boom) echo "stack-trace" >&2; exit 1;;
esac
echo "no number" > "$3teammessage.txt"; exit 43
"""
FILES = {
    "contest.yaml": SETTINGS,
    "check.sh": SCORES,
    "1.yaml": "args: [first, table.txt]\nfiles: [data/table.txt]\ninput: 1.in\nanswer: 1.ans\n",
    "1.in": "0.1\n",
    "1.ans": "okapi\n",
    "data/table.txt": "7.5\n",
    "2.yaml": "args: second\ninput: |\n  0.2\nanswer: |\n  quagga\n",
    "sample/1.yaml": "input: |\n  3\n",
}


def load(folder, changes=None):
    write(folder, FILES | (changes or {}))
    return load_contest(folder, part="secret")


@pytest.fixture(scope="module")
def toolchains():
    return Toolchains()


@pytest.fixture
def refereed(tmp_path, sandbox, toolchains):
    def check(changes, output=b""):
        contest = pickle.loads(pickle.dumps(load(tmp_path, changes)))
        output_checker = OutputChecker(contest.problems[0], toolchains)
        return output_checker.check(contest.puzzles[0], output, sandbox)

    return check


def test_a_checker_gets_input_answer_feedback_folder_arguments_and_output(refereed):
    script = 'echo $(cat "$1" "$2" "$5" -) "$4" $(ls -A "$3") > ~/all; cp ~/all "$3teammessage.txt"'
    puzzle = FILES["1.yaml"] + "checker_args: \"'a b' table.txt\"\n"
    result = refereed({"check.sh": f"{script}; exit 43", "1.yaml": puzzle}, b"printed")
    assert isinstance(result, Rejected)
    assert result.reason == "0.1 okapi 7.5 printed a b"


@pytest.mark.parametrize(
    ("script", "score"),
    [
        ("", 0),
        ('echo 12.0 > "$3score.txt"', 12),
        ('printf " -2.5e-1\\r\\n" > "$3score.txt"', -0.25),
    ],
)
def test_42_accepts_with_the_score_in_score_txt(refereed, script, score):
    assert repr(refereed({"check.sh": f"{script}\nexit 42"}).score) == repr(score)


@pytest.mark.parametrize(
    ("script", "problem"),
    [
        ("exit 0", "exited with status 0"),
        ("exit 1", "failed with exit status 1"),
        ("kill -9 $$", "killed by signal 9"),
        ("yes", "over its limit of 8192 KB"),
        ('echo nan > "$3score.txt"; exit 42', "holds no score"),
        ('echo 1e999 > "$3score.txt"; exit 42', "holds no score"),
        ('ln -s "$2" "$3teammessage.txt"; exit 43', "teammessage.txt cannot be read"),
        ('touch "$3nextpass.in"; exit 42', "one run of the entry too many"),
    ],
)
def test_anything_else_is_a_fault_of_the_judge(refereed, script, problem):
    with pytest.raises(HostError, match=problem):
        refereed({"check.sh": script})


def test_a_checkers_words_stay_text(refereed):
    result = refereed({"check.sh": 'printf "a\\n\\033[2J\\377" > "$3teammessage.txt"; exit 43'})
    assert result.reason == "a \\x1b[2J\\xff"


def test_a_checker_may_be_c_although_entries_may_not(refereed):
    settings = "game: custom\nchecker: check.c\nentries: {languages: [python]}"
    assert refereed({"contest.yaml": settings, "check.c": "int main() { return 42; }"}).score == 0


def test_a_checker_may_bring_build_and_run_scripts(refereed):
    files = {
        "contest.yaml": "game: custom\nchecker: validator",
        "validator/build": "#!/bin/sh\necho 'exit 42' > run\n",
    }
    assert refereed(files).score == 0


def test_verify_shows_the_compilers_words_and_a_checker_that_takes_anything(tmp_path, host):
    load(tmp_path, {"contest.yaml": "game: custom\nchecker: c.c", "c.c": "#error unfinished"})
    assert "#error unfinished" in typed(tmp_path, "verify", "--puzzles", ".", status=2).stderr
    load(tmp_path, {"check.sh": "read -r line || exit 42; echo gave up >&2"})
    said = typed(tmp_path, "verify", "--puzzles", ".").stderr
    assert "accepts an empty output on 1" in said
    assert "on a garbled output for 1, the checker exited with status 0 (gave up)" in said


@pytest.mark.parametrize(
    ("changes", "fault"),
    [
        (
            {"contest.yaml": "game: custom"},
            "1.yaml: has no answer; add 'answer:', or name a checker",
        ),
        ({"contest.yaml": "game: custom\nchecker: x.py"}, "yaml:2: checker: .*no such file"),
        ({"contest.yaml": "game: custom\nchecker: ."}, "holds the secret puzzles"),
        ({"contest.yaml": "game: custom\nchecker: 1.in"}, "no file is in a language"),
        ({"1.yaml": "\ninput: 3 4"}, r"1.yaml:2: input: .*no such file.*below a '\|'"),
        ({"1.yaml": "files: [1.in, data/../1.in]"}, "1.yaml:1: files: .*namesake"),
        ({"1.yaml": "files: [..]"}, "cannot be given to entries"),
        ({"1.yaml": 'args: "it\'s"'}, "1.yaml:1: args ends in a quotation"),
        ({"1.yaml": 'args: ["\\0"]'}, "1.yaml:1: holds the character"),
        ({"1.yaml": "input: 1.ans\nanswer: 1.ans"}, "could read 1.ans, through 1.yaml"),
        ({"2.yaml": "files: 1.ans"}, "1.yaml: entrants could read 1.ans, through 2.yaml"),
        ({"sample/1.yaml": "files: ../2.yaml"}, "could read 2.yaml"),
        ({"contest.yaml": SETTINGS + "support_files: [1.ans]"}, "through support_files"),
        (
            {
                "contest.yaml": "game: custom\nchecker: data",
                "data/check.sh": "",
                "1.yaml": "answer: data/table.txt",
            },
            "could read table.txt, through checker",
        ),
    ],
)
def test_a_faulty_contest_is_refused(tmp_path, changes, fault):
    with pytest.raises(InputError, match=fault):
        load(tmp_path, changes)


@pytest.mark.parametrize("name", ["1.in", "1.ans", "data/table.txt"])
def test_a_puzzles_digest_covers_every_file(tmp_path, name):
    before = load(tmp_path).puzzles[0].digest
    assert load(tmp_path, {name: FILES[name] + "\n"}).puzzles[0].digest != before


def test_an_exported_puzzle_is_the_same_puzzle_in_bytes_that_never_change(tmp_path):
    puzzle = 'args: [data, "", "\\x85é"]\nfiles: data\ninput: 1.in\nanswer: 1.in2\npar: 0.5'
    contest = load(tmp_path / "old", {"1.yaml": puzzle, "1.in2": FILES["1.in"]})
    game = contest.problems[0].game
    files = game.export(contest.puzzles[0])
    assert files["1.yaml"].read().decode() == (
        'format: 1\ntitle: "1"\nargs: ["{puzzle}/data", "", "\\u0085é"]\n'
        'files: ["files/137ddc889c65d379/data"]\nchecker_args: []\n'
        'input: "inputs/a6311009c6c322ca.txt"\nanswer: "answers/a6311009c6c322ca.txt"\npar: 0.5\n'
    )
    write_blobs(files, tmp_path / "new")
    [again] = game.read_puzzles(tmp_path / "new/1.yaml").values()
    assert game.export(again) == files


def test_init_has_no_use_for_words_here(tmp_path):
    said = typed(tmp_path, "init", ".", "--game", "custom", "--words", "list", status=2).stderr
    assert "no use for --words" in said


@pytest.fixture(scope="module")
def judged_once(tmp_path_factory, host):
    home = tmp_path_factory.mktemp("custom")
    load(home / "puzzles")
    entries = {
        "reads-file.sh": 'if [ "$1" = first ]; then cat "$2"; else echo 1; fi\n',
        "echoes.sh": "cat\n",
        "all-at-once.sh": 'if [ "$1" = first ]; then echo 0.3; else echo 0; fi\n',
        "snoops.sh": f'echo looked; cat "${{2%/*}}"/.[a-z]* "${{2%/*}}"/.*/* {home}/*/*.ans; :',
        "breaks-checker.sh": "echo boom\n",
    }
    write(home / "entries", entries)
    results = Shell(home).run("--rounds", 0)
    typed(home, "kit", "kit")
    typed(home, "publish", "site", "--reveal", "--force")
    return home, results


def test_the_highest_total_wins_and_decimals_tie_exactly(judged_once):
    ranked = [(each["name"], each["rank"], each["steps"]) for each in judged_once[1]["entries"][:3]]
    assert ranked == [("reads-file", 1, 8.5), ("all-at-once", 2, 0.3), ("echoes", 2, 0.3)]
    assert verdicts(judged_once[1]["by_name"]["breaks-checker"]) == ["JE", "JE"]


def test_the_standings_speak_of_the_contests_own_unit(judged_once):
    site = {name: text.decode() for name, text in contents(judged_once[0] / "site").items()}
    assert "The highest total of metres wins" in site["index.html"]
    assert "1,reads-file,,Shell,2,8.5,,,7.5,1," in site["leaderboard.csv"]
    assert any("&lt;b&gt;well&lt;/b&gt; thrown" in text for text in site.values())
    for name in ("index.html", "leaderboard.md", "leaderboard.txt"):
        assert "Metres" in site[name]
        assert "Over par" not in site[name]


def test_answers_and_the_checkers_notes_reach_only_the_organiser(judged_once, tmp_path):
    home, _ = judged_once
    typed(home, "feedback", tmp_path / "private")
    private = contents(tmp_path / "private")
    notes = private.pop("checker.log")
    assert b"judge-only okapi" in notes
    assert b"stack-trace" in notes
    assert any(b"looked 0.1" in text for text in private.values())
    site = contents(home / "site")
    public = [text for name, text in site.items() if "puzzles/" not in name]
    kit = [text for name, text in contents(home / "kit").items() if "checker/" not in name]
    for text in (*private.values(), *public, *kit):
        secrets = b"okapi", b"quagga", b"judge-only", b"stack-trace"
        assert not any(word in text for word in secrets)


def test_validate_works_in_the_kit(judged_once):
    home, _ = judged_once
    done = typed(home / "kit", "validate", home / "entries/echoes.sh", "--json")
    assert json.loads(done.stdout)["entries"][0]["steps"] == 3
    assert "judge-only" not in done.output


def test_an_audit_runs_the_checker_again_and_only_the_fingerprinted_one(judged_once, tmp_path):
    site = shutil.copytree(judged_once[0] / "site", tmp_path / "site")
    assert "Verdicts: 8 worked out again" in typed(site, "audit", ".").stdout

    (site / "evidence.zip").unlink()
    settings = site / "puzzles/contest.yaml"
    honest = settings.read_text()
    write(site, {"other.sh": SCORES})
    settings.write_text(honest.replace("checker: checker", "checker: ../other.sh"))
    assert "not made of just the fingerprinted files" in typed(site, "audit", ".", status=1).stdout

    settings.write_text(honest)
    (site / "puzzles/checker/check.sh").write_text(f"echo escaped > {tmp_path}/mark; exit 42")
    said = typed(site, "audit", ".", status=1).stdout
    assert "do not have the published fingerprint" in said
    assert "published as accepted (score 7.5), but it is accepted (score 0)" in said
    assert not (tmp_path / "mark").exists()


def test_a_changed_checker_needs_a_new_run(judged_once, tmp_path):
    home = shutil.copytree(judged_once[0], tmp_path / "home")
    append(home / "puzzles/check.sh", "# mended\n")
    assert "since it was judged (checker)" in typed(home, "publish", "out", status=2).stderr


def test_an_output_that_breaks_the_checker_is_named_and_a_ruling_settles_it(judged_once, tmp_path):
    home = shutil.copytree(judged_once[0], tmp_path / "home")
    said = typed(home, "publish", "out", status=2).stderr
    for text in (said, judged_once[1]["warnings"][0]):
        assert "the checker failed on the output of breaks-checker; mend the checker" in text
        assert "`out_of_competition` ruling" in text
    assert "because the contest's checker failed" in (home / "site/leaderboard.md").read_text()
    append(home / "puzzles/contest.yaml", "rulings: [{disqualify: breaks-checker, reason: x}]")
    assert "Final standings" in typed(home, "publish", "out", "--reveal").stdout
    assert "not final" not in repr(contents(home / "out"))


def test_a_flipped_objective_passes_neither_publishing_nor_an_audit(judged_once, tmp_path):
    home = shutil.copytree(judged_once[0], tmp_path / "home")
    write(home, {"puzzles/contest.yaml": SETTINGS.replace("max", "min")})
    sealed = "settings that the kit's fingerprint seals have changed (objective)"
    assert sealed in typed(home, "run", "entries", "--rounds", 0).stderr
    assert sealed in typed(home, "publish", "out", "--reveal", status=2).stderr
    typed(home, "publish", "out", "--reveal", "--force")
    announced = (home / "kit/fingerprint.txt").read_text()
    said = typed(home, "audit", "out", "--fingerprint", announced, status=1).stdout
    assert "do not have the given fingerprint" in said
