"""The entrants in what `judge run` is given: a folder of entries, or a course site's download.

A download is read alike whether it is the zip itself or was unpacked. The names at its top tell
the site, and whose work each is.
"""

import os
import re
import stat
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple, TypeAlias

import yaml

from judge.courses.gradebooks import rows_of_sheet
from judge.entries.errors import BuildError
from judge.entries.excerpt import Excerpt
from judge.entries.folder import checked_path
from judge.entries.listing import FoundEntry, SkippedFile, find_entries, shown_name
from judge.entries.members import Member, SearchBounds, files_among, roomy_bounds, zip_member
from judge.entries.policy import EntryRules
from judge.entries.sent import sent_digest
from judge.entries.source import files_on_disk
from judge.entries.tidy import is_clutter, without_copy_number
from judge.errors import Fault, InputError
from judge.files.text import one_line
from judge.files.tree import Digest, digest_of
from judge.files.zipped import ArchiveError, TooLargeError, open_zip, path_parts
from judge.results import Site, Student

_MOST_ITEMS = 1_000_000
_MOST_WRAPPERS = 3
_METADATA_BYTES = 256 << 20
_METADATA = "submission_metadata.yml"
_TITLES: dict[Site, str] = {
    "moodle": "Moodle",
    "canvas": "Canvas",
    "gradescope": "Gradescope",
    "classroom": "Classroom",
}

# The number is a participant's or a group's. Those who are in no group have none.
_MOODLE = re.compile(
    r"(?P<name>.*?)(_(?P<id>\d+))?_assignsubmission_(?P<plugin>[a-z]+)(_(?P<file>.*))?", re.DOTALL
)
# A name may be in any script, or all digits. Only an anonymous submission has none.
_CANVAS = re.compile(
    r"((?=(LATE_)?anon_[A-Za-z0-9]{5}_)|(?P<name>.*?)_)(?P<late>(LATE|late)_)?"
    r"(?P<id>anon_[A-Za-z0-9]{5}|[0-9]+)_((?P<number>[0-9]+)_(?P<file>.+)|(text|link)(-\d+)?\.html)",
    re.DOTALL,
)
_NUMBERED_GROUP = re.compile(r"(.+?)_([0-9]{1,2})_(LATE_)?[0-9]{3,}_[0-9]{3,}_.+", re.DOTALL)
# What GitHub Classroom and Classroom 50 call a download. The second adds the time to a folder.
_CLASSROOM = re.compile(
    r"(?P<slug>.+)(-submissions( ?\(\d+\))?|_submissions_(?P<time>[\d_]+T[\d_]+))"
)
_SCORES = "scores.csv"  # Classroom 50 puts it beside the clones,
_RESULTS = ("result.json", "results.json")  # and these into each


class _Item(NamedTuple):
    """A file or folder at the top of a download."""

    top: str
    student: Student
    inner: str | None  # what it is called among their files: "" for all, None if it is no file
    order: int = 0  # a later one replaces an earlier of that name
    left_out: tuple[str, ...] = ()  # the paths of what the site has put among their files


class Entrants(NamedTuple):
    found: list[FoundEntry]
    skipped: list[SkippedFile]
    hint: str | None = None


class _Unpacked:
    def __init__(self, path: Path) -> None:
        self.path, self.name = path, path.resolve().name
        try:
            self.tops = sorted(name for name in os.listdir(path) if not is_clutter(name))
        except OSError as error:
            problem = f"cannot be listed ({error.strerror})"
            raise InputError(Fault(path, None, problem, "give the folder of entries")) from None

    def inside(self, top: str) -> "_Unpacked | None":
        return _Unpacked(self.path / top) if self.is_folder(top) else None

    def holds(self, top: str, name: str) -> bool:
        return os.path.lexists(self.path / top / name)

    def members(self, top: str, bounds: SearchBounds) -> list[Member]:
        files = files_on_disk(self.path / top, bounds)
        return [replace(m, path=f"{top}/{m.path}" if self.is_folder(top) else top) for m in files]

    def digest(self, top: str) -> Digest:
        return sent_digest(self.path / top)

    def is_folder(self, top: str) -> bool:
        return stat.S_ISDIR((self.path / top).lstat().st_mode)


