"""The faults and warnings of a contest's files, gathered so that all are told in one pass."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from judge.contest.folder import SETTINGS_FILE
from judge.contest.settings import Settings
from judge.errors import Fault, InputError, InvalidValueError
from judge.files.yaml import Document, NewerFormatError, load_versioned, parse_document

_ALIKE_SHOWN = 10


@dataclass
class Findings:
    faults: list[Fault] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    # These would give wrong verdicts. They stop any judging, but not the reading of an earlier run.
    traps: list[Fault] = field(default_factory=list)

    def refuse(self, document: Document[Settings], *errors: InvalidValueError) -> None:
        self.faults += map(document.fault_of, errors)

    def warn(self, document: Document[Settings], *errors: InvalidValueError) -> None:
        self.warnings += (str(document.fault_of(error)) for error in errors)

    def warn_of_some(self, warnings: Iterable[str]) -> None:
        """For those that each of a thousand puzzles may have."""
        distinct = list(dict.fromkeys(warnings))
        self.warnings += distinct[:_ALIKE_SHOWN]
        if rest := distinct[_ALIKE_SHOWN:]:
            self.warnings.append(f"there are {len(rest)} more warnings like those")

    def refuse_some(self, faults: Sequence[Fault], what: str) -> None:
        """Likewise. `what` has the faults, in the plural."""
        self.faults += faults[:_ALIKE_SHOWN]
        if rest := faults[_ALIKE_SHOWN:]:
            problem = f"this and {len(rest) - 1} more {what} have faults too"
            self.faults.append(Fault(rest[0].path, None, problem, "mend them all"))

    def raise_faults(self) -> None:
        if self.faults:
            raise InputError(*dict.fromkeys(self.faults))  # puzzles may share a faulty file

    def read_settings(self, folder: Path, path: Path | None) -> Document[Settings]:
        """An empty one, if there is none.

        If it cannot be read, that ends the pass: puzzles held to the defaults in its place would
        seem to have faults of their own.
        """
        if path is None:
            return parse_document(b"", Settings, name=folder / SETTINGS_FILE)
        try:
            return load_versioned(path, Settings)
        except NewerFormatError:
            raise
        except InputError as error:
            raise InputError(*self.faults, *error.faults) from None
