"""The fingerprint that binds an organiser to the secret puzzles and to the rules."""

import hashlib
import importlib.metadata
import json
import os
import secrets
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, TypeAlias

import msgspec

from judge.contest.export import checker_files, package_files, puzzle_files
from judge.contest.model import Contest
from judge.contest.package.files import is_package
from judge.contest.values import changed_keys, deciding_values, own_name
from judge.errors import Fault, InputError
from judge.files.blob import Blob
from judge.files.records import Record, read_record, write_record
from judge.results import METHOD_VERSION, SettingValues
from judge.upgrade.settings import Promise, promise_of

SEAL_FILE = "seal.json"
SEALED_SETTINGS_FILE = "sealed-settings.json"  # among the puzzles of a reveal
NO_SALT = "0" * 64  # for puzzles that are public anyway

Hex256: TypeAlias = Annotated[str, msgspec.Meta(pattern=r"^[0-9a-f]{64}\Z")]


class Seal(Record, frozen=True, kw_only=True):
    format: int = 2
    salt: Hex256  # as secret as the puzzles
    fingerprint: Hex256  # the one in the last kit
    settings: dict[str, Any] | None = None  # as the fingerprint covers them, if it does
    warns_of_sources: bool = False  # the last kit said that entries' source may be published
    stated: tuple[str, ...] = ()  # the keys for which contest.yaml did not use the default

    @property
    def promise(self) -> Promise:
        return promise_of(self.settings)


class SealedSettings(Record, frozen=True, kw_only=True):
    settings: dict[str, Any]


def fingerprint_of(salt: str, files: Mapping[str, Blob]) -> str:
    """The SHA-256 of the salt and what `sha256sum` prints, so that it can be checked without us."""
    sums = (f"{files[name].sha256}  {name}" for name in sorted(files))
    text = "".join(f"{line}\n" for line in (salt, *sums))
    return hashlib.sha256(text.encode(errors="surrogateescape")).hexdigest()


def sealed_files(contest: Contest, settings: SettingValues | None) -> dict[str, Blob]:
    """What a fingerprint covers and a reveal publishes. Their bytes may never change."""
    files = puzzle_files(contest) | checker_files(contest) | package_files(contest)
    if settings is not None:
        text = json.dumps({"format": 1, "settings": settings}, indent=1, sort_keys=True)
        files[SEALED_SETTINGS_FILE] = Blob.of(f"{text}\n".encode())
    return files


def sealed(contest: Contest, salt: str, settings: dict[str, Any] | None) -> Seal:
    fingerprint = fingerprint_of(salt, sealed_files(contest, settings))
    warns = not contest.settings.private_sources
    return Seal(
        salt=salt,
        fingerprint=fingerprint,
        settings=settings,
        warns_of_sources=warns,
        stated=tuple(sorted(contest.stated)),
    )


def settings_to_seal(contest: Contest, last: Seal | None) -> dict[str, Any]:
    """The last seal's while they hold, so that a later judge's new keys change no fingerprint."""
    if last and last.settings is not None and not changed_since_sealed(last.settings, contest):
        return last.settings
    judge = importlib.metadata.version("catdog-judge")
    return _rules_of(contest) | {"judge": judge, "ranking_method": METHOD_VERSION}


def seal_to_publish(contest: Contest, last: Seal | None) -> Seal:
    """The contest as it is, sealed as the last kit was, so that the fingerprints can be equal."""
    if last and last.settings is None:
        return sealed(contest, last.salt, None)
    return sealed(contest, last.salt if last else NO_SALT, settings_to_seal(contest, last))


def has_sealed_puzzles(contest: Contest, seal: Seal) -> bool:
    """And the sealed checker."""
    return sealed(contest, seal.salt, seal.settings).fingerprint == seal.fingerprint


def changed_since_sealed(settings: SettingValues | None, contest: Contest) -> list[str]:
    return [] if settings is None else changed_keys(promise_of(settings).values, _rules_of(contest))


def settings_against_seal(contest: Contest) -> list[Fault]:
    """How contest.yaml breaks the last kit's promise, if it does."""
    try:
        seal = read_seal(contest)
    except InputError as error:
        return list(error.faults)
    if not (keys := changed_since_sealed(seal.settings if seal else None, contest)):
        return []
    problem = f"settings that the kit's fingerprint seals have changed ({', '.join(keys)})"
    remedy = "undo that, or hand out a new kit"
    return [Fault(contest.settings_path, None, problem, remedy)]


def new_salt(contest: Contest) -> str:
    return NO_SALT if contest.builtin else secrets.token_hex(32)


def seal_path(folder: Path) -> Path:
    """In a contest's folder, or beside a package, which is never written to."""
    if not is_package(folder):
        return folder / SEAL_FILE
    path = Path(os.path.abspath(folder))
    return path.with_name(f"{path.name}.{SEAL_FILE}")


def read_seal(contest: Contest) -> Seal | None:
    """None if no kit has been made."""
    return seal_at(contest.folder)


def seal_at(folder: Path) -> Seal | None:
    return read_record(path, Seal) if (path := seal_path(folder)).exists() else None


def write_seal(contest: Contest, seal: Seal) -> None:
    write_record(seal_path(contest.folder), seal)


def _rules_of(contest: Contest) -> dict[str, Any]:
    """Without what only says where this host keeps a tool."""
    values = deciding_values(contest, sealed_only=True)
    for key, value in values.items():
        if own_name(key) == "languages":
            changes = map(_portable, value.items())
            values[key] = {name: each for name, each in changes if each}
    return values


def _portable(named: tuple[str, dict[str, Any]]) -> tuple[str, dict[str, Any]]:
    name, language = named
    for programs in (language.get("programs", []), *language.get("helpers", {}).values()):
        programs[:] = dict.fromkeys(each.rpartition("/")[2] for each in programs)
    return name, {
        key: value for key, value in language.items() if key not in ("visible", "install")
    }
