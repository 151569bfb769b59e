"""Where a contest's puzzles, entries and results are.

A home is a folder that has puzzles/, entries/ and .judge/ side by side. The puzzles are found
first: as stated, or else by looking upward from the working folder and from the entries. What else
is not stated lies beside them.
"""

import os
import stat
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from judge.contest.folder import DEFAULT_FOLDER, SETTINGS_FILE, builtin_folder
from judge.contest.package.files import is_package, is_zipped_package
from judge.errors import Fault, InputError
from judge.files.output import manifest_name
from judge.files.printable import printable
from judge.files.records import Record, read_record, write_record

ENTRIES = Path("entries")
RESULTS = Path(".judge")
SERVER_FOLDER = "server"  # among the results
FINGERPRINT_FILE = "fingerprint.txt"

_LAST_USED = Path(".judge-last.json")
_ALIASES = "aliases.json"  # no run can make them again, nor the server's accounts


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
    """`entry` is a single one, which may lie anywhere.

    A command that `needs` an earlier run or the accounts goes on with the contest that was last
    used from this folder.
    """
    if not (puzzles or entries or results) and (last := _last_used(needs)):
        return last
    # People name a home, or a kit, as readily as the folder inside it.
    if puzzles and _is_home(puzzles) and not _is_contest(puzzles):
        puzzles /= DEFAULT_FOLDER
    if entries and _is_home(entries) and (entries / ENTRIES).is_dir():
        entries = entries if _name(entries) == ENTRIES.name else entries / ENTRIES

    here = _working_contest()
    found = puzzles or _contest_meant(here, entries, entry)
    if found is None and needs == "puzzles":
        _refuse_to_pass_over(entries, entry)
    elif found is None and needs == "accounts" and not (results or _has_accounts(RESULTS)):
        _refuse_to_pass_over(entries, entry, only_homes=True)  # a package's accounts would be here

    if found and entries and _is_same(entries, found):
        remedy = f"give the folder of entries, such as {entries_beside(found)}"
        raise InputError(Fault(entries, None, "has the puzzles, and not the entries", remedy))
    entries = entries or (entries_beside(found) if found else ENTRIES)

    if results is None:
        owner = here if puzzles and _is_borrowed(puzzles, entries, here) else found
        results = _results_of(owner)
        # No run can make accounts again, so any that were made here for this contest stay in use.
        may_be_here = (puzzles or owner == here) and not (_is_own(here) and here == DEFAULT_FOLDER)
        are_here = may_be_here and _is_in_use(RESULTS) and not _is_in_use(results)
        has_moved_away = needs == "run" and RESULTS.exists() and not results.exists()
        results = RESULTS if are_here or has_moved_away else results
    return Home(found, entries, results)


def note_use(home: Home) -> None:
    """So that the next command typed in this folder finds results that are kept elsewhere."""
    with suppress(OSError):
        if home.puzzles and not (_is_own(_working_contest()) or _is_same(home.results, RESULTS)):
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


def _working_contest() -> Path | None:
    """Here any ./puzzles will do, even with no contest.yaml and no entries/ beside it."""
    here = Path.cwd()
    is_bare = os.path.isdir(DEFAULT_FOLDER) and _home_of_entries(here) is None
    return DEFAULT_FOLDER if is_bare else _contest_around(here)


def _contest_meant(here: Path | None, entries: Path | None, entry: Path | None) -> Path | None:
    """The working folder's, which is `here`, or the one that the entries are in."""
    if (place := entries or (entry and Path(os.path.abspath(entry)).parent)) is None:
        return here
    parts = Path(os.path.relpath(place)).parts
    if ENTRIES.name in parts:  # what lies deeper is an entrant's, and may pass for a contest
        place = Path(*parts[: parts.index(ENTRIES.name) + 1])
    there = _contest_around(Path(os.path.abspath(place)))
    if not (here and there and _is_own(here)):
        return there or here
    # A kit, or any contest within another, may be tried on the outer one's entries.
    is_within = _is_kit(_around(here)) or _lies_in(here, _around(there))
    if is_within or not (_is_own(there) and _lies_in(place, entries_beside(there))):
        return here
    if _lies_in(there, _around(here)):
        return there
    problem = printable(f"belongs with {there}, but the working folder has {here}")
    raise InputError(Fault(entries or entry or place, None, problem, "say which with --puzzles"))


