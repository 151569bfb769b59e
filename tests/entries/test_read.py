import os

import msgspec
import pytest

from judge.building.entry import read_entry
from judge.building.program import Recipe
from judge.building.projects import java_file_name
from judge.entries.listing import FoundEntry
from judge.errors import HostError
from tests.entries.support import C_OK, RULES, read, refusal, rules_from, write, zipped


def test_one_program_reads_the_same_in_every_form(tmp_path):
    forms = {
        "-x.c": C_OK,
        "windows.c": b"\xef\xbb\xbf" + C_OK.replace("\n", "\r\n").encode(),
        "notepad.c": C_OK.encode("utf-16"),
        "folder": {"src/solve.c": C_OK, "README.md": "", ".git/HEAD": "", "solve.c~": ""},
        "signed": {"x.c": C_OK, "entry.yaml": "author: A. N. PlannedEntry"},
        "stale": {"x.c": C_OK, "x.o": "old", "a.out": b"\x7fELF"},
        "packed.zip": zipped({"top/x.c": C_OK}),
        "uploaded": {"x.zip": zipped({"x.c": C_OK})},
    }
    entries = [read(write(tmp_path / name, content)) for name, content in forms.items()]
    assert list(entries[0].source.files) == ["main.c"]
    assert all((e.source, e.recipe) == (entries[0].source, entries[0].recipe) for e in entries)


def test_data_files_keep_their_line_ends(tmp_path):
    entry = read(write(tmp_path, {"main.c": C_OK, "table.txt": "a\r\nb\r\n"}))
    assert entry.source.files["table.txt"].content == b"a\r\nb\r\n"


def test_a_recipe_can_be_sent_to_another_machine(tmp_path):
    recipe = read(write(tmp_path, {"Makefile": "", "a.c": "", "gen.py": ""})).recipe
    encoded = msgspec.msgpack.encode(recipe)
    assert msgspec.msgpack.decode(encoded, type=Recipe) == recipe
    assert bytes(tmp_path) not in encoded


@pytest.mark.parametrize(
    ("files", "language", "main"),
    [
        ({"a.c": "", "b.c": "", "test.sh": "", "tables.py": ""}, "c", None),
        ({"a.C": ""}, "cpp", None),
        ({"A.PY": ""}, "python", "main.py"),
        ({"main.py": "", "bench.c": ""}, "python", "main.py"),
        ({"a.py": "", "b.py": "if __name__ == '__main__': pass"}, "python", "b.py"),
        ({"a.py": "", "test_a.py": "", "lib/main.py": ""}, "python", "a.py"),
        ({"a.py": "", "b.py": "", "entry.yaml": "main: b.py"}, "python", "b.py"),
        ({"a.py": "", "b.pl": "", "entry.yaml": "language: Perl"}, "perl", "b.pl"),
        ({"a.c": "", "b.js": "", "entry.yaml": "run: node b.js"}, "javascript", "b.js"),
        ({"Cargo.toml": "", "src/main.rs": "", "src/graph.rs": ""}, "rust", "src/main.rs"),
        ({"solve": "#!/usr/bin/perl -w\n"}, "perl", "main.pl"),
        ({"solve.txt": "", "entry.yaml": "language: shell"}, "shell", "main.sh"),
    ],
)
def test_the_files_of_a_folder_tell_its_language_and_main_file(tmp_path, files, language, main):
    recipe = read(write(tmp_path, files)).recipe
    assert (recipe.language.name, recipe.main) == (language, main)


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({}, "there is no source"),
        ({"a.out": b"\x7fELF"}, "compiled programs and hidden files are left out"),
        ({"notes.txt": ""}, "no file is in a language of this contest (notes.txt)"),
        ({"a.c": "", "b.rs": ""}, "source in C and Rust; give the language in entry.yaml"),
        ({"a.py": "", "b.py": ""}, "any of a.py, b.py could be the main file"),
    ],
)
def test_a_folder_that_leaves_doubt_is_refused(tmp_path, files, reason):
    assert reason in refusal(write(tmp_path, files))


