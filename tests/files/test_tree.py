import os
import subprocess

from judge.files.tree import File, Tree


def test_a_program_can_be_run_although_a_child_was_started_while_it_was_written(
    tmp_path, monkeypatch
):
    children = []

    def meanwhile(descriptor, mode):
        os.chmod(descriptor, mode)
        children.append(subprocess.Popen(["sleep", "0.2"], pass_fds=[descriptor]))

    monkeypatch.setattr(os, "fchmod", meanwhile)
    Tree({"program": File(b"#!/bin/sh\necho ran\n", executable=True)}).write(tmp_path / "staged")
    assert subprocess.check_output([tmp_path / "staged/program"]) == b"ran\n"
    assert [child.wait() for child in children] == [0]
