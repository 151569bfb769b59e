"""Where a contest's puzzles, entries and results are."""

import os
import stat
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from judge.contest.folder import DEFAULT_FOLDER, SETTINGS_FILE, builtin_folder
from judge.contest.package.files import MAX_NAMES, METADATA_FILE, is_package
from judge.errors import Fault, InputError
from judge.files.output import manifest_name
from judge.files.printable import printable
from judge.files.records import Record, read_record, write_record
from judge.files.zipped import ArchiveError, open_zip, path_parts

ENTRIES = Path("entries")
RESULTS = Path(".judge")
FINGERPRINT_FILE = "fingerprint.txt"

_LAST_USED = Path(".judge-last.json")
_ACCOUNTS, _ALIASES = "server", "aliases.json"  # among the results; no run can make them again


@dataclass(frozen=True)
class Home:
    puzzles: Path | None  # None is the built-in contest
    entries: Path
    results: Path


class _LastUsed(Record, frozen=True, kw_only=True):
    puzzles: bytes
    results: bytes


def find_home(
    puzzles: Path | None,
    entries: Path | None = None,
    results: Path | None = None,
    *,
    entry: Path | None = None,
    needs: Literal["puzzles", "run", "accounts", "nothing"] = "puzzles",
) -> Home:
    """What is not stated belongs to the contest that the arguments or the working folder are in.

    `entry` is a single one, which may lie anywhere. A command that `needs` an earlier run or the
    accounts goes on with the contest that was last used from this folder.
    """
    if not (puzzles or entries or results) and (last := _last_used(needs)):
        return last
    here, is_stated = _contest_around(Path.cwd(), is_working_folder=True), puzzles is not None
    puzzles = _inside(puzzles) if puzzles else _meant(here, entries, entry)
    if puzzles is None and needs == "puzzles":
        _refuse_to_pass_over(entries, entry)
    elif puzzles is None and needs == "accounts" and not (results or _has_accounts(RESULTS)):
        _refuse_to_pass_over(entries, entry, only_homes=True)  # a package's accounts would be here
    if entries is None:
        entries = entries_beside(puzzles) if puzzles else ENTRIES
    elif puzzles and _is_same(entries / DEFAULT_FOLDER, puzzles) and (entries / ENTRIES).is_dir():
        entries /= ENTRIES
    elif puzzles and _is_same(entries, puzzles):
        remedy = f"give the folder of entries, such as {entries_beside(puzzles)}"
        raise InputError(Fault(entries, None, "has the puzzles, and not the entries", remedy))
    if results is None:
        results = _results_for(puzzles, entries, here, is_stated=is_stated)
        if needs == "run" and not results.exists() and RESULTS.exists():
            results = RESULTS  # the contest may have moved away from them
    return Home(puzzles, entries, results)


def note_use(home: Home) -> None:
    """So that the next command typed in this folder finds results that are kept elsewhere."""
    here = _contest_around(Path.cwd(), is_working_folder=True)
    with suppress(OSError):
        if home.puzzles and not _is_own(here) and not _is_same(home.results, RESULTS):
            puzzles, results = os.fsencode(home.puzzles), os.fsencode(home.results)
            write_record(_LAST_USED, _LastUsed(puzzles=puzzles, results=results))
        else:
            _LAST_USED.unlink()


def entries_beside(puzzles: Path) -> Path:
    return _around(puzzles) / ENTRIES


def refuse_kit(puzzles: Path) -> None:
    """For a contest that has no secret puzzles."""
    if _is_kit(_around(puzzles)):
        problem = "is a kit for entrants, and not the contest itself"
        remedy = (
            "try an entry with `judge validate`, and send it with `judge submit --server URL` or "
            "as the organiser asks"
        )
        raise InputError(Fault(os.path.abspath(_around(puzzles)), None, problem, remedy))


def _last_used(needs: str) -> Home | None:
    if needs not in ("run", "accounts") or not _LAST_USED.exists():
        return None
    last = read_record(_LAST_USED, _LastUsed, remedy="remove it")
    puzzles, results = Path(os.fsdecode(last.puzzles)), Path(os.fsdecode(last.results))
    if needs == "accounts" and _has_accounts(RESULTS) and not _has_accounts(results):
        return None
    return Home(puzzles, entries_beside(puzzles), results) if results.exists() else None


def _inside(stated: Path) -> Path:
    """People name a contest's home, or a kit, as readily as the folder inside it."""
    is_home = not _is_contest(stated) and _is_home(stated)
    return stated / DEFAULT_FOLDER if is_home else stated


def _meant(here: Path | None, entries: Path | None, entry: Path | None) -> Path | None:
    """`here` is the working folder's contest."""
    if (place := entries or (entry and Path(os.path.abspath(entry)).parent)) is None:
        return here
    parts = Path(os.path.relpath(place)).parts
    if ENTRIES.name in parts:  # what lies deeper is an entrant's, and may pass for a contest
        parts = parts[: parts.index(ENTRIES.name) + 1]
    place = Path(os.path.abspath(Path(*parts)))
    there = _contest_around(place)
    if there is None or (here and (_is_same(here, there) or not _is_own(there))):
        return here
    if here is None or not _is_own(here):
        return there
    theirs = entries_beside(there)
    is_home = entries is not None and theirs.is_dir() and _is_same(place / ENTRIES, theirs)
    is_theirs = is_home or _lies_in(place, theirs)
    if not is_theirs or _is_kit(_around(here)) or _lies_in(here, _around(there)):
        return here
    if _lies_in(there, _around(here)):
        return there
    problem = printable(f"belongs with {there}, but the working folder has {here}")
    raise InputError(Fault(entries or entry or place, None, problem, "say which with --puzzles"))


