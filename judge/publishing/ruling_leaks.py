"""What a ruling's reason would give away. The organiser wrote it, so it is refused, not edited."""

import contextlib
import re
from collections.abc import Iterable, Iterator

from judge.contest.load import load_contest
from judge.contest.model import Contest
from judge.errors import Fault, InputError
from judge.publishing.evidence import Evidence
from judge.publishing.mentions import Text, is_unspaced, parts_of_a_name, words_of
from judge.publishing.stored import Judged
from judge.results import Part

_WORD = re.compile(r"[^\W\d_]{3,}")


def leaks_in_rulings(judged: Judged, evidence: Evidence) -> Iterator[Fault]:
    reasons = zip(judged.rulings, (each.reason for each in evidence.rulings), strict=True)
    if not (published := {ruling: reason for ruling, reason in reasons if reason}):
        return
    secret = _secret_texts(judged.contest, evidence)
    personal = _personal_names(judged) if evidence.anonymous else {}
    aliases = "|".join(re.escape(each.name) for each in evidence.entries)
    for ruling, reason in published.items():
        text = Text(re.sub(aliases, " ", reason) if evidence.anonymous else reason)
        remedy = "reword it" if ruling.public_reason else "reword it, or give a public_reason"
        if found := next(filter(text.has_phrase, secret), None):
            problem = f"the reason has '{found}', which is of a puzzle that is still secret"
            yield judged.contest.ruling_fault(ruling, problem, remedy)
        if found := next(filter(text.has_name, personal), None):
            problem = (
                f"the public reason has '{found}', which is part of the name '{personal[found]}'"
            )
            yield judged.contest.ruling_fault(ruling, problem, remedy)


def _secret_texts(judged: Contest, evidence: Evidence) -> list[str]:
    """Of every hidden puzzle, whichever part is being published."""
    if judged.builtin and evidence.sample:
        return []
    is_open = evidence.sample or evidence.salt is not None
    shown = [text for each in evidence.puzzles for text in (each.id, each.title)]
    shown += _telling_texts(judged) if is_open else ()
    secret: list[str] = []
    parts: tuple[Part, ...] = ("secret", "provisional")
    for part in parts:
        with contextlib.suppress(InputError):  # it may have no such part
            contest = judged if part == judged.part else load_contest(judged.folder, part=part)
            secret += _telling_texts(contest)
    known = {tuple(words_of(each)) for each in shown}
    return [each for each in secret if tuple(words_of(each)) not in known]


def _telling_texts(contest: Contest) -> Iterator[str]:
    for problem, puzzle in contest.puzzles_by_problem():
        yield from filter(_says_something, (puzzle.id, puzzle.title))
        yield from problem.game.telling_words(puzzle)


def _says_something(text: str) -> bool:
    """A bare number does not."""
    return bool(_WORD.search(text)) or any(map(is_unspaced, words_of(text)))


def _personal_names(judged: Judged) -> dict[str, str]:
    """Each part of a name, with the whole."""
    entries = [row.entry for row in judged.results.standings]
    students = [each.student for each in entries if each.student]
    called: Iterable[str | None] = (
        *(name for each in entries for name in (each.name, each.author)),
        *(name for each in students for name in (each.name, each.id)),
    )
    return {part: name for name in filter(None, called) for part in parts_of_a_name(name)}
