"""`judge verify` on a package."""

import json
import re

import pytest
from msgspec.structs import replace

from judge.contest.package.metadata import Metadata, PackageLimits
from judge.contest.package.submissions import matches
from judge.judging.workers.jobs import RunResult
from judge.judging.workers.worker import Worker
from judge.organising.verifying import jury_runs
from judge.organising.verifying.time_limits import limit_for
from judge.results import Verdict
from tests.in_process import contents, typed
from tests.packages.examples import (
    ADDS,
    ADDS_SMALL,
    GROUPED,
    LEGACY,
    NEW,
    PLAIN,
    QUICK,
    SPINS,
    SUBTRACTS,
    beneath,
    case,
    make,
    verify,
)

pytestmark = pytest.mark.usefixtures("host")

WRONG_THEN = 'read -r a b; [ "$a" = 1 ] && echo 0 && exit\n'  # on the sample


def burns(seconds):
    adds = "print(sum(map(int, input().split())))"
    return f"import time\nwhile time.process_time() < {seconds}: pass\n{adds}"


def held(found):
    return {path: (each["verdict"], each["ok"]) for path, each in found["by_path"].items()}


def problems(found):
    return [f"{each['path'].removeprefix('sum/')}: {each['problem']}" for each in found["faults"]]


def test_each_submission_is_held_to_its_folders_verdict(tmp_path):
    submissions = {
        "accepted/constant.sh": "read -r a b; echo $((a + b + {{zero}}))",
        "accepted/misfiled.sh": ADDS_SMALL,
        "accepted/typo.c": "int main( {",
        "accepted/old.py": "#!/usr/bin/env python2\nprint 3",
        "accepted/logic.pl": "main :- halt.",
        "accepted/a.out": "\x7fELF",
        "wrong_answer/subtracts.sh": SUBTRACTS,
        "wrong_answer/right.sh": ADDS,
        "wrong_answer/also-crashes.sh": f"{WRONG_THEN}exit 1",
        "run_time_error/exits.sh": f"{ADDS}exit 1",
        "time_limit_exceeded/spins.sh": f'{ADDS}[ "$a" != 500 ] || {SPINS}',
        "rejected/mixed.sh": f"{WRONG_THEN}exit 1",
        "drafts/any.sh": "true",
    }
    files = PLAIN | beneath("submissions", submissions)
    files["problem.yaml"] += "constants: {zero: 0}"
    found = verify(tmp_path, files, status=2)
    assert found["time_limit"] == 0.2
    assert held(found) == {
        "accepted/adds.sh": ("AC", True),
        "accepted/constant.sh": ("AC", True),
        "accepted/misfiled.sh": ("WA", False),
        "accepted/typo.c": ("CE", False),
        "accepted/old.py": (None, None),
        "accepted/logic.pl": (None, None),
        "wrong_answer/subtracts.sh": ("WA", True),
        "wrong_answer/right.sh": ("AC", False),
        "wrong_answer/also-crashes.sh": ("WA", False),
        "run_time_error/exits.sh": ("RTE", True),
        "time_limit_exceeded/spins.sh": ("TLE", True),
        "rejected/mixed.sh": ("WA", True),
    }
    assert found["by_path"]["accepted/misfiled.sh"]["reason"].startswith("WA on secret/2 (line 1")
    assert [each.rpartition("/")[2].split()[0] for each in found["warnings"]] == ["any.sh"]
    assert len(found["faults"]) == 4


def test_the_legacy_folders_take_the_first_failure_or_their_own_terms(tmp_path):
    submissions = {
        "wrong_answer/also-crashes.sh": f"{WRONG_THEN}exit 1",
        "wrong_answer/a-little-slow.py": burns(0.25) + "\nprint(0)",
        "run_time_error/crashes-later.sh": f"{WRONG_THEN}exit 1",
        "run_time_error/never-crashes.sh": SUBTRACTS,
        "time_limit_exceeded/crashes.sh": "exit 1",
    }
    found = verify(tmp_path, LEGACY | beneath("submissions", submissions), status=2)
    assert [path for path, (_, ok) in held(found).items() if not ok] == [
        "run_time_error/never-crashes.sh",
        "time_limit_exceeded/crashes.sh",
    ]
    assert "extra time" in found["by_path"]["wrong_answer/a-little-slow.py"]["reason"]


