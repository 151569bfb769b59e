"""Interactive and multi-pass problems, in the real sandbox."""

import json
import os
import signal
import time

import pytest

from tests.harness import Shell, running
from tests.in_process import contents, typed
from tests.packages.examples import BISECTS, GUESS, NEW, QUICK, SPINS, beneath, make, run, verdicts

pytestmark = pytest.mark.usefixtures("host")

ONE = {name: content for name, content in GUESS.items() if "sample" not in name}
ENTRIES = {
    "bisects": (BISECTS, "AC"),
    "opens-its-streams": (f"exec < /dev/stdin > /dev/stdout\n{BISECTS}", "AC"),
    "goes-on-printing": (f"{BISECTS}head -c 3000000 /dev/zero", "AC"),
    "says-nothing": ("exit 0", "WA"),
    "wrong-then-spins": (f"echo 0; {SPINS}", "WA"),
    "wrong-then-crashes": ("echo 0; read -r reply || kill -SEGV $$", "WA"),
    "crashes-first": ("kill -SEGV $$", "RTE"),
    "right-then-fails": (f"{BISECTS}cat; exit 1", "RTE"),
    "right-then-spins": (BISECTS + SPINS, "TLE"),
    "waits-for-ever": ("read -r reply", "WTL"),
}


def quick_wall(folder, files, entries, *flags, seconds=1):
    settings = f"package: ../package\nlimits: {{wall_seconds: {seconds}}}"
    make(folder, beneath("package", files))
    return run(folder, {"contest.yaml": settings}, entries, *flags)


@pytest.mark.parametrize("level", ["namespaces", "landlock", "none"])
def test_the_verdict_follows_who_failed_first(tmp_path, level):
    entries = {f"{name}.sh": source for name, (source, _) in ENTRIES.items()}
    found = quick_wall(tmp_path, ONE, entries, "--sandbox", level, seconds=2)
    assert verdicts(found) == {name: verdict for name, (_, verdict) in ENTRIES.items()}
    assert found["says-nothing"]["runs"][0]["reason"] == "no guess"
    assert found["wrong-then-spins"]["runs"][0]["cpu_seconds"] < 0.2  # it was stopped
    assert all(
        not each["warnings"]
        for name, each in found.items()
        if "crashes" not in name and "fails" not in name
    )


def test_the_entry_sees_neither_the_input_nor_the_validator(tmp_path):
    looks = """find / -path /proc -prune -o -path /usr -prune -o -type f -print |
        grep -e .case -e .input -e guess.sh || ls /proc | grep -c '^[0-9]'"""
    files = ONE | {"output_validator/guess.sh": 'cat > "$3teammessage.txt"; exit 43'}
    [looked] = run(tmp_path, files, {"looks.sh": looks}, "--sandbox", "namespaces")["looks"]["runs"]
    assert looked["reason"].isdigit() and int(looked["reason"]) <= 4  # init, itself, ls and grep


def test_a_slow_validator_costs_the_entry_neither_cpu_nor_wall_time(tmp_path):
    thinks = "import time\nwhile time.process_time() < 1.2: pass\nprint('go', flush=True)\n"
    files = ONE | {"output_validator/guess.sh": None, "output_validator/v.py": f"{thinks}exit(42)"}
    [waited] = quick_wall(tmp_path, files, {"waits.sh": "read -r go"})["waits"]["runs"]
    assert waited["verdict"] == "AC"
    assert waited["cpu_seconds"] < 0.1


def test_a_validator_that_breaks_down_is_no_fault_of_an_entry_that_did_not_fail_first(tmp_path):
    files = ONE | {"output_validator/guess.sh": "head -c 3000000 /dev/zero; read -r line; exit 1"}
    entries = {
        "talks.sh": "echo 1; cat > /dev/null; exit 1",
        "leaves.sh": "true",
        "fails.sh": "false",
    }
    assert verdicts(run(tmp_path, files, entries)) == {
        "talks": "JE",
        "leaves": "JE",
        "fails": "RTE",
    }


