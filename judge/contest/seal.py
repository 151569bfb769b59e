"""The fingerprint that binds an organiser to the secret puzzles, and the salt that hides them."""

import hashlib
import secrets
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, TypeAlias

import msgspec

from judge.contest.export import sealed_files
from judge.contest.model import Contest
from judge.files.records import Record, read_record, write_record

SEAL_FILE = "seal.json"
NO_SALT = "0" * 64  # for puzzles that are public anyway

Hex256: TypeAlias = Annotated[str, msgspec.Meta(pattern=r"^[0-9a-f]{64}\Z")]


class Seal(Record, frozen=True, kw_only=True):
    salt: Hex256  # as secret as the puzzles
    fingerprint: Hex256  # the one in the last kit


def fingerprint_of(salt: str, files: Mapping[str, bytes]) -> str:
    """The SHA-256 of the salt and what `sha256sum` prints, so that it can be checked without us."""
    sums = (f"{hashlib.sha256(files[name]).hexdigest()}  {name}" for name in sorted(files))
    text = "".join(f"{line}\n" for line in (salt, *sums))
    return hashlib.sha256(text.encode(errors="surrogateescape")).hexdigest()


def sealed(contest: Contest, salt: str) -> Seal:
    return Seal(salt=salt, fingerprint=fingerprint_of(salt, sealed_files(contest)))


def new_salt(contest: Contest) -> str:
    return NO_SALT if contest.builtin else secrets.token_hex(32)


def read_seal(folder: Path) -> Seal | None:
    """None if no kit has been made."""
    return read_record(folder / SEAL_FILE, Seal) if (folder / SEAL_FILE).exists() else None


def write_seal(folder: Path, seal: Seal) -> None:
    write_record(folder / SEAL_FILE, seal)
