"""Builds of the entrant's own, builds that fail, and what a build leaves."""

import msgspec
import pytest

from judge.building.build import build_key
from judge.building.program import Program
from judge.sandbox.command import Limit
from tests.entries.support import C_OK, RULES, read, rules_from, write


def project(folder, *commands, **files):
    recipe = "".join(f"\t@{command}\n" for command in commands)
    return write(folder, {"Makefile": f"all:\n{recipe}", "a.c": C_OK} | files)


def test_a_program_holds_only_what_it_needs_and_can_be_sent_elsewhere(bench, tmp_path):
    files = {"a.c": C_OK, "a.h": "", "table.dat": "1", "README": ""}
    program = bench.build(read(write(tmp_path, files)))
    assert sorted(program.files.files) == ["a.out", "table.dat"]
    assert program.run.argv == ("./a.out",)
    assert msgspec.msgpack.decode(msgspec.msgpack.encode(program), type=Program) == program


def test_a_build_leaves_nothing_in_the_workspace(bench, tmp_path):
    before = set(bench.sandbox.workspace.iterdir())
    bench.failure(project(tmp_path, "mkdir -p locked/in", "chmod 0 locked", "false"))
    assert set(bench.sandbox.workspace.iterdir()) == before


@pytest.mark.parametrize(
    "files",
    [
        {"Makefile": "a:\n", "a.c": C_OK},
        {
            "MAKEFILE": "all:\r\n\tgcc -c a.c\r\n\tgcc -o solve a.o\r\n",
            "a.c": 'main(){puts("ok");}',
        },
        {"makefile": "all:\n\tcc -o other a.c\n\tcp other a.out", "a.c": C_OK},
        {"Makefile": "a:\n", "a.c": C_OK, "a": b"\x7fELF stale", "test.sh": "#!/bin/sh\n"},
        {"Makefile": "all:\n\tcp a.py a.out", "a.py": "#!/opt/none/python3\nprint('ok')"},
        {"Makefile": "all:\n\techo 'exec python3 a.py' >a.out", "a.py": "print('ok')"},
        {
            "Makefile": "all:\n\tjavac -d bin A.java",
            "A.java": "package p; class A { public static void main(String[] a) "
            '{ System.out.print("ok"); } }',
        },
        {"Makefile": "all:\n\tchmod +x a.pl", "a.pl": "#!/usr/bin/perl\nprint 'ok'"},
        {"entry.yaml": "build: cc -o bin a.c && mv bin x\nrun: x", "a.c": C_OK},
        {"entry.yaml": "build: [cc, a b.c]", "a b.c": C_OK},
        {"entry.yaml": "run: python -O a.py", "a.py": "print(__debug__ or 'ok')"},
        {"entry.yaml": "run: awk -f a.awk", "a.awk": 'BEGIN { print "ok" }'},
    ],
    ids=[
        "implicit rule",
        "from DOS",
        "a.out among several",
        "stale binary",
        "script as product",
        "wrapper as product",
        "classes as product",
        "only chmod",
        "build and run",
        "build as a list",
        "run an interpreter",
        "run a system program",
    ],
)
def test_an_entry_may_bring_its_own_build(bench, tmp_path, files):
    assert bench.output(write(tmp_path, files)) == "ok"


def test_a_makefile_gets_the_tools_of_every_language_in_its_folder(bench, tmp_path):
    bench.require("python", "rust")
    generator = "import platform\nprint('Python', platform.python_version())"
    folder = project(
        tmp_path, "python3 gen.py", "rustc --version", "cc a.c", **{"gen.py": generator, "b.rs": ""}
    )
    tools = [bench.toolchains.get(RULES.languages[n], bench.sandbox) for n in ("python", "rust")]
    assert bench.build(read(folder)).log.splitlines() == [each.version for each in tools]


@pytest.mark.parametrize(
    ("name", "source", "step"),
    [
        ("a.c", "int main() { return nowhere; }", "build"),
        ("a.py", "print 'nowhere'", "syntax check"),
        ("a.pl", "use strict; $nowhere = 1;", "syntax check"),
        ("a.js", "let nowhere = ;", "syntax check"),
        ("a.sh", "nowhere )", "syntax check"),
    ],
)
def test_source_is_quoted_in_the_log_and_never_in_the_reason(bench, tmp_path, name, source, step):
    error = bench.failure(write(tmp_path / name, source))
    assert error.reason.startswith(f"the {step} failed with exit status")
    assert "nowhere" in error.log


