"""Compilers' caches: when they are made and used, and that they change nothing else."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from judge.building import caches
from judge.building.toolchains import Toolchains
from judge.errors import HostError
from judge.sandbox.base import Level
from judge.sandbox.host import open_host
from tests.entries.support import Bench, read, rules_from, write
from tests.harness import SHORTEST
from tests.server.serving import OPEN, Server, until

# Its build runs the entry, which is given the cache's path. No two caches have the same `made`.
SHELL = """shell:
  build: bash main.sh
  warm_up: echo $RANDOM$RANDOM$RANDOM >.cache/made
  cache_flags: "{cache}"
  cache_from: %d
"""
SHOW = 'if [ "$1" ]; then cat "$1/made"; fi\n'
INCLUDE = "#include <bits/stdc++.h>\n"
CPP = f"""/* A comment,\n and another */ // may come first.\n{INCLUDE}
int main(int count, char **) {{
    assert(count > 0);
    std::vector<int> numbers(count, __LINE__);
    std::sort(numbers.begin(), numbers.end(), [](int a, int b) {{ return a > b; }});
    std::printf("%s %d", __FILE__, numbers[0]);
}}
"""
JAVA = """public class Main {
    public static void main(String[] args) { java.util.List.of(1).forEach(n -> args[n] += n); }
}"""


@pytest.fixture(autouse=True)
def kept(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    yield tmp_path / "cache/catdog-judge/compilers"
    shutil.rmtree(tmp_path / "cache", ignore_errors=True)


@pytest.fixture
def entry(tmp_path):
    def make(text=SHOW, cache_from=1, entries="{}", more=""):
        rules = rules_from(entries, SHELL % cache_from + more)
        return read(write(tmp_path / "a.sh", text), rules)

    return make


@pytest.fixture
def new(sandbox):
    """Each stands for another command."""
    return lambda: Bench(sandbox, Toolchains())


@pytest.mark.parametrize(
    ("name", "file", "text", "proof"),
    [("cpp", "a.cpp", CPP, "-H"), ("java", "Main.java", JAVA, "-J-Xlog:cds")],
    ids=["cpp", "java"],
)
def test_a_real_cache_is_used_and_the_program_is_the_same(new, tmp_path, name, file, text, proof):
    path = write(tmp_path / file, text)
    plain = new().build(read(path))
    flags = rules_from().known[name].cache_flags
    rules = rules_from(languages=f"{name}: {{cache_from: 1, cache_flags: '{flags} {proof}'}}")
    for bench in (new(), new()):  # one makes it, and the other unpacks it
        cached = bench.build(read(path, rules))
        assert (cached.files, cached.run) == (plain.files, plain.run)
        assert cached.log.startswith("! ") or "Mapped dynamic region" in cached.log


@pytest.mark.parametrize(
    "files",
    [
        {"a.cpp": f"#define _GLIBCXX_DEBUG\n{INCLUDE}"},
        {"a.cpp": f'/**/\n#pragma GCC optimize("O3")\n/**/\n{INCLUDE}'},
        {"a.cpp": f"// {INCLUDE}"},
        {"a.cpp": INCLUDE, "math.h": INCLUDE},
        {"a.cpp": INCLUDE, "Makefile": "all:"},
    ],
)
def test_what_could_change_the_header_or_gains_nothing_makes_no_cache(tmp_path, files):
    alone, other = (read(write(tmp_path / n, e)) for n, e in (("a.cpp", CPP), ("other", files)))
    assert caches.can_share(alone.source, alone.recipe)
    assert not caches.can_share(other.source, other.recipe)


@pytest.mark.parametrize("level", [Level.NAMESPACES, Level.LANDLOCK])
def test_no_build_can_change_a_shared_cache(level, entry):
    tries = 'chmod -R 777 "$1"; echo spoilt >"$1/made"; rm -f "$1/made"; touch "$1/new"'
    spoiler = entry(f'{{ {tries}; }} 2>/dev/null; ls "$1"; {SHOW}')
    try:
        with open_host(level) as host, host.sandbox() as sandbox:
            for bench in (Bench(sandbox, Toolchains()) for _ in range(2)):
                made = bench.build(entry()).log
                assert made.isdigit()
                assert bench.build(spoiler).log == f"made\n{made}"
    except HostError as error:
        if "does not work here" not in error.problem:
            raise
        pytest.skip(str(error))


def test_it_is_made_only_for_enough_builds_and_then_serves_a_lone_one(new, entry):
    entries, bench = [entry(f"{SHOW}# {n}", cache_from=3) for n in range(3)], new()
    assert [bench.build(each).log for each in entries[:2]] == ["", ""]
    bench = new()
    for each in entries:
        bench.toolchains.caches.expect(each.source, each.recipe)
    assert (made := bench.build(entries[0]).log)
    assert new().build(entries[0]).log == made


def test_a_build_that_fails_with_it_is_done_without(new, entry):
    assert new().build(entry('[ -z "$1" ] && echo plain')).log == "plain"


def test_it_helps_no_build_to_meet_tight_limits(new, entry):
    assert new().build(entry(entries="build: {cpu_seconds: 5}")).log == ""


def test_without_isolation_it_is_made_and_used_alike(entry):
    with open_host(Level.NONE) as host, host.sandbox() as sandbox:
        first, second = (Bench(sandbox, Toolchains()).build(entry()).log for _ in range(2))
    assert first == second != ""


def test_other_flags_have_another_and_the_oldest_makes_room(new, entry, kept, monkeypatch):
    first = new().build(entry()).log
    [path] = kept.iterdir()
    os.utime(path, (0, 0))
    monkeypatch.setattr(caches, "_MOST_KEPT_BYTES", path.stat().st_size * 3 // 2)
    assert new().build(entry(more="  flags: -x")).log not in ("", first)
    assert len(list(kept.iterdir())) == 1 and not path.exists()


@pytest.mark.parametrize("is_cut", [True, False])
def test_a_damaged_one_is_made_again_and_a_killed_judges_draft_goes(new, entry, kept, is_cut):
    first = new().build(entry()).log
    [path] = kept.iterdir()
    whole, wrong = path.read_bytes(), "x" * len(first)
    path.write_bytes(whole[:50] if is_cut else whole.replace(first.encode(), wrong.encode()))
    write(kept / "judge-0123456789abcdef.tmp", {"zip": "half"})
    assert (second := new().build(entry()).log) not in ("", first, wrong)
    assert new().build(entry()).log == second
    assert list(kept.iterdir()) == [path]


def test_one_that_cannot_be_kept_still_serves_its_command(new, entry, kept):
    write(kept, "a file")
    bench = new()
    assert bench.build(entry()).log == bench.build(entry()).log != ""


def test_none_is_made_on_a_disk_that_is_nearly_full(new, entry, monkeypatch):
    monkeypatch.setattr(caches, "_LEAST_FREE_BYTES", 1 << 62)
    assert new().build(entry()).log == ""


def test_two_judges_may_make_it_at_once(host, new, entry, kept):
    def build(each):
        with host.sandbox() as sandbox:
            return Bench(sandbox, Toolchains()).build(each).log

    with ThreadPoolExecutor(2) as threads:
        logs = list(threads.map(build, [entry()] * 2))
    assert all(logs) and new().build(entry()).log in logs
    assert len(list(kept.iterdir())) == 1


@pytest.mark.parametrize(
    ("change", "can_share"),
    [
        ("flags: -O3 -std=c++17", True),
        ("flags: -O2 -flto", False),
        ("build: 'c++ {sources}'", False),
        ("commands: {c++: '{program} -g'}", False),
        ("warm_up: ''", False),
    ],
)
def test_a_contest_that_builds_otherwise_has_no_shared_cache(tmp_path, change, can_share):
    entry = read(write(tmp_path / "a.cpp", CPP), rules_from(languages=f"cpp: {{{change}}}"))
    assert caches.can_share(entry.source, entry.recipe) == can_share


@pytest.fixture
def contest(arena):
    """Its entries are right only if they were built with the cache."""
    shell = "{build: bash main.sh, warm_up: touch .cache/x, cache_flags: '{cache}', cache_from: 3}"
    arena.configure(f"{OPEN}\nlanguages: {{shell: {shell}}}")
    return arena, f"[ $# = 1 ] && touch cached\n[ $# -lt 2 ] && exit\n[ -f cached ] && {SHORTEST}"


def test_a_lone_entry_waits_for_no_cache_and_a_field_has_it_from_the_first(contest, kept):
    arena, text = contest
    arena.enter({"a.sh": text})
    assert arena.judge("validate", "entries/a.sh").returncode == 1
    assert not kept.exists()
    arena.enter({f"{name}.sh": f"{text}# {name}" for name in "abc"})
    assert [each["valid"] for each in arena.run("--jobs", 1, "--rounds", 0)["entries"]] == [
        True
    ] * 3
    arena.enter({"a.sh": text})
    assert arena.judge("validate", "entries/a.sh").returncode == 0


def test_the_server_gives_its_verdict_first_and_then_makes_the_cache(contest, kept):
    arena, text = contest
    with Server(arena) as server:
        entrant = server.invite("ann")
        assert not entrant.judged({"a.sh": text})["passed"]
        until(lambda: any(kept.glob("*.zip")))
        assert entrant.judged({"a.sh": f"{text}# again"})["passed"]
