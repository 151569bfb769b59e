"""Where a contest is, and which of its files are what."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from judge.errors import Fault, HostError
from judge.games.base import MAX_PUZZLES
from judge.results import Part

DEFAULT_FOLDER = Path("puzzles")
SETTINGS_FILE = "contest.yaml"
SAMPLE_FOLDER = "sample"
PART_FOLDERS: dict[Part, str] = {
    "secret": "",
    "sample": SAMPLE_FOLDER,
    "provisional": "provisional",
}

PACKAGED_FOLDER = Path(__file__).resolve().parent / "builtin"
CHECKOUT_FOLDER = Path(__file__).resolve().parents[2] / "puzzles"


def builtin_folder() -> Path:
    for folder in (PACKAGED_FOLDER, CHECKOUT_FOLDER):
        if (folder / SETTINGS_FILE).is_file():
            return folder
    raise HostError("the built-in contest is missing", "install judge again, or pass --puzzles")


@dataclass
class Listing:
    """What the names in one folder say. No file has been opened."""

    settings: Path | None = None
    puzzles: list[Path] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)
    unread: list[Fault] = field(default_factory=list)


def open_folder(folder: Path) -> tuple[Path, Listing]:
    """People name a kit, or a contest's home, as readily as the folder inside it."""
    listing, inner = list_folder(folder), folder / DEFAULT_FOLDER
    if not (listing.settings or listing.puzzles) and (inner / SETTINGS_FILE).is_file():
        return inner, list_folder(inner)
    return folder, listing


def list_folder(folder: Path) -> Listing:
    listing = Listing()
    try:
        paths = sorted(folder.iterdir(), key=lambda path: natural_order(path.name))
    except OSError as error:
        problem = f"cannot be listed ({error.strerror})"
        return Listing(faults=[Fault(folder, None, problem, "check the path and its rights")])

    by_id: dict[str, Path] = {}
    for path in paths:
        name = path.name.lower()
        if name.startswith((".", "#", "~")):
            continue
        if name.endswith((".yaml.txt", ".yml.txt")) and not path.with_suffix("").exists():
            listing.unread.append(Fault(path, None, "is not read", "remove its '.txt'"))
        if not name.endswith((".yaml", ".yml")):
            continue
        # Case is folded because a contest must survive being copied to macOS.
        if (other := by_id.setdefault(path.stem.lower(), path)) is not path:
            problem = f"has the same id as {other.name}"
            listing.faults.append(Fault(path, None, problem, "rename or remove one of them"))
        elif path.stem.lower() == Path(SETTINGS_FILE).stem:
            listing.settings = path
        else:
            listing.puzzles.append(path)
    if len(listing.puzzles) > MAX_PUZZLES:
        problem = f"has over {MAX_PUZZLES} puzzle files"
        return Listing(listing.settings, faults=[Fault(folder, None, problem, "remove some")])
    return listing


def natural_order(name: str) -> tuple[str, str]:
    """2.yaml comes before 10.yaml."""
    return re.sub(r"\d+", lambda number: number[0].zfill(12), name), name
