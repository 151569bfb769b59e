"""Right programs, in the folders that IDEs, build tools and course sites make of them."""

import pytest

from judge.entries.errors import BuildError
from tests.entries.support import C_OK, read, refusal, rules_from, tarred, write, zipped

PYTHON = 'print("ok")\n'
BROKEN = "this is { unfinished"
LARGE = "#" * 5_000_000


def java(name, body='System.out.println("ok");', head=""):
    main = f"public static void main(String[] a) throws Exception {{ {body} }}"
    return f"{head}\npublic class {name} {{ {main} }}\n"


PROJECTS = {
    "maven": {
        "pom.xml": "<project/>",
        "src/main/java/app/App.java": java(
            "App",
            'App.class.getResourceAsStream("/said.txt").transferTo(System.out);',
            "package app;",
        ),
        "src/main/java/module-info.java": "module app { requires org.junit; }",
        "src/main/resources/said.txt": "ok",
        "src/test/java/app/Helper.java": BROKEN,
        "target/classes/dump.txt": LARGE,
    },
    "renamed-java-in-gbk": {
        "Ladder (1).java": java("Ladder", head="// \u4e2d\u6587\u8a60").encode("gbk"),
        "Ladder.java": java("Ladder", "stale"),
        "LadderTest.java": "import org.junit.Test;\npublic class LadderTest {}",
        "report.pdf": LARGE,
    },
    "cmake": {
        "CMakeLists.txt": "add_executable(ladder src/ladder.c src/say.c)",
        "src/ladder.c": '#include "Say.h"\n#include <app/text.h>\nint main(void) { say(TEXT); }',
        "src/say.c": "#include <stdio.h>\nsay(char *s) { puts(s); }\n#ifdef T\nmain() {}\n#endif",
        "src/scratch.c": "int main(void) { return 1; }",
        "lib/say.h": "void say(char *);",
        "old/stdio.h": BROKEN,
        "include/app/text.h": '#define TEXT "ok"',
        "tests/check.c": BROKEN,
        "cmake-build-debug/CMakeCache.txt": "",
        "cmake-build-debug/CMakeFiles/CompilerId.c": "int main(void) {}",
    },
    "cmake-in-source": {
        "CMakeLists.txt": "",
        "CMakeCache.txt": "",
        "CMakeFiles/CompilerId.c": BROKEN,
        "Makefile": "all:\n\t/home/elsewhere/cmake --build .\n",
        "ladder.c": C_OK,
    },
    "visual-studio": {
        "Ladder.sln": "",
        "Ladder/Ladder.vcxproj": "",
        "Ladder/Ladder.c": "#ifdef ONLINE_JUDGE\n" + C_OK + "#endif",
        "Ladder/x64/Debug/Ladder.ilk": LARGE,
        "screenshot.png": LARGE,
    },
    "cargo": {
        "Cargo.toml": '[package]\nname = "word-ladder"\n',
        "src/lib.rs": 'pub fn say() { println!("ok"); }',
        "src/main.rs": "fn main() { word_ladder::say(); }",
        "target/debug/build.rs": BROKEN,
    },
    "pycharm": {
        "solve-1.py": "# d\xe9j\xe0 vu\nimport helper\n".encode("cp1252") + b"__name__\n",
        "helper (2).py": PYTHON,
        "entry.yaml": "main: solve.py",
        "env/pyvenv.cfg": "",
        "env/lib/site-packages/big.py": LARGE,
    },
    "archive-beside-a-report": {"report.docx": "", "code-1.zip": zipped({"a/main.py": PYTHON})},
    "archive-in-an-archive": {
        "a.zip": zipped({"b.tar-1.gz": tarred({"x.py": PYTHON}, compression="gz")})
    },
    "own-names": {
        "main.c": '#include "string.h"\n#include "doctest_like.h"\n'
        'int main() { SAY(strchr("ok", 111)); }',
        "String.h": BROKEN,
        "doctest_like.h": "#include <stdio.h>\n#define SAY puts",
    },
    "own-numbers": {
        "main.py": 'print(open(f"words-{1}.key").read())  # not words.key',
        "words-1.key": "ok",
    },
    "archive-as-data": {
        "main.py": 'import zipfile\nprint(*zipfile.ZipFile("data.zip").namelist())',
        "data.zip": zipped({"ok": ""}),
    },
}


@pytest.mark.parametrize("name", PROJECTS)
def test_a_project_builds_as_it_was_sent(bench, tmp_path, name):
    folder = write(tmp_path / name, PROJECTS[name])
    assert bench.output(folder) == "ok"
    archive = write(
        tmp_path / "sent.zip", zipped({f"top/{p}": c for p, c in PROJECTS[name].items()})
    )
    assert (read(archive).source, read(archive).recipe) == (
        read(folder).source,
        read(folder).recipe,
    )


ACCENTS = "Solução, Größe"
ENCODED = {
    "a.py": (f'print("{ACCENTS}")', "cp1252"),
    "promised.py": (f'# -*- coding: UTF-8 -*-\nprint("{ACCENTS}")', "cp1252"),
    "declared.py": (f'#!/usr/bin/python3\n# coding=cp850\nprint("{ACCENTS}")', "cp850"),
    "a.js": (f'console.log("{ACCENTS}")', "cp1252"),
    "A.java": (java("A", f'System.out.write("{ACCENTS}\\n".getBytes("UTF-8"));'), "cp1252"),
    "a.rs": (f'fn main() {{ println!("{ACCENTS}"); }}', "cp1252"),
    "wide.c": (f'int main() {{ puts("{ACCENTS}"); }}', "utf-16"),
}


