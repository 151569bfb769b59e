"""Entries on a package, in the real sandbox."""

import pytest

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
    case,
    run,
    verdicts,
)

pytestmark = pytest.mark.usefixtures("host")

DEEP = """#include <stdio.h>
    int down(int n) { volatile char kb[1024]; kb[0] = 0; return n ? down(n - 1) + kb[0] : 0; }
    int main(void) { int a, b; scanf("%d %d", &a, &b); printf("%d\\n", a + b + down(80000)); }"""
DEEP_JAVA = """public class Deep {
    static int down(int n) { return n == 0 ? 0 : 1 + down(n - 1); }
    public static void main(String[] args) { System.out.println(down(5000000) - 4999997); } }"""
ONE_CASE = {"problem.yaml": f"{NEW}limits: {{time_limit: 10}}", **case("secret/1", 1, 2)}


def test_the_formats_conventions_hold(tmp_path):
    entries = {
        "exits.sh": f"{ADDS}exit 3",
        "suffix.py3": "print(sum(map(int, input().split())))",
        "typo.py3": "print(",
        "deep.c": DEEP,
        "deep-java.java": DEEP_JAVA,
        "own-build/Makefile": "all:",
        "own-build/main.c": DEEP,
    }
    assert verdicts(run(tmp_path, ONE_CASE, entries)) == {
        **dict.fromkeys(("suffix", "deep", "deep-java"), "AC"),
        "exits": "RTE",
        "typo": "CE",
        "own-build": "CE",
    }


def test_pass_fail_stops_at_the_first_failure_whatever_else_was_running(tmp_path):
    many = {k: v for n in range(40) for k, v in case(f"secret/3-{n:02}", 200 + n, 1).items()}
    entries = run(
        tmp_path, PLAIN | many, {"adds.sh": ADDS, "small.sh": ADDS_SMALL, "spins.sh": SPINS}
    )
    assert verdicts(entries)["small"] == "AC AC WA" + " NA" * 40
    assert verdicts(entries)["spins"] == "TLE" + " NA" * 42
    assert {name: (each["score"], each["rank"]) for name, each in entries.items()} == {
        "adds": (100, 1),
        "small": (0, 2),
        "spins": (0, 2),
    }


def test_groups_give_partial_scores(tmp_path):
    files = GROUPED | {
        "problem.yaml": f"{NEW}type: scoring\n{QUICK}",
        "data/secret/a/test_group.yaml": "max_score: 30",
        "data/secret/b/test_group.yaml": "max_score: 70",
    }
    entries = run(tmp_path, files, {"adds.sh": ADDS, "small.sh": ADDS_SMALL, "no.sh": SUBTRACTS})
    assert [(name, each["score"]) for name, each in entries.items()] == [
        ("adds", 100),
        ("small", 30),
        ("no", 0),
    ]
    assert verdicts(entries)["small"] == "AC AC AC AC WA NA"
    assert [each["points"] for each in entries["small"]["runs"]] == [0, 15, 15, 0, 0, 0]


@pytest.mark.parametrize("level", ["namespaces", "landlock", "none"])
def test_a_case_brings_arguments_and_files_that_go_over_the_entrys_own(tmp_path, level):
    files = ONE_CASE | {
        "data/secret/1.yaml": "args: ['a b']",
        "data/secret/1.files/x.txt": "top",
        "data/secret/1.files/in/x.txt": "inner",
        "data/secret/1.ans": "a b top inner own",
    }
    entry = {"reads/main.sh": 'echo "$1" $(cat x.txt) $(cat in/x.txt) $(cat own/x.txt)'}
    entry |= {"reads/x.txt": "own", "reads/own/x.txt": "own"}
    assert verdicts(run(tmp_path, files, entry, "--sandbox", level)) == {"reads": "AC"}


@pytest.mark.parametrize("level", ["namespaces", "landlock"])
@pytest.mark.parametrize(
    ("metadata", "verdict"), [("", "AC"), (NEW, "RTE"), (f"{NEW}allow_file_writing: true\n", "AC")]
)
def test_the_working_folder_is_writable_only_if_the_package_says(
    tmp_path, metadata, verdict, level
):
    files, entry = ONE_CASE | {"problem.yaml": metadata + QUICK}, "echo 3 > kept && cat kept"
    assert verdicts(run(tmp_path, files, {"writes.sh": entry}, "--sandbox", level)) == {
        "writes": verdict
    }


