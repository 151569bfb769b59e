"""Leaving out what comes along with a program: reports, build output, tests, environments.

It goes by names and sizes alone, so nothing that is left out is read or counts against a limit.
"""

import posixpath
import re
from collections.abc import Collection, Iterator, Sequence
from fnmatch import fnmatchcase

from judge.entries.collect import LEFTOVER_SUFFIXES, is_a_large_copy
from judge.entries.manifest import MANIFESTS
from judge.entries.members import Member
from judge.entries.policy import EntryRules
from judge.entries.tidy import MAKEFILES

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


def is_document(name: str) -> bool:
    return _DOCUMENT.fullmatch(name) is not None


def sifted(members: Sequence[Member], rules: EntryRules) -> list[Member]:
    found = list(_idle_paths({member.path for member in members}))
    made = {path for path, are_tests in found if not are_tests}
    tests = {path for path, are_tests in found if are_tests}

    def stays(path: str) -> bool:
        parts = path.split("/")
        return not (
            is_document(path)
            or _lies_in(path, made)
            or (path.endswith(_COMPILED) and _lies_in(path, tests))
            or any(_is_excluded(parts, pattern) for pattern in rules.policy.exclude)
        )

    kept = [member for member in members if stays(member.path)]
    counted = [
        member
        for member in kept
        if not member.path.endswith(LEFTOVER_SUFFIXES)
        and not is_a_large_copy(member, rules.provided)
    ]
    policy = rules.policy
    if sum(m.size for m in counted) > policy.source_kb * 1024 or len(counted) > policy.source_files:
        return [
            member
            for member in kept
            if not (_SPARE.fullmatch(member.path) or _lies_in(member.path, tests))
        ]
    return kept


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
