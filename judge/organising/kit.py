"""What entrants get: the rules as they are set, the samples, and a fingerprint of the rest."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from judge.contest.export import SUPPORT_FOLDER, checker_files, puzzle_files, settings_file
from judge.contest.folder import DEFAULT_FOLDER, SAMPLE_FOLDER, SETTINGS_FILE
from judge.contest.model import Contest
from judge.contest.seal import Seal, new_salt, read_seal, sealed, write_seal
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
from judge.results import Method

RULES_FILE = "RULES.md"

_LIMITS = (
    ("CPU time", "cpu_seconds", " s"),
    ("Elapsed time", "wall_seconds", " s"),
    ("Memory", "memory_mb", " MB"),
    ("Output", "output_kb", " KB"),
    ("Files written", "scratch_mb", " MB"),
    ("Processes and threads", "processes", ""),
    ("Open files", "open_files", ""),
)


def write_kit(contest: Contest, samples: Sequence[Puzzle], out: Path) -> tuple[str, str | None]:
    """Returns the fingerprint, and that of the last kit if there was one."""
    if not samples:
        remedy = "add some, so that entrants can try their programs"
        raise InputError(Fault(contest.folder / SAMPLE_FOLDER, None, "has no puzzles", remedy))
    refuse_private(out, contest)
    last = read_seal(contest.folder)
    seal = sealed(contest, last.salt if last else new_salt(contest))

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
    if last not in (None, seal):
        write_seal(contest.folder, seal)
    return seal.fingerprint, last.fingerprint if last else None


def _rules(contest: Contest, samples: Sequence[Puzzle], seal: Seal) -> bytes:
    settings = contest.settings
    method = Method(
        objective=contest.game.objective,
        tie_break=settings.tie_break if settings.timing.rounds else "none",
        margin=settings.timing.margin,
        sequential=settings.tie_break == "adaptive",
    )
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