def test_a_language_that_this_host_lacks_is_not_tried(tmp_path):
    settings = "package: ../package\nlanguages: {go: {programs: [no-such-go]}}"
    make(tmp_path / "package", PLAIN | {"submissions/accepted/sum.go": "package main"})
    found = verify(tmp_path, {"contest.yaml": settings})
    assert held(found) == {"accepted/adds.sh": ("AC", True), "accepted/sum.go": (None, None)}
    assert "there is no no-such-go on PATH" in found["by_path"]["accepted/sum.go"]["reason"]


SUBTASKS = GROUPED | {
    "problem.yaml": f"{NEW}type: scoring\n{QUICK}",
    "data/secret/a/test_group.yaml": "max_score: 30",
    "data/secret/b/test_group.yaml": "max_score: 70",
    "submissions/partially_accepted/small.sh": ADDS_SMALL,
}


def test_the_table_has_submissions_by_groups(tmp_path):
    before = contents(make(tmp_path, SUBTASKS))
    lines = typed(tmp_path, "verify", "--puzzles", ".").stdout.splitlines()
    assert [line.rpartition("  0.")[0].rstrip() or line for line in lines] == [
        "Sum: 6 test cases, time limit 0.2 s",
        "",
        "Submission                   sample  a      b      Score  Verdict  Slowest",
        "accepted/adds.sh             AC      AC 30  AC 70  100    AC",
        "partially_accepted/small.sh  AC      AC 30  WA     30     WA",
        "",
        "No faults.",
    ]
    assert contents(tmp_path) == before


def test_submissions_yaml_adds_terms_by_pattern(tmp_path):
    terms = {
        "score": ("score: 30", True),
        "range": ("score: [31, 100]", False),
        "group": ("secret/a: {permitted: [AC], score: 30}\n  secret/b: {required: [WA]}", True),
        "group-score": ("secret/*: {score: 30}", False),
        "cases": ("secret/{a,b}/{1,3}: {permitted: [AC]}", True),
        "case": ("secret/b/2: {permitted: [AC]}", False),
        "message": ("message: \"has '560'\"", True),
        "no-message": ("secret/a: {message: \"has '560'\"}", False),
    }
    files = SUBTASKS | {f"submissions/other/{name}.sh": ADDS_SMALL for name in terms}
    stated = [f"other/{name}.sh:\n  {keys}" for name, (keys, _) in terms.items()]
    stated += [
        "wrong_answer: {permitted: [WA, RTE]}",
        "'*/two': {language: python3, entrypoint: b.py}",
    ]
    files |= {
        "submissions/submissions.yaml": "\n".join(stated),
        "submissions/wrong_answer/also-crashes.sh": f"{WRONG_THEN}exit 1",
        "submissions/accepted/two/a.py": "",
        "submissions/accepted/two/b.py": burns(0),
    }
    found = held(verify(tmp_path, files, status=2))
    assert {name: found[f"other/{name}.sh"][1] for name in terms} == {
        name: ok for name, (_, ok) in terms.items()
    }
    assert found["wrong_answer/also-crashes.sh"][1] and found["accepted/two"][1]


@pytest.mark.parametrize(
    ("stated", "said"),
    [
        ("accepted/*:\n  permited: [AC]", "did you mean 'permitted'?"),
        ("accepted/*: {secret: {\n  requird: [AC]}}", "unknown key 'requird'; did you mean"),
        ("accepted/*:\n  permitted: [OK]", "permitted is wrong; give a list of verdicts"),
        ("accepted/*:\n  secret: AC", "this holds no keys"),
        ("accepted/*:\n  language: pyhton3", "no language 'pyhton3'; did you mean 'python3'?"),
        ("accepted/*:\n  secret/z: {permitted: [AC]}", "'secret/z' is no key, and matches no"),
        ("\naccepted: {required: [WA]}", "no required verdict is permitted"),
        ("\n'" + "{a,b}" * 30 + "': {}", "too many braces"),
    ],
)
def test_a_faulty_submissions_yaml_is_told_with_its_line(tmp_path, stated, said):
    [fault] = verify(tmp_path, PLAIN | {"submissions/submissions.yaml": stated}, status=2)["faults"]
    assert (fault["line"], said in f"{fault['problem']}; {fault['remedy']}") == (2, True)