@pytest.mark.parametrize(
    ("manifest", "reason"),
    [
        ("author: x\nbiuld: make", "entry.yaml:2: unknown key 'biuld'; did you mean 'build'?"),
        ("run: [a", "entry.yaml:1"),
        ("language: pyhton", "did you mean 'python'?"),
        ("language: go", "there is no Go source"),
        ("main: c.py", "use one of a.py, b.py"),
        ('main: "\\ud800"', "entry.yaml:1"),
        ("run: ''", "run is empty"),
        ("run: \"''\"", "run names no program"),
        ("run: python3 'a.py", "ends inside a quotation"),
        ("run: cd x && python3 a.py", "not read by a shell"),
        ('build: "a\\0b"', "entry.yaml:1"),
    ],
)
def test_a_bad_entry_yaml_is_the_entrants_fault(tmp_path, manifest, reason):
    assert reason in refusal(write(tmp_path, {"a.py": "", "b.py": "", "entry.yaml": manifest}))


def test_an_author_is_safe_to_print(tmp_path):
    entry = read(write(tmp_path, {"a.c": "", "entry.yaml": 'author: "Zoë\\e[2J"'}))
    assert entry.author == "Zoë\\x1b[2J"


@pytest.mark.parametrize("target", ["outside", "outside/secret.c"])
def test_a_link_in_a_folder_is_refused(tmp_path, target):
    write(tmp_path / "outside/secret.c", C_OK)
    folder = write(tmp_path / "entry", {"main.c": C_OK})
    (folder / "more.c").symlink_to(tmp_path / target)
    assert refusal(folder).startswith("more.c is a link")


def test_a_pipe_in_a_folder_is_refused_without_waiting(tmp_path):
    os.mkfifo(tmp_path / "main.c")
    assert refusal(tmp_path).startswith("main.c is a device, pipe or socket")


def test_the_source_limits_are_exact(tmp_path):
    rules = rules_from("{source_kb: 1, source_files: 2}")
    folder = write(tmp_path, {"a.c": " " * 1000, "b.c": " " * 24})
    assert sum(len(file.content) for file in read(folder, rules).source.files.values()) == 1024
    assert "limit of 2 files" in refusal(write(folder, {"c.c": ""}), rules)
    assert "limit of 1 KB" in refusal(write(folder, {"b.c": " " * 25}), rules)


def test_an_entry_that_cannot_be_read_is_the_hosts_fault(tmp_path):
    with pytest.raises(HostError, match="cannot read"):
        read_entry(FoundEntry("gone", tmp_path / "gone.c"), RULES)


@pytest.mark.parametrize("files", [{"a.py": ""}, {"Makefile": "", "a.c": "", "real.py": ""}])
def test_a_forbidden_language_is_refused_by_name(tmp_path, files):
    reason = refusal(write(tmp_path, files), rules_from("languages: [c, cpp]"))
    assert reason == "Python is not allowed in this contest; use C, C++"


@pytest.mark.parametrize(
    "own", [{"makefile": ""}, {"entry.yaml": "build: cc a.c"}, {"entry.yaml": "run: ./a.out -x"}]
)
def test_own_builds_can_be_forbidden(tmp_path, own):
    reason = refusal(write(tmp_path, {"a.c": ""} | own), rules_from("own_builds: false"))
    assert "builds every entry alike" in reason


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("class A {}", "Main"),
        ("package a.b; import x.Y; public final class Zoë {}", "Zoë"),
        ("// public class A\n/* public class B */ public enum C {}", "C"),
        ("class A { String s = \"} public class B\"; char c = '}'; } public record D() {}", "D"),
        ("class A { public static class B {} }", "Main"),
        ('@SuppressWarnings({"a"}) public\nclass\nE<T> {}', "E"),
    ],
)
def test_a_java_file_is_named_after_its_public_class(source, name):
    assert java_file_name(source.encode()) == f"{name}.java"
