"""Packages that were made for DOMjudge."""

import json

import pytest

from judge.contest.export import package_files, public_package_files
from judge.contest.findings import Findings
from judge.contest.load import load_contest
from judge.contest.package.submissions import read_submissions
from judge.errors import InputError
from judge.results import Outcome, Verdict
from judge.scoring.grading import by_grading, grades
from tests.in_process import typed
from tests.packages.examples import (
    ADDS,
    ADDS_SMALL,
    GROUPED,
    NEW,
    PLAIN,
    SUBTRACTS,
    beneath,
    case,
    make,
    run,
    verdicts,
    verify,
    zipped,
)

INI = "domjudge-problem.ini"
BARE = PLAIN | {"problem.yaml": "name: Sum\n"}
LIMITED = BARE | {".timelimit": "2\n"}
SCORED = GROUPED | {
    "problem.yaml": "type: scoring\n",
    ".timelimit": "2\n",
    "data/testdata.yaml": "on_reject: continue\n",
    "data/secret/testdata.yaml": "on_reject: continue\n",
    "data/secret/a/testdata.yaml": "accept_score: 10\n",
    "data/secret/b/testdata.yaml": "accept_score: 30\n",
}
ACCEPTS = {"output_validators/check/check.sh": "exit 42"}


def load(folder, files):
    return load_contest(make(folder / "sum", files), part="secret")


def refusal(folder, files):
    with pytest.raises(InputError) as error:
        load(folder, files)
    [fault] = error.value.faults
    return str(fault)


@pytest.mark.parametrize(
    ("files", "seconds"),
    [
        ({".timelimit": "2.5"}, 2.5),
        ({".timelimit": "\ufeff 3 \r\n"}, 3),
        ({INI: "timelimit='1.5'\ncolor='#fff'\n"}, 1.5),
        ({INI: '; old\r\n[problem]\r\nname = "a\r\ntimelimit = 9"\r\ntimelimit = 4 ; s'}, 4),
        ({INI: "color = #f00\ntimelimit = 1\ntimelimit = 2".encode("utf-16")}, 2),
        ({INI: "timelimit = 2", ".timelimit": "2.0"}, 2),
        ({INI: "timelimit = 2", "problem.yaml": "limits: {time_limit: 7}"}, 7),
        ({INI: "timelimit =\n", ".timelimit": "6"}, 6),
        ({INI: "timelimit = 2", "problem.yaml": None}, 2),
    ],
)
def test_the_time_limit_is_read_wherever_domjudge_reads_it(tmp_path, files, seconds):
    contest = load(tmp_path, BARE | files)
    [problem] = contest.problems
    assert problem.settings.limits.cpu_seconds == seconds
    assert not problem.package.needs_time_limit
    assert "so it is judged as DOMjudge would" in contest.warnings[-1]


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({".timelimit": "1,5"}, ".timelimit:1: '1,5' is no time limit"),
        ({".timelimit": ""}, ".timelimit:1: '' is no time limit"),
        ({INI: "\ntimelimit = 1e9"}, "ini:2: '1e9' is no time limit"),
        ({INI: "name = 'a\nb'\ntimelimit: 2"}, "ini:3: this line is no setting"),
        ({INI: "timelimit = 1", ".timelimit": "2"}, f"2 s here, and 1 s in {INI}; keep one"),
        ({"problem.yaml": "limits: {time_limit: 1}", ".timelimit": "2"}, "1 s in problem.yaml"),
        ({INI: "special_compare = float"}, "ini:1: special_compare names 'float', which only"),
        ({INI: "special_run = wrap", **ACCEPTS}, "ini:1: special_run names 'wrap', which only"),
        (SCORED | {"data/secret/b/testdata.yaml": None}, "secret/b: has no testdata.yaml"),
        (LIMITED | {"problem.yaml": "type: scoring"}, "earns nothing as DOMjudge scores it"),
    ],
)
def test_what_cannot_be_followed_is_refused(tmp_path, files, said):
    assert said in refusal(tmp_path, files if "data/sample/1.in" in files else BARE | files)


def test_what_its_exporter_writes_is_read(tmp_path):
    files = BARE | ACCEPTS | {INI: "timelimit='2'\nspecial_run='check'\nspecial_compare='compare'"}
    files["problem.yaml"] = "validation: custom interactive"
    make(tmp_path, {"sum.zip": zipped(files, top="")})
    [problem] = load_contest(tmp_path / "sum.zip", part="secret").problems
    assert (problem.settings.interactive, problem.game.allows_file_writing) == (True, False)


def test_the_ini_file_is_enough_for_a_package_and_a_slip_in_it_is_named(tmp_path):
    files = {name: each for name, each in BARE.items() if name != "problem.yaml"}
    make(tmp_path, {"a.zip": zipped(files | {INI: 'name = "A \\"sum\\""\ntime_limit = 2'})})
    contest = load_contest(tmp_path / "a.zip", part="secret")
    assert contest.settings.title == 'A "sum"'
    assert ":2: DOMjudge has no key 'time_limit', so it is not read; did you" in contest.warnings[0]


