"""`checker`: the organiser's own program that judges outputs, read as an entry would be."""

import os
from pathlib import Path

import msgspec

from judge.entries.errors import BuildError
from judge.entries.manifest import split_manifest
from judge.entries.policy import EntryPolicy, EntryRules
from judge.entries.read import files_at
from judge.entries.recipe import Recipe, plan
from judge.entries.source import tidied
from judge.errors import Fault, InputError
from judge.files.tree import Digest, Tree, digest_of


class Checker(msgspec.Struct, frozen=True, kw_only=True):
    path: str  # for messages only
    files: Tree  # as the organiser wrote them, to be handed on
    source: Tree  # as they are built
    recipe: Recipe

    @property
    def digest(self) -> Digest:
        return digest_of(self.source.digest, self.recipe)


def read_checker(folder: Path, name: str, rules: EntryRules) -> Checker:
    """What the contest forbids its entries does not bind its checker."""
    path = folder / name.replace("\\", "/")
    if not os.path.exists(path):
        raise InputError(Fault(path, None, "there is no such file or folder", "check the path"))
    if folder.resolve().is_relative_to(path.resolve()):
        remedy = "give the checker a folder of its own"
        raise InputError(Fault(path, None, "holds the secret puzzles", remedy))
    free = EntryRules(policy=EntryPolicy(), languages=rules.known, known=rules.known)
    try:
        files = tidied(files_at(path.resolve(), free.policy), free.known.values())
        manifest, source = split_manifest(files)
        source, recipe = plan(source, manifest, free)
    except OSError as error:
        problem = f"cannot be read ({error.strerror})"
        raise InputError(Fault(path, None, problem, "make it and all in it readable")) from None
    except BuildError as error:
        problem, _, remedy = error.reason.partition("; ")
        raise InputError(Fault(path, None, problem, remedy or "mend it")) from None
    return Checker(path=str(path), files=files, source=source, recipe=recipe)
