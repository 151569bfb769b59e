"""What all games do with a free output: tell "there is none", and hold every answer to the rule."""

import re
from collections.abc import Callable

from msgspec.structs import replace

from judge.games.answer import read_answer
from judge.games.base import Accepted, Rejected
from judge.results import Line

NONE = "none"
MOST_ANSWERS = 100

_COLOURS = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_THING = "ladder|path|solution|pyramid|chain|route|way|connection|answer|sequence|pair|result"
_PLAIN_DENIAL = re.compile(
    rf"^none$|\bno (?!shorter|longer|other|more|better)(\w+[ -]){{0,3}}(word)?({_THING})s?\b"
)
_DENIAL = re.compile(
    r"^(no|null|nil|false|-1|\[ ?\])$"
    r"|\b(none|impossible|unreachable|unsolvable|unable|cannot|can'?t|couldn'?t|failed to)\b"
    r"|\b(not|nothing|\w+n't|(does|did|is|was)nt) (\w+ ){0,3}"
    rf"(one|possible|found|find|exists?|connected|reachable|reached|solvable|({_THING})s?)\b"
)
# It then explains what the program would do, prompts, or reports trouble of another kind.
_OTHER_TOPIC = re.compile(r"\b(if|quit|exit|empty|file|txt|open|load|read|exception)\b")


def readable(output: bytes) -> str:
    text = _COLOURS.sub("", output.decode("utf-8", "replace")).replace("\u2019", "'")
    # Python prints that after many a right answer, so it is no plain denial.
    return re.sub(r"\nNone\s*\Z", "\nnull", text).lower()


def says_none(text: str, *, plainly: bool = False) -> bool:
    """Beside a whole answer, only what says so `plainly` is a second one."""
    clauses = (each.strip(" \t\r.") for each in re.split(r"[\n:;!?>()]|\. ", text))
    return any(
        (_PLAIN_DENIAL.search(each) or (not plainly and _DENIAL.search(each)))
        and not _OTHER_TOPIC.search(each)
        for each in clauses
    )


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
        reason = f"{found}; print one, or say that there is none"
        return Rejected(reason, (Line("(no answer)"),) * bool(lines))
    accepted = []
    for answer in answers:
        if isinstance(result := judge(answer.encode()), Rejected):
            several = f"it gives {len(answers)} answers, and one is wrong: " * (len(answers) > 1)
            return replace(result, reason=several + re.sub(r"^line \d+: ", "", result.reason))
        accepted.append(result)
    return max(accepted, key=lambda each: each.score)


def too_many(what: str) -> Rejected:
    reason = f"it prints {what}; leave out lists of words and traces of the search"
    return Rejected(reason, (Line("(no single answer)"),))
