"""The line that is picked out of what real runtimes say as they fail."""

import pytest

from judge.building.toolchains import Toolchains
from tests.entries.support import Bench, read, write
from tests.judging.test_verdicts import judged

CRASHES = {
    "a.py": (
        "import sys\nprint('noise\\n' * 2000, file=sys.stderr)\nopen('absent.txt')",
        "FileNotFoundError: [Errno 2] No such file or directory: 'absent.txt'",
    ),
    "endless.py": (
        "def one(depth): return other(depth + 1) + 1\n"
        "def other(depth): return one(depth + 1) + 1\none(0)",
        "RecursionError: maximum recursion depth exceeded",
    ),
    "A.java": (
        """public class A { public static void main(String[] args) {
            try { new java.io.FileReader("absent.txt"); }
            catch (Exception e) { throw new RuntimeException("wrapped", e); } } }""",
        "java.io.FileNotFoundException: absent.txt (No such file or directory)",
    ),
    "a.c": (
        "#include <assert.h>\nint main(int n) { assert(n > 5); }",
        "main.c:2: main: Assertion `n > 5' failed.",
    ),
    "a.cpp": (
        '#include <stdexcept>\nint main() { throw std::out_of_range("too far"); }',
        "std::out_of_range: too far",
    ),
    "a.js": (
        "require('fs').readFileSync('absent.txt')",
        "Error: ENOENT: no such file or directory, open 'absent.txt'",
    ),
    "a.rs": ('fn main() { panic!("too far") }', "too far"),
    "a.go": ('package main\nfunc main() { panic("too far") }', "panic: too far"),
    "a.rb": ("File.read('absent.txt')", "Errno::ENOENT: No such file or directory"),
    "a.pl": ("open F, 'absent.txt' or die \"no words: $!\"", "no words: No such file or directory"),
    "A.cs": (
        'class A { static void Main() { System.IO.File.ReadAllText("absent.txt"); } }',
        "System.IO.FileNotFoundException: Could not find file",
    ),
}


@pytest.mark.parametrize("name", CRASHES)
def test_a_crash_is_told_by_its_exception(sandbox, tmp_path, name):
    bench, (source, said) = Bench(sandbox, Toolchains()), CRASHES[name]
    entry = read(write(tmp_path / name, source))
    facts = bench.run(entry, bench.build(entry))
    outcome = judged(
        **{k: getattr(facts, k) for k in ("exit_status", "signal", "stdout", "stderr")}
    )
    assert outcome.verdict == "RTE" and said in outcome.complaint
    assert outcome.complaint.startswith(outcome.exception)


def test_chatter_is_not_taken_for_the_cause_of_a_signal_or_a_wrong_answer():
    assert judged(signal=11, exit_status=None, stderr=b"depth 7\n").complaint == ""
    assert judged(stdout=b"wrong", stderr=b"depth 7\n").complaint == ""
    assert judged(stdout=b"", exit_status=1, stderr=b"depth 7\n" * 8192).complaint == ""


def test_an_exception_that_was_caught_and_printed_explains_a_wrong_answer():
    caught = b"java.io.FileNotFoundException: w\x1b.txt\n\tat A.main(A.java:3)\n"
    outcome = judged(stdout=b"", stderr=caught)
    assert (outcome.verdict, outcome.exception) == ("WA", "")
    assert outcome.complaint == "java.io.FileNotFoundException: w\\x1b.txt"
