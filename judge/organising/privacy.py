"""Keeping the private folders out of what is handed out, and out of the sandbox."""

from collections.abc import Iterable
from pathlib import Path

from judge.contest.home import ENTRIES, entries_beside
from judge.contest.model import Contest
from judge.entries.listing import FoundEntry
from judge.files.output import manifest_name, refuse_overlap


def usual_entries(contest: Contest) -> Path:
    return ENTRIES if contest.builtin else entries_beside(contest.folder)


def refuse_private(out: Path, contest: Contest, others: Iterable[Path] = ()) -> None:
    """The puzzles, the entries' source and any feedback are private, as are the `others`."""
    entries = usual_entries(contest)
    puzzles = (contest.folder, *(each.folder for each in contest.problems))
    refuse_overlap(out, [*puzzles, *others, *([entries] if entries.is_dir() else [])])
    refuse_overlap(out, (each.parent for each in out.rglob(manifest_name("feedback"))))


def secret_folders(contest: Contest, found: Iterable[FoundEntry] = ()) -> set[Path]:
    """What must stay out of a sandbox's sight even if it lies inside /usr or a toolchain."""
    puzzles = contest.folder.resolve()
    # The folder around the puzzles may hold backups, or their history. But /usr/local is no such.
    around = {puzzles.parent} if len(puzzles.parent.parts) > 3 and not contest.builtin else set()
    problems = (each.folder.resolve() for each in contest.problems)
    return {puzzles, *problems, *around, *(each.path.resolve().parent for each in found)}
