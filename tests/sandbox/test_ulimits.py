"""A resource limit that the judge inherits is never held against an entry."""

import os
import subprocess
import sys

import pytest

from tests.harness import ROOT, SHORTEST, Arena, c_entry, verdicts

MB = 1 << 20
OWN_USER = 55000 + os.getpid() % 5000  # other tests' processes must not count against our limit
DEEP = c_entry("volatile char big[16 << 20]; for (int i = sizeof big; i;) big[i -= 4096] = 1;")
# Each is a correct entry within the default limits, and the host's limit that would stop it.
NEEDY = {
    "STACK": (8 * MB, DEEP),
    "NOFILE": (100, c_entry("for (int i = 0; i < 200; i++) if (dup(0) < 0) return 1;")),
    "FSIZE": (
        4 * MB,
        c_entry("""chdir(getenv("TMPDIR"));
            FILE *f = fopen("f", "w"); fseek(f, 8 << 20, SEEK_SET); putc(0, f); fclose(f);"""),
    ),
    "NPROC": (
        30,
        c_entry("""for (int i = 0, pid; i < 40; i++) {
            if ((pid = fork()) < 0) return 1;
            if (!pid) pause(); }"""),
    ),
    "AS": (2048 * MB, c_entry("void *volatile p = malloc(2048l << 20); if (!p) return 1;")),
    "DATA": (2048 * MB, c_entry("void *volatile p = malloc(2048l << 20); if (!p) return 1;")),
}


@pytest.fixture
def arena(restricted):
    arena = Arena(restricted.folder)
    (arena.folder / "puzzles/2-stuck.yaml").unlink()
    return arena


def on(restricted):
    return {"prefix": restricted.prefix, "env": restricted.env}


def first_runs(arena, restricted, *flags):
    results = arena.run("--rounds", "0", *flags, **on(restricted))
    return {entry["name"]: entry["runs"][0] for entry in results["entries"]}


@pytest.mark.parametrize("level", ["namespaces", "landlock", "none"])
def test_low_soft_limits_are_raised(arena, restricted, level):
    for name, (soft, source) in NEEDY.items():
        restricted.restrict("--ulimit", name, soft, "-")
        arena.enter({f"{name}.c": source})
    restricted.restrict("--ulimit", "CPU", 100, "-", "--ulimit", "STACK", 8 * MB, 32 * MB)
    arena.enter({"CPU.sh": f'[ "$(ulimit -St)" = "$(ulimit -Ht)" ] && {SHORTEST}'})
    restricted.as_user("ordinary", OWN_USER)
    runs = first_runs(arena, restricted, "--sandbox", level)
    assert {name: run["reason"] for name, run in runs.items() if run["verdict"] != "AC"} == {}
    assert len(runs) == 7


@pytest.mark.parametrize(
    ("name", "option"),
    [("NOFILE", "n"), ("FSIZE", "f"), ("NPROC", "u"), ("AS", "v"), ("DATA", "d")],
)
def test_a_low_hard_limit_is_the_hosts_fault_but_a_compile_error_is_not(
    arena, restricted, name, option
):
    hard, source = NEEDY[name]
    restricted.restrict("--ulimit", name, hard, hard, needs_root=name == "NPROC")
    arena.enter({"needy.c": source, "right.sh": SHORTEST, "typo.c": "int main() { oops }"})
    restricted.as_user("ordinary", OWN_USER + 5000)  # an earlier test's orphans may be unreaped
    runs = first_runs(arena, restricted, "--jobs", "1")
    assert [runs[entry]["verdict"] for entry in ("needy", "right", "typo")] == ["JE", "AC", "CE"]
    assert f"raise `ulimit -H{option}`" in runs["needy"]["reason"]


def test_a_short_stack_excuses_only_what_it_may_have_caused(arena, restricted):
    restricted.restrict("--ulimit", "STACK", 8 * MB, 8 * MB)
    arena.enter(
        {
            "deep.c": DEEP,
            "deep-child/entry.yaml": "run: sh -c './a.out $0 $1 | cat'\n",
            "deep-child/main.c": DEEP,
            "deep-build/Makefile": "all:\n\tcc main.c && ./a.out words cat\n",
            "deep-build/main.c": DEEP,
            "typo.c": "int main() { oops }",
            "gives-up.sh": "echo sorry >&2; exit 1",
            "divides.sh": "kill -FPE $$",
            "wrong.sh": "echo none",
            "floods.sh": "yes",
        }
    )
    runs = first_runs(arena, restricted)
    assert {name: run["verdict"] for name, run in runs.items()} == {
        **dict.fromkeys(("deep", "deep-child", "deep-build"), "JE"),
        "typo": "CE",
        "gives-up": "RTE",
        "divides": "RTE",
        "wrong": "WA",
        "floods": "OLE",
    }
    assert "stack is 8192 KB, and a run may need 65536 KB" in runs["deep"]["reason"]


def test_the_stack_of_macos_is_not_short(arena, restricted):
    restricted.restrict("--ulimit", "STACK", 8176 << 10, 65520 << 10)
    arena.enter({"deep.c": DEEP, "null.c": c_entry("raise(SIGSEGV);")})
    results = arena.run("--rounds", "0", "--sandbox", "none", **on(restricted))
    assert [verdicts(results["by_name"][name]) for name in ("deep", "null")] == [["AC"], ["RTE"]]


def test_a_hard_limit_on_cpu_time_is_the_hosts_fault(public):
    command = sys.executable, "-m", "tests.sandbox.one_cpu_second", public / "hogs"
    subprocess.run(command, cwd=ROOT, check=True)


def test_the_doctor_names_each_short_limit_and_its_remedy(arena, restricted):
    arena.configure("entries: {languages: [shell]}")
    for name, hard in ("STACK", 8 * MB), ("NOFILE", 512), ("CPU", 1000):
        restricted.restrict("--ulimit", name, hard, hard)
    said = " ".join(arena.judge("doctor", **on(restricted)).stdout.split())
    assert "fails stack this host's hard limit on stack is 8192 KB" in said
    assert "open files is 512, and a build may need 1024" in said
    assert "the judge itself is killed once it has used 1000 s" in said
    assert all(f"raise `ulimit -H{option}`" in said for option in "snt")