def test_a_contest_has_the_last_word(tmp_path):
    make(tmp_path, beneath("sum", SCORED))
    for stated, seconds, most in (
        ("limits: {cpu_seconds: 4}\npackage: sum", 4, 40),
        ("limits: {cpu_seconds: 4}\nproblems: {sum: 1}", 2, 40),
        ("limits: {cpu_seconds: 4}\nproblems: {sum: 1}\ndomjudge: false", 4, 111),
    ):
        [problem] = load_contest(make(tmp_path, {"contest.yaml": stated}), part="secret").problems
        assert (problem.settings.limits.cpu_seconds, problem.grading.max_score) == (seconds, most)


def test_a_run_that_did_not_follow_domjudge_keeps_its_terms_and_says_so(tmp_path):
    contest = load_contest(make(tmp_path, SCORED), part="secret", recorded={"domjudge": False})
    assert contest.problems[0].grading.max_score == 111
    assert ".timelimit is not read, since the kit or the run" in contest.warnings[0]


def test_its_files_are_not_fingerprinted_since_the_settings_say_what_follows(tmp_path):
    ours = load(tmp_path / "ours", BARE)
    theirs = load(tmp_path / "theirs", LIMITED | {INI: "", "problem.pdf": "%PDF-"})
    assert package_files(ours) == package_files(theirs)
    assert [each.problems[0].settings.domjudge for each in (ours, theirs)] == [None, True]


def test_a_validator_is_used_unasked_and_may_lie_beside_its_header(tmp_path):
    flat = beneath("output_validators", {"check.cpp": "", "lib.h": "", "__pycache__/a.pyc": ""})
    flags = {"problem.yaml": "validator_flags: its own"}
    [checker] = load(tmp_path, LIMITED | flat | flags).problems[0].checkers
    assert checker.source.files.keys() == {"check.cpp", "lib.h"}


def test_a_groups_flags_replace_the_problems_in_the_kit_too(tmp_path):
    files = LIMITED | {
        "problem.yaml": f"{NEW}validator_flags: case_sensitive",
        "data/sample/testdata.yaml": "output_validator_flags: float_tolerance 2",
    }
    sample, secret, _ = load(tmp_path, files).puzzles
    assert (sample.checker_args, secret.checker_args) == (
        ("float_tolerance", "2"),
        ("case_sensitive",),
    )
    public = public_package_files(load_contest(tmp_path / "sum", part="sample"))
    assert b"case_sensitive" not in public["package/data/sample/1.yaml"].read()


def test_a_test_case_may_have_any_name(tmp_path):
    contest = load(tmp_path, LIMITED | case("secret/a + b", 1, 1) | case("secret/old.bak/1", 1, 1))
    assert [each.id for each in contest.puzzles[3:]] == ["secret/a + b"]


def outcome(said):
    """A verdict, and perhaps the validator's score."""
    verdict, _, score = said.partition(":")
    if verdict == "AC":
        return Outcome(verdict=Verdict.ACCEPTED, score=int(score or 0), score_is_points=bool(score))
    return Outcome(verdict=Verdict(verdict), share=int(score) if score else None)


GIVES = {"output_validator/gives.sh": 'echo 1 > "$3/score.txt"; exit 42'}
GOES_ON = {"data/secret/b/testdata.yaml": "accept_score: 30\non_reject: continue"}


@pytest.mark.parametrize(
    ("changes", "outcomes", "verdict", "score"),
    [
        ({}, "AC AC AC AC AC AC", "AC", 40),
        ({}, "WA AC AC AC AC AC", "AC", 40),  # samples with no testdata.yaml are no group
        ({}, "AC AC WA AC AC AC", "WA", 30),
        ({}, "AC WA AC RTE AC AC", "WA", 0),
        ({"data/sample/testdata.yaml": "accept_score: 2"}, "AC AC AC AC AC AC", "AC", 42),
        ({"data/sample/testdata.yaml": "accept_score: 2"}, "WA AC AC AC AC AC", "WA", 40),
        (
            {
                "data/sample/testdata.yaml": "accept_score: 2",
                "data/testdata.yaml": "grader_flags: ignore_sample",
            },
            "WA AC AC AC AC AC",
            "AC",
            40,
        ),
        ({"data/secret/testdata.yaml": "on_reject: break"}, "AC WA AC AC AC AC", "WA", 0),
        ({"data/secret/testdata.yaml": "grader_flags: avg"}, "AC AC AC AC AC AC", "AC", 20),
        ({"data/secret/testdata.yaml": "grader_flags: min"}, "AC AC AC AC AC AC", "AC", 10),
        ({"data/testdata.yaml": "grader_flags: max"}, "AC AC AC AC AC AC", "AC", 40),
        ({"problem.yaml": f"{NEW}type: scoring"}, "AC AC AC AC AC AC", "AC", 40),
        (GIVES, "AC:9 AC AC AC:1 AC:2 AC:3", "AC", 16),
        (GIVES, "AC AC WA AC:1 WA:2 NA", "WA", 3),
        (GIVES | GOES_ON, "AC AC AC AC:1 RTE WA:4", "RTE", 15),
    ],
)
def test_a_group_earns_its_accept_score_once(tmp_path, changes, outcomes, verdict, score):
    root = load(tmp_path, SCORED | changes).problems[0].grading
    outcomes = list(map(outcome, outcomes.split()))
    assert (grades(root, outcomes)[""].verdict, by_grading(root, outcomes).score) == (
        verdict,
        score,
    )


