"""How each course site names what its students sent."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from itertools import takewhile
from typing import NamedTuple

import yaml

from judge.entries.tidy import without_copy_number
from judge.errors import InvalidValueError
from judge.files.text import one_line
from judge.results import Site, Student

METADATA = "submission_metadata.yml"
TITLES: dict[Site, str] = {
    "moodle": "Moodle",
    "canvas": "Canvas",
    "gradescope": "Gradescope",
    "classroom": "GitHub Classroom",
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
_CLASSROOM = "-submissions"


class Part(NamedTuple):
    """A file or folder at the top of a download."""

    top: str
    student: Student
    inner: str | None  # what it is called among their files: "" for all, None if it is no file
    order: int = 0  # a later one replaces an earlier of that name


def recognised(tops: Sequence[str], folder_name: str) -> Site | None:
    if METADATA in tops:
        return "gradescope"
    if any(map(_MOODLE.fullmatch, tops)):
        return "moodle"
    if 2 * sum(bool(_CANVAS.fullmatch(top)) for top in tops) > len(tops):
        return "canvas"
    slug = folder_name.removesuffix(_CLASSROOM)
    is_classroom = slug != folder_name and any(top.startswith(f"{slug}-") for top in tops)
    return "classroom" if is_classroom else None


def parts_of(
    site: Site, tops: Sequence[str], folder_name: str, metadata: Callable[[], bytes]
) -> Iterator[Part]:
    """Of the `tops` that are the site's. Raises InvalidValueError if the metadata is damaged."""
    match site:
        case "moodle":
            return _moodle(tops)
        case "canvas":
            return _canvas(tops)
        case "gradescope":
            return _gradescope(tops, metadata() if METADATA in tops else b"")
        case "classroom":
            return _classroom(tops, folder_name)


def _moodle(tops: Sequence[str]) -> Iterator[Part]:
    for top in tops:
        if match := _MOODLE.fullmatch(top):
            student = _student("moodle", match["id"] or "", match["name"])
            yield Part(top, student, (match["file"] or "") if match["plugin"] == "file" else None)


def _canvas(tops: Sequence[str]) -> Iterator[Part]:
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
        yield Part(match.string, student, name, int(match["number"] or 0))


def _classroom(tops: Sequence[str], folder_name: str) -> Iterator[Part]:
    prefix = f"{folder_name.removesuffix(_CLASSROOM)}-"
    if not any(top.startswith(prefix) for top in tops):
        columns = zip(*(top.split("-")[:-1] for top in tops), strict=False)
        shared = takewhile(lambda words: len(words) > 1 and len(set(words)) == 1, columns)
        prefix = "".join(f"{words[0]}-" for words in shared)
    for top in tops:
        if top.startswith(prefix) and (login := top.removeprefix(prefix)):
            yield Part(top, _student("classroom", login, login), "")


def _gradescope(tops: Sequence[str], metadata: bytes) -> Iterator[Part]:
    """Each member of a group is an entrant, with the group's files."""
    try:
        records = yaml.load(metadata, getattr(yaml, "CBaseLoader", yaml.BaseLoader)) or {}
        for top in filter(re.compile(r"submission_\d+").fullmatch, tops):
            record = records.get(top) or {}
            received = _moment(record.get(":created_at", ""))
            for each in record.get(":submitters") or [{}]:
                name = each.get(":name") or top
                ids = (each.get(key, "") for key in (":sid", ":email"))
                id_ = next((one for one in ids if one not in ("", "~", "null")), f"{top} {name}")
                student = _student("gradescope", id_, name, received=received)
                yield Part(top, student, "", int(received.timestamp()) if received else 0)
    except (yaml.YAMLError, AttributeError, TypeError, RecursionError):
        raise InvalidValueError(f"its {METADATA} is damaged", "export it again") from None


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