@pytest.mark.parametrize("name", ENCODED)
def test_a_string_keeps_its_accents(bench, tmp_path, name):
    text, encoding = ENCODED[name]
    assert bench.output(write(tmp_path / name, text.encode(encoding))) == ACCENTS


@pytest.mark.parametrize("encoding", ["gbk", "cp932"])
def test_a_comment_may_be_in_any_code_page(bench, tmp_path, encoding):
    source = f"# \u4e2d\u6587\u3001\u8a60\u8868\n{PYTHON}".encode(encoding)
    assert bench.output(write(tmp_path / "a.py", source)) == "ok"


def test_the_strings_of_c_are_the_bytes_of_its_source(bench, tmp_path):
    source = 'int main() { printf("%d", (int) sizeof "é"); }'.encode("cp1252")
    assert bench.output(write(tmp_path / "a.c", source)) == "2"


def test_the_links_of_a_virtual_environment_do_no_harm(tmp_path):
    folder = write(tmp_path / "a", {"main.py": PYTHON, "venv/pyvenv.cfg": "", "venv/bin/pip": ""})
    (folder / "venv/bin/python").symlink_to("/usr/bin/python3")
    assert list(read(folder).source.files) == ["main.py"]


def test_a_failed_build_says_which_file_was_not_read(bench, tmp_path):
    files = {"CMakeLists.txt": "find_package(Fancy)", "main.c": "#include <fancy.h>"}
    assert (
        "no build tool is run on CMakeLists.txt"
        in bench.failure(write(tmp_path / "a", files)).reason
    )


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"main.py": "", "data/all.csv": LARGE}, "the largest file is data/all.csv, with 4882 KB"),
        ({"main.py": ""} | {f"out/{n}": "" for n in range(1001)}, "1000 files; out has 1001"),
        ({"code.7z": "7z", "report.pdf": ""}, "code.7z cannot be opened"),
        ({"a.c": C_OK, "b.c": C_OK}, "a.c and b.c both have a main function"),
    ],
)
def test_a_refusal_names_the_file_at_fault(tmp_path, files, said):
    assert said in refusal(write(tmp_path / "a", files))


MAIN = rules_from("{main: WordLadder, exclude: [skeleton, '*.csv']}")
PICKED = {
    "java": {
        "loose/WordLadder-1.java": java(
            "WordLadder",
            'WordLadder.class.getResource("data.txt").getPath(); '
            "Near.say(Far.TEXT + c.d.Named.TEXT);",
            "package a.hw4; import b.*; import java.util.Queue; // not WordPyramid",
        ),
        "Helpers.java": "package a.hw4; "
        "class Near { static void say(String s) { System.out.println(s); } }",
        "b/Far.java": 'package b; public class Far { public static String TEXT = "ok"; }',
        "loose/data.txt": "",
        "loose/Queue.java": f"package a.hw4; class Queue {{ {BROKEN}",
        "Named.java": 'package c.d; public class Named { public static String TEXT = ""; }',
        "hw1/Near.java": f"package a.hw1; class Near {{ {BROKEN}",
        "WordPyramid.java": f"package a.hw4; public class WordPyramid {{ {BROKEN}",
        "skeleton/WordLadder.java": java("WordLadder", ""),
        "Makefile": "all:\n\tfalse\n",
        "all.csv": LARGE,
    },
    "c": {
        "q1/word_ladder.c": "void say(void);\nint main(void) { say(); }",
        "util.c": '#include <stdio.h>\nvoid say(void) { puts("ok"); }',
        "pyramid_helpers.c": f"int climb(void) {{ {BROKEN}",
        "main.c": BROKEN,
    },
    "python": {
        "hw/wordladder.py": "from graph import text\nprint(text)  # unlike pyramid",
        "hw/graph.py": 'text = "ok"',
        "hw/pyramid.py": BROKEN,
        "Other.java": BROKEN,
    },
    "in-an-archive": {"notes.py": BROKEN, "hw.zip": zipped({"WordLadder.py": PYTHON})},
    "alone": {"anything.py": PYTHON},
}


@pytest.mark.parametrize("name", PICKED)
def test_the_contests_main_is_found_and_only_what_it_needs_is_built(bench, tmp_path, name):
    assert bench.output(write(tmp_path / name, PICKED[name]), rules=MAIN) == "ok"


def test_a_main_that_is_missing_or_there_twice_is_refused(tmp_path):
    with pytest.raises(BuildError, match="no class or source file is called WordLadder"):
        read(write(tmp_path / "a", {"a.py": "", "b.py": ""}), MAIN)
    twice = write(
        tmp_path / "b",
        {f"{p}/WordLadder.java": java("WordLadder", head=f"package {p};") for p in "xy"},
    )
    assert "both x/WordLadder.java and y/WordLadder.java" in refusal(twice, MAIN)
    assert read(twice, rules_from("{main: y.WordLadder}")).recipe.main == "y.WordLadder"
