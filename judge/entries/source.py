"""From an entry on disk to its source files, refusing before they are over the limits."""

import contextlib
import posixpath
import re
import stat
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path

from judge.entries.errors import BuildError, OverLimitError
from judge.entries.folder import checked_path, kind_of, walk_folder
from judge.entries.manifest import MANIFESTS, split_manifest
from judge.entries.members import (
    UNOPENED_SUFFIXES,
    Member,
    SearchBounds,
    archive_files,
    archive_suffix,
    member_of,
    member_on_disk,
    roomy_bounds,
    tight_bounds,
)
from judge.entries.policy import EntryPolicy, EntryRules
from judge.entries.tidy import BINARY_MAGIC, MAKEFILES, is_clutter, refuse_clashes, tidied
from judge.errors import HostError
from judge.files.printable import printable
from judge.files.text import without_mark
from judge.files.tree import File, Tree
from judge.files.yaml import MAX_BYTES
from judge.languages.language import language_of

_MOST_ARCHIVES = 8
_DEEPEST_ARCHIVE = 2

_DOCUMENT = re.compile(
    r".*\.(pdf|docx?|odt|rtf|pptx?|odp|xlsx?|ods|mp4|mov|mkv|webm)", re.IGNORECASE
)
# A program could read these, so they go only if they would take it over its limit.
_SPARE = re.compile(
    r".*\.(png|jpe?g|gif|bmp|heic|tiff?|jar|log|html?|dll|lib|pdb|db|key|pages)", re.IGNORECASE
)

_ENVIRONMENT = ("pyvenv.cfg", "bin", "Scripts", "lib", "Lib", "lib64", "include", "share")
_VISUAL_STUDIO = ("Debug", "Release", "x64", "x86", "ARM64", "obj", "ipch")
_GRADLE = ("build", "gradle", "gradlew", "gradlew.bat")
_COMPILED = (".c", ".cpp", ".cc", ".cxx", ".java", ".rs")
_OWN_BUILDS = {*MAKEFILES, *MANIFESTS}

# By the file that marks a project: what its tools put beside it, and where it keeps its tests.
_PROJECTS: dict[str, tuple[tuple[str, ...], tuple[str, ...]]] = {
    "pyvenv.cfg": (_ENVIRONMENT, ()),
    "CMakeCache.txt": (("CMakeCache.txt", "CMakeFiles", "cmake_install.cmake", "Makefile"), ()),
    "CMakeLists.txt": ((), ("test", "tests")),
    "pom.xml": (("target", "mvnw", "mvnw.cmd"), ("src/test",)),
    "build.gradle": (_GRADLE, ("src/test",)),
    "build.gradle.kts": (_GRADLE, ("src/test",)),
    "settings.gradle": (_GRADLE, ()),
    "settings.gradle.kts": (_GRADLE, ()),
    "Cargo.toml": (("target",), ("tests", "benches", "examples")),
    ".sln": (_VISUAL_STUDIO, ()),
    ".vcxproj": (_VISUAL_STUDIO, ()),
    ".iml": (("out",), ()),
}
# A folder that has one of these was made by a tool, unless it is the project's own.
_MADE = {"CMakeCache.txt": "CMakeLists.txt", "CACHEDIR.TAG": "", "objects.mk": "", "conda-meta": ""}

LEFTOVER_SUFFIXES = (".o", ".obj", ".class", ".pyc", ".exe")

_SMALL_BYTES = 64 * 1024


def read_source(path: Path, rules: EntryRules) -> Tree:
    """Raises BuildError if the entrant is at fault, and HostError if we are."""
    with reading(path):
        return source_among(unpacked(path, rules), rules)


def unpacked(path: Path, rules: EntryRules) -> list[Member]:
    """Sifted, and with the archives in it opened. Raises BuildError or OSError."""
    members = sifted(members_at(path, roomy_bounds(rules.policy)), rules.policy, rules.provided)
    return _opened(members, rules, _DEEPEST_ARCHIVE)


def source_among(members: Sequence[Member], rules: EntryRules) -> Tree:
    files = collected(members, rules.policy, rules.provided)
    return tidied(unwrapped(files), rules.known.values())


def refuse_unless_source(path: Path, rules: EntryRules) -> None:
    """Raises BuildError if it has no source or cannot be unpacked. A faulty program passes."""
    refuse_unless_source_among(unpacked(path, rules), rules)


