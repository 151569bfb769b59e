"""What each language's runtime would refuse of a right program, if it were left to itself."""

import multiprocessing
import shutil
import site
import sys
from pathlib import Path

import pytest
from msgspec.structs import replace

from judge.building.build import launch
from judge.building.jvm import main_class
from judge.building.toolchains import Toolchains
from judge.entries.errors import BuildError
from judge.errors import HostError
from judge.files.tree import File, Tree
from judge.judging.workers.host_faults import HostFaults
from judge.languages.installation import MissingToolError, UnusableToolError
from judge.languages.toolchain import sizes
from judge.sandbox.command import Command
from judge.sandbox.host import open_host
from judge.sandbox.workspace import staged_folder
from tests.entries.support import LIMITS, Bench, read, rules_from, script, write
from tests.entries.support import RULES as USUAL

RULES = rules_from("{languages: [ruby, pypy, csharp], main: solve}")
DEEP = {
    "ruby": {
        "solve.rb": "require 'set'\nrequire 'prime'\nrequire 'depth'\nputs depth(1_000_000)",
        "depth.rb": "def depth(n)\n  n == 0 ? 0 : 1 + depth(n - 1)\nend",
    },
    "pypy": {
        "solve.py": "import sys, __pypy__\nfrom depth import depth\n"
        "sys.setrecursionlimit(2 * 10**6)\nprint(depth(10**6))",
        "depth.py": "def depth(n): return n and 1 + depth(n - 1)",
    },
    "csharp": {
        "Solve.cs": """using System.Linq;
            class Solve {
                static void Main() {
                    var depths = new[] {1000000}.Select(Depth.Of);
                    System.Console.WriteLine(new System.Numerics.BigInteger(depths.First()));
                }
            }""",
        "Depth.cs": "class Depth { public static int Of(int n) => n == 0 ? 0 : 1 + Of(n - 1); }",
        "Other.cs": "class Other { public static void Main(string[] args) {} }",
        "obj/Debug/AssemblyInfo.cs": "[assembly: Unknown]",
    },
}


@pytest.mark.parametrize("name", DEEP)
def test_the_self_test_passes(bench, name):
    try:
        bench.toolchains.self_test(RULES.languages[name], bench.sandbox, LIMITS)
    except MissingToolError as error:
        pytest.skip(str(error))


@pytest.mark.parametrize("name", DEEP)
def test_a_program_of_several_files_recurses_a_million_deep(bench, tmp_path, name):
    limits = replace(LIMITS, stack_mb=1024, memory_mb=2048)
    entry = read(write(tmp_path, DEEP[name]), RULES)
    program = bench.build(entry)
    start = launch(program.run, entry.recipe, bench.toolchains, bench.sandbox, limits)
    with staged_folder(program.files, bench.sandbox) as folder:
        facts = bench.sandbox.run(
            Command(start.argv, limits, folder, env=start.env, view=start.view)
        )
    assert (facts.exit_status, facts.stdout) == (0, b"1000000\n"), facts.stderr


PYTHON_DEEP = "def depth(n): return n and 1 + depth(n - 1)\nprint(depth(50_000) and 'ok')"
PYTHON_LONG = f"print(str({'7' * 5000}) == str(int('7' * 5000)) and 'ok')"
WITHIN_THE_LIMITS = {
    "deep.js": "const depth = (n) => n && 1 + depth(n - 1); depth(2e5); console.log('ok')",
    "endless.js": "const f = () => 1 + f(); try { f() } catch { console.log('ok') }",
    "deep.py": PYTHON_DEEP,
    "deep-pypy.py": f"#!/usr/bin/pypy3\n{PYTHON_DEEP}",
    "deep-own-run": {"a.py": PYTHON_DEEP, "entry.yaml": "run: python ./a.py --quiet"},
    "endless.py": "def f(): f()\ntry: f()\nexcept RecursionError: print('ok')",
    "long.py": PYTHON_LONG,
    "long-pypy.py": f"#!/usr/bin/pypy3\n{PYTHON_LONG}",
    "thread.rs": """fn main() { std::thread::spawn(|| {
        std::hint::black_box(&mut [1u8; 8 << 20]); println!("ok") }).join().unwrap() }""",
    "Array.java": f"""class Array {{ public static void main(String[] a) {{
        int n = a.length{" + a.length" * 10_000};
        System.out.println(new byte[n + (150 << 20)].length > 0 ? "ok" : ""); }} }}""",
}