def _contest_around(place: Path) -> Path | None:
    """The puzzles of the nearest contest that has this absolute path in it."""
    if home := _home_of_entries(place):
        return _short(home / DEFAULT_FOLDER)
    found = None
    for folder in (each for each in _upward(place) if each.name != ENTRIES.name):
        inner = folder / DEFAULT_FOLDER
        if _is_home(folder) and (found is None or found.is_relative_to(inner)):
            return _short(inner)
        if _is_contest(folder) and (found is None or found.parent == folder):
            found = folder  # which may be only one problem of the contest above it
    return found and _short(found)


def _home_of_entries(place: Path) -> Path | None:
    """The outermost that has the path in its entries/, since an entry may pass for a home."""
    homes = (each.parent for each in reversed(_upward(place)) if each.name == ENTRIES.name)
    return next((each for each in homes if os.path.isdir(each / DEFAULT_FOLDER)), None)


def _upward(place: Path) -> list[Path]:
    """Without such as /tmp, where a stranger could leave a contest.yaml that starts programs."""
    above = filter(os.path.isdir, place.parents)
    return [place, *(each for each in above if not each.stat().st_mode & stat.S_ISVTX)]


def _refuse_to_pass_over(
    entries: Path | None, entry: Path | None, *, only_homes: bool = False
) -> None:
    """The built-in contest does not stand in for one that is at hand."""
    folder = entries.parent if entries and entries.name == ENTRIES.name else Path()
    has_entries = (folder / ENTRIES).is_dir()

    def is_at_hand(path: Path) -> bool:
        if os.path.isfile(path):
            return not only_homes and is_zipped_package(path)
        if _is_contest(path):
            return not only_homes
        is_for_this = os.path.isdir(path / ENTRIES) or (entry is not None and _is_kit(path))
        return not has_entries and is_for_this and _is_home(path)

    others = (path for path in sorted(folder.glob("*")) if path not in (entries, entry))
    if other := next(filter(is_at_hand, others), None):
        problem = "is a contest, so the built-in one is not used here"
        raise InputError(Fault(other, None, problem, "name the one that you mean with --puzzles"))


def _is_borrowed(puzzles: Path, entries: Path, here: Path | None) -> bool:
    """Such as a package, or others' puzzles for our entries. The results then stay here."""
    return not _has_home(puzzles) or (_is_own(here) and not _lies_in(entries, _around(puzzles)))


def _results_of(puzzles: Path | None) -> Path:
    if puzzles is None:
        return RESULTS
    return (_around(puzzles) if _has_home(puzzles) or is_package(puzzles) else puzzles) / RESULTS


def _has_home(puzzles: Path) -> bool:
    """A folder of another name may lie beside other contests."""
    return _name(puzzles) == DEFAULT_FOLDER.name


def _is_in_use(results: Path) -> bool:
    return _has_accounts(results) or os.path.exists(results / _ALIASES)


def _has_accounts(results: Path) -> bool:
    return os.path.exists(results / SERVER_FOLDER)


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


def _name(path: Path) -> str:
    return os.path.basename(os.path.abspath(path))


def _around(puzzles: Path) -> Path:
    return Path(os.path.normpath(puzzles / ".."))


def _short(path: Path) -> Path:
    return Path(min(os.path.relpath(path), str(path), key=len))


def _is_same(one: Path, other: Path) -> bool:
    return os.path.realpath(one) == os.path.realpath(other)


def _lies_in(path: Path, folder: Path) -> bool:
    return Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder))
