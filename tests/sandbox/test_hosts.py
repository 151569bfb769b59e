"""The whole judge on hosts that lack something."""

import json
import shutil

import pytest

from judge.errors import HostError
from judge.sandbox.host import open_host
from tests.harness import ROOT, SHORTEST, Arena, c_entry, verdicts

HIDDEN_WORK = """
    signal(SIGCHLD, SIG_IGN);
    int ends[2];
    pipe(ends);
    if (!fork()) { burn(0.03); _exit(0); }
    close(ends[1]);
    read(ends[0], ends, 1);"""


@pytest.fixture
def arena(restricted):
    arena = Arena(restricted.folder)
    arena.enter({"right.sh": SHORTEST})
    return arena


def on(restricted):
    return {"prefix": restricted.prefix, "env": restricted.env}


def test_without_user_namespaces_the_examples_run_at_landlock_and_it_says_so(arena, restricted):
    restricted.restrict("--deny", "namespaces")
    done = arena.judge("run", ROOT / "entries", "--rounds", "1", "--json", **on(restricted))
    assert "so the sandbox is `landlock`" in done.stderr
    results = json.loads(done.stdout)
    assert results["sandbox"] == "landlock"
    assert all(entry["valid"] for entry in results["entries"] if entry["name"] != "rearranges")


def test_namespaces_needs_no_system_call_newer_than_linux_4_18(arena, restricted):
    restricted.restrict("--deny", "calls-after-4.18")
    results = arena.run("--rounds", "0", "--sandbox", "namespaces", **on(restricted))
    assert results["entries"][0]["valid"]


def test_a_host_that_masks_part_of_proc_gets_landlock(arena, restricted):
    restricted.restrict("--cover", "/proc/irq", needs_root=True)
    done = arena.judge("run", "entries", **on(restricted))
    assert "cannot mount a fresh /proc" in done.stderr
    assert "Sandbox: landlock" in done.stdout


def test_root_in_a_default_container_judges_with_the_systems_toolchains(arena, restricted):
    restricted.with_cgroup(None)
    restricted.restrict("--deny", "namespaces", "--docker-capabilities", needs_root=True)
    arena.enter({"hides.c": c_entry(HIDDEN_WORK), "script.py": "print('none')"})
    results = arena.run("--rounds", "1", **on(restricted))
    assert results["by_name"]["hides"]["cpu_seconds"] > 2 * 0.028
    # Its Python may lie in root's home, which is out of reach here.
    assert verdicts(results["by_name"]["script"]) in (["WA", "AC"], ["JE", "JE"])


def test_with_no_isolation_to_be_had_it_stops_with_the_remedy(arena, restricted):
    restricted.restrict("--deny", "namespaces", "--deny", "landlock")
    done = arena.judge("run", "entries", **on(restricted))
    assert (done.returncode, done.stdout) == (3, "")
    assert "user_namespaces" in done.stderr
    assert "--sandbox none" in done.stderr

    results = arena.run("--sandbox", "none", **on(restricted))
    assert results["entries"][0]["valid"]
    assert "no sandbox" in results["warnings"][0]
    assert restricted.leftovers() == []


def test_a_level_that_is_asked_for_is_never_replaced(arena, restricted):
    restricted.restrict("--deny", "namespaces")
    assert (
        arena.judge("run", "entries", "--sandbox", "namespaces", **on(restricted)).returncode == 3
    )


def test_with_neither_a_cgroup_nor_ptrace_wall_time_is_charged_and_it_says_so(arena, restricted):
    restricted.with_cgroup(None)
    restricted.restrict("--deny", "ptrace")
    arena.enter({"hides.c": c_entry(HIDDEN_WORK)})
    results = arena.run("--rounds", "1", **on(restricted))
    assert results["accounting"] == "wall"
    assert "charged its wall time" in results["warnings"][0]
    assert results["by_name"]["hides"]["cpu_seconds"] > 2 * 0.028


def test_a_full_disk_ends_the_run_with_the_remedy_and_blames_nobody(arena, restricted):
    (arena.folder / "small").mkdir()
    restricted.restrict("--small-disk", arena.folder / "small", needs_root=True)
    arena.enter({f"{n}.c": c_entry(f"burn({n}e-6);") for n in range(2)})
    done = arena.judge("run", "entries", "--results", "small", **on(restricted))
    assert (done.returncode, done.stdout) == (3, "")
    assert "free some space" in done.stderr


def test_a_cache_that_cannot_be_written_only_costs_a_compilation(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "file"))
    with open_host() as host:
        assert host.isolation.launcher.parent == host.workspace


def test_without_a_compiler_the_remedy_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setenv("PATH", "")
    with pytest.raises(HostError, match="needs a C compiler"), open_host():
        pass


@pytest.mark.parametrize("level", ["namespaces", "landlock", "none"])
def test_all_nine_languages_are_accepted_for_an_ordinary_user(arena, restricted, level):
    shutil.copytree(ROOT / "tests/programs/correct", arena.folder / "nine")
    restricted.as_user("ordinary")
    done = arena.judge(
        "run", "nine", "--rounds", "0", "--json", "--sandbox", level, **on(restricted)
    )
    entries = json.loads(done.stdout)["entries"]
    reasons = {e["language"]: e["runs"][0]["reason"] for e in entries if e["steps"] != 3}
    if reasons and all(verdicts(e)[0] == "JE" for e in entries if e["steps"] != 3):
        pytest.skip(f"this host cannot judge {reasons}")
    assert (len(entries), reasons) == (9, {})


def test_folders_that_cannot_be_weighed_are_not_called_too_large(arena, restricted):
    deep = "mkdir -p " + "d/" * 70
    arena.enter(
        {
            "deep-build/Makefile": f"all:\n\t{deep}\n",
            "deep-build/main.sh": SHORTEST,
            "deep-run.sh": f"cd; {deep}",
            "locked.sh": "cd; mkdir -m 0 locked",
            "unsearchable.sh": "cd; mkdir d; : > d/file; chmod 400 d",
        }
    )
    restricted.as_user("ordinary")
    results = arena.run("--rounds", "0", "--sandbox", "landlock", **on(restricted))
    assert {e["name"]: e["runs"][0]["reason"] for e in results["entries"] if not e["valid"]} == {
        "deep-build": "the build nested folders more than 64 deep",
        "deep-run": "it nested folders more than 64 deep",
        "locked": "it made an unreadable folder, whose size cannot be checked",
        "unsearchable": "it made an unreadable folder, whose size cannot be checked",
    }


def test_the_doctor_tries_each_level_and_language_and_names_the_remedies(arena, restricted):
    go = "{programs: [no-such-go], install: apt install golang}"
    arena.configure(f"entries: {{languages: [c, go]}}\nlanguages: {{go: {go}}}")
    restricted.restrict("--deny", "namespaces")
    done = arena.judge("doctor", **on(restricted))
    assert done.returncode == 0
    lines = [" ".join(line.split()) for line in done.stdout.splitlines()]
    for start in ("fails namespaces", "works landlock version", "works C", "absent Go"):
        assert any(line.startswith(start) for line in lines), done.stdout
    assert "sysctl" in done.stdout
    assert "apt install golang" in done.stdout
    assert "will use `landlock`" in done.stdout

    restricted.restrict("--deny", "landlock")
    assert arena.judge("doctor", **on(restricted)).returncode == 3
