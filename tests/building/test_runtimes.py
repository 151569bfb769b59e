"""What each language's runtime would refuse of a right program, if it were left to itself."""

import pytest
from msgspec.structs import replace

from judge.building.jvm import main_class
from judge.building.launch import launch
from judge.building.toolchains import Toolchains
from judge.entries.errors import BuildError
from judge.files.tree import File, Tree
from judge.languages.errors import MissingToolError, UnusableToolError
from judge.languages.toolchain import sizes
from judge.sandbox.command import Command
from judge.sandbox.staging import staged_folder
from tests.entries.support import LIMITS, read, rules_from, script, write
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
