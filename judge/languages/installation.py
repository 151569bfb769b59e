"""Finding the real program behind a name on PATH, and the folders that it cannot do without.

A shim cannot run in the sandbox, since it reads its manager's files, and would be charged to the
entry if it did. So tools that are commonly managed are asked, on the host, where they really are.
"""

import os
import pwd
import re
import subprocess
import sys
import sysconfig
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from judge.errors import HostError
from judge.files.printable import printable
from judge.languages.language import Language, Layout
from judge.sandbox.command import SYSTEM_FOLDERS, View

JUDGE_PYTHON = "{judge_python}"

_PARTS_OF_A_PREFIX = ("bin", "include", "lib", "lib64", "libexec", "*-linux-*")
_COMPILER_CACHES = {"ccache", "sccache", "distcc", "icecc"}
_ASKING_SECONDS = 30
_HELPER_NAMES: dict[Layout, str] = {
    "go": "go",
    "java": "java|javac|javap|jar|jshell",
    "node": "node|nodejs",
    "perl": "perl",
    "python": "python(?!2)|pypy3",
    "rust": "rustc",
}

_MAX_CHARACTERS = 240


class UnusableToolError(HostError):
    """A tool is missing or broken. Unlike other faults of the host, a second try is no use."""


class MissingToolError(UnusableToolError):
    """None of a language's programs is installed. One that lacks a helper is broken instead."""


@dataclass(frozen=True)
class Installation:
    program: Path
    visible: frozenset[Path]
    hidden: frozenset[Path] = frozenset()
    env: Mapping[str, str] = field(default_factory=dict)  # what it needs when it is a helper

    @property
    def home(self) -> Path:
        return self.program.parent.parent


def candidates(names: Iterable[str]) -> Iterator[Path]:
    """Every program on PATH by one of these names, the preferred ones first."""
    folders = [folder for folder in os.get_exec_path() if os.path.isabs(folder)]
    seen = set()
    for name in names:
        name = sys.executable if name == JUDGE_PYTHON else os.path.expanduser(name)
        for path in (Path(folder, name) for folder in folders or ["/"]):
            real = Path(os.path.realpath(path))
            if real not in seen and os.path.isfile(real) and os.access(real, os.X_OK):
                seen.add(real)
                if real.name not in _COMPILER_CACHES:
                    yield path


def is_installed(language: Language) -> bool:
    """As far as PATH tells. Only a probe in the sandbox shows that the tools work."""
    return all(any(candidates(names)) for names in (language.programs, *language.helpers.values()))


def find_installation(found: Path, layout: Layout) -> Installation:
    return _existing(_LAYOUTS[layout](found), found)


def find_helper(found: Path) -> Installation:
    """No `layout` is given for a helper, so its name tells: its own, or that behind a link."""
    for name in (found.name, found.resolve().name):
        for layout, pattern in _HELPER_NAMES.items():
            if match := re.fullmatch(rf"({pattern})[-.\d]*", name):
                if layout == "java":
                    return _existing(_java(found, match[1]), found)
                return find_installation(found, layout)
    return find_installation(found, "plain")


def _existing(location: Installation, found: Path) -> Installation:
    if not os.path.isfile(location.program):
        problem = f"{found} leads to {location.program}, which is not there"
        raise UnusableToolError(printable(problem), "mend it")
    return location


def view_of(locations: Iterable[Installation], also: Iterable[str] = ()) -> View:
    """The least view that holds these tools, without the judge's own packages."""
    visible = {Path(path) for path in also}
    hidden = {Path(sysconfig.get_path(name)) for name in ("purelib", "platlib")}
    for location in locations:
        visible |= location.visible
        hidden |= location.hidden
    visible = {
        path for path in visible if os.path.exists(path) and not _within(path, SYSTEM_FOLDERS)
    }
    in_view = [*SYSTEM_FOLDERS, *(path.resolve() for path in visible)]
    hidden = {path for path in hidden if os.path.exists(path) and _within(path, in_view)}
    return View(frozenset(visible), frozenset(hidden))


def sparing(helper: Installation, needed: Iterable[Path]) -> Installation:
    """A compiler may be one of its helper's installed packages, as tsc is one of Node's."""
    spared = {each for path in needed for each in helper.hidden if _within(path, [each.resolve()])}
    return replace(helper, hidden=helper.hidden - spared)


def _within(path: Path, folders: Iterable[Path]) -> bool:
    real = path.resolve()
    return any(real.is_relative_to(folder) for folder in folders)


def _plain(found: Path, *folders: Path) -> Installation:
    program = _behind_links(found)
    prefix = program.parent.parent
    visible = {program, *(folder for folder in folders if not _is_shared(folder))}
    hidden: set[Path] = set()
    if (
        program.parent.name == "bin"
        and not _within(prefix, SYSTEM_FOLDERS)
        and not _is_shared(prefix)
    ):
        visible.update(part for pattern in _PARTS_OF_A_PREFIX for part in prefix.glob(pattern))
        hidden.update(prefix.glob("lib/python*/site-packages"))
    return Installation(program, frozenset(visible), frozenset(hidden))


def _behind_links(path: Path) -> Path:
    """Follow links to the program's own folder, and stop there: clang++ links to clang."""
    folder = path.resolve().parent
    while path.parent.resolve() != folder:
        path = path.parent.resolve() / path.readlink()
    return folder / path.name


def _is_shared(folder: Path) -> bool:
    """Whether a folder holds someone's own things, and not one toolchain."""
    homes = {Path(os.path.expanduser("~")).resolve(), *_homes_of_users()}
    folder = folder.resolve()
    return folder.name == ".local" or any(home.is_relative_to(folder) for home in homes)


