"""Runs share a launcher, and at `landlock` a scratch folder. None may find a trace of the last."""

import pytest
from msgspec.structs import replace

from judge.files.tree import File, Tree
from judge.sandbox.command import Command, Limit, WorkFile, WorkFolder
from judge.sandbox.host import open_host
from judge.sandbox.workspace import new_path
from tests.sandbox.catalogue import LIMITS

LOOK = "cat own; find $TMPDIR -printf '%P %y %m %s\n' | sort; find $TMPDIR ! -newermt 2001-01-01"
TRACES = [
    "echo more >> own",
    "rm own; mkdir own; touch own/inner",
    "touch new",
    "touch $TMPDIR/new",
    "chmod 700 .",
    "touch -d 2000-01-01 .",
    "rm own; rmdir $TMPDIR/.work; mkdir -m 700 $TMPDIR/.work",
    "mv $TMPDIR/.work $TMPDIR/moved; ln -s moved $TMPDIR/.work",
    "seq -f %060g 300 | xargs touch; rm 0*",  # which leaves the folder larger
    "cd $TMPDIR; seq -f %060g 300 | xargs touch; rm 0*",
]


@pytest.fixture(scope="module", params=["namespaces", "landlock"])
def shell(request, host):
    with open_host(request.param) as opened, opened.sandbox() as sandbox:
        Tree({"own": File(b"as sent\n")}).write(entry := new_path(opened.workspace))
        work = WorkFolder({"own": WorkFile("copy", "entry", "own", 8)})
        yield lambda script, limits=LIMITS: sandbox.run(
            Command(("/bin/sh", "-c", script), limits, entry, work=work)
        )


@pytest.mark.parametrize("script", TRACES)
def test_a_run_leaves_nothing_for_the_next(shell, script):
    first = shell(LOOK).stdout
    assert first.startswith(b"as sent\n") and b".work/own f" in first
    assert shell(f"set -e; {script}").exit_status == 0
    assert shell(LOOK).stdout == first


def test_a_file_that_came_with_the_entry_counts_when_it_grows(shell):
    assert shell("head -c 2500000 /dev/zero >> own").exceeded is Limit.SCRATCH


def test_a_large_output_is_not_taken_for_the_memory_of_later_runs(shell):
    before = shell("true").memory_kb
    facts = shell("head -c 20000000 /dev/zero", replace(LIMITS, output_kb=32_000))
    assert len(facts.stdout) == 20_000_000
    assert shell("true").memory_kb < before + 2000


def test_a_slow_run_hands_its_scratch_folder_on_to_nobody(shell):
    slow, later = (shell(f"{wait}stat -c %y $TMPDIR").stdout for wait in ("sleep 0.02; ", ""))
    assert slow != later
