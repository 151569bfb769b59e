"""Ordinary entries, which must just work."""

from pathlib import Path

import pytest

from judge.contest.load import load_contest
from judge.games.base import Accepted
from tests.entries.support import C_OK, LIMITS, RULES, read, rules_from, write, zipped

CORRECT = Path(__file__).parents[1] / "programs/correct"
NAMES = "c", "cpp", "rust", "go", "java", "python", "perl", "javascript", "shell"
each_language = pytest.mark.parametrize("language", [RULES.languages[n] for n in NAMES], ids=NAMES)


@pytest.fixture(scope="module")
def samples():
    return load_contest(None, part="sample")


@each_language
def test_a_correct_program_scores_par_under_256_mb(bench, samples, language):
    entry = read(CORRECT / f"ladder{language.suffixes[0]}")
    program = bench.build(entry)
    for puzzle in samples.puzzles:
        facts = bench.run(entry, program, *puzzle.args, puzzle=puzzle.files)
        assert (facts.exit_status, facts.exceeded, facts.stderr) == (0, None, b"")
        result = samples.problems[0].game.check(puzzle, facts.stdout)
        assert isinstance(result, Accepted), result
        assert result.score == puzzle.par


@each_language
def test_the_self_test_passes(bench, language):
    bench.require(language.name)
    assert bench.toolchains.self_test(language, bench.sandbox, LIMITS) is None


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("-x.py", "print('ok')"),
        ("random.py", "import random\nrandom.seed(1)\nprint('ok')"),
        ("my entry.c", C_OK),
        ("fred.v2.rs", 'fn main() { println!("ok") }'),
        ("Zoë.cpp", 'extern "C" int puts(const char *);\nint main() { puts("ok"); }'),
        ("$(x) {main};'.sh", "echo ok"),
        ("module.mjs", "import { EOL } from 'os';\nprocess.stdout.write('ok' + EOL);"),
    ],
)
def test_a_file_may_have_any_name(bench, tmp_path, name, source):
    assert bench.output(write(tmp_path / name, source)) == "ok"


def test_c_may_be_written_as_in_1993(bench, tmp_path):
    files = {
        "shared.h": "int count;\n",
        "twice.c": '#include "shared.h"\ntwice(n) { count++; if (!n) return; return 2 * n; }\n',
        "main.c": """#include "shared.h"
            double sqrt();
            main(argc, argv) char **argv; {
                int bool = twice(argc), *p = argv, q = "text";
                for (int i = 0; i < 1; i++) printf("%d %g", count, sqrt(bool * 8.0));
                exit(0);
            }""",
    }
    assert bench.output(write(tmp_path, files)) == "1 4"


def test_c_may_have_a_getline_of_its_own(bench, tmp_path):
    source = '#include <stdio.h>\ngetline(restrict) { puts("ok"); }\nmain() { getline(1); }'
    assert bench.output(write(tmp_path / "old.c", source)) == "ok"


MAIN = 'public static void main(String... a) { System.out.println("ok " + 1L); }'


def test_java_may_be_in_a_package_and_keep_main_in_any_class(bench, tmp_path):
    source = f"package a.b;\npublic class Zoë {{ double d = 1.5; static class In {{ {MAIN} }} }}"
    assert bench.output(write(tmp_path / "x-1.java", b"\xef\xbb\xbf" + source.encode())) == "ok 1"


def test_several_java_main_classes_are_listed_and_entry_yaml_can_choose(bench, tmp_path):
    other = "class B { public static void main(String[] a) {} } class C { void main(int i) {} }"
    write(tmp_path, {"A.java": f"package p; class A {{ {MAIN} }}", "B.java": other})
    assert "several classes have a main method (B, p.A)" in bench.failure(tmp_path).reason
    assert bench.output(write(tmp_path, {"entry.yaml": "main: A"})) == "ok 1"


CHURN = {
    "churn.java": """class Churn { public static void main(String[] a) {
        byte[][] kept = new byte[80][];
        for (int i = 0; i < 600; i++) kept[i % 80] = new byte[1 << 20];
        System.out.println(Runtime.getRuntime().availableProcessors());
    } }""",
    "churn.js": """const kept = [];
        for (let i = 0; i < 600; i++) kept[i % 80] = new Array(1 << 17).fill(0.5);
        console.log("1");""",
    "churn.go": """package main
        import ("os"; "runtime")
        var kept [140][]byte
        func main() {
            for i := 0; i < 600; i++ {
                kept[i%140] = make([]byte, 1<<20)
                for j := 0; j < 1<<20; j += 4096 { kept[i%140][j] = 1 }
            }
            os.Stdout.Write([]byte{byte('0' + runtime.GOMAXPROCS(0))})
        }""",
}


