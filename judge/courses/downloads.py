"""The entrants in what `judge run` is given: a folder of entries, or a course site's download."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from judge.courses.containers import Container, Unpacked, open_download
from judge.courses.sites import METADATA, TITLES, Part, parts_of, recognised
from judge.entries.errors import BuildError
from judge.entries.excerpt import Excerpt
from judge.entries.folder import checked_path
from judge.entries.listing import FoundEntry, SkippedFile, find_entries, shown_name
from judge.entries.members import Member, roomy_bounds
from judge.entries.policy import EntryRules
from judge.entries.tidy import is_clutter
from judge.errors import Fault, InputError, InvalidValueError
from judge.files.tree import Digest, digest_of
from judge.results import Site

_MOST_WRAPPERS = 3
_METADATA_BYTES = 256 << 20


class Entrants(NamedTuple):
    found: list[FoundEntry]
    skipped: list[SkippedFile]
    hint: str | None = None


def find_entrants(path: Path, rules: EntryRules) -> Entrants:
    """A zip is recognised by itself. A folder is taken for a download only by `entries.from`."""
    stated = rules.policy.site
    if path.is_file():
        container, site = _opened(open_download(path)) if _is_zip(path.name) else (None, None)
        if container is None or (site := site or stated) is None:
            remedy = (
                "give the folder of entries or a course site's zip, or try this one alone with "
                "`judge validate`"
            )
            raise InputError(Fault(path, None, "is a file", remedy))
        return _students(container, site, rules)
    outer = Unpacked(path)
    if (
        stated
        and len(outer.tops) == 1
        and _is_zip(outer.tops[0])
        and not recognised(outer.tops, "")
    ):
        return find_entrants(path / outer.tops[0], rules)
    container, site = _opened(outer)
    if stated and site in (None, stated):
        entrants = _students(container if site else outer, stated, rules)
        if any(each.student for each in entrants.found):
            return entrants
    found, skipped = find_entries(path, rules)
    if site is None or (rules.policy.name_pattern and not stated):
        return Entrants(found, skipped)
    hint = (
        f"{path} looks like a download from {TITLES[site]}; for one entrant a student, set "
        f"'entries: {{from: {site}}}' in contest.yaml, or give the zip itself"
    )
    return Entrants(found, skipped, hint)


def _is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")


def _opened(container: Container) -> tuple[Container, Site | None]:
    """Inside the folders that wrap a download."""
    for _ in range(_MOST_WRAPPERS):
        if site := recognised(container.tops, container.name):
            return container, site
        try:
            inner = container.inside(container.tops[0]) if len(container.tops) == 1 else None
        except InputError:  # it may be one entry, that cannot be read
            inner = None
        if inner is None:
            break
        container = inner
    return container, None


def _students(container: Container, site: Site, rules: EntryRules) -> Entrants:
    def metadata() -> bytes:
        try:
            return container.members(METADATA, roomy_bounds(rules.policy))[0].read(_METADATA_BYTES)
        except (BuildError, OSError, IndexError):
            raise InvalidValueError(f"its {METADATA} cannot be read", "export it again") from None

    by_id: dict[tuple[str, str], list[Part]] = defaultdict(list)
    try:
        for part in parts_of(site, container.tops, container.name, metadata):
            by_id[part.student.id, part.student.name].append(part)  # some share a dummy id
    except InvalidValueError as error:
        raise InputError(Fault(container.path, None, error.problem, error.remedy)) from None
    taken = {METADATA, *(part.top for parts in by_id.values() for part in parts)}
    found, skipped = _others(container, taken, site, rules)
    counts = Counter(parts[0].student.name for parts in by_id.values())
    counts.update(each.name for each in found)
    for (id_, _), parts in by_id.items():
        parts.sort(key=lambda part: part.order)
        student = parts[-1].student
        sent = parts[-1:] if site == "gradescope" else [p for p in parts if p.inner is not None]
        # Names are published, and Gradescope's id is a student number or an address.
        number = int(digest_of(id_), 16) % 10**5 if site == "gradescope" else id_
        name = student.name if counts[student.name] == 1 else f"{student.name} ({number})"
        excerpt = Excerpt(
            partial(_members, container, sent, rules), partial(_digest, container, sent)
        )
        found.append(FoundEntry(name, container.path, student=student, excerpt=excerpt))
    return Entrants(sorted(found, key=lambda each: each.name), skipped)


def _others(
    container: Container, taken: set[str], site: Site, rules: EntryRules
) -> tuple[list[FoundEntry], list[SkippedFile]]:
    """In a folder, such as a model answer that the teacher added."""
    if isinstance(container, Unpacked):
        return find_entries(container.path, rules, but=taken)
    reason = f"{TITLES[site]} names no submission so"
    return [], [SkippedFile(shown_name(top), reason) for top in container.tops if top not in taken]


def _members(container: Container, parts: Sequence[Part], rules: EntryRules) -> list[Member]:
    members = []
    for part in parts:
        for member in container.members(part.top, roomy_bounds(rules.policy)):
            path = f"{part.inner}{member.path[len(part.top) :]}".lstrip("/") or part.top
            if not any(map(is_clutter, path.split("/"))):  # which ".." is too
                members.append(replace(member, path=checked_path(path)))
    return members


def _digest(container: Container, parts: Sequence[Part]) -> Digest:
    return digest_of([(shown_name(p.inner or ""), container.digest(p.top)) for p in parts])
