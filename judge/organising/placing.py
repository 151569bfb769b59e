"""An entrant's folder, put together from submissions for single problems."""

import contextlib
from collections.abc import Iterable
from pathlib import Path

from judge.contest.model import Contest, Problem
from judge.entries.entrant import entrant_folder, named_after
from judge.entries.errors import BuildError
from judge.entries.sent import read_sent, under_name
from judge.files.tree import File, Tree


def put_together(
    name: str, base: Path | None, entries: Iterable[tuple[Problem, Tree]], contest: Contest
) -> Tree:
    """`base` is an entrant's folder or archive. `entries`, as they were sent, go over its own."""
    replacing = {problem.id: (problem, sent) for problem, sent in entries}
    files = (
        _others_in(base, [problem for problem, _ in replacing.values()], contest) if base else {}
    )
    for problem, sent in replacing.values():
        files |= under_name(sent, problem.id, problem.rules).files
    return Tree({f"{name}/{path}": file for path, file in files.items()})


def _others_in(base: Path, problems: list[Problem], contest: Contest) -> dict[str, File]:
    """An archive that cannot be unpacked has no entry to lose, and stays among those kept."""
    with contextlib.suppress(BuildError), entrant_folder(base, contest.rules) as folder:
        old = {path.name for each in problems for path in named_after(each.id, folder, each.rules)}
        whole = read_sent(folder, contest.rules.policy, may_be_empty=True)
        inside = ((path.partition("/")[2], file) for path, file in whole.files.items())
        return {path: file for path, file in inside if path.partition("/")[0] not in old}
    return {}