def refuse_unless_source_among(members: Sequence[Member], rules: EntryRules) -> None:
    files = [each for each in members if stat.S_ISREG(each.mode)]
    sources = [each for each in files if _is_source(each, rules)]
    recipes = [f for f in files if posixpath.basename(f.path) in (*MAKEFILES, *MANIFESTS)]
    room, written = rules.policy.source_kb * 1024, set()
    for member in dict.fromkeys((*sources, *recipes, *files)):  # damage shows only on reading
        content = member.read(room + 1)
        if without_mark(content).decode(errors="replace").replace("\0", "").strip():
            written.add(member)
        if (room := room - len(content)) < 0:
            break
    if sources and written.isdisjoint(sources):
        raise BuildError("its source is empty", "save your work, and send it again")
    # With commands of the entrant's own, any file may be the source.
    has_own = bool(recipes) and (bool(written - set(recipes)) or any(map(_has_run, recipes)))
    if not (sources or has_own):
        raise BuildError("there is no source in it", f"send one of {rules.usual_suffixes()}")


def read_unsifted(path: Path, rules: EntryRules) -> Tree:
    """With all but clutter. Raises BuildError or OSError.

    Seals name a checker by what this gives, so it may never change. A language that is added must
    therefore be one that gives way, whose files stay here as they were saved.
    """
    bounds = tight_bounds(rules.policy)
    tree = unwrapped(collected(members_at(path, bounds), rules.policy))
    match list(tree.files.items()):
        case [(name, file)] if archive_suffix(name) and path.is_dir():
            inner = archive_files(member_of(name, file), bounds)
            tree = unwrapped(collected(inner, rules.policy))
    return tidied(tree, (each for each in rules.known.values() if not rules.gives_way(each)))


@contextlib.contextmanager
def reading(path: Path) -> Iterator[None]:
    """An entry that this host cannot read is not the entrant's fault."""
    try:
        yield
    except OSError as error:
        problem = f"cannot read {path} ({error.strerror})"
        raise HostError(printable(problem), "make it and all in it readable") from None


def _opened(members: Sequence[Member], rules: EntryRules, depth: int) -> list[Member]:
    """With each archive's files in its place, unless it is only data beside a program."""
    has_source = any(_is_source(member, rules) for member in members)
    if not depth or (has_source and not rules.policy.main):
        return list(members)
    opened, room = [], _MOST_ARCHIVES
    for member in members:
        if not (suffix := archive_suffix(member.path)) or not stat.S_ISREG(member.mode):
            opened.append(member)
        elif (room := room - 1) >= 0:
            with contextlib.suppress(*[BuildError] * has_source):
                opened += _inside(member, suffix, rules, depth)
    if not (has_source or any(_is_source(member, rules) for member in opened)):
        for member in opened:
            if member.path.lower().endswith(UNOPENED_SUFFIXES):
                raise BuildError(f"{member.path} cannot be opened", "send a zip or tar archive")
    return opened


def _inside(archive: Member, suffix: str, rules: EntryRules, depth: int) -> list[Member]:
    """They are read at once, so that only one archive is unpacked at a time."""
    policy, folder = rules.policy, archive.path[: -len(suffix)]
    members = sifted(archive_files(archive, roomy_bounds(policy)), policy, rules.provided)
    tree = collected(_opened(members, rules, depth - 1), policy, rules.provided)
    files = unwrapped(tree).files.items()
    return [member_of(checked_path(f"{folder}/{path}"), file) for path, file in files]


def _has_run(recipe: Member) -> bool:
    name = posixpath.basename(recipe.path)
    return split_manifest(Tree({name: File(recipe.read(MAX_BYTES + 1))}))[0].run is not None


def _is_source(member: Member, rules: EntryRules) -> bool:
    if "." in posixpath.basename(member.path):
        return language_of(member.path, rules.known.values()) is not None
    return stat.S_ISREG(member.mode) and member.read(2) == b"#!"


def is_document(name: str) -> bool:
    return _DOCUMENT.fullmatch(name) is not None


def sifted(
    members: Sequence[Member], policy: EntryPolicy, provided: Collection[str] = ()
) -> list[Member]:
    """Without what comes along with a program: reports, build output, tests, environments.

    It goes by names and sizes alone, so nothing that is left out is read or counts against a limit.
    """
    found = list(_idle_paths({member.path for member in members}))
    made = {path for path, are_tests in found if not are_tests}
    tests = {path for path, are_tests in found if are_tests}

    def stays(path: str) -> bool:
        parts = path.split("/")
        return not (
            is_document(path)
            or _lies_in(path, made)
            or (path.endswith(_COMPILED) and _lies_in(path, tests))
            or any(_is_excluded(parts, pattern) for pattern in policy.exclude)
        )

    kept = [member for member in members if stays(member.path)]
    counted = [
        member
        for member in kept
        if not member.path.endswith(LEFTOVER_SUFFIXES) and not _is_a_large_copy(member, provided)
    ]
    if not fits(counted, policy):
        return [
            member
            for member in kept
            if not (_SPARE.fullmatch(member.path) or _lies_in(member.path, tests))
        ]
    return kept


def fits(members: Sequence[Member], policy: EntryPolicy) -> bool:
    size = sum(each.size for each in members)
    return size <= policy.source_kb * 1024 and len(members) <= policy.source_files