def test_a_group_that_was_not_run_is_not_accepted(tmp_path):
    terms = {
        "permitted: [AC]": False,
        "permitted: [AC, WA]": True,
        "required: [WA, TLE, RTE]": True,
        "required: [TLE]": False,
    }
    stated = (f"other/{n}.sh: {{secret/b: {{{each}}}}}" for n, each in enumerate(terms))
    files = SUBTASKS | {f"submissions/other/{n}.sh": SUBTRACTS for n in range(len(terms))}
    files["submissions/submissions.yaml"] = "\n".join(stated)
    files["data/secret/b/test_group.yaml"] += "\nrequire_pass: secret/a"
    found = verify(tmp_path, files, status=2)["by_path"]
    assert [found[f"other/{n}.sh"]["ok"] for n in range(len(terms))] == list(terms.values())
    assert found["other/0.sh"]["reason"].startswith("it is not run on secret/b/1")
    assert found["other/0.sh"]["groups"]["secret/b"]["verdict"] == "NA"


@pytest.mark.parametrize(("version", "secret"), [(NEW, "AC"), ("", "-")])
def test_a_group_is_shown_if_it_was_run_after_a_failure(tmp_path, version, secret):
    files = PLAIN | {
        "problem.yaml": version + QUICK,
        "submissions/wrong_answer/first.sh": f"{WRONG_THEN}echo $((a + b))",
        "submissions/accepted/misfiled.sh": ADDS_SMALL,
    }
    make(tmp_path, beneath("add", files) | {"contest.yaml": "problems: {add: 1}"})
    shown = typed(tmp_path, "verify", "--puzzles", ".", "--no-data", status=2).stdout
    assert shown.startswith("add (Sum): 3 test cases" if version else "add: 3 test cases")
    assert re.search(rf"first.sh +WA +{secret} +WA", shown)


def test_a_message_is_sought_in_all_that_the_validator_wrote(tmp_path):
    files = PLAIN | {
        "output_validator/a.sh": 'printf "%9000s\\n" "the end" > "$3judgemessage.txt"; exit 42',
        "submissions/accepted/other.sh": ADDS,
        "submissions/submissions.yaml": "'*/adds.sh': {message: the end}\n'*/o*': {message: more}",
    }
    found = verify(tmp_path, files, status=2)
    assert held(found) == {"accepted/adds.sh": ("AC", True), "accepted/other.sh": ("AC", False)}


def test_a_python_submission_starts_at_the_formats_entry_point(tmp_path):
    scripts = {"two/__main__.py": burns(0), "two/main.py": "", "open/a.py": "", "open/b.py": ""}
    found = verify(tmp_path, PLAIN | beneath("submissions/accepted", scripts), status=2)["by_path"]
    assert found["accepted/two"]["ok"]
    assert found["accepted/open"]["reason"].endswith(
        "could be the main file; keep one, or name it as entrypoint in submissions.yaml"
    )


@pytest.mark.parametrize("is_legacy", [True, False])
def test_a_legacy_program_with_a_print_statement_is_python_2_unless_it_says_not(
    tmp_path, is_legacy
):
    scripts = {"old.py": "print 3", "says.py": "#!/usr/bin/python3\nprint 3", "typo.py": "("}
    files = (LEGACY if is_legacy else PLAIN) | beneath("submissions/accepted", scripts)
    found = verify(tmp_path, files | {"input_validators/old.py": "print 3"}, status=2)
    verdicts = [held(found)[f"accepted/{name}"][0] for name in scripts]
    assert verdicts == [None if is_legacy else "CE", "CE", "CE"]
    assert len(found["faults"]) == (2 if is_legacy else 4)
    assert any("not tried: it is in Python 2" in each for each in found["warnings"]) == is_legacy


