"""Where the revealed site is, so that the server can serve it."""

import os
from pathlib import Path

from judge.files.records import Record, read_record, write_record

FILE_NAME = "revealed.json"  # among the results


class _Revealed(Record, frozen=True, kw_only=True):
    folder: bytes  # from the results' folder


def note_reveal(results: Path, site: Path) -> None:
    way = os.path.relpath(site.resolve(), results.resolve())
    write_record(results / FILE_NAME, _Revealed(folder=os.fsencode(way)))


def forget_reveal(results: Path, site: Path) -> None:
    """Before anything else is written there."""
    if revealed_site(results) == site.resolve():
        (results / FILE_NAME).unlink()


def revealed_site(results: Path) -> Path | None:
    if not (results / FILE_NAME).exists():
        return None
    record = read_record(results / FILE_NAME, _Revealed, remedy="remove it, and publish again")
    return (results.resolve() / os.fsdecode(record.folder)).resolve()
