"""What a compiler would work out anew in every build: made once it pays, and kept for later.

A language's `warm_up` fills the cache. With `cache_flags`, builds share one read-only folder, and
do without it until it is there. Otherwise each waits for a copy of its own, which it may write to.
"""

import contextlib
import dataclasses
import os
import re
import shutil
import stat
import sys
import threading
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import platformdirs
from msgspec.structs import replace

from judge.building.compile import MAX_ITEMS, compile_with, run_build
from judge.building.planning import plan_sample
from judge.building.program import Program, Recipe
from judge.entries.errors import BuildError
from judge.entries.folder import Item, is_hidden, walk_folder
from judge.errors import HostError
from judge.files.tree import Digest, File, Tree, digest_of, make_folders
from judge.languages.language import words
from judge.languages.toolchain import CACHE_FOLDER, Toolchain
from judge.sandbox.base import Sandbox
from judge.sandbox.workspace import (
    claimed_folder,
    new_path,
    remove_tree,
    staged_folder,
    staged_if_any,
    sweep,
)

# A build with a shared cache gets these, and only where the contest allows twice as much. So the
# cache brings no build within the contest's limits that would pass them without it.
_SHORT_LIMITS = {"cpu_seconds": 10, "wall_seconds": 30, "memory_mb": 1024}

_MOST_KEPT_BYTES = 400 << 20
_LEAST_FREE_BYTES = 1 << 30  # on a disk that is to take a cache


@dataclass
class _Slot:
    seeking: threading.Lock = field(default_factory=threading.Lock)
    making: threading.Lock = field(default_factory=threading.Lock)
    folder: Path | None = None  # in the workspace, where no other judge can remove it
    was_sought: bool = False  # among those that are kept
    was_made: bool = False  # or that was tried


class CompilerCaches:
    """Safe to share between threads. Whatever goes wrong with a cache only makes builds slower."""

    def __init__(self, support: Tree | None) -> None:
        self._support = support
        self._slots: dict[tuple[Digest, Path], _Slot] = {}
        self._sources: dict[Digest, set[Digest]] = {}  # that could share one, by language
        self._put_off: dict[Digest, Toolchain] = {}
        self.cores = 1  # the others go on building while one makes a cache
        self.puts_off = False  # then only `catch_up` makes a shared cache

    def expect(self, source: Tree, recipe: Recipe) -> None:
        """Builds that are known beforehand let the first of them make the cache."""
        if can_share(source, recipe):
            self._sources.setdefault(digest_of(recipe.language), set()).add(source.digest)

    def with_copy(self, toolchain: Toolchain, sandbox: Sandbox) -> Toolchain:
        """With the cache that each build starts from, if its language has that kind."""
        language = toolchain.language
        if language.cache_flags or not language.warm_up:
            return toolchain
        with (slot := self._filled(toolchain, sandbox, may_make=True)).making:
            if slot.folder is None:
                return toolchain
        files = {item.path: File(item.read(sys.maxsize)) for item in _files_in(slot.folder)}
        return dataclasses.replace(toolchain, cache=Tree(files))

    def compile(
        self,
        source: Tree,
        recipe: Recipe,
        toolchains: Sequence[Toolchain],
        sandbox: Sandbox,
        support: Path | None,
    ) -> Program:
        """Only a build without a shared cache can fail, so its verdict and its log are the same."""
        toolchains = [self.with_copy(each, sandbox) for each in toolchains]
        if shared := self._shared(source, recipe, toolchains[0], sandbox):
            language = recipe.language
            flags = language.cache_flags.replace("{cache}", "{puzzle}")
            quick = replace(
                recipe,
                language=replace(language, build=f"{language.build} {flags}", fallback=""),
                limits=replace(recipe.limits, **_SHORT_LIMITS),
            )
            with contextlib.suppress(BuildError):
                return compile_with(source, quick, toolchains, sandbox, support, shared)
        return compile_with(source, recipe, toolchains, sandbox, support)

    @property
    def is_behind(self) -> bool:
        return bool(self._put_off)

    def catch_up(self, sandbox: Sandbox) -> None:
        """Makes those that builds have had to do without."""
        for key in list(self._put_off):
            if toolchain := self._put_off.pop(key, None):
                self._filled(toolchain, sandbox, may_make=True)

    def _shared(
        self, source: Tree, recipe: Recipe, toolchain: Toolchain, sandbox: Sandbox
    ) -> Path | None:
        if not can_share(source, recipe) or not _has_room(sandbox.workspace):
            return None
        self.expect(source, recipe)
        key = digest_of(recipe.language)
        pays = len(self._sources[key]) >= recipe.language.cache_from + self.cores - 1
        slot = self._filled(toolchain, sandbox, may_make=pays and not self.puts_off)
        if self.puts_off and not (slot.folder or slot.was_made):
            self._put_off[key] = toolchain
        return slot.folder

    def _filled(self, toolchain: Toolchain, sandbox: Sandbox, *, may_make: bool) -> _Slot:
        """It waits for another thread to unpack the cache, but not to make it."""
        support = self._support and self._support.digest
        key = digest_of(
            toolchain.language, toolchain.fingerprint, support, sandbox.level, sandbox.fingerprint
        )
        slot = self._slots.setdefault((key, sandbox.workspace), _Slot())
        with slot.seeking:
            if not slot.was_sought:
                slot.folder, slot.was_sought = _unpacked(key, sandbox.workspace), True
            if slot.folder or slot.was_made or not may_make:
                return slot
            slot.was_made = slot.making.acquire()
        try:
            with contextlib.suppress(BuildError, HostError, OSError):
                slot.folder = self._made(toolchain, sandbox)
                _keep(key, slot.folder)
        finally:
            slot.making.release()
        return slot

    def _made(self, toolchain: Toolchain, sandbox: Sandbox) -> Path:
        language = toolchain.language
        if language.cache_build:
            language = replace(language, build=language.cache_build, fallback="")
        source, recipe = plan_sample(language.warm_up, language, self._support)
        with (
            staged_folder(source, sandbox) as folder,
            staged_if_any(self._support, sandbox) as support,
        ):
            make_folders(folder / CACHE_FOLDER, re.findall(r"\{cache\}/(\S+)", language.build))
            run_build(folder, recipe, [toolchain], sandbox, support)
            return (folder / CACHE_FOLDER).rename(new_path(sandbox.workspace))


