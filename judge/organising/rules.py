"""The kit's RULES.md: the contest as its files set it, in an entrant's words."""

from collections.abc import Collection, Iterator, Mapping

from jinja2 import Environment, PackageLoader, StrictUndefined
from msgspec.structs import replace

from judge.contest.model import Contest, Problem
from judge.languages.language import Language, fill_text
from judge.languages.toolchain import sizes
from judge.report import wording
from judge.report.exports import escaped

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


def rules_text(
    contest: Contest,
    sample_counts: Mapping[str, int],
    fingerprint: str,
    not_judged: Collection[str],
) -> bytes:
    """`not_judged` has the problems whose samples `judge validate` cannot judge in the kit."""
    return filled(
        "rules.md",
        **_values(contest),
        practice=contest.settings.practice or contest.builtin,
        sample_counts=sample_counts,
        not_judged=not_judged,
        fingerprint=fingerprint,
    )


def terms_text(contest: Contest) -> str:
    """The part of the rules that is about scoring, sending, limits and languages."""
    return filled("terms.md", **_values(contest)).decode()


def _values(contest: Contest) -> dict[str, object]:
    method = contest.method(sequential=True)
    if not contest.settings.timing.rounds:
        method = replace(method, tie_break="none")
    return {
        "contest": contest,
        "settings": contest.settings.for_entrant(""),
        "method": method,
        "terms": _by_terms(contest),
        "limits": _LIMITS,
        "commands": _commands,
        "wording": wording,
        "format": contest.format,
        "escaped": escaped,
    }


def _by_terms(contest: Contest) -> list[list[Problem]]:
    """Problems that have the same limits and languages, so that those are stated once."""
    groups: list[list[Problem]] = []
    for problem in contest.problems:
        alike = next((each for each in groups if _terms(each[0]) == _terms(problem)), None)
        if alike is None:
            groups.append([problem])
        else:
            alike.append(problem)
    return groups


def _terms(problem: Problem) -> tuple[object, ...]:
    rules = problem.rules
    policy = replace(rules.policy, main=None)
    return problem.settings.limits, problem.settings.require_exit_zero, policy, rules.languages


def _commands(language: Language, problem: Problem) -> Iterator[tuple[str, str]]:
    """As the judge runs them, but with plain names in place of this host's paths."""
    values = {
        **{name: programs[0] for name, programs in language.helpers.items() if programs},
        **dict.fromkeys(("sources", "beside_main"), "SOURCES"),
        "main": "MAIN",
        "python_start": "STARTER",
        "scratch": "$TMPDIR",
        "support": "$SUPPORT",
        "flags": language.flags,
        "static": language.static,
        **sizes(problem.settings.limits.sandbox()),
    }
    of_build = sizes(problem.rules.policy.build.for_sandbox())
    stack_of_build = {key: of_build[key] for key in ("stack_mb", "stack_kb")}
    for label, line in (
        ("build", language.build),
        ("or else", language.fallback),
        ("run", language.run),
    ):
        name, _, rest = line.partition(" ")
        command = language.command_lines().get(name, name)
        command = command.replace("{bin}/", "").replace("{home}/lib/", "")
        if label != "run":  # the heap of a compiler follows the build's limit, not the run's
            command = " ".join(word for word in command.split() if "{heap_mb}" not in word)
        if line:
            text = f"{command} {rest}".replace(" {extras}", "")
            if label != "run":
                text = fill_text(text, stack_of_build)
            yield label, fill_text(text, values | {"program": name}).strip()


def filled(name: str, **values: object) -> bytes:
    """One of the plain-text templates beside this module."""
    environment = Environment(
        loader=PackageLoader("judge.organising", "."),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    return environment.get_template(f"{name}.j2").render(values).encode()