@cache
def _homes_of_users() -> frozenset[Path]:
    return frozenset(Path(os.path.realpath(user.pw_dir)) for user in pwd.getpwall())


def _ask(program: Path, *arguments: str, stream: str = "stdout", least: int = 1) -> list[str]:
    try:
        answer = subprocess.run(
            [program, *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            # Managers obey files in the current folder, and that may be an entrant's.
            cwd="/",
            timeout=_ASKING_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise UnusableToolError(
            printable(f"{program} does not start ({error})"), "mend it"
        ) from None
    lines = os.fsdecode(getattr(answer, stream)).splitlines()
    if answer.returncode != 0 or len(lines) < least:
        how = f"exit status {answer.returncode}" if answer.returncode else "no proper answer"
        log = printable(answer.stdout + b"\n" + answer.stderr, keep="\n\t")
        problem = printable(f"{program} does not work ({how})")
        raise UnusableToolError(with_cause(problem, log), "mend it")
    return lines


def _go(found: Path) -> Installation:
    root = Path(_ask(found, "env", "GOROOT")[0])
    parts = (root / part for part in ("bin", "go.env", "lib", "pkg", "src", "VERSION"))
    home = root.resolve()
    return Installation(home / "bin" / "go", frozenset(parts), env={"GOROOT": str(home)})


def _java(found: Path, tool: str = "javac") -> Installation:
    home = found.resolve().parent.parent
    if not (home / "release").is_file():
        to_jvm = "" if tool == "java" else "-J"
        options = f"{to_jvm}-XshowSettings:properties", f"{to_jvm}-version"
        settings = _ask(found, *options, stream="stderr")
        if match := re.search(r"java\.home = (.+?)(/jre)?$", "\n".join(settings), re.MULTILINE):
            home = Path(match[1]).resolve()
    # Distributions keep a JDK's settings in /etc, behind links.
    settings_files = [home / "lib/jvm.cfg", home / "conf", home / "conf/security/java.security"]
    outside = {_settings_folder(path.resolve()) for path in settings_files}
    parts = (home / part for part in ("conf", "jre", "release"))
    return replace(_plain(home / "bin" / tool, *parts, *outside), env={"JAVA_HOME": str(home)})


def _settings_folder(path: Path) -> Path:
    """For a file under /etc/java-17-openjdk, that folder."""
    return Path(*path.parts[:3]) if path.is_relative_to("/etc") else path


def _kotlin(found: Path) -> Installation:
    """conda and Homebrew put a script on PATH that starts the real one, under libexec."""
    home = found.resolve().parent.parent
    for real in (home, home / "libexec/kotlin", home / "libexec"):
        if (real / "lib/kotlin-stdlib.jar").is_file():
            return _plain(real / "bin/kotlinc", real / "build.txt")
    problem = f"{found} has no lib/kotlin-stdlib.jar beside its folder"
    raise UnusableToolError(printable(problem), "mend it")


def _node(found: Path) -> Installation:
    location = _plain(Path(_ask(found, "-p", "process.execPath")[0]))
    packages = {location.home / "lib/node_modules", location.home / "lib/node"}
    # Node refuses to start if OpenSSL's settings are there but cannot be read.
    return replace(location, hidden=location.hidden | packages, env={"OPENSSL_CONF": os.devnull})


def _perl(found: Path) -> Installation:
    script = r'use Config; print "$_\n" for $^X, @Config{qw(privlibexp archlibexp)}'
    program, *libraries = _ask(found, "-e", script)
    # Debian's Perl looks in /etc/perl first, and gives up if it is there but cannot be read.
    return _plain(Path(program), Path("/etc/perl"), *map(Path, libraries))


_PYTHON_PLACES = """
import os, site, sys, sysconfig
print(getattr(sys, "_base_executable", sys.executable))
print(sysconfig.get_path("stdlib"))
print(os.path.join(sys.base_prefix, "lib", sysconfig.get_config_var("INSTSONAME") or "-"))
print(*site.getsitepackages([sys.base_prefix]), sep="\\n")
"""


def _python(found: Path) -> Installation:
    program, standard, library, *packages = _ask(found, "-I", "-c", _PYTHON_PLACES, least=3)
    location = _plain(Path(program).resolve(), Path(standard), Path(library))
    return Installation(
        location.program, location.visible, location.hidden | set(map(Path, packages))
    )


def _ruby(found: Path) -> Installation:
    script = 'puts RbConfig.ruby, RbConfig::CONFIG["rubylibprefix"]'
    program, library, *_ = _ask(found, "--disable-gems", "-rrbconfig", "-e", script, least=2)
    return _plain(Path(program), Path(library))


def _rust(found: Path) -> Installation:
    program = Path(_ask(found, "--print", "sysroot")[0], "bin", "rustc")
    return _plain(program if program.exists() else found)


_LAYOUTS: dict[Layout, Callable[[Path], Installation]] = {
    "plain": _plain,
    "go": _go,
    "java": _java,
    "kotlin": _kotlin,
    "node": _node,
    "perl": _perl,
    "python": _python,
    "ruby": _ruby,
    "rust": _rust,
}


def with_cause(problem: str, log: str) -> str:
    """With the first lines of `log` and its last, but no stack frames. It must be safe to print."""
    lines = [line for line in log.splitlines() if re.match(r"(?! {4}|\t).*[^\W\d]", line)]
    cause = " | ".join(map(_shortened, dict.fromkeys(lines[:5] + lines[-1:])))
    return f"{problem}: {cause}" if cause else problem


def _shortened(line: str) -> str:
    """In the middle, since the cause often follows a long path."""
    line, half = " ".join(line.split()), _MAX_CHARACTERS // 2
    return line if len(line) <= _MAX_CHARACTERS else f"{line[:half]}...{line[-half:]}"
