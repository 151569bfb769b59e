"""Finding tools, and taking the blame when they are missing."""

import os
import shutil
import sys
import venv
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import msgspec
import pytest

from judge.building.build import build
from judge.building.toolchains import Toolchains
from judge.errors import HostError
from judge.languages.installation import find_installation, view_of
from tests.entries.support import C_OK, LIMITS, RULES, Bench, read, rules_from, script, write

NO_PERL = "perl: {programs: [no-such-perl], install: apt install perl}"


def changed(name, fields):
    return rules_from(languages=f"{name}: {fields}").languages[name]


@pytest.fixture
def home(tmp_path, monkeypatch):
    folder = write(tmp_path / "home", {"diary": "secret"})
    folder.chmod(0o700)
    monkeypatch.setenv("HOME", str(folder))
    return folder


def install_bash(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    return Path(shutil.copy(shutil.which("bash") or pytest.skip("there is no bash"), path))


def test_a_missing_tool_is_the_hosts_fault_and_comes_with_the_remedy(sandbox, tmp_path):
    entry = read(write(tmp_path / "a.pl", ""), rules_from(languages=NO_PERL))
    with pytest.raises(HostError, match=r"no no-such-perl on PATH; .*apt install perl"):
        build(entry.source, entry.recipe, Toolchains(), sandbox)


def test_a_project_needs_a_missing_tool_only_if_its_build_calls_it(bench, tmp_path):
    rules = rules_from(languages=NO_PERL)
    folder = write(tmp_path, {"Makefile": "a:\n", "a.c": C_OK, "test.pl": ""})
    assert bench.output(folder, rules=rules) == "ok"

    assert "error" in bench.failure(write(folder, {"a.c": "int main( {"}), rules).log

    entry = read(write(folder, {"Makefile": "a:\n\tno-such-perl test.pl"}), rules)
    with pytest.raises(HostError, match="cannot judge Perl"):
        build(entry.source, entry.recipe, bench.toolchains, bench.sandbox)


def test_a_missing_make_is_the_hosts_fault(sandbox, tmp_path, monkeypatch):
    rules = rules_from(languages=f"shell: {{programs: [{install_bash(tmp_path / 'x/bin/bash')}]}}")
    entry = read(write(tmp_path / "entry", {"Makefile": "a.out:\n\tcp a.sh $@", "a.sh": ""}), rules)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(HostError, match="apt install make"):
        build(entry.source, entry.recipe, Toolchains(), sandbox)


@pytest.mark.parametrize("place", [".tools/bash-5/bin/bash", "bin/bash", ".local/bin/bash"])
def test_a_tool_in_a_private_home_works_and_the_home_stays_hidden(sandbox, home, tmp_path, place):
    program = install_bash(home / place)
    write(home / ".local/lib/diary", "secret")
    (tmp_path / "alternative").symlink_to(program)
    rules = rules_from(languages=f"shell: {{programs: [{tmp_path}/alternative]}}")
    source = f'echo "$BASH"; cat {home}/diary {home}/.local/lib/diary 2>/dev/null'
    path = write(tmp_path / "a.sh", source)
    assert Bench(sandbox, Toolchains()).output(path, rules=rules) == str(program)


def test_python_is_found_behind_a_shim_and_a_virtualenv(sandbox, home):
    venv.create(home / "env", symlinks=True)
    shim = script(home / "shims/python3", f'exec {home}/env/bin/python "$@"')
    toolchain = Toolchains().get(changed("python", f"{{programs: [{shim}]}}"), sandbox)
    assert toolchain.paths["program"] == os.path.realpath(sys._base_executable)
    assert not any(path.is_relative_to(home) for path in toolchain.view.visible)


def test_rust_is_found_behind_its_manager_whatever_the_current_folder(home, monkeypatch):
    real = script(home / "toolchains/stable/bin/rustc", "")
    write(home / "toolchains/stable", {"lib/std": "", "share/doc": ""})
    proxy = script(home / "proxies/rustc", f"cat override || echo {real.parents[1]}")
    monkeypatch.chdir(write(home / "entry", {"override": "/chosen/by/an/entrant"}))
    location = find_installation(proxy, "rust")
    assert location.program == real
    assert view_of([location]).visible == {real, real.parent, real.parents[1] / "lib"}


def test_a_program_keeps_the_name_that_it_is_called_by(tmp_path):
    real = script(tmp_path / "llvm/bin/clang", "")
    real.with_name("clang++").symlink_to("clang")
    (tmp_path / "c++").symlink_to("llvm/bin/clang++")
    assert find_installation(tmp_path / "c++", "plain").program == real.with_name("clang++")


def test_a_tool_that_does_not_work_in_the_sandbox_gives_way_to_the_next(sandbox, home):
    broken = script(home / "shims/bash", f"cat {home}/diary")
    with pytest.raises(HostError, match=r"shims/bash failed with exit status 1: cat"):
        Toolchains().get(changed("shell", f"{{programs: [{broken}]}}"), sandbox)
    toolchain = Toolchains().get(changed("shell", f"{{programs: [{broken}, bash]}}"), sandbox)
    assert "bash" in toolchain.version


def test_a_language_is_resolved_once_however_many_threads_ask(sandbox, home):
    shim = script(home / "python3", f'echo asked >>{home}/log; exec {sys.executable} "$@"')
    language, toolchains = changed("python", f"{{programs: [{shim}]}}"), Toolchains()
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: toolchains.get(language, sandbox), range(8)))
    assert (home / "log").read_text() == "asked\n"