@pytest.mark.parametrize("name", CHURN)
def test_garbage_is_collected_before_it_reaches_the_memory_limit(bench, tmp_path, name):
    assert bench.output(write(tmp_path / name, CHURN[name])) == "1"


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.py", "#!/usr/bin/env python\nprint('ok')\n"),
        ("a.pl", "#!/opt/none/perl -w\nprint <<END;\nok\nEND\n"),
        ("a.js", "#!/usr/bin/env node\nconsole.log('ok')\n"),
        ("a", "#!/bin/sh\nif true; then\n  echo ok\nfi\n"),
    ],
)
def test_a_script_may_have_crlf_a_bom_and_no_run_bit(bench, tmp_path, name, source):
    saved = b"\xef\xbb\xbf" + source.replace("\n", "\r\n").encode()
    assert bench.output(write(tmp_path / name, saved)) == "ok"


@pytest.mark.parametrize(
    "files",
    [
        {"main.py": "from lib.word import WORD\nprint(WORD)", "lib/word.py": "WORD = 'ok'"},
        {"a.pl": "use Word; print Word::word();", "Word.pm": "package Word; sub word {'ok'} 1;"},
        {"index.js": "console.log(require('./word'))", "word.js": "module.exports = 'ok'"},
        {"a.rs": 'mod w; fn main() { print!("{}", w::W) }', "w.rs": 'pub const W: &str = "ok";'},
        {
            "go.mod": "module ladder\ngo 1.19",
            "a.go": 'package main\nimport "syscall"\nfunc main() { syscall.Write(1, word) }',
            "b.go": 'package main\nimport "ladder/w"\nvar word = []byte(w.W)',
            "b_test.go": "package main",
            "w/w.go": 'package w\nconst W = "ok"',
        },
        {"-o.c": C_OK, "with space.c": "int unused;"},
        {"main.sh": "cat word.txt", "word.txt": "ok"},
    ],
    ids=lambda files: next(iter(files)),
)
def test_a_folder_may_hold_several_files(bench, tmp_path, files):
    assert bench.output(write(tmp_path, files)) == "ok"


def test_a_zip_made_on_a_mac_builds(bench, tmp_path):
    files = {"top/a.c": C_OK, "top/.DS_Store": b"\0", "__MACOSX/top/._a.c": b"\0\5\x16\7"}
    assert bench.output(write(tmp_path / "Archive.zip", zipped(files))) == "ok"


def test_a_megabyte_on_standard_error_does_not_block_the_answer(bench, tmp_path):
    entry = read(write(tmp_path / "a.py", "import sys\nsys.stderr.write('x' * 2**20)\nprint('ok')"))
    facts = bench.run(entry, bench.build(entry))
    assert (facts.stdout, facts.exceeded) == (b"ok\n", None)


def test_python_has_exit_but_nothing_of_the_judges_environment(bench, tmp_path):
    source = """import importlib.util, ssl, sqlite3
names = ["judge", "reference_solver", "msgspec", "pytest", "pip"]
print([name for name in names if importlib.util.find_spec(name)])
exit()"""
    assert bench.output(write(tmp_path / "a.py", source)) == "[]"


def test_installed_packages_cannot_be_read_by_their_path_either(bench, tmp_path):
    source = """import glob, site
def readable(path):
    try:
        return open(path)
    except OSError:
        return None
paths = [p for folder in site.getsitepackages() for p in glob.glob(folder + "/*/*.py")]
print([path for path in paths if readable(path)])"""
    assert bench.output(write(tmp_path / "a.py", source)) == "[]"


def test_a_python_script_runs_as_the_main_module_of_its_own_folder(bench, tmp_path):
    source = """"the docstring"
import __main__, sys, beside
if __name__ == "__main__":
    print(__main__.__doc__, __file__, *sys.argv)"""
    write(tmp_path, {"app/a.py": source, "app/beside.py": "", "data.txt": ""})
    assert bench.output(tmp_path, "-x") == "the docstring ./app/a.py ./app/a.py -x"


def test_an_organiser_can_add_a_language(bench, tmp_path):
    awk = "awk: {suffixes: [.awk], programs: [awk], version: awk -W version, run: 'awk -f {main}'}"
    path = write(tmp_path / "a.awk", "BEGIN { print ARGV[1] }")
    assert bench.output(path, "ok", rules=rules_from(languages=awk)) == "ok"


def test_an_organiser_can_change_the_flags(bench, tmp_path):
    rules = rules_from(languages="""c: {flags: -O3 -DWORD='"a b"'}""")
    assert bench.output(write(tmp_path / "a.c", "main() { puts(WORD); }"), rules=rules) == "a b"