def test_misplaced_and_misnamed_programs_are_pointed_out(tmp_path):
    files = PLAIN | {
        "problem.yaml": f"{NEW}{QUICK}languages: [c]",  # which binds entrants only
        "input_validators/range": "exit 43",
        **dict.fromkeys(("input_validators/testlib.h", "input_validators/README.md"), ""),
        "data/secret/test_group.yaml": "input_validator_args: {piar: [strict]}",
        **beneath("submissions", {"README": "", "loose.sh": ADDS, "submissions.yml": ""}),
    }
    found = verify(tmp_path, files, status=2)
    assert problems(found) == [
        "input_validators/range: is a validator in no known language",
        "data/secret/test_group.yaml: there is no input validator 'piar'",
    ]
    assert [each.removeprefix("sum/submissions/") for each in found["warnings"]] == [
        "loose.sh is not judged; move it into a folder such as accepted",
        "submissions.yml is not read; call it submissions.yaml",
    ]


def test_only_stars_and_braces_are_special_in_a_pattern():
    assert matches("accepted", "accepted/a.c") and matches("*/a.{c,py}", "accepted/a.py")
    assert not any(matches(each, "accepted/a.c") for each in ("*.c", "accept", "*/[a].c", "*/?.c"))


@pytest.mark.parametrize(
    ("version", "limits", "slowest", "limit"),
    [
        ("legacy", {}, 0.001, 1),
        ("legacy", {}, 0.21, 2),
        ("legacy", {"time_multiplier": 3.5}, 2, 7),
        ("2025-09", {}, 1.01, 3),
        ("2025-09", {"time_resolution": 0.1}, 0.15, 0.3),
    ],
)
def test_the_derived_limit_is_the_least_multiple_with_the_margin(version, limits, slowest, limit):
    metadata = Metadata(problem_format_version=version, limits=PackageLimits(**limits))
    assert limit_for(slowest, metadata) == limit


def test_the_limit_is_derived_from_those_that_must_be_in_time_and_then_remembered(
    tmp_path, monkeypatch
):
    files = {
        **case("secret/1", 1, 2),
        "problem.yaml": f"{NEW}uuid: {tmp_path}\nlimits: {{time_resolution: 0.5}}",
        "submissions/accepted/adds.sh": ADDS,
        "submissions/wrong_answer/slow.py": burns(0.3) + "\nprint(0)",
        "submissions/accepted/slower.py": burns(0.6),
        "submissions/submissions.yaml": "accepted: {use_for_time_limit: no}",
    }
    found = verify(tmp_path, files)
    assert (found["time_limit"], found["time_limit_derived"]) == (1, True)
    monkeypatch.delattr(jury_runs.JuryRuns, "slowest_run")
    make(tmp_path, {"entries/spins.sh": SPINS})
    done = typed(tmp_path, "run", "entries", "--puzzles", "sum", "--json")
    assert "the time limit is 1 s, derived" in done.stderr
    assert "1 s of CPU time" in json.loads(done.stdout)["entries"][0]["runs"][0]["reason"]


@pytest.mark.parametrize(("version", "status"), [("", 0), (NEW, 2)])
def test_a_submission_that_is_only_just_too_slow_is_pointed_out(tmp_path, version, status):
    limits = "limits: {time_limit: 0.1, time_multipliers: {time_limit_to_tle: 9}}"
    files = {"problem.yaml": version + limits, "submissions/accepted/adds.sh": ADDS}
    files |= case("secret/1", 1, 2) | {"submissions/time_limit_exceeded/a.py": burns(0.2)}
    found = verify(tmp_path, files, status)
    said = problems(found) or [found["submissions"][1]["reason"]]
    assert "it is too slow, but would be in time at 0.9 s" in said[0]


