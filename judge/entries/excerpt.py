"""An entrant whose files lie among other people's, as in a course site's download."""

import contextlib
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from judge.entries.errors import BuildError
from judge.entries.members import Member, roomy_bounds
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
    members = {member.path: member for member in sifted(excerpt.members(), rules)}
    refuse_clashes(members)
    room = limit = roomy_bounds(rules.policy).archive_bytes
    for path, member in members.items():
        refuse_unless_regular(member)
        content = member.read(room + 1) if member.size <= room else None
        if content is None or (room := room - len(content)) < 0:
            largest = max(members.values(), key=lambda each: each.size)
            problem = f"the submission is far over the limit: it holds over {limit >> 10} KB"
            raise BuildError(problem, f"the largest file is {largest.path}")
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content)
        (folder / path).chmod(0o644 | member.mode & 0o100)
