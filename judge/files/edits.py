"""Carrying what a person wrote into one of our texts over into its next version."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from pathlib import Path
from typing import NamedTuple

from judge.files.text import decode_text


class Edit(NamedTuple):
    """A file of ours that someone has changed, and what we know of it as we wrote it."""

    path: Path
    content: bytes
    digest: str | None
    parts: Sequence[str] | None  # as `part_digests` gave them


class Editable(NamedTuple):
    """A file that people may write in."""

    content: bytes  # with what they wrote
    own: bytes  # without it
    parts: Sequence[str]  # of our lines or cells, by which the next version tells theirs
    is_clean: bool = True  # all that they wrote has an evident place in it


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def part_digests(parts: Iterable[str]) -> list[str]:
    return [digest(part.rstrip().encode())[:12] for part in parts]


def with_edits(text: str, edit: Edit | None) -> Editable:
    """A three-way merge by lines. Where both have changed a line, both versions are kept."""
    own, ours = text.encode(), text.splitlines()
    parts = part_digests(ours)
    if edit is None or edit.parts is None:
        return Editable(own, own, parts, is_clean=edit is None)
    if edit.digest == digest(own):
        return Editable(edit.content, own, parts)
    theirs = decode_text(edit.content, name=edit.path).splitlines()
    our_kept, our_added = _changes(edit.parts, ours)
    their_kept, their_added = _changes(edit.parts, theirs)
    lines = []
    for n in range(len(edit.parts) + 1):
        lines += our_added[n] + (their_added[n] if their_added[n] != our_added[n] else [])
        lines += [our_kept[n]] if n in our_kept and n in their_kept else []
    is_clean = all(n in our_kept or n in their_kept for n in range(len(edit.parts)))
    return Editable("".join(f"{line}\n" for line in lines).encode(), own, parts, is_clean)


def _changes(
    base: Sequence[str], lines: list[str]
) -> tuple[dict[int, str], defaultdict[int, list[str]]]:
    """The lines of the base that are kept, and those added before each, by its position."""
    kept: dict[int, str] = {}
    added: defaultdict[int, list[str]] = defaultdict(list)
    matcher = SequenceMatcher(None, base, part_digests(lines), autojunk=False)
    for kind, start, end, first, last in matcher.get_opcodes():
        if kind == "equal":
            kept |= zip(range(start, end), lines[first:last], strict=True)
        else:
            added[start] += lines[first:last]
    return kept, added