class _Zipped:
    """A member is read only when its author is judged, so a damaged one costs nobody else."""

    def __init__(self, path: Path, name: str, members: Iterable[tuple[Member, int]]) -> None:
        self.path, self.name = path, name
        self._by_top: dict[str, list[tuple[Member, int]]] = defaultdict(list)
        for member, checksum in members:
            if (parts := path_parts(member.path)) and not is_clutter(parts[0]):
                self._by_top[parts[0]].append((replace(member, path="/".join(parts)), checksum))
        self.tops = sorted(self._by_top)

    def inside(self, top: str) -> "_Zipped | None":
        inner = [(replace(m, path=m.path[len(top) :]), sum_) for m, sum_ in self._by_top[top]]
        return _Zipped(self.path, top, inner) if self.is_folder(top) else None

    def holds(self, top: str, name: str) -> bool:
        return any(member.path.split("/")[1:2] == [name] for member, _ in self._by_top[top])

    def is_folder(self, top: str) -> bool:
        return any(member.path != top for member, _ in self._by_top[top])

    def members(self, top: str, bounds: SearchBounds) -> list[Member]:
        return list(files_among((member for member, _ in self._by_top[top]), bounds))

    def digest(self, top: str) -> Digest:
        files = ((m.path[len(top) :], m.size, checksum) for m, checksum in self._by_top[top])
        return digest_of(sorted(files))


# The paths of `members` begin with the top. Stored runs hold a `digest`, so it may never change.
_Download: TypeAlias = _Unpacked | _Zipped


def find_entrants(path: Path, rules: EntryRules) -> Entrants:
    """A zip is recognised by itself. A folder is taken for a download only by `entries.from`, or
    if it can only be Classroom 50's."""
    stated = rules.policy.site
    if path.is_file():
        download, site = _opened(_open_zip(path)) if _is_zip(path.name) else (None, None)
        if download is None or (site := site or stated) is None:
            remedy = (
                "give the folder of entries or a course site's zip, or try this one alone with "
                "`judge validate`"
            )
            raise InputError(Fault(path, None, "is a file", remedy))
        return _students(download, site, rules)
    outer = _Unpacked(path)
    if not (stated or rules.policy.name_pattern) and _is_of_classroom_50(outer):
        stated = "classroom"
    holds_a_zip = len(outer.tops) == 1 and _is_zip(outer.tops[0])
    if stated and holds_a_zip and not _site_by_names(outer.tops):
        return find_entrants(path / outer.tops[0], rules)
    download, site = _opened(outer)
    if stated and site in (None, stated):
        entrants = _students(download if site else outer, stated, rules)
        if any(each.student for each in entrants.found):
            return entrants
    found, skipped = find_entries(path, rules)
    if site is None or (rules.policy.name_pattern and not stated):
        return Entrants(found, skipped)
    hint = (
        f"{path} looks like a download from {_TITLES[site]}; for one entrant a student, set "
        f"'entries: {{from: {site}}}' in contest.yaml, or give the zip itself"
    )
    return Entrants(found, skipped, hint)


def _is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")


def _open_zip(path: Path) -> _Zipped:
    """It may be of any size, since each student's files are held to their own limits."""
    try:
        members = open_zip(path, max_items=_MOST_ITEMS, max_mb=None)
    except TooLargeError as error:
        raise InputError(Fault(path, None, error.problem, "unpack it first")) from None
    except ArchiveError:
        problem = "is damaged, or is no zip"
        raise InputError(Fault(path, None, problem, "download it again")) from None
    return _Zipped(path, path.stem, ((zip_member(each), each.checksum) for each in members))


def _opened(download: _Download) -> tuple[_Download, Site | None]:
    """Inside the folders that wrap a download."""
    for _ in range(_MOST_WRAPPERS):
        if site := _site_by_names(download.tops) or _site_of_repositories(download):
            return download, site
        try:
            inner = download.inside(download.tops[0]) if len(download.tops) == 1 else None
        except InputError:  # it may be one entry, that cannot be read
            inner = None
        if inner is None:
            break
        download = inner
    return download, None


def _site_by_names(tops: Sequence[str]) -> Site | None:
    if _METADATA in tops:
        return "gradescope"
    if any(map(_MOODLE.fullmatch, tops)):
        return "moodle"
    # The time in the name of Classroom 50's folder would pass for Canvas's numbers.
    fitting = [top for top in tops if _CANVAS.fullmatch(top) and not _CLASSROOM.fullmatch(top)]
    return "canvas" if 2 * len(fitting) > len(tops) else None


def _site_of_repositories(download: _Download) -> Site | None:
    """A folder of plain clones, or of a zip for each login, is already a folder of entries."""
    if _stated_prefix(download) or _is_of_classroom_50(download):
        return "classroom"
    if isinstance(download, _Unpacked):
        return None
    are_clones = 2 * len(_clones(download)) > len(download.tops) > 1
    return "classroom" if are_clones or _has_a_zip_for_each_login(download) else None