def test_the_fingerprint_changes_with_the_tool(sandbox, tmp_path):
    program = script(tmp_path / "x/bin/tool", "echo 1.0")
    language = changed("shell", f"{{programs: [{program}]}}")
    before = Toolchains().get(language, sandbox)
    assert Toolchains().get(language, sandbox).fingerprint == before.fingerprint
    script(program, "echo 1.0 # patched")
    after = Toolchains().get(language, sandbox)
    assert (after.version, after.fingerprint == before.fingerprint) == ("1.0", False)


def test_linking_is_static_only_where_a_probe_shows_that_it_works(bench, tmp_path):
    bench.require("c")
    if not bench.toolchains.get(RULES.languages["c"], bench.sandbox).static:
        pytest.skip("there is no static C library")
    source = '#include <sys/auxv.h>\nmain() { puts(getauxval(AT_BASE) ? "dynamic" : "static"); }'
    path = write(tmp_path / "a.c", source)
    assert bench.output(path) == "static"
    assert bench.output(path, rules=rules_from(languages="c: {static: -static -lno}")) == "dynamic"


def test_every_build_starts_from_the_warm_cache_and_cannot_spoil_it(bench, tmp_path):
    warm_up = "mkdir -p .cache; echo warm >.cache/x"
    rules = rules_from(languages=f"shell: {{build: bash main.sh, warm_up: '{warm_up}'}}")
    entry = read(write(tmp_path / "a.sh", "cat .cache/x; echo spoilt >.cache/x"), rules)
    programs = [bench.build(entry), bench.build(entry)]
    assert [(each.log, list(each.files.files)) for each in programs] == [("warm", ["main.sh"])] * 2


def test_a_self_test_blames_the_host_for_a_broken_build(bench):
    bench.require("c")
    with pytest.raises(HostError, match=r"does not build: .*no-such-flag.*mend languages\.c"):
        bench.toolchains.self_test(changed("c", "{flags: --no-such-flag}"), bench.sandbox, LIMITS)


def test_a_self_test_blames_limits_that_no_program_could_meet(bench):
    bench.require("javascript")
    tight = msgspec.structs.replace(LIMITS, memory_mb=2)
    with pytest.raises(HostError, match="limit of 2 MB of memory; raise that limit"):
        bench.toolchains.self_test(RULES.languages["javascript"], bench.sandbox, tight)
