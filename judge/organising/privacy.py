"""Keeping a folder that will be handed out apart from those that must not be."""

from collections.abc import Iterable
from pathlib import Path

from judge.contest.model import Contest
from judge.files.output import manifest_name, refuse_overlap
from judge.organising.submissions import usual_entries


def refuse_private(out: Path, contest: Contest, others: Iterable[Path] = ()) -> None:
    """The puzzles, the entries' source and any feedback are private, as are the `others`."""
    entries = usual_entries(contest)
    puzzles = (contest.folder, *(each.folder for each in contest.problems))
    refuse_overlap(out, [*puzzles, *others, *([entries] if entries.is_dir() else [])])
    refuse_overlap(out, (each.parent for each in out.rglob(manifest_name("feedback"))))
