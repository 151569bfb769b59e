"""When a tool fails its probe, the message tells why."""

import json

import pytest

from judge.building.toolchains import Toolchains
from judge.errors import HostError
from tests.entries.support import LIMITS, rules_from, script

THROWS = """class A {
    static { if (true) throw new IllegalStateException("the cause"); }
    public static void main(String[] a) { }
}"""


def message(bench, name, **fields):
    language = rules_from(languages=json.dumps({name: fields})).languages[name]
    with pytest.raises(HostError) as caught:
        Toolchains().self_test(language, bench.sandbox, LIMITS)
    return str(caught.value)


@pytest.mark.parametrize(
    ("name", "fields", "cause"),
    [
        ("java", {"self_test": THROWS}, "IllegalStateException: the cause"),
        ("java", {"version": "java -Xmx1k -version"}, "Too small maximum heap"),
        ("python", {"self_test": "raise OSError('the cause')"}, "OSError: the cause"),
        ("javascript", {"self_test": "require('gone')"}, "Cannot find module 'gone'"),
        ("c", {"static": "", "self_test": "main() { return gone; }"}, "undeclared"),
        ("c", {"static": "", "self_test": "main() { gone(); }"}, "undefined"),
        ("rust", {"static": "", "flags": "-lgone"}, "-lgone"),
    ],
)
def test_of_a_real_tools_words_the_cause_is_shown(bench, name, fields, cause):
    bench.require(name)
    said = message(bench, name, **fields)
    assert cause in said
    assert "A.<clinit>" not in said


@pytest.mark.parametrize(
    ("output", "cause"),
    [
        ("Tool 2.3\nthe licence has run out", "the licence has run out"),
        ("warning: cannot use colour\nTool 2.3\nerror: no licence", "error: no licence"),
        ("unknown option\nusage: tool\n  -e  stop at an error", "unknown option"),
        ("warning: only this", "warning: only this"),
        (f"{'/long' * 100}: Permission denied", "/long: Permission denied"),
    ],
    ids=["banner", "warning", "usage", "only a warning", "long line"],
)
def test_nothing_hides_the_cause(bench, tmp_path, output, cause):
    tool = script(tmp_path / "tool", f"echo '{output}'; exit 1")
    assert cause in message(bench, "shell", programs=[str(tool)])


def test_the_fault_of_every_candidate_is_told(bench, tmp_path):
    tools = [str(script(tmp_path / name, f"echo {name} fault; exit 1")) for name in ("one", "two")]
    said = message(bench, "shell", programs=tools)
    assert "one fault" in said
    assert "two fault; put that right" in said


def test_a_builds_chatter_does_not_hide_that_it_made_no_program(bench):
    said = message(bench, "shell", build="bash -c 'echo Tool 2.3'", run="./gone")
    assert "there is no ./gone to run" in said


@pytest.mark.parametrize("name", ["python", "go"])
def test_a_shim_that_answers_nonsense_is_named(bench, tmp_path, name):
    shim = script(tmp_path / "shim", "echo Welcome")
    assert str(shim) in message(bench, name, programs=[str(shim)])