def _contest_around(place: Path, *, is_working_folder: bool = False) -> Path | None:
    """The puzzles of the nearest contest that has this absolute path in it."""
    folders = [place, *(each for each in place.parents if not _is_everyones(each))]
    for folder in reversed(folders):
        if folder.name == ENTRIES.name and os.path.isdir(folder.parent / DEFAULT_FOLDER):
            return _short(folder.parent / DEFAULT_FOLDER)
    if is_working_folder and os.path.isdir(place / DEFAULT_FOLDER):
        return DEFAULT_FOLDER
    found = None
    for folder in (each for each in folders if each.name != ENTRIES.name):
        inner = folder / DEFAULT_FOLDER
        if _is_home(folder) and (found is None or found.is_relative_to(inner)):
            return _short(inner)
        if _is_contest(folder) and (found is None or found.parent == folder):
            found = folder  # which may be only one problem of the contest above it
    return found and _short(found)


def _refuse_to_pass_over(
    entries: Path | None, entry: Path | None, *, only_homes: bool = False
) -> None:
    """The built-in contest does not stand in for one that is at hand."""
    folder = entries.parent if entries and entries.name == ENTRIES.name else Path()
    has_entries = (folder / ENTRIES).is_dir()

    def is_at_hand(path: Path) -> bool:
        if os.path.isfile(path):
            return not only_homes and _is_zipped_package(path)
        if _is_contest(path):
            return not only_homes
        is_for_this = os.path.isdir(path / ENTRIES) or (entry is not None and _is_kit(path))
        return not has_entries and is_for_this and _is_home(path)

    others = (path for path in sorted(folder.glob("*")) if path not in (entries, entry))
    if other := next(filter(is_at_hand, others), None):
        problem = "is a contest, so the built-in one is not used here"
        raise InputError(Fault(other, None, problem, "name the one that you mean with --puzzles"))


def _results_for(
    puzzles: Path | None, entries: Path, here: Path | None, *, is_stated: bool
) -> Path:
    """The contest's own, unless a package or others' puzzles are brought to the working folder."""
    is_brought = (
        is_stated
        and puzzles
        and (not _has_home(puzzles) or (_is_own(here) and not _lies_in(entries, _around(puzzles))))
    )
    if (owner := here if is_brought else puzzles) is None:
        return RESULTS
    own = (_around(owner) if _has_home(owner) or is_package(owner) else owner) / RESULTS
    could_be_here = (is_stated or owner == here) and not (_is_own(here) and here == DEFAULT_FOLDER)
    return RESULTS if could_be_here and _is_in_use(RESULTS) and not _is_in_use(own) else own


def _has_home(puzzles: Path) -> bool:
    """A folder of another name may lie beside other contests."""
    return os.path.basename(os.path.abspath(puzzles)) == DEFAULT_FOLDER.name


def _is_in_use(results: Path) -> bool:
    return _has_accounts(results) or os.path.exists(results / _ALIASES)


def _has_accounts(results: Path) -> bool:
    return os.path.exists(results / _ACCOUNTS)


def _is_own(puzzles: Path | None) -> bool:
    """The source of the judge has the built-in contest as its ./puzzles."""
    return puzzles is not None and not _is_same(puzzles, builtin_folder())


def _is_home(folder: Path) -> bool:
    inner = folder / DEFAULT_FOLDER
    return _is_contest(inner) or (os.path.isdir(inner) and os.path.isdir(folder / ENTRIES))


def _is_contest(folder: Path) -> bool:
    return os.path.isfile(folder / SETTINGS_FILE) or (os.path.isdir(folder) and is_package(folder))


def _is_kit(folder: Path) -> bool:
    """A server's kit has no manifest."""
    return any(os.path.exists(folder / name) for name in (FINGERPRINT_FILE, manifest_name("kit")))


def _is_zipped_package(path: Path) -> bool:
    with suppress(ArchiveError):
        if is_package(path):
            members = open_zip(path, max_items=MAX_NAMES, max_mb=None)
            return any(METADATA_FILE in path_parts(each.name)[:2] for each in members)
    return False


def _is_everyones(folder: Path) -> bool:
    """Such as /tmp, where a stranger could leave a contest.yaml that names programs to start."""
    return os.path.isdir(folder) and bool(folder.stat().st_mode & stat.S_ISVTX)


def _around(puzzles: Path) -> Path:
    return Path(os.path.normpath(puzzles / ".."))


def _short(path: Path) -> Path:
    return Path(min(os.path.relpath(path), str(path), key=len))


def _is_same(one: Path, other: Path) -> bool:
    return os.path.realpath(one) == os.path.realpath(other)


def _lies_in(path: Path, folder: Path) -> bool:
    return Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder))