def can_share(source: Tree, recipe: Recipe) -> bool:
    language = recipe.language
    if not (language.cache_flags and language.warm_up and recipe.sources):
        return False
    if not all(re.fullmatch(language.cache_suits, flag) for flag in words(language.flags)):
        return False
    if any(getattr(recipe.limits, name) < 2 * most for name, most in _SHORT_LIMITS.items()):
        return False
    # Any other file might be a header that stands in for one of those in the cache.
    return not language.cache_pattern or all(
        path in recipe.sources and re.match(language.cache_pattern.encode(), file.content)
        for path, file in source.files.items()
    )


def _has_room(folder: Path) -> bool:
    return shutil.disk_usage(folder).free >= _LEAST_FREE_BYTES


def _files_in(folder: Path) -> Iterator[Item]:
    items = walk_folder(folder, skip=is_hidden, max_items=MAX_ITEMS)
    return (item for item in items if stat.S_ISREG(item.mode))


def _kept_folder() -> Path:
    return platformdirs.user_cache_path("catdog-judge") / "compilers"


def _unpacked(key: Digest, workspace: Path) -> Path | None:
    """None if it is not kept, or is not whole: a zip has a checksum for each file."""
    path, folder = _kept_folder() / f"{key}.zip", new_path(workspace)
    try:
        with zipfile.ZipFile(path) as archive:
            archive.extractall(folder)
        for each in (folder, *folder.rglob("*")):
            each.chmod(0o755)  # whatever the umask
    except Exception:  # damage to a zip's headers raises errors of many kinds
        shutil.rmtree(folder, ignore_errors=True)
        return None
    with contextlib.suppress(OSError):
        os.utime(path)
    return folder


def _keep(key: Digest, folder: Path) -> None:
    """Those that were used longest ago make room."""
    kept = _kept_folder()
    kept.parent.mkdir(0o700, parents=True, exist_ok=True)
    kept.mkdir(0o700, exist_ok=True)
    sweep(kept, remove_tree)
    if _has_room(kept):
        with claimed_folder(kept, 0o700, remove_tree) as draft:
            with zipfile.ZipFile(draft / "zip", "w", strict_timestamps=False) as archive:
                for item in _files_in(folder):
                    archive.write(item.location, item.path)
            (draft / "zip").replace(kept / f"{key}.zip")
    room = _MOST_KEPT_BYTES
    for path in sorted(kept.glob("*.zip"), key=os.path.getmtime, reverse=True):
        if (room := room - path.stat().st_size) < 0:
            path.unlink()
