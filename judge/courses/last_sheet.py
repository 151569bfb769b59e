"""Which course site's sheet a folder of feedback was last filled in from."""

from pathlib import Path
from typing import NamedTuple

from judge.contest.origin import find_again, places_of
from judge.files.records import Record, encode_record, read_record

SHEET_RECORD_FILE = ".judge-grades.json"


class _Kept(Record, frozen=True, kw_only=True):
    places: tuple[bytes, ...]  # from the feedback's folder
    column: str | None


class Sheet(NamedTuple):
    path: Path
    column: str | None

    def record(self, out: Path) -> bytes:
        return encode_record(_Kept(places=places_of(self.path, out), column=self.column))


def last_sheet(out: Path) -> Sheet | None:
    if not (record := out / SHEET_RECORD_FILE).is_file():
        return None
    kept = read_record(record, _Kept, remedy="remove it, and give --grades")
    return Sheet(find_again(kept.places, out), kept.column)
