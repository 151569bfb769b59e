"""The keys that every puzzle file has, and writing one with bytes that will never change."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec

from judge.errors import Fault, InputError, did_you_mean
from judge.files.blob import Blob
from judge.files.printable import printable
from judge.files.yaml import Document, Format, load_versioned
from judge.games.base import GameSettings, GroupName, Points, Puzzle
from judge.results import Score, whole_if_possible
from judge.scoring.formats import format_named

# JSON leaves these as they are, but YAML refuses them or takes them for the end of a line.
_RAW_IN_JSON = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


class PuzzleFile(msgspec.Struct, frozen=True, kw_only=True):
    format: Format = 1
    title: Annotated[str, msgspec.Meta(max_length=200)] | None = None
    points: Points | None = None
    group: GroupName | None = None


_F = TypeVar("_F", bound=PuzzleFile)


def read_puzzle_file(path: Path, schema: type[_F], settings: GameSettings) -> Document[_F]:
    """Its faults include `points` or a `group` that the contest's scoring has no use for."""
    document = load_versioned(path, schema)
    faults = [
        document.fault(key, problem=problem, remedy=remedy)
        for key, problem, remedy in (_misuses(document.value, settings) if document.value else ())
    ]
    return replace(document, faults=(*document.faults, *faults))


def _misuses(fields: PuzzleFile, settings: GameSettings) -> Iterator[tuple[str, str, str]]:
    format_ = format_named(settings.scoring)
    scoring = f"has no effect with 'scoring: {settings.scoring}'"
    if fields.points is not None and not format_.has_points:
        yield "points", f"points {scoring}", "remove it, or set 'scoring: points' in contest.yaml"
    if fields.group is None:
        return
    if not format_.has_groups:
        yield "group", f"group {scoring}", "remove it, or set 'scoring: points' in contest.yaml"
    elif fields.points is not None:
        yield "points", "a puzzle in a group earns the group's points", "remove points or group"
    elif fields.group not in settings.groups:
        remedy = did_you_mean(fields.group, settings.groups, "add it to groups in contest.yaml")
        yield "group", f"there is no group '{fields.group}'", remedy


def blamed(document: Document[Any], key: str, error: InputError) -> Iterator[Fault]:
    """The faults of whole files, at the key that names them."""
    for fault in error.faults:
        problem = printable(f"{key}: {fault.path}: {fault.problem}")
        remedy = printable(fault.remedy)
        yield fault if fault.line else document.fault(key, problem=problem, remedy=remedy)


def stated_points(fields: PuzzleFile) -> Score | None:
    return None if fields.points is None else whole_if_possible(fields.points)


def puzzle_file(puzzle: Puzzle, fields: Mapping[str, object]) -> Blob:
    weight = {"points": puzzle.points, "group": puzzle.group}
    stated = {key: value for key, value in weight.items() if value is not None}
    return yaml_file({"format": 1, "title": puzzle.title, **fields, **stated})


def yaml_file(keys: Mapping[str, object]) -> Blob:
    """JSON's values are YAML too, and no new version of a library will spell them otherwise."""
    lines = (f"{key}: {json.dumps(value, ensure_ascii=False)}\n" for key, value in keys.items())
    return Blob.of(_RAW_IN_JSON.sub(lambda raw: f"\\u{ord(raw[0]):04x}", "".join(lines)).encode())