def _is_of_classroom_50(download: _Download) -> bool:
    if (match := _CLASSROOM.fullmatch(download.name)) and match["time"]:
        return bool(_stated_prefix(download))
    marked = (download.holds(top, ".classroom50.yaml") for top in download.tops)
    return _SCORES in download.tops and any(marked)


def _has_a_zip_for_each_login(download: _Download) -> bool:
    """As Classroom 50's web app packs them."""
    return "submissions" in download.name and {*map(_is_zip, download.tops)} == {True}


def _clones(download: _Download) -> list[str]:
    return [top for top in download.tops if download.holds(top, ".git")]


def _stated_prefix(download: _Download) -> str:
    """What the download's own name says that each repository's begins with, if any does."""
    prefix = f"{match['slug']}-" if (match := _CLASSROOM.fullmatch(download.name)) else ""
    return prefix if any(top.startswith(prefix) for top in download.tops) else ""


def _students(download: _Download, site: Site, rules: EntryRules) -> Entrants:
    by_id: dict[tuple[str, str], list[_Item]] = defaultdict(list)
    by_site = {
        "moodle": _moodle(download.tops),
        "canvas": _canvas(download.tops),
        "gradescope": _gradescope(download, rules),
        "classroom": _classroom(download, rules),
    }
    for item in by_site[site]:
        by_id[item.student.id, item.student.name].append(item)  # some share a dummy id
    taken = {_METADATA, *(item.top for items in by_id.values() for item in items)}
    taken |= {_SCORES} if site == "classroom" else set()
    if isinstance(download, _Unpacked):  # the teacher may have added a model answer
        found, skipped = find_entries(download.path, rules, but=taken)
    else:
        others = (shown_name(top) for top in download.tops if top not in taken)
        reason = f"{_TITLES[site]} names no submission so"
        found, skipped = [], [SkippedFile(top, reason) for top in others]
    counts = Counter(_called(items[0].student) for items in by_id.values())
    counts.update(each.name for each in found)
    for (id_, _), items in by_id.items():
        items.sort(key=lambda item: item.order)
        student = items[-1].student
        sent = items[-1:] if site == "gradescope" else [i for i in items if i.inner is not None]
        # Names are published, and Gradescope's id is a student number or an address.
        number = int(digest_of(id_), 16) % 10**5 if site == "gradescope" else id_
        name = called if counts[called := _called(student)] == 1 else f"{called} ({number})"
        excerpt = Excerpt(
            partial(_members, download, sent, rules), partial(_digest, download, sent)
        )
        found.append(FoundEntry(name, download.path, student=student, excerpt=excerpt))
    return Entrants(sorted(found, key=lambda each: each.name), skipped)


def _called(student: Student) -> str:
    """A repository goes by its login, whether or not the download has its owner's name."""
    return student.id if student.site == "classroom" else student.name


def _members(download: _Download, items: Sequence[_Item], rules: EntryRules) -> list[Member]:
    members = []
    for item in items:
        for member in download.members(item.top, roomy_bounds(rules.policy)):
            path = f"{item.inner}{member.path[len(item.top) :]}".lstrip("/") or item.top
            if path in item.left_out:
                continue
            if not any(map(is_clutter, path.split("/"))):  # which ".." is too
                members.append(replace(member, path=checked_path(path)))
    return members


def _digest(download: _Download, items: Sequence[_Item]) -> Digest:
    return digest_of([(shown_name(i.inner or ""), download.digest(i.top)) for i in items])


def _moodle(tops: Sequence[str]) -> Iterator[_Item]:
    for top in tops:
        if match := _MOODLE.fullmatch(top):
            student = _student("moodle", match["id"] or "", match["name"])
            yield _Item(top, student, (match["file"] or "") if match["plugin"] == "file" else None)


def _canvas(tops: Sequence[str]) -> Iterator[_Item]:
    # Groups called Team_1 and Team_2 would pass for namesakes with the ids 1 and 2.
    numbered = {top: match for top in tops if (match := _NUMBERED_GROUP.fullmatch(top))}
    stems = Counter(stem for stem, _ in {match.group(1, 2) for match in numbered.values()})
    starts = {top: match.start(2) for top, match in numbered.items() if stems[match[1]] > 1}
    matches = [match for top in tops if (match := _CANVAS.fullmatch(top, starts.get(top, 0)))]
    sent = {(match["id"], match["file"]) for match in matches}
    for match in matches:
        called = match.string[: max(0, match.end("name"))]
        student = _student("canvas", match["id"], called, late=bool(match["late"]))
        if (name := match["file"]) and (match["id"], first := without_copy_number(name)[0]) in sent:
            name = first  # it was sent again, and the later one counts
        yield _Item(match.string, student, name, int(match["number"] or 0))