def _lies_in(path: str, places: Collection[str]) -> bool:
    parts = path.split("/")
    return any("/".join(parts[: depth + 1]) in places for depth in range(len(parts)))


def _idle_paths(paths: Collection[str]) -> Iterator[tuple[str, bool]]:
    """Each with whether it holds tests, and not what a tool made."""
    for path in paths:
        folder, name = posixpath.split(path)
        if posixpath.basename(folder) in _MADE:
            folder, name = posixpath.split(folder)
        if name in _MADE and posixpath.join(folder, _MADE[name]) not in paths:
            yield folder, False
        if project := _PROJECTS.get(name) or _PROJECTS.get(posixpath.splitext(name)[1]):
            made, tests = project
            # A build of the entrant's own may need the tests.
            has_own = any(posixpath.join(folder, each) in paths for each in _OWN_BUILDS)
            is_generated = posixpath.join(folder, "CMakeCache.txt") in paths
            for each in (*made, *tests * (is_generated or not has_own)):
                yield posixpath.join(folder, each), each in tests


def _is_excluded(parts: Sequence[str], pattern: str) -> bool:
    """At any depth, since people wrap their work in folders of their own naming."""
    tails = ("/".join(parts[depth:]) for depth in range(len(parts)))
    pattern = pattern.removeprefix("./").strip("/")
    return any(fnmatchcase(tail, pattern) or fnmatchcase(tail, f"{pattern}/*") for tail in tails)


def members_at(path: Path, bounds: SearchBounds) -> list[Member]:
    """Of a folder or an archive. Any other file is its own one member."""
    members = files_on_disk(path, bounds)
    if stat.S_ISREG(path.lstat().st_mode) and archive_suffix(path.name):
        return archive_files(members[0], bounds)
    return members


def files_on_disk(path: Path, bounds: SearchBounds) -> list[Member]:
    if stat.S_ISDIR((facts := path.lstat()).st_mode):
        items = walk_folder(path, skip=is_clutter, max_items=bounds.items)
        return [member_on_disk(i.path, i.mode, i.size, i.location) for i in items]
    mode = facts.st_mode & ~stat.S_IXUSR
    return [member_on_disk(checked_path(path.name), mode, facts.st_size, path)]


def collected(
    members: Sequence[Member], policy: EntryPolicy, provided: Collection[str] = ()
) -> Tree:
    files = {each.path: each.file() for each in within_limits(members, policy, provided)}
    return Tree(dict(sorted(files.items())))


def within_limits(
    members: Sequence[Member], policy: EntryPolicy, provided: Collection[str] = ()
) -> list[Member]:
    """Without binaries. Raises BuildError if the rest is too much, or could not be staged.

    A large copy of a `provided` file is kept empty, to mark where a run gets the puzzle's.
    """
    files: dict[str, Member] = {}
    room = policy.source_kb * 1024
    for member in members:
        refuse_unless_regular(member)
        if (path := member.path) in files:
            raise BuildError(f"{path} is there twice", "send one copy")
        # Entries arrive as source, and make would take a stale binary for up to date.
        if path.endswith(LEFTOVER_SUFFIXES) or member.read(4) in BINARY_MAGIC:
            continue
        kept = replace(member, size=0) if _is_a_large_copy(member, provided) else member
        if (room := room - kept.size) < 0:
            counted = (m for m in members if not m.path.endswith(LEFTOVER_SUFFIXES))
            largest = max(counted, key=lambda each: each.size)
            raise OverLimitError(
                f"the source is over the limit of {policy.source_kb} KB",
                f"the largest file is {largest.path}, with {largest.size >> 10} KB",
            )
        if len(files) == policy.source_files:
            [(fullest, count)] = Counter(m.path.rpartition("/")[0] for m in members).most_common(1)
            raise OverLimitError(
                f"the source is over the limit of {policy.source_files} files",
                f"{fullest or 'the top folder'} has {count}",
            )
        files[path] = kept
    refuse_clashes(files)
    return list(files.values())


def _is_a_large_copy(member: Member, provided: Collection[str]) -> bool:
    """A small one costs little to keep, and may be a file that the build needs."""
    return member.size > _SMALL_BYTES and member.path.rpartition("/")[2].casefold() in provided


def unwrapped(tree: Tree) -> Tree:
    """Without the folders that only wrap the files."""
    files = tree.files
    while len({path.partition("/")[0] for path in files}) == 1 and "/" in next(iter(files)):
        files = {path.partition("/")[2]: file for path, file in files.items()}
    return Tree(files)


def refuse_unless_regular(member: Member) -> None:
    if not stat.S_ISREG(member.mode):
        raise BuildError(f"{member.path} is {kind_of(member.mode)}", "send ordinary files only")
