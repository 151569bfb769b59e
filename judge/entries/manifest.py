"""entry.yaml, in which an entrant says what the files do not."""

import re
import shlex
from typing import Annotated

import msgspec

from judge.entries.errors import BuildError
from judge.errors import InputError, InvalidValueError
from judge.files.tree import Tree
from judge.files.yaml import parse_yaml
from judge.languages.language import Argv

MANIFESTS = ("entry.yaml", "entry.yml")

# Without libyaml, an escape can yield half a surrogate pair, which no recipe can be stored with.
_NOT_TEXT = re.compile(r"[\0\ud800-\udfff]")

_Name = Annotated[str, msgspec.Meta(min_length=1, max_length=200)]


class Manifest(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    author: _Name | None = None
    language: _Name | None = None
    main: _Name | None = None
    build: str | tuple[str, ...] | None = None  # for a shell, or one command word by word
    run: str | tuple[str, ...] | None = None

    def __post_init__(self) -> None:
        for key, command in (("build", self.build), ("run", self.run)):
            text = command if isinstance(command, str) else " ".join(command or ())
            if command is not None and not text.strip():
                raise InvalidValueError(f"{key} is empty", "give a command, or leave the key out")
            if _NOT_TEXT.search(text) or len(text) > 4096:
                raise InvalidValueError(
                    f"{key} is too long or is not text", "move it into a script"
                )
        if _NOT_TEXT.search(self.main or ""):
            raise InvalidValueError("main is not text", "give a file or a class")
        if self.run is not None and not self.run_argv()[0]:
            raise InvalidValueError("run names no program", "begin it with one")

    def build_script(self) -> str | None:
        return shlex.join(self.build) if isinstance(self.build, tuple) else self.build

    def run_argv(self) -> Argv:
        if not isinstance(self.run, str):
            return self.run or ()
        try:
            argv = tuple(shlex.split(self.run))
        except ValueError:
            raise InvalidValueError(
                "run ends inside a quotation or an escape", "close it"
            ) from None
        if {"&&", "||", "|", ";", "<", ">", "$@", "$1"} & set(argv):
            raise InvalidValueError(
                "run is not read by a shell", "give one command, to which the arguments are added"
            )
        return argv


def split_manifest(source: Tree) -> tuple[Manifest, Tree]:
    """The manifest, and the other files: a change of author is no reason to build again."""
    names = [name for name in MANIFESTS if name in source.files]
    if not names:
        return Manifest(), source
    if len(names) > 1:
        raise BuildError("there is both an entry.yaml and an entry.yml", "keep one")
    files = dict(source.files)
    try:
        return parse_yaml(files.pop(names[0]).content, Manifest, name=names[0]), Tree(files)
    except InputError as error:
        first = error.faults[0]
        raise BuildError(f"{first.place}: {first.problem}", first.remedy, str(error)) from None
