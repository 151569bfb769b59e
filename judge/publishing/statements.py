"""The statements of the problems that are packages, for the site and the server."""

from judge.contest.model import Contest
from judge.files.blob import Blob
from judge.report.board import Task
from judge.report.site.names import STATEMENTS_FOLDER
from judge.statements.tasks import drawn_tasks, plain_samples


def published_statements(
    contest: Contest, samples: Contest | None = None
) -> tuple[dict[str, Task], dict[str, Blob]]:
    """By problem, and the files that they name by their paths on the site.

    A package has its samples in any part. Another problem gets those in `samples`.
    """
    packages = {each.id: each.package for each in contest.in_play if each.package}
    drawn = dict(zip(packages, drawn_tasks(list(packages.values())), strict=True))
    others = (each for each in samples.problems if not each.package) if samples else ()
    drawn |= {each.id: plain_samples(each) for each in others}
    files = {
        f"{STATEMENTS_FOLDER}/{name}": blob
        for each in drawn.values()
        for name, blob in each.files.items()
    }
    return {id_: each.task for id_, each in drawn.items()}, files