@pytest.mark.parametrize("name", WITHIN_THE_LIMITS)
def test_only_the_contests_limits_bind_a_program(bench, tmp_path, name):
    assert bench.output(write(tmp_path / name, WITHIN_THE_LIMITS[name])) == "ok"


LET_CHAIN = 'if let Some(n) = Some(1) && n > 0 { println!("ok") }'
CRATES = {
    "2024": {
        "Cargo.toml": '[package]\nname = "a"\nedition = "2024"',
        "src/lib.rs": f"pub fn say() {{ {LET_CHAIN} }}",
        "src/main.rs": f"fn main() {{ if false {{ {LET_CHAIN} }} a::say() }}",
    },
    "workspace": {
        "Cargo.toml": '[workspace.package]\nedition = "2015"',
        "a/Cargo.toml": "[package]\nedition.workspace = true",
        "a/src/main.rs": 'fn main() { let async = "ok"; println!("{}", async) }',
    },
    "no such edition": {
        "Cargo.toml": '[package]\nedition = "2099"',
        "src/main.rs": 'fn main() { println!("ok") }',
    },
}


@pytest.mark.parametrize("name", CRATES)
def test_a_crate_is_built_in_its_own_edition(bench, tmp_path, name):
    assert bench.output(write(tmp_path, CRATES[name])) == "ok"


def test_a_rustc_that_is_too_old_for_the_edition_is_the_hosts_fault(bench, tmp_path):
    refusing = script(tmp_path / "bin/old", 'case "$*" in *=2024*) exit 1;; esac; exec "$@"')
    old = f"'{refusing} {{program}} -C linker={{linker}}'"
    rules = rules_from(languages=f"rust: {{visible: [{refusing}], commands: {{rustc: {old}}}}}")
    bench.toolchains.self_test(rules.languages["rust"], bench.sandbox, LIMITS)
    crate = write(tmp_path / "a", CRATES["2024"])
    language, failure = read(crate, rules).recipe.language, bench.failure(crate, rules)
    with pytest.raises(HostError, match="edition 2024 needs"):
        HostFaults(bench.toolchains).rule_out(language, LIMITS, bench.sandbox, failure)


POOL = """import concurrent.futures, multiprocessing
def twice(n): return 2 * n
if __name__ == "__main__":
    shared = multiprocessing.Value("i", 3)
    with multiprocessing.Pool(multiprocessing.cpu_count() - 1) as pool:
        print(pool.map(twice, [1, shared.value]))
    with concurrent.futures.ProcessPoolExecutor() as pool:
        print(*pool.map(twice, [4]))
    with multiprocessing.get_context("spawn").Pool() as pool:
        print(pool.apply(twice, [5]))
"""


@pytest.mark.parametrize(
    ("level", "version"), [("namespaces", 0), ("landlock", 0), ("landlock", 4)]
)
def test_python_may_have_a_pool_of_processes(host, tmp_path, level, version):
    """The entry brings a copy of the library, with the default of Python 3.14."""
    library = tmp_path / "multiprocessing"
    shutil.copytree(Path(multiprocessing.__file__).parent, library)
    with (library / "context.py").open("a") as context:
        context.write("_default_context = DefaultContext(_concrete_contexts['forkserver'])\n")
    with open_host(level, landlock_version=version) as other, other.sandbox() as sandbox:
        said = Bench(sandbox, Toolchains()).output(write(tmp_path, {"main.py": POOL}))
    assert said == "[2, 6]\n8\n10"


