"""What a ruling's reason would give away. The organiser wrote it, so it is refused, not edited."""

import re
from collections.abc import Iterable, Iterator

from judge.errors import Fault
from judge.publishing.evidence import Evidence
from judge.publishing.secrecy import whole
from judge.publishing.stored import Judged

_WORD = re.compile(r"[^\W\d_]{3,}")


def leaks_in_rulings(judged: Judged, evidence: Evidence) -> Iterator[Fault]:
    secret: list[str] = []
    if not evidence.sample and evidence.salt is None:
        secret += (text for each in judged.contest.puzzles for text in (each.id, each.title))
    shown = {text for each in evidence.puzzles for text in (each.id, each.title)}
    secret = [text for text in secret if _WORD.search(text) and text not in shown]

    # Whole names have become aliases. A part, written with a capital, may be a person's name.
    entries = [row.entry for row in judged.results.standings] if evidence.anonymous else []
    called = " ".join(f"{entry.name} {entry.author or ''}" for entry in entries)
    personal = [word[0].upper() + word[1:] for word in _WORD.findall(called)]

    for stated, public in zip(judged.rulings, evidence.rulings, strict=True):
        for texts, what in ((secret, "a secret puzzle's name"), (personal, "part of a real name")):
            if text := _mentioned(texts, public.reason):
                problem = f"the reason has '{text}', which is {what}"
                yield judged.contest.ruling_fault(stated, problem, "reword it")


def _mentioned(texts: Iterable[str], reason: str) -> str | None:
    present = (text for text in texts if text in reason)
    return next((t for t in present if re.search(whole(re.escape(t)), reason)), None)
