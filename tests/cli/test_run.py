import json
import os
import pty
import re
import resource
import shutil
import signal
import time

import pytest
from rich.cells import cell_len

from tests.harness import LONGER, ROOT, SHORTEST, Arena, Shell, c_entry, running, verdicts


@pytest.fixture(scope="module")
def field(tmp_path_factory, host):
    """One contest with an entry for each way of doing well or badly."""
    arena = Arena(tmp_path_factory.mktemp("field"))
    arena.configure("limits: {cpu_seconds: 0.25, wall_seconds: 2, memory_mb: 24}")
    arena.enter(
        {
            "a-slow.c": c_entry("burn(0.01);"),
            "z-fast.c": c_entry(),
            "longer.sh": LONGER,
            "junk-status.sh": SHORTEST + "exit 3",
            "chatty.sh": "head -c 1000000 /dev/zero >&2\n" + SHORTEST,
            "reads-input.sh": "cat\n" + SHORTEST,
            "sleeps.sh": '[ "$2" = cat ] && sleep 100; echo none',
            "dawdles.c": c_entry("if (*argv[2] == 'c') burn(0.4);"),
            "endless.sh": "yes cat",
            "binary.sh": r"printf 'cat\n\377\000\033[31m\n'",
            "greedy-for-memory.c": c_entry(
                "for (;;) { volatile char *page = malloc(4096); *page = 1; }"
            ),
            "dies-last.sh": SHORTEST + "kill -SEGV $$",
            "always-none.sh": "echo none",
            "broken.c": "int main( {",
            "odd-names/main.c": c_entry(),
            "odd-names/Makefile": "all:\n\tcc main.c; touch 'x?'\n"
            "\td=`printf 'x\\377'`; mkdir $$d; touch $$d/y",
            "[red]marked\x1b[2J.sh": "echo '[bold]x'",
            f"{'長' * 60}.sh": LONGER,
            "notes.docx": "not a program",
            "README.md": "passed over",
        }
    )
    return arena, arena.run("--rounds", "2")


@pytest.mark.parametrize(
    ("name", "expected", "reason"),
    [
        ("z-fast", ["AC", "AC"], ""),
        ("junk-status", ["AC", "AC"], ""),
        ("chatty", ["AC", "AC"], ""),
        ("reads-input", ["AC", "AC"], ""),
        ("sleeps", ["WTL", "AC"], "2 s of wall time"),
        ("dawdles", ["TLE", "AC"], "0.25 s of CPU time"),
        ("endless", ["OLE", "OLE"], "1024 KB of output"),
        ("binary", ["WA", "WA"], r"\xff\x00\x1b[31m"),
        ("greedy-for-memory", ["MLE", "MLE"], "24 MB of memory"),
        ("dies-last", ["RTE", "RTE"], "signal 11"),
        ("always-none", ["WA", "AC"], "none"),
        ("broken", ["CE", "CE"], "build failed"),
        ("odd-names", ["CE", "CE"], "both a file and a folder"),
    ],
)
@pytest.mark.smoke
def test_each_entry_gets_the_right_verdict_and_reason(field, name, expected, reason):
    entry = field[1]["by_name"][name]
    assert verdicts(entry) == expected
    assert reason in entry["runs"][0]["reason"]
    assert entry["valid"] == (entry["rank"] is not None) == (entry["steps"] is not None)
    assert entry["valid"] == (expected == ["AC", "AC"])


@pytest.mark.smoke
def test_the_json_keeps_to_the_contract(field):
    results = field[1]
    assert results["format"] == 1
    assert results["sandbox"] in ("namespaces", "landlock")
    assert [(p["id"], p["par"]) for p in results["puzzles"]] == [("1-pets", 3), ("2-stuck", 0)]
    fast = results["by_name"]["z-fast"]
    assert (fast["rank"], fast["steps"], fast["rounds"], fast["warnings"]) == (1, 3, 2, [])
    assert [(run["puzzle"], run["steps"]) for run in fast["runs"]] == [
        ("1-pets", 3),
        ("2-stuck", 0),
    ]
    assert sum(run["cpu_seconds"] for run in fast["runs"]) == pytest.approx(
        fast["cpu_seconds"], abs=1e-8
    )
    assert "status" in results["by_name"]["junk-status"]["warnings"][0]
    assert [each["name"] for each in results["skipped"]] == ["notes.docx"]


@pytest.mark.smoke
def test_the_order_is_steps_then_the_time_shown_then_the_failures(field):
    entries = field[1]["entries"]
    valid = [(entry["steps"], entry["cpu_seconds"]) for entry in entries if entry["valid"]]
    assert valid == sorted(valid)
    assert all(entry["valid"] for entry in entries[: len(valid)])
    assert field[1]["by_name"]["z-fast"]["rank"] < field[1]["by_name"]["a-slow"]["rank"]