def with_runs(tmp_path, monkeypatch, files, status=0, spoiled=()):
    """Also the test case and the limit of each run of a submission that is not `accepted`.

    `spoiled` has, by test case, what the host makes of the first run on it.
    """
    runs, spoiled, run = [], dict(spoiled), Worker.run
    accepted = ADDS.encode()

    def recorded(worker, job):
        result, name = run(worker, job), worker.state.puzzles[job.problem, job.puzzle].id
        if [f.content for f in worker.state.tree(job.build.source).files.values()] == [accepted]:
            return result
        runs.append((name, job.limits.cpu_seconds))
        if name not in spoiled:
            return result
        cut_short = {"verdict": Verdict.CPU_LIMIT, "cpu_seconds": job.limits.cpu_seconds}
        return RunResult(replace(result.outcome, **cut_short, doubt=spoiled.pop(name)))

    monkeypatch.setattr(Worker, "run", recorded)
    make(tmp_path / "package", files)
    settings = "package: ../package\nlimits: {wall_seconds: 60}"
    return verify(tmp_path, {"contest.yaml": settings}, status), runs


SPINS_ON_THE_LAST = f'{ADDS}[ "$a" != 500 ] || {SPINS}'


@pytest.mark.parametrize(("margin", "seconds"), [(1.5, 0.4), (3, 0.6)])
def test_one_long_run_settles_an_expected_timeout_and_its_margin(
    tmp_path, monkeypatch, margin, seconds
):
    files = LEGACY | {"submissions/time_limit_exceeded/a.sh": SPINS_ON_THE_LAST}
    files["problem.yaml"] = f"limits: {{time_limit: 0.2, time_safety_margin: {margin}}}"
    found, runs = with_runs(tmp_path, monkeypatch, files)
    assert sorted(runs) == [(name, seconds) for name in ("sample/1", "secret/1", "secret/2")]
    slow = found["submissions"][1]
    assert (slow["verdict"], slow["ok"], slow["reason"]) == ("TLE", True, "")


def test_an_expected_timeout_on_a_stalled_machine_is_not_believed(tmp_path, monkeypatch):
    files = LEGACY | {"submissions/time_limit_exceeded/a.sh": f"{ADDS}true"}
    found, _ = with_runs(tmp_path, monkeypatch, files, status=2, spoiled={"secret/1": "stall"})
    assert held(found)["time_limit_exceeded/a.sh"] == ("AC", False)


def test_a_timeout_that_is_not_expected_is_tried_again_beside_one_that_is(tmp_path, monkeypatch):
    files = PLAIN | {
        "submissions/time_limit_exceeded/a.sh": SPINS_ON_THE_LAST,
        "submissions/submissions.yaml": "'*/a.sh': {sample: {permitted: [AC]}}",
    }
    found, runs = with_runs(tmp_path, monkeypatch, files, spoiled={"sample/1": None})
    assert held(found)["time_limit_exceeded/a.sh"] == ("TLE", True)
    assert sorted(runs) == [*[("sample/1", 0.2)] * 2, ("secret/1", 0.4), ("secret/2", 0.4)]


@pytest.mark.parametrize(
    ("folder", "limits_run"),
    [("time_limit_exceeded", [0.9, 0.1]), ("wrong_answer", [0.1, 0.1, 0.9])],
)
def test_a_run_that_ends_within_the_margin_is_judged_at_the_limit_too(
    tmp_path, monkeypatch, folder, limits_run
):
    limits = "limits: {time_limit: 0.1, time_safety_margin: 9}"
    files = {"problem.yaml": limits, "submissions/accepted/adds.sh": ADDS}
    files |= case("secret/1", 1, 2) | {f"submissions/{folder}/a.py": burns(0.2) + "\nprint(0)"}
    found, runs = with_runs(tmp_path, monkeypatch, files)
    assert [seconds for _, seconds in runs] == limits_run
    assert found["submissions"][1]["reason"].endswith("at 0.9 s")


