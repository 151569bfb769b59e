"""Languages that run on another's tools, as Kotlin runs on Java."""

import shutil

import pytest

from judge.building.toolchains import Toolchains
from judge.errors import HostError
from judge.sandbox.host import open_host
from tests.entries.support import LIMITS, rules_from, script, write

# Debian's JDK reads the list of its digests from /etc.
DIGEST = """class A { public static void main(String[] a) throws Exception {
    java.security.MessageDigest.getInstance("MD5");
    System.out.println("ok");
} }"""
PRINTS_OK = {
    "python3": """-S -c 'import json; print("ok")'""",
    "perl": """-e 'use strict; print "ok"'""",
    "node": """-e 'console.log("ok")'""",
    "go": "list errors >/dev/null && echo ok",
    "rustc": "--print target-libdir | xargs ls >/dev/null && echo ok",
    "java": "--list-modules >/dev/null && echo ok",
}


@pytest.fixture(scope="module", params=["namespaces", "landlock"])
def sandbox(request):
    try:
        with open_host(request.param) as host, host.sandbox() as opened:
            yield opened
    except HostError as error:
        pytest.skip(str(error))


def installed(name):
    return shutil.which(name) or pytest.skip(f"there is no {name}")


def added(fields):
    return rules_from(languages=f"new: {{suffixes: [.new], {fields}}}").languages["new"]


def test_java_as_a_helper_can_read_its_settings(sandbox):
    installed("javac")
    language = added(
        "programs: [bash], helpers: {vm: [java]}, run: '{vm} -XX:TieredStopAtLevel=1 "
        f"-XX:+UseSerialGC -Xmx64m --source 11 {{main}}', self_test: '{DIGEST}'"
    )
    Toolchains().self_test(language, sandbox, LIMITS)


@pytest.mark.parametrize("name", PRINTS_OK)
def test_a_helper_is_found_behind_a_shim_and_can_be_called_by_name(sandbox, tmp_path, name):
    choice = write(tmp_path / "manager/choice", installed(name))
    shim = script(tmp_path / "shims" / name, f'real=$(cat {choice}) && exec "$real" "$@"')
    tool = script(
        tmp_path / "tool", f'"$1" {PRINTS_OK[name]} && [ "$(command -v {name})" -ef "$1" ]'
    )
    fields = f"programs: [{tool}], helpers: {{vm: [{shim}]}}, version: '{{program}} {{vm}}', run: x"
    assert Toolchains().get(added(fields), sandbox).version == "ok"


def test_a_broken_helper_is_explained_or_gives_way_to_the_next(sandbox, tmp_path):
    broken = script(tmp_path / "perl", "echo Manager 2.0 >&2; echo 5.8 is not installed >&2; false")
    fields = "programs: [bash], run: x, helpers: {vm: [%s]}"
    with pytest.raises(HostError, match=r"perl does not work \(exit status 1\): .*5.8 is not"):
        Toolchains().get(added(fields % broken), sandbox)
    toolchain = Toolchains().get(added(fields % f"{broken}, {installed('perl')}"), sandbox)
    assert toolchain.paths["vm"] != str(broken)


def test_a_helpers_packages_are_hidden_unless_the_language_needs_them(sandbox, tmp_path):
    node = script(tmp_path / "node/bin/node", 'echo "$0"')
    word = write(tmp_path / "node/lib/node_modules/package/word", "seen")
    body = f"cat {word} 2>/dev/null || echo hidden"
    inside, outside = script(word.with_name("tool"), body), script(tmp_path / "tool", body)

    def said(fields):
        language = added(f"{fields}, helpers: {{vm: [{node}]}}, run: x")
        return Toolchains().get(language, sandbox).version

    assert said(f"programs: [{outside}]") == "hidden"
    assert said(f"programs: [{inside}]") == "seen"
    assert said(f"programs: [{outside}], visible: [{word.parent}]") == "seen"