def test_the_table_fits_80_columns_and_shows_hostile_text_as_text(field):
    done = field[0].judge("run", "entries", "--rounds", "2")
    lines = done.stdout.splitlines()
    assert max(map(cell_len, lines)) <= 80
    assert "\x1b" not in done.stdout + done.stderr
    assert r"[red]marked\x1b[2J" in done.stdout
    assert "[bold]x" in done.stdout
    assert done.stdout.index("z-fast") < done.stdout.index("a-slow")
    assert "too slow on 1-pets" in done.stdout
    assert "Not an entry: notes.docx" in done.stdout


def test_a_long_table_ends_with_its_winner_and_with_who_sent_the_same_source(arena):
    arena.enter({f"copy-{n:02}.sh": LONGER for n in range(40)} | {"best.sh": SHORTEST})
    ending = arena.judge("run", "entries", "--rounds", "0").stdout.rpartition("\n\n")[2]
    assert "41 of 41 entries are valid. First: best." in ending
    assert "Identical source: copy-00, copy-01, " in ending


def test_many_entries_need_no_more_open_files_than_a_few(arena):
    arena.enter({f"{n}.sh": f"{SHORTEST}# {n}" for n in range(70)})

    def few_files():
        resource.setrlimit(resource.RLIMIT_NOFILE, (60, 1024))

    results = arena.run("--rounds", "0", "--jobs", "2", preexec_fn=few_files)
    assert [entry["steps"] for entry in results["entries"]] == [3] * 70


def test_a_terminal_gets_a_progress_bar(arena):
    arena.enter({"right.sh": SHORTEST})
    ours, theirs = pty.openpty()
    with arena.start("run", "entries", stderr=theirs, env={"TERM": "xterm"}) as process:
        os.close(theirs)
        drawn = b""
        with pytest.raises(OSError, match="Input/output"):
            while True:
                drawn += os.read(ours, 65536)
        assert "right" in process.stdout.read()
    os.close(ours)
    assert b"Checking" in drawn
    assert b"Timing" in drawn


@pytest.mark.parametrize(
    ("settings", "flags", "rounds", "ranks"),
    [
        ("", [], None, [1, 2]),
        ("tie_break: strict", [], 5, [1, 2]),
        ("tie_break: none", [], 0, [1, 1]),
        ("", ["--rounds", "0"], 0, [1, 1]),
    ],
)
def test_the_tie_break_follows_the_settings(arena, settings, flags, rounds, ranks):
    arena.configure(settings)
    arena.enter({"a.c": c_entry("burn(0.01);"), "z.c": c_entry()})
    entries = arena.run(*flags)["entries"]
    assert [entry["rank"] for entry in entries] == ranks
    assert entries[0]["name"] == ("a" if rounds == 0 else "z")
    assert entries[0]["rounds"] == rounds if rounds is not None else entries[0]["rounds"] >= 5


def test_the_same_source_is_built_and_timed_once(arena):
    arena.enter({"one.c": c_entry(), "other.c": c_entry()})
    results = arena.run()
    assert (results["work"]["builds"], results["identical"]) == (1, [["one", "other"]])
    [(rank, rounds, _)] = {(e["rank"], e["rounds"], e["cpu_seconds"]) for e in results["entries"]}
    assert (rank, rounds) == (1, 5)


def test_a_further_budget_goes_on_from_the_stored_rounds_and_breaks_no_seal(arena):
    arena.configure("timing: {rounds: 1, budget_seconds: 0}")
    arena.enter({"quick.c": c_entry("burn(0.02);"), "slow.c": c_entry("burn(0.025);")})
    arena.judge("kit", "kit")
    first = arena.run()
    assert [each["rank"] for each in first["entries"]] == [1, 1]
    assert any("as it seems, `judge run --budget" in each for each in first["warnings"])

    arena.configure("timing: {rounds: 1, budget_seconds: 1}")
    more = arena.run("--budget", 60)
    assert [(e["name"], e["rank"]) for e in more["entries"]] == [("quick", 1), ("slow", 2)]
    assert (more["work"]["rounds_reused"], more["seed"]) == (1, first["seed"])
    assert arena.judge("publish", "site", "--reveal").returncode == 0
    assert "Audit passed" in arena.judge("audit", "site").stdout
    assert "not beside --rounds" in arena.judge("run", "--budget", 1, "--rounds", 1).stderr