def test_an_endless_wrong_answer_has_one_try_with_the_margin(tmp_path, monkeypatch):
    files = LEGACY | {"submissions/wrong_answer/a.sh": SPINS_ON_THE_LAST}
    found, runs = with_runs(tmp_path, monkeypatch, files, status=2)
    assert [seconds for name, seconds in runs if name == "secret/2"] == [0.2, 0.2, 0.4]
    assert "TLE on secret/2 (it went over its limit of 0.2 s" in problems(found)[0]


def test_a_stated_limit_must_leave_the_margin(tmp_path):
    limits = "limits: {time_limit: 1, time_multipliers: {ac_to_time_limit: 20}}"
    files = {"problem.yaml": NEW + limits, "submissions/accepted/a.py": burns(0.06)}
    files["submissions/submissions.yaml"] = "'*/a.py': {secret: {permitted: [AC]}}"
    [fault] = verify(tmp_path, files | case("secret/1", 1, 2), status=2)["faults"]
    assert "the time limit is under 20 times that" in fault["problem"]
    assert fault["remedy"].endswith("false' under 'accepted' and '*/a.py: secret'")


def test_every_input_validator_runs_on_every_input_with_its_arguments(tmp_path):
    files = PLAIN | {
        "input_validators/range.ctd": "INT(1, 499) SPACE INT(0, 99) NEWLINE EOF",
        "input_validators/own/main.sh": '[ "$*" = "$(cat wanted)" ] && exit 42; echo "$*"; exit 1',
        "input_validators/own/wanted": "",
        "input_validators/old.viva": "",
        "data/secret/1.yaml": "input_validator_args: {own: [strict]}\nargs: [given]",
        "data/secret/1.files/wanted": "strict given",
        "data/secret/3.in": "1  2\n",
        "data/secret/3.ans": "3\n",
        "data/sample/1.yaml": "input_validator_args: [unexpected]",
    }
    found = verify(tmp_path, files, status=2)
    first, second, third = problems(found)
    assert (
        first == "data/sample/1.in: the input validator own failed with exit status 1 (unexpected)"
    )
    assert second.startswith("data/secret/2.in: the input validator range.ctd") and "500" in second
    assert third.startswith("data/secret/3.in: the input validator pair.sh") and "no pair" in third
    assert "old.viva is not tried: this judge has no viva" in found["warnings"][0]
    typed(tmp_path, "verify", "--puzzles", "sum", "--no-data")


def test_a_validator_that_does_not_build_is_a_fault(tmp_path):
    found = verify(tmp_path, PLAIN | {"input_validators/typo.ctd": "INT(1,"}, status=2)
    assert problems(found)[0].startswith("input_validators/typo.ctd: the validator cannot be used")
    assert held(found) == {"accepted/adds.sh": ("AC", True)}


def test_the_validators_are_held_to_the_packages_examples(tmp_path):
    files = PLAIN | {
        "data/invalid_input/word.in": "one 2\n",
        "data/invalid_input/fine.in": "1 2\n",
        **case("invalid_output/off", 1, 2) | {"data/invalid_output/off.out": "4"},
        **case("invalid_output/same", 1, 2) | {"data/invalid_output/same.out": " 3"},
        **case("valid_output/close", 1, 2) | {"data/valid_output/close.out": "3.01"},
        "data/valid_output/test_group.yaml": "output_validator_args: [float_tolerance, '0.1']",
        "data/sample/1.out": "4",
    }
    assert problems(verify(tmp_path, files, status=2)) == [
        "data/invalid_input/fine.in: no input validator rejects it",
        "data/sample/1.out: the output validator rejects it",
        "data/invalid_output/same.out: the output validator accepts it",
    ]


def test_a_score_out_of_range_and_a_lack_of_accepted_submissions_are_faults(tmp_path):
    files = LEGACY | {"problem.yaml": f"type: scoring\n{QUICK}", "data/testdata.yaml": "range: 0 2"}
    files |= {"submissions/accepted/adds.sh": None, "submissions/partially_accepted/adds.sh": ADDS}
    assert problems(verify(tmp_path, files, status=2)) == [
        "submissions/accepted: has no submission",
        "submissions/partially_accepted/adds.sh: it scores 3 on data/, which is out of range",
    ]
