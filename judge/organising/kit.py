"""What entrants get: the rules as they are set, the samples, and a fingerprint of the rest."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from judge.contest.export import SUPPORT_FOLDER, checker_files, puzzle_files, settings_file
from judge.contest.folder import DEFAULT_FOLDER, SAMPLE_FOLDER, SETTINGS_FILE
from judge.contest.model import Contest
from judge.contest.seal import (
    Seal,
    changed_since_sealed,
    has_sealed_puzzles,
    new_salt,
    read_seal,
    sealed,
    settings_to_seal,
    write_seal,
)
from judge.errors import Fault, InputError
from judge.files.output import write_folder
from judge.games.base import Puzzle
from judge.languages.language import Language
from judge.languages.template import fill_text
from judge.languages.toolchain import heap_mb
from judge.organising.privacy import refuse_private
from judge.organising.templates import filled
from judge.report import wording
from judge.report.as_markdown import escaped

RULES_FILE = "RULES.md"

_LIMITS = (
    ("CPU time", "cpu_seconds", " s"),
    ("Elapsed time", "wall_seconds", " s"),
    ("Memory", "memory_mb", " MB"),
    ("Stack, within that memory", "stack_mb", " MB"),
    ("Output", "output_kb", " KB"),
    ("Files written", "scratch_mb", " MB"),
    ("Processes and threads", "processes", ""),
    ("Open files", "open_files", ""),
)


class Kit(NamedTuple):
    fingerprint: str
    changes: list[str]  # what the last kit sealed that is no longer so
    also_valid: str | None  # the last kit's fingerprint, if that sealed the same puzzles alone


def write_kit(contest: Contest, samples: Sequence[Puzzle], out: Path) -> Kit:
    if not samples:
        remedy = "add some, so that entrants can try their programs"
        raise InputError(Fault(contest.folder / SAMPLE_FOLDER, None, "has no puzzles", remedy))
    refuse_private(out, contest)
    last = read_seal(contest.folder)
    seal = sealed(
        contest, last.salt if last else new_salt(contest), settings_to_seal(contest, last)
    )

    public = puzzle_files(contest.game, samples)
    support = contest.support.files if contest.support else {}
    puzzles = {
        SETTINGS_FILE: settings_file(contest.settings, with_support=True),
        **{f"{SAMPLE_FOLDER}/{name}": content for name, content in public.items()},
        **{f"{SUPPORT_FOLDER}/{name}": file.content for name, file in support.items()},
        **checker_files(contest.checker),
    }
    files = {f"{DEFAULT_FOLDER}/{name}": content for name, content in puzzles.items()}
    files["fingerprint.txt"] = f"{seal.fingerprint}\n".encode()
    files[RULES_FILE] = _rules(contest, samples, seal)

    # No kit may exist whose salt is lost; and a new fingerprint counts only once a kit has it.
    if last is None and not contest.builtin:
        write_seal(contest.folder, seal)
    write_folder(out, files, "kit")
    if last is None or last == seal:
        return Kit(seal.fingerprint, [], None)
    write_seal(contest.folder, seal)
    changes = changed_since_sealed(last.settings, contest)
    changes += [] if has_sealed_puzzles(contest, last) else ["the secret puzzles"]
    return Kit(seal.fingerprint, changes, None if changes else last.fingerprint)


def _rules(contest: Contest, samples: Sequence[Puzzle], seal: Seal) -> bytes:
    settings = contest.settings
    method = contest.method(sequential=True)
    if not settings.timing.rounds:
        method = replace(method, tie_break="none")
    return filled(
        "rules.md",
        settings=settings,
        practice=settings.practice or contest.builtin,
        policy=settings.entries,
        game=contest.game,
        method=method,
        limits=_LIMITS,
        languages=contest.rules.languages.values(),
        commands=lambda language: _commands(language, settings.limits.memory_mb),
        support=sorted(contest.support.files) if contest.support else [],
        samples=samples,
        fingerprint=seal.fingerprint,
        wording=wording,
        escaped=escaped,
    )


def _commands(language: Language, memory_mb: int) -> Iterator[tuple[str, str]]:
    """As the judge runs them, but with plain names in place of this host's paths."""
    values = {
        **{name: programs[0] for name, programs in language.helpers.items() if programs},
        **dict.fromkeys(("sources", "beside_main"), "SOURCES"),
        "main": "MAIN",
        "scratch": "$TMPDIR",
        "support": "$SUPPORT",
        "flags": language.flags,
        "static": language.static,
        "memory_mb": str(memory_mb),
        "heap_mb": str(heap_mb(memory_mb)),
    }
    for label, line in (
        ("build", language.build),
        ("or else", language.fallback),
        ("run", language.run),
    ):
        name, _, rest = line.partition(" ")
        command = language.command_lines().get(name, name).replace("{bin}/", "")
        if label != "run":  # the heap of a compiler follows the build's limit, not the run's
            command = " ".join(word for word in command.split() if "{heap_mb}" not in word)
        if line:
            yield label, fill_text(f"{command} {rest}", values | {"program": name}).strip()
