"""An entrant whose files lie among other people's, as in a course site's download."""

import contextlib
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from judge.entries.errors import BuildError
from judge.entries.members import Member, roomy_bounds, write_members
from judge.entries.policy import EntryRules
from judge.entries.source import refuse_unless_regular, sifted
from judge.entries.tidy import refuse_clashes
from judge.files.tree import Digest


class Excerpt(NamedTuple):
    members: Callable[[], list[Member]]  # it may raise BuildError or OSError
    digest: Callable[[], Digest]  # of them as they were sent


@contextlib.contextmanager
def temporary_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="judge-") as name:
        yield Path(name)


def write_excerpt(excerpt: Excerpt, folder: Path, rules: EntryRules) -> None:
    """Raises BuildError or OSError. Of two files with one name, the later counts."""
    members = {each.path: each for each in sifted(excerpt.members(), rules.policy, rules.provided)}
    refuse_clashes(members)
    for member in members.values():
        refuse_unless_regular(member)
    if sum(e.size for e in members.values()) > (limit := roomy_bounds(rules.policy).archive_bytes):
        largest = max(members.values(), key=lambda each: each.size)
        problem = f"the submission is far over the limit: it holds over {limit >> 10} KB"
        raise BuildError(problem, f"the largest file is {largest.path}")
    write_members(list(members.values()), folder)
