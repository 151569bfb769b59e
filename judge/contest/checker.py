"""`checker`: the organiser's own program that judges outputs, read as an entry would be."""

import os
from pathlib import Path

import msgspec

from judge.building.planning import plan
from judge.building.program import Recipe
from judge.entries.errors import BuildError
from judge.entries.manifest import Manifest, split_manifest
from judge.entries.policy import EntryPolicy, rules_for
from judge.entries.source import read_unsifted
from judge.entries.tidy import tidied
from judge.errors import Fault, InputError
from judge.files.tree import Digest, Tree, digest_of
from judge.sandbox.command import Limits

# Generous, since a checker that is stopped leaves an entry unjudged.
CHECKER_LIMITS = Limits(
    cpu_seconds=60,
    wall_seconds=120,
    memory_mb=2048,
    output_kb=8192,
    processes=64,
    open_files=256,
    scratch_mb=64,
)


class Checker(msgspec.Struct, frozen=True, kw_only=True):
    path: str  # for messages only
    name: str = ""  # by which a problem package refers to it
    files: Tree  # as the organiser wrote them, to be handed on
    source: Tree  # as they are built
    recipe: Recipe
    limits: Limits = CHECKER_LIMITS
    passes: int = 1  # the most runs of an entry that it may ask for on one puzzle
    sought: tuple[str, ...] = ()  # phrases that its note keeps, however long its message is

    @property
    def key(self) -> Digest:
        """Of all that decides what it does, for the cache."""
        return digest_of(
            self.name, self.source.digest, self.recipe, self.limits, self.passes, self.sought
        )


def read_checker(folder: Path, name: str) -> Checker:
    """Neither `entries` nor `languages` bears on it.

    An audit builds a stranger's checker, and a language says what to start on the host and what
    the sandbox shows of it.
    """
    path = folder / name.replace("\\", "/")
    if not os.path.exists(path):
        raise InputError(Fault(path, None, "there is no such file or folder", "check the path"))
    if folder.resolve().is_relative_to(path.resolve()):
        remedy = "give the checker a folder of its own"
        raise InputError(Fault(path, None, "holds the secret puzzles", remedy))
    free = rules_for(EntryPolicy(), {})
    try:
        files = read_unsifted(path.resolve(), free)
        manifest, source = split_manifest(tidied(files, free.known.values()))
        source, recipe = plan(source, with_scripts(manifest, source), free)
    except OSError as error:
        problem = f"cannot be read ({error.strerror})"
        raise InputError(Fault(path, None, problem, "make it and all in it readable")) from None
    except BuildError as error:
        raise InputError(Fault(path, None, error.problem, error.remedy or "mend it")) from None
    return Checker(path=str(path), files=files, source=source, recipe=recipe)


def with_scripts(manifest: Manifest, source: Tree) -> Manifest:
    """The ICPC's format lets a folder bring scripts called `build` and `run`."""
    if manifest.build or manifest.run or not {"build", "run"} & source.files.keys():
        return manifest
    build = None
    if script := source.files.get("build"):
        build = "./build" if script.content.startswith(b"#!") else "sh build"
    return msgspec.structs.replace(manifest, build=build, run=("./run",))
