"""Writing entries for tests, and taking them through a real build and a real run."""

import io
import tarfile
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import pytest

from judge.building.build import build, launch
from judge.building.entry import Entry, read_entry
from judge.building.program import Program
from judge.building.toolchains import Toolchains
from judge.entries.errors import BuildError
from judge.entries.listing import found_at
from judge.entries.policy import EntryPolicy, EntryRules, rules_for
from judge.files.tree import Tree
from judge.files.yaml import parse_yaml
from judge.languages.installation import UnusableToolError
from judge.languages.language import LanguageChange
from judge.sandbox.base import Sandbox
from judge.sandbox.command import Command, Facts, Limits
from judge.sandbox.workspace import staged_folder

Files = Mapping[str, str | bytes]

RULES = rules_for(EntryPolicy(), {})
LIMITS = Limits(
    cpu_seconds=10,
    wall_seconds=60,
    memory_mb=256,
    output_kb=1024,
    processes=64,
    open_files=256,
    scratch_mb=16,
)
C_OK = '#include <stdio.h>\nint main(void) { puts("ok"); }\n'


def rules_from(entries: str = "{}", languages: str = "{}") -> EntryRules:
    """The rules that these values of contest.yaml's two keys give."""
    return rules_for(
        parse_yaml(entries.encode(), EntryPolicy, name="entries"),
        parse_yaml(languages.encode(), dict[str, LanguageChange], name="languages"),
    )


def _bytes(content: str | bytes) -> bytes:
    return content.encode() if isinstance(content, str) else content


def write(path: Path, content: str | bytes | Files) -> Path:
    """A file, or a folder of them."""
    if isinstance(content, Mapping):
        path.mkdir(parents=True, exist_ok=True)
        for name, inner in content.items():
            write(path / name, inner)
    else:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(_bytes(content))
    return path


def script(path: Path, body: str) -> Path:
    write(path, f"#!/bin/sh\n{body}\n").chmod(0o755)
    return path


def zipped(files: Files, method: int = zipfile.ZIP_DEFLATED) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def tarred(files: Files, *others: tarfile.TarInfo, compression: str = "") -> bytes:
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=f"w:{compression}") as archive:
        for name, content in files.items():
            info = tarfile.TarInfo(name)
            info.size = len(_bytes(content))
            archive.addfile(info, io.BytesIO(_bytes(content)))
        for info in others:
            archive.addfile(info)
    return buffer.getvalue()


def read(path: Path, rules: EntryRules = RULES) -> Entry:
    return read_entry(found_at(path, rules), rules)


def refusal(path: Path, rules: EntryRules = RULES) -> str:
    with pytest.raises(BuildError) as caught:
        read(path, rules)
    return caught.value.reason


@dataclass(frozen=True)
class Bench:
    sandbox: Sandbox
    toolchains: Toolchains

    def require(self, *names: str) -> None:
        for name in names:
            try:
                self.toolchains.get(RULES.languages[name], self.sandbox)
            except UnusableToolError as error:
                pytest.skip(str(error))

    def build(self, entry: Entry) -> Program:
        try:
            return build(entry.source, entry.recipe, self.toolchains, self.sandbox)
        except UnusableToolError as error:
            pytest.skip(str(error))

    def failure(self, path: Path, rules: EntryRules = RULES) -> BuildError:
        entry = read(path, rules)
        with pytest.raises(BuildError) as caught:
            self.build(entry)
        return caught.value

    def run(self, entry: Entry, program: Program, *args: str, puzzle: Tree | None = None) -> Facts:
        start = launch(program.run, entry.recipe, self.toolchains, self.sandbox, LIMITS)
        with (
            staged_folder(program.files, self.sandbox) as folder,
            staged_folder(puzzle or Tree({}), self.sandbox) as puzzle_folder,
        ):
            argv = (*start.argv, *args)
            return self.sandbox.run(
                Command(argv, LIMITS, folder, puzzle=puzzle_folder, env=start.env, view=start.view)
            )

    def output(self, path: Path, *args: str, rules: EntryRules = RULES) -> str:
        """What an entry prints, once it has built and has ended without complaint."""
        entry = read(path, rules)
        try:
            program = self.build(entry)
        except BuildError as error:
            pytest.fail(f"{error.reason}\n{error.log}")
        facts = self.run(entry, program, *args)
        assert (facts.exceeded, facts.signal, facts.start_error) == (None, None, None)
        assert facts.stderr == b""
        return facts.stdout.decode().strip()
