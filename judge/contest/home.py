"""Where a contest's puzzles, entries and results are."""

from pathlib import Path

from judge.errors import Fault, InputError
from judge.files.output import manifest_name

FINGERPRINT_FILE = "fingerprint.txt"


def refuse_kit(puzzles: Path) -> None:
    """For a contest that has no secret puzzles. A server's kit has no manifest."""
    if any((puzzles / ".." / name).exists() for name in (FINGERPRINT_FILE, manifest_name("kit"))):
        problem = "is a kit for entrants, and not the contest itself"
        remedy = (
            "try an entry with `judge validate`, and send it with `judge submit --server URL` or "
            "as the organiser asks; the organiser's commands need the organiser's folder"
        )
        raise InputError(Fault(puzzles, None, problem, remedy))
