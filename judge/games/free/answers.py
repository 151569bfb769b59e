"""What all games do with a free output: hold every answer in it to the rule."""

import re
from collections.abc import Callable

from msgspec.structs import replace

from judge.games.answer import read_answer
from judge.games.base import Accepted, Rejected
from judge.results import Line

NONE = "none"
MOST_ANSWERS = 100

_COLOURS = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")


def readable(output: bytes) -> str:
    text = _COLOURS.sub("", output.decode("utf-8", "replace")).replace("\u2019", "'")
    # Python prints that after many a right answer, so it is no plain denial.
    return re.sub(r"\nNone\s*\Z", "\nnull", text).lower()


def judge_all(
    answers: list[str] | Rejected, output: bytes, judge: Callable[[bytes], Accepted | Rejected]
) -> Accepted | Rejected:
    """Each must be right and the worst counts, so nothing is won by guessing."""
    if isinstance(answers, Rejected):
        return answers
    answers = list(dict.fromkeys(answers))
    if not answers:
        lines = read_answer(output).lines
        found = "no answer was found in the output" if lines else "printed nothing"
        reason = f"{found}; print one, or 'none' if there is none"
        return Rejected(reason, (Line("(no answer)"),) * bool(lines))
    accepted = []
    for answer in answers:
        if isinstance(result := judge(answer.encode()), Rejected):
            several = f"it gives {len(answers)} answers, and one is wrong: " * (len(answers) > 1)
            return replace(result, reason=several + (result.cause or result.reason))
        accepted.append(result)
    return max(accepted, key=lambda each: each.score)


def too_many(what: str) -> Rejected:
    reason = f"it prints {what}; leave out lists of words and traces of the search"
    return Rejected(reason, (Line("(no single answer)"),))