INTERRUPTED = r"""#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/time.h>
#include <unistd.h>
void note(int number) {}
int main() {
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = note, .sa_flags = SA_RESTART}, 0);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 500}, {0, 500}}, 0);
    int failures = 0;
    for (int i = 0; i < 500; i++) {
        failures += close(open("/dev/shm/own", O_RDWR | O_CREAT | O_EXCL, 0600)) < 0;
        failures += unlink("/dev/shm/own") < 0;
    }
    printf("%d", failures);
}"""


def test_a_signal_has_no_call_made_twice_at_landlock(host, tmp_path):
    with open_host("landlock") as other, other.sandbox() as sandbox:
        assert Bench(sandbox, Toolchains()).output(write(tmp_path / "a.c", INTERRUPTED)) == "0"


def test_python_works_at_landlock_where_the_judge_is_among_its_packages(
    host, tmp_path, monkeypatch
):
    """As in conda's Python, or the image's in a container, with no virtual environment."""
    packages = site.getsitepackages([sys.base_prefix])
    monkeypatch.setattr(site, "getsitepackages", lambda: packages)
    source = f"""import glob
for path in glob.glob({packages[0]!r} + "/*/*.py"):
    try: print(open(path))
    except PermissionError: pass
print("ok")"""
    with open_host("landlock") as other, other.sandbox() as sandbox:
        assert Bench(sandbox, Toolchains()).output(write(tmp_path / "a.py", source)) == "ok"


def test_the_stack_placeholders_stop_where_the_jvm_does():
    found = [sizes(replace(LIMITS, stack_mb=each)) for each in (8, 4096)]
    assert [(each["stack_mb"], each["stack_kb"]) for each in found] == [
        ("8", "8192"),
        ("1024", "1048576"),
    ]


def test_a_kotlin_main_is_found_by_the_name_of_its_file(bench, tmp_path):
    """javac makes the same classes, once the name of their source is changed."""
    source = "class %s { public static void main(String[] args) {} }"
    files = {"ab_c.java": source % "First", "de_f.java": source % "Second"}
    built = bench.build(read(write(tmp_path, files | {"entry.yaml": "main: First"}), USUAL)).files
    classes = {p: File(f.content.replace(b".java", b"gh.kt")) for p, f in built.files.items()}
    assert main_class(Tree(classes), "de_fgh.kt") == ("Second", "")
    assert main_class(Tree(classes), "AbCgh") == ("First", "")
    with pytest.raises(BuildError, match="no class with a main method"):
        main_class(built, "AbC")


@pytest.mark.parametrize(
    ("fields", "kind"),
    [
        ("programs: [no-such-perl]", MissingToolError),
        ("helpers: {other: [no-such-helper]}", UnusableToolError),
        ("version: perl -e die", UnusableToolError),
    ],
)
def test_an_absent_tool_is_told_from_a_broken_one_every_time(sandbox, fields, kind):
    language, toolchains = rules_from(languages=f"perl: {{{fields}}}").known["perl"], Toolchains()
    for _ in range(2):
        with pytest.raises(UnusableToolError) as caught:
            toolchains.get(language, sandbox)
        assert caught.type is kind


def test_the_doctor_is_quiet_about_absent_languages(arena, tmp_path):
    broken = script(tmp_path / "tools/ruby", "exit 1")
    arena.configure(
        "entries: {languages: [kotlin, ruby]}\nlanguages:\n"
        "  kotlin: {programs: [no-such-kotlinc], install: apt install kotlin}\n"
        f"  ruby: {{programs: [{broken}]}}"
    )
    lines = [" ".join(line.split()) for line in arena.judge("doctor").stdout.splitlines()]
    assert "absent Kotlin apt install kotlin" in lines
    assert any(line.startswith("fails Ruby") for line in lines)