def test_help_groups_the_commands_without_loading_any(arena):
    done = arena.judge("--help", env={"PYTHONPROFILEIMPORTTIME": "1"})
    sections = dict(re.findall(r"^For (\w+).*:\n((?:  .*\n)+)", done.stdout, re.MULTILINE))
    assert "  validate " in sections["entrants"] and "  run " in sections["organisers"]
    listed = re.findall(r"^  (\w+)", "".join(sections.values()), re.MULTILINE)
    assert sorted(listed) == sorted(path.stem for path in ROOT.glob("judge/cli/[!_]*.py"))
    assert "judge.errors" in done.stderr and "judge.contest" not in done.stderr


def test_an_entry_that_the_host_kills_is_tried_again(arena):
    name = f"e{os.getpid()}"
    dozes = f"if (*argv[2] == 'c') {{ prctl(PR_SET_NAME, \"{name}\"); usleep(500000); }}"
    arena.enter({"victim.c": "#include <sys/prctl.h>\n" + c_entry(dozes)})
    with arena.start("run", "entries", "--rounds", "0", "--json") as judge:
        while not (pids := running(name)):
            assert judge.poll() is None
            time.sleep(0.01)
        os.kill(pids[0], signal.SIGKILL)
        assert json.loads(judge.stdout.read())["entries"][0]["valid"]


def test_a_missing_compiler_is_the_hosts_fault_and_stops_nobody_else(arena):
    arena.configure("languages: {go: {programs: [no-such-compiler]}}")
    arena.enter({"gopher.go": "package main", "right.sh": SHORTEST})
    results = arena.run("--rounds", "0")
    assert verdicts(results["by_name"]["gopher"]) == ["JE", "JE"]
    assert "install" in results["by_name"]["gopher"]["runs"][0]["reason"]
    assert results["by_name"]["right"]["rank"] == 1
    assert "not final" in results["warnings"][0]
    assert arena.judge("validate", "entries/gopher.go").returncode == 3


def test_a_limit_that_no_program_of_the_language_can_meet_is_not_the_entrants_fault(arena):
    arena.configure("limits: {memory_mb: 2}")
    arena.enter({"innocent.py": "print('none')"})
    [entry] = arena.run("--rounds", "0")["entries"]
    assert verdicts(entry) == ["JE", "JE"]
    assert "raise that limit" in entry["runs"][0]["reason"]


@pytest.mark.parametrize("path", ["entries", "nowhere", "puzzles/words.txt"])
def test_a_path_without_entries_is_bad_usage(arena, path):
    done = arena.judge("run", path)
    assert (done.returncode, done.stdout) == (2, "")
    assert f"judge: {path}:" in done.stderr


def test_faults_in_the_contest_stop_the_run_before_anything_is_built(arena):
    arena.enter({"right.sh": SHORTEST})
    arena.configure("tie_brake: strict")
    done = arena.judge("run", "entries")
    assert done.returncode == 2
    assert "contest.yaml:2" in done.stderr
    assert not (arena.folder / ".judge").exists()


def test_the_example_entries_make_the_expected_leaderboard(tmp_path, host):
    shutil.copytree(ROOT / "entries", tmp_path / "entries")
    done = Shell(tmp_path).judge("run", "entries", "--rounds", "0", "--json")
    assert "built in" in done.stderr
    results = json.loads(done.stdout)
    par = sum(puzzle["par"] for puzzle in results["puzzles"])
    steps = {entry["name"]: entry["steps"] for entry in results["entries"]}
    assert steps.pop("rearranges") is None
    assert steps.pop("greedy") > par
    assert list(steps.values()) == [par] * 4


def test_a_crash_is_the_entrants_where_the_language_needs_the_support_files(arena):
    arena.configure(
        "support_files: [course.h]\nentries: {languages: [c]}\n"
        "languages: {c: {flags: -include course.h}}"
    )
    (arena.folder / "puzzles/course.h").write_text("#include <stdlib.h>\n")
    arena.enter({"aborts.c": "int main() { abort(); }", "broken.c": "int main( {"})
    entries = arena.run("--rounds", "0")["by_name"]
    assert (verdicts(entries["aborts"]), verdicts(entries["broken"])) == (["RTE"] * 2, ["CE"] * 2)
    assert "works  C " in arena.judge("doctor").stdout


def test_the_stack_may_grow_as_far_as_the_contest_says(arena):
    arena.enter({"deep.c": c_entry("volatile char deep[100 << 20]; deep[0] = 1;")})
    assert verdicts(arena.run("--rounds", "0")["entries"][0]) == ["RTE", "RTE"]
    arena.configure("limits: {stack_mb: 128}")
    assert verdicts(arena.run("--rounds", "0")["entries"][0]) == ["AC", "AC"]