@pytest.mark.parametrize(
    ("changes", "most"),
    [
        ({".timelimit": None}, 111),
        ({".timelimit": None, "submissions/accepted/adds.sh": "# @EXPECTED_SCORE@: 40"}, 40),
        ({".timelimit": None, "submissions/accepted/adds.sh": "# @EXPECTED_SCORE@: CORRECT"}, 111),
        (GIVES, None),
        (GIVES | {f"data/secret/{each}/testdata.yaml": "range: 0 6" for each in "ab"}, 12),
    ],
)
def test_the_highest_score(tmp_path, changes, most):
    assert load(tmp_path, SCORED | changes).problems[0].grading.max_score == most


def test_submissions_are_held_to_their_tags_and_to_domjudges_folders(tmp_path):
    tagged = {
        "accepted/overruled.sh": f"# @EXPECTED_RESULTS@: TIMELIMIT\n{ADDS}",
        "accepted/too-much.sh": f"# @EXPECTED_SCORE@: 41\n{ADDS}",
        "partial/small.sh": f"#@EXPECTED_RESULTS@: NO-OUTPUT\n#@EXPECTED_SCORE@: 10\n{ADDS_SMALL}",
        "mixed/either.sh": f"# @expected_results@:  run_time_error , Accepted\r\n{ADDS}",
        "mixed/old.sh": f"# @EXPECTED_SCORE@: CORRECT\n{SUBTRACTS}",
        "mixed/twice.sh": "# @EXPECTED_RESULTS@: CORRECT\n" * 2,
        "check_manually/look.sh": "# @EXPECTED_RESULTS@: CHECK-MANUALLY\n",
        "no_output/silent.sh": "true\n",
        "compiler_error/broken.c": "/* @EXPECTED_RESULTS@: COMPILER-ERROR */ int\n",
        "compiler_error/builds.sh": ADDS,
    }
    found = verify(tmp_path, SCORED | beneath("submissions", tagged), status=2)
    reasons = {path: each["reason"] for path, each in found["by_path"].items() if not each["ok"]}
    assert len(found["by_path"]) == 9
    assert reasons.keys() == {"accepted/too-much.sh", "mixed/old.sh", "compiler_error/builds.sh"}
    assert reasons["accepted/too-much.sh"] == "it scores 40 in all, and not 41"
    assert reasons["mixed/old.sh"] == "it gets WA, and not AC"
    assert reasons["compiler_error/builds.sh"] == "it gets AC, and not CE"
    assert "twice.sh: no tag is obeyed, since it has two" in " ".join(found["warnings"])


def test_submissions_json_names_an_entry_point_and_a_pl_file_is_perl(tmp_path):
    files = LIMITED | {
        **beneath("submissions/accepted", {"two/a.py": "", "two/b.py": "", "a+b.pl": ""}),
        "submissions.json": json.dumps({"submissions/accepted/two/": {"entry_point": "b.py"}}),
    }
    found = {
        each.path: each for each in read_submissions(load(tmp_path, files).problems[0], Findings())
    }
    assert found["accepted/two"].entry.recipe.main == "b.py"
    assert found["accepted/a+b.pl"].entry.recipe.language.name == "perl"
    with pytest.raises(InputError, match=r"submissions\.json: cannot be read"):
        read_submissions(load(tmp_path, {"submissions.json": "[1"}).problems[0], Findings())


def test_a_site_is_audited_with_domjudges_scoring_and_runs_none_of_its_statement(tmp_path):
    files = SCORED | GOES_ON
    files |= {
        "statement/problem.en.md": None,
        "problem.html": "<p onclick=x()>Up to 10<sup>9</sup> &lt;b&gt;<script>x()</script>",
        "output_validator/half.sh": (
            'if [ "$(cat)" = "$(cat "$2")" ]; then s=4 v=42; else s=2 v=43; fi\n'
            'echo $s > "$3/score.txt"; exit $v'
        ),
    }
    make(tmp_path / "sum", files)
    typed(tmp_path, "kit", "kit", "--puzzles", "sum")
    found = run(tmp_path, {}, {"adds.sh": ADDS, "small.sh": ADDS_SMALL})
    assert verdicts(found)["small"] == "AC AC AC AC WA AC"
    assert {name: each["score"] for name, each in found.items()} == {"adds": 20, "small": 18}
    typed(tmp_path, "publish", "site", "--reveal")
    typed(tmp_path, "audit", "site")
    page = "".join(each.read_text() for each in (tmp_path / "site").rglob("*.html"))
    assert "Up to 10<sup>9</sup> &lt;b&gt;" in page
    assert "x()" not in page
    assert not list((tmp_path / "site").rglob("problem.html"))
    assert (tmp_path / "kit/puzzles/package/problem.html").exists()