def test_an_interrupt_ends_both_programs(tmp_path):
    name = f"s{os.getpid()}"
    named = '#include <sys/prctl.h>\nint main(void) {{ prctl(PR_SET_NAME, "{}"); for (;;); }}'
    files = {path: content for path, content in ONE.items() if "validator" not in path}
    files["problem.yaml"] = f"{NEW}type: interactive\nlimits: {{time_limit: 60}}"
    files["output_validator/v.c"] = named.format(name)
    make(tmp_path, beneath("puzzles", files) | {"entries/e.c": named.format(name)})
    with Shell(tmp_path).start("run", "entries") as judge:
        while len(running(name)) < 2 and judge.poll() is None:
            time.sleep(0.02)
        judge.send_signal(signal.SIGINT)
        judge.communicate(timeout=20)
    assert (judge.returncode, running(name)) == (130, [])


# The first pass is given a word, and the second what the first printed. It must give the word back.
RELAY = {
    "problem.yaml": f"{NEW}type: multi-pass\n{QUICK}",
    "output_validator/relay.sh": """[ "$4" ] && cat "$1"; read -r said
        echo "pass with $(cat "$1")" >> "$3judgemessage.txt"
        [ "$said" = again ] && echo more > "$3nextpass.in" && exit 42
        if [ -e "$3once" ]; then [ "$said" = "$(cat "$2")" ] && exit 42; exit 43; fi
        touch "$3once"; echo "decode $said" > "$3nextpass.in"; exit 42""",
    "data/secret/1.in": "encode okapi\n",
    "data/secret/1.ans": "okapi\n",
}


@pytest.mark.parametrize("is_interactive", [False, True])
def test_each_pass_gets_the_validators_next_input_and_nothing_of_the_last(tmp_path, is_interactive):
    interactive = {
        "problem.yaml": f"{NEW}type: [multi-pass, interactive]\n{QUICK}",
        "data/secret/1.yaml": "output_validator_args: [talk]",
    }
    entries = {
        "rotates.sh": "read -r _ word; echo $word | tr a-z n-za-m",
        "remembers.sh": """read -r _ word; [ -e ~/kept ] || echo $word > ~/kept
            [ $word = x ] && cat ~/kept || echo x""",
        "fails-later.sh": "read -r what word; echo $word; [ $what = encode ]",
        "never-ends.sh": "echo again",
    }
    found = run(tmp_path, RELAY | (interactive if is_interactive else {}), entries)
    assert verdicts(found) == {
        "rotates": "AC",
        "remembers": "WA",
        "fails-later": "RTE",
        "never-ends": "JE",
    }
    said = found["rotates"]["runs"][0]["judge_message"]
    assert said == "pass with encode okapi\npass with decode bxncv"
    assert "one run of the entry too many" in found["never-ends"]["runs"][0]["reason"]


def test_a_custom_game_is_interactive_by_one_key_from_the_kit_to_the_audit(tmp_path):
    files = {
        "contest.yaml": "game: custom\nchecker: guess.sh\ninteractive: true\nscoring: points\n"
        "tie_break: strict",
        "guess.sh": GUESS["output_validator/guess.sh"],
        "1.in": "13\n",
        "sample/1.in": "7\n",
    }
    entries = {"bisects.sh": BISECTS, "peeks.sh": "cat /puzzle/.input || echo 0"}
    make(tmp_path, beneath("puzzles", files) | beneath("entries", entries))
    typed(tmp_path, "verify")
    fingerprint = typed(tmp_path, "kit", "kit").stdout.split()[-1]
    assert b"format: 4" in contents(tmp_path / "kit")["puzzles/contest.yaml"]
    typed(tmp_path / "kit", "validate", "../entries/bisects.sh")
    found = json.loads(typed(tmp_path, "run", "entries", "--json").stdout)["entries"]
    assert [(each["name"], each["score"], each["rounds"]) for each in found] == [
        ("bisects", 1, 5),
        ("peeks", 0, 0),
    ]
    typed(tmp_path, "publish", "site", "--reveal")
    typed(tmp_path, "audit", "site", "--fingerprint", fingerprint)
