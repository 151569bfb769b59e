"""Whether a free output says that there is no answer."""

import re
from collections.abc import Collection, Iterator

_THING = (
    r"(word)?(ladder|path|solution|pyramid|chain|route|way|connection|link|answer|sequence|pair"
    r"|result|transformation|conversion)s?"
)
_NOT = (
    r"(not|never|nothing|neither|unable|cannot|fail(s|ed)|\w+n't|(ca|could|does|did|is|are|was)nt)"
)
_JOIN = (
    r"(connect|link|join|reach|transform|convert|turn|chang|morph|reduc|solv)(e|e?s|ed|able|ible)?"
    r"|leads? to|(get|go) (from|to|there)"
)
_GAP = r"\W+(\w+\W+){0,5}?"

_PLAIN = re.compile(
    r"^none$|(?<!\bor )(?<!\byes.)\bno"
    r"(?! (shorter|longer|other|more|better|further|go|need)\b)"
    rf"([ _-](\w+[ -]){{0,3}})?{_THING}\b(?! (to \w+ )?(to )?(the )?(file|dictionary)\b| yet\b)"
)
# These name the answer, or what it does, so they hold whatever else the clause speaks of.
_OF_THE_ANSWER = re.compile(
    rf"\b{_NOT}{_GAP}({_THING}|{_JOIN})\b"
    rf"|\b{_THING}\b.*\b{_NOT}{_GAP}(exists?|found|possible|available|made|built|\w+(ed|ble))\b"
    rf"|\b{_THING} (\w+ ){{0,4}}(is|was|are) (empty|null|-1|infinite)\b|\bempty {_THING}$"
    rf"|\b(0|zero) (\w+ )?{_THING}\b|^{_THING} (\w+ )?(fail\w+|unavailable)$"
    r"|\b(un(reachable|solvable|connected)|disconnected|non-?existent)\b"
    r"|\b(different|separate) (connected )?components\b"
)
_BARE = re.compile(
    r"^(no|nope|null|nil|false|undefined|empty|nothing|n/a|-1|inf(inity)?|\[ ?\]|\{ ?\}"
    r"|optional\.empty|(search )?fail(ed|ure)?|no (luck|dice|match(es)?|can do)( \w+)?)$"
    r"|^none\b|\b(is|are|found) none$|\b(impossible|dead end)\b|\b(cannot|can'?t|unable)$"
    rf"|\b{_NOT} (\w+ ){{0,3}}(one|any|possible|found|find|exists?|done|do (it|that|this)|work)\b"
)
# A prompt, or trouble of another kind. A word that is not found is not a ladder that is not.
_INPUT = re.compile(
    r"\b(enter|type|press|quit|exit|open|load|read|file|txt|exception|input|must|(be|is) empty)\b"
)
_LOOK_UP = re.compile(r"\b(dictionary|word ?list|word(?! ?(ladder|pyramid|chain|path)))\b")
_CONDITION = re.compile(r"(^|,)[^,]*\b(if|when|whether|unless|in case|otherwise)\b.*")
_LONGEST_SENTENCE = 300


def says_none(text: str, asked: Collection[str] = (), *, plainly: bool = False) -> bool:
    """Beside a whole answer, only what says so `plainly` is a second one.

    `asked` are the question's own words, which may be any: "no ladder from file to exit".
    """
    for clause in _clauses(text):
        if _PLAIN.search(clause):
            return True
        if plainly:
            continue
        named = " ".join("it" if word in asked else word for word in clause.split())
        if _INPUT.search(named) and not re.search(rf"\b{_THING}\b", named):
            continue
        if _OF_THE_ANSWER.search(clause) or (_BARE.search(named) and not _LOOK_UP.search(named)):
            return True
    return False


def _clauses(text: str) -> Iterator[str]:
    """Without those that only explain what the program would do."""
    for sentence in dict.fromkeys(re.split(r"[\n:;!?>()=]|\.+\s|\.{2,}", text)):
        stated = _CONDITION.sub("", sentence[-_LONGEST_SENTENCE:])
        for clause in re.split(r",|\s-+\s|[\u2013\u2014]", stated):
            yield clause.strip(" \t\r.*#'\"")