def test_a_log_is_safe_to_print(bench, tmp_path):
    error = bench.failure(project(tmp_path, r"printf 'a\033[2J\377\nb'", "false"))
    assert error.log.startswith("a\\x1b[2J\\xff\nb")


@pytest.mark.parametrize(
    ("commands", "reason"),
    [
        (["true"], "the build made no a.out and no other executable"),
        (["cp /bin/true x", "cp x y"], "several executables (x, y)"),
        (["mkfifo a.out"], "a.out is a device, pipe or socket"),
        (["mkdir -p $$(printf '%0200d/%0200d' 1 2)"], "is over 255 bytes"),
        (["truncate -s 2M a.out"], "over the limit of 1 MB"),
    ],
)
def test_a_product_that_cannot_be_used_is_refused_with_the_cause(bench, tmp_path, commands, reason):
    rules = rules_from("product_mb: 1")
    assert reason in bench.failure(project(tmp_path, *commands), rules).reason


def test_a_link_left_by_a_build_is_never_followed(bench, tmp_path):
    secret = write(tmp_path / "host/secret", "secret")
    error = bench.failure(project(tmp_path / "one", f"ln -s {secret} a.out"))
    assert error.reason.startswith("a.out is a link")

    links = f"ln -s {secret} file && ln -s {secret.parent} folder"
    program = bench.build(read(project(tmp_path / "two", links, "cc a.c")))
    assert list(program.files.files) == ["a.out"]
    assert secret.read_text() == "secret"


def test_a_build_cannot_include_a_file_of_the_host(bench, tmp_path):
    rival = write(tmp_path / "rival.c", C_OK)
    assert "rival.c" in bench.failure(write(tmp_path / "thief.c", f'#include "{rival}"')).log


def test_running_what_was_not_built_is_refused(bench, tmp_path):
    error = bench.failure(write(tmp_path, {"a.c": C_OK, "entry.yaml": "run: ./solve"}))
    assert error.reason == "there is no ./solve to run after the build"


@pytest.mark.parametrize(
    ("command", "setting", "limit", "words"),
    [
        ("sleep 100", "wall_seconds: 0.3", Limit.WALL, "0.3 s of wall time"),
        ("while :; do :; done", "cpu_seconds: 0.2", Limit.CPU, "0.2 s of CPU time"),
        ("yes", "output_kb: 8", Limit.OUTPUT, "8 KB of output"),
    ],
)
def test_a_build_that_never_ends_names_its_limit(bench, tmp_path, command, setting, limit, words):
    error = bench.failure(project(tmp_path, command), rules_from(f"build: {{{setting}}}"))
    assert (error.facts.exceeded, error.reason) == (
        limit,
        f"the build went over its limit of {words}",
    )


def test_a_compiler_that_eats_memory_names_the_limit(bench, tmp_path):
    doublings = "".join(f"#define M{n + 1} M{n} M{n}\n" for n in range(23))
    path = write(tmp_path / "a.c", f"#define M0 1,\n{doublings}int a[] = {{ M23 }};")
    error = bench.failure(path, rules_from("build: {memory_mb: 64}"))
    assert error.reason == "the build went over its limit of 64 MB of memory"


def test_the_key_of_a_build_follows_what_decides_it_and_nothing_else(bench, tmp_path):
    def key(name, source=C_OK, rules=RULES):
        entry = read(write(tmp_path / name, source), rules)
        return build_key(entry.source.digest, entry.recipe, bench.toolchains, bench.sandbox)

    bench.require("c")
    assert key("a.c") == key("b.c") == key("a.c", rules=rules_from(languages="go: {flags: -v}"))
    keys = {
        key("a.c"),
        key("a.c", C_OK + "\n"),
        key("a.c", rules=rules_from(languages="c: {flags: -O3}")),
        key("a.c", rules=rules_from("build: {cpu_seconds: 1}")),
        key("a.c", rules=rules_from("product_mb: 1")),
    }
    assert len(keys) == 5