def _classroom(download: _Download, rules: EntryRules) -> Iterator[_Item]:
    """Each repository is a folder or a zip, named after the assignment and then the login."""
    stems = {top: top for top in download.tops if download.is_folder(top)}
    stems |= {top: top[: -len(".zip")] for top in download.tops if _is_zip(top)}
    names = _names_by_login(download, rules)
    prefix = _stated_prefix(download) or _prefix_before(names, stems.values())
    if not (prefix or _has_a_zip_for_each_login(download)):
        prefix = _shared_prefix(_clones(download) or stems.values())
    for top, stem in stems.items():
        if stem.startswith(prefix) and (login := stem.removeprefix(prefix)):
            student = _student("classroom", login, names.get(login.lower()))
            yield _Item(top, student, "", left_out=_RESULTS if names else ())


def _names_by_login(download: _Download, rules: EntryRules) -> dict[str, str]:
    """From Classroom 50's list of the class, by which a course site's sheet can be filled in."""
    if _SCORES not in download.tops or download.is_folder(_SCORES):
        return {}
    path = download.path / _SCORES
    try:
        [member] = download.members(_SCORES, roomy_bounds(rules.policy))
        table = rows_of_sheet(member.read(_METADATA_BYTES), path)
    except (BuildError, OSError):
        raise InputError(Fault(path, None, "is damaged", "download it again")) from None
    rows = (dict(zip(table[0].cells, row.cells, strict=False)) for row in table[1:])
    return {
        row["username"].lower(): f"{row.get('first_name', '')} {row.get('last_name', '')}"
        for row in rows
        if row.get("username")
    }


def _prefix_before(logins: Collection[str], stems: Iterable[str]) -> str:
    """The one that is most often followed by one of these logins."""
    cuts = ((stem, dash.end()) for stem in stems for dash in re.finditer("-", stem))
    prefixes = Counter(stem[:end] for stem, end in cuts if stem[end:].lower() in logins)
    return max(prefixes, key=prefixes.__getitem__, default="")


def _shared_prefix(stems: Iterable[str]) -> str:
    """Of whole words. Classroom 50's teams keep the word before their number."""
    words = (re.sub(r"(?<=-group)-(?=\d+$)", "_", stem).split("-")[:-1] for stem in stems)
    columns = zip(*words, strict=False)
    shared = takewhile(lambda column: len(column) > 1 and len(set(column)) == 1, columns)
    return "".join(f"{column[0]}-" for column in shared)


def _gradescope(download: _Download, rules: EntryRules) -> Iterator[_Item]:
    """Each member of a group is an entrant, with the group's files."""
    try:
        bounds = roomy_bounds(rules.policy)
        files = download.members(_METADATA, bounds) if _METADATA in download.tops else []
        metadata = files[0].read(_METADATA_BYTES) if files else b""
        records = yaml.load(metadata, getattr(yaml, "CBaseLoader", yaml.BaseLoader)) or {}
        for top in filter(re.compile(r"submission_\d+").fullmatch, download.tops):
            record = records.get(top) or {}
            received = _moment(record.get(":created_at", ""))
            for each in record.get(":submitters") or [{}]:
                name = each.get(":name") or top
                ids = (each.get(key, "") for key in (":sid", ":email"))
                id_ = next((one for one in ids if one not in ("", "~", "null")), f"{top} {name}")
                student = _student("gradescope", id_, name, received=received)
                yield _Item(top, student, "", int(received.timestamp()) if received else 0)
    except (BuildError, OSError, yaml.YAMLError, AttributeError, TypeError, RecursionError):
        problem = f"its {_METADATA} is damaged"
        raise InputError(Fault(download.path, None, problem, "export it again")) from None


def _moment(text: str) -> datetime | None:
    """As Ruby writes one: 2027-06-13 21:05:00.123456000 -04:00."""
    try:
        time = datetime.fromisoformat(re.sub(r"\.\d+| (?=[Z+-])", "", text))
    except ValueError:
        return None
    return time if time.tzinfo else time.replace(tzinfo=UTC)


def _student(
    site: Site, id_: str, name: str | None, *, late: bool = False, received: datetime | None = None
) -> Student:
    id_ = one_line(id_)[:100]
    name = one_line(unicodedata.normalize("NFC", name or ""))[:100]
    return Student(site=site, id=id_, name=name or id_, late=late, received=received)