def test_included_files_go_over_the_entrys_and_a_driver_is_started(tmp_path):
    files = ONE_CASE | {
        "problem.yaml": f"{NEW}constants: {{first: 1}}\nlimits: {{time_limit: 10}}",
        "include/default/first.txt": "{{first}}",
        "include/python3/__main__.py": "import solution\nprint(solution.add(1, 2))",
        "include/c/main.c": 'int add(int, int);\nint main(void) { printf("%d", add(1, 2)); }',
    }
    entries = {
        "function.c": "int add(int a, int b) { return a + b; }",
        "own-main.c": 'int add(int a, int b) { return 0; } int main(void) { puts("3"); }',
        "module/solution.py": "from helper import add",
        "module/helper.py": "def add(a, b): return a + b",
        "dodges/entry.yaml": "main: solution.py",
        "dodges/solution.py": "def add(a, b): return 0\nif __name__ == '__main__': print(3)",
        "data/sum.sh": "echo $(($(cat first.txt) + 2))",
        "data/first.txt": "7",
    }
    assert verdicts(run(tmp_path, files, entries)) == {
        **dict.fromkeys(("function", "module", "data"), "AC"),
        "own-main": "CE",
        "dodges": "WA",
    }


def test_every_legacy_validator_must_accept_unless_a_group_names_one(tmp_path):
    files = LEGACY | {
        "problem.yaml": f"validation: custom\nvalidator_flags: 5\n{QUICK}",
        "output_validators/even.sh": "read -r n; exit $((42 + n % 2))",
        "output_validators/large/build": "echo '[ $(cat) -gt $4 ] && exit 42; exit 43' > run",
        "output_validators/notes.txt": "no program",
        "data/testdata.yaml": "on_reject: continue",
        "data/sample/testdata.yaml": "output_validator_flags: {name: even}",
    }
    entries = {f"says-{n}.sh": f"echo {n}" for n in (2, 7, 8)}
    assert verdicts(run(tmp_path, files, entries)) == {
        "says-8": "AC AC AC",
        "says-2": "AC WA WA",
        "says-7": "WA WA WA",
    }


def test_a_validator_is_sandboxed(tmp_path):
    spy = f"cat {tmp_path}/sum/problem.yaml && exit 43; touch {tmp_path}/left; exit 42"
    files = ONE_CASE | {"output_validator/spy.sh": spy}
    assert verdicts(run(tmp_path, files, {"adds.sh": ADDS})) == {"adds": "AC"}
    assert not (tmp_path / "left").exists()


# The entry prints what the validator is to do.
OBEYS = {"output_validator/obeys.sh": 'cd "$3" && eval "$(cat)"; exit 42'}
ORDERS = {
    "nothing": "",
    "score": "echo 2.5 > score.txt",
    "share": "echo 0.5 > score_multiplier.txt",
    "too-much": "echo 101 > score.txt",
    "both": "echo 1 | tee score.txt > score_multiplier.txt",
    "rejects": "echo 0 > score.txt; exit 43",
}


@pytest.mark.parametrize(
    ("metadata", "group", "scores"),
    [
        (f"{NEW}type: scoring", "", {"nothing": 100, "score": 2.5, "share": 50}),
        (f"{NEW}type: scoring", "max_score: unbounded", {"score": 2.5, "too-much": 101}),
        (f"{NEW}type: scoring", "score_aggregation: pass-fail", {"nothing": 100}),
        (NEW, "", {"nothing": 100}),
        (
            "type: scoring\nvalidation: custom score",
            "accept_score: 7",
            {"nothing": 7, "score": 2.5, "too-much": 101, "rejects": None},
        ),
        ("validation: custom", "", dict.fromkeys(ORDERS, 100) | {"rejects": None}),
    ],
)
def test_a_validator_scores_only_as_the_format_allows(tmp_path, metadata, group, scores):
    files = ONE_CASE | OBEYS | {"problem.yaml": f"{metadata}\n{QUICK}"}
    entries = {f"{name}.sh": f"echo '{order}'" for name, order in ORDERS.items()}
    found = run(tmp_path, files | {"data/secret/testdata.yaml": group}, entries)
    judged = {name: "WA" if score is None else "AC" for name, score in scores.items()}
    assert verdicts(found) == dict.fromkeys(ORDERS, "JE") | judged
    assert {name: found[name]["score"] for name in scores} == {
        name: score or 0 for name, score in scores.items()
    }
