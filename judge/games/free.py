"""Finding the answer in an output that was written for people to read.

A game picks out chains of words, claims of a distance, or a denial that there is an answer. Each
is then held to the game's exact rule.
"""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from msgspec.structs import replace

from judge.games.answer import Chain, read_answer
from judge.games.base import Accepted, Rejected
from judge.games.dictionary import differences
from judge.results import Line

NONE = "none"
MOST_ANSWERS = 100

_COLOURS = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_WORD = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)?(?=(?P<label>[ \t#]*[\d:=(])?)")

# Such a word counts as part of an answer only where it fits. Any other word inside one always does.
_TALK = """
a about after all also an and another answer any are as at back be becomes been before begin
beginning best between both but by can chain change changed changes char chars choose complete
completed cost count dest destination dictionary distance do does done down each edge edges
elapsed end ending ends enter exit file final find finding first five follows for found four from
get give given go goal goes graph has have here hop hops how i if in index initial input into is
it item its just ladder ladders last left len length let letter letters level like line link list
load loaded loading long longest looking made make max min more most move moves ms must name need
new next no node nodes none not now num number of ok on one only or out output pair path paths
pick please press pyramid quit reach read reading real ready remove removed result results return
row run same search searching sec second seconds see shortest size solution solve solved some
source start starting starts step steps stop take takes target text than that the their them then
there these they this three time to too took total try turn two txt type up use used using valid
very via wait want was way we were what when which will wish with word words would yes you your
"""
TALK = frozenset(_TALK.split())


class _Token(NamedTuple):
    text: str
    is_label: bool  # a number, a colon or a bracket follows, as in "step 2" or "word:"


def _tokens_of(text: str) -> list[_Token]:
    return [_Token(match[0], bool(match["label"])) for match in _WORD.finditer(text)]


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


# Saying that there is no answer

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
    r"([ _-]((?!(in|on|along) )\w+[ -]){0,3})?"  # but not "no duplicates in the path"
    rf"{_THING}\b(?! (to \w+ )?(to )?(the )?(file|dictionary)\b| yet\b)"
)
# These name the answer, or what it does, so they hold whatever else the clause speaks of.
_OF_THE_ANSWER = re.compile(
    rf"\b{_NOT}{_GAP}({_THING}|{_JOIN})\b"
    rf"|\b{_THING}\b.*\b{_NOT}{_GAP}(exists?|found|possible|available|made|built|\w+(ed|ble))\b"
    rf"|\b{_THING} (\w+ ){{0,4}}(is|was|are) (empty|null|-1|infinite)\b|\bempty {_THING}$"
    rf"|\b(0|zero) (\w+ )?{_THING}\b|^{_THING} (\w+ )?(fail\w+|unavailable)$"
    r"|\b(un(reachable|solvable|connected)|disconnected|non-?existent)\b"
    rf"|\bno (words|steps) (in|on) (the )?{_THING}\b"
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


# Ladders and pyramids: chains of words that begin with the given one

_FEWEST_STRAYS, _MOST_STRAYS = 3, 30
_LOOKAHEAD = 6
_ECHOES = {"and", "end", "ending", "target", "goal", "destination", "second", "last", "final"}


def _held(rule: Chain, words: Iterable[str]) -> int:
    """How many of them could be part of an answer."""
    lengths = [len(rule.start)] if rule.end else range(len(rule.start))
    return sum(len(word) in lengths and word in rule.words for word in words)


def _is_talk(rule: Chain, token: _Token) -> bool:
    """A label may be in any language, as long as it could not be mistaken for the answer."""
    is_aside = token.is_label or len(token.text) == 1
    return token.text in TALK or (is_aside and not _held(rule, [token.text]))


class _Candidate(NamedTuple):
    words: list[str]
    talk: set[str]  # what was passed over in it, and the word before it if that is "from"


def chains_in(text: str, rule: Chain) -> list[str] | Rejected:
    tokens = _tokens_of(text)
    chains = list(_from_the_start(tokens, rule))
    guesses = [chain.words for chain in chains if _is_guess(chain, rule)]
    asked = {rule.start, rule.end or rule.start} - {NONE}
    used = asked.union(*guesses)
    if len(guesses) > MOST_ANSWERS or _is_a_list({t.text for t in tokens} - used - TALK, rule):
        if not (last := _after_the_working(text, rule)):
            return too_many("many words of the dictionary, and no answer after them")
        return last
    if any(NONE in guess for guess in guesses):
        text = re.sub(rf"\b{NONE}\b", "it", text)
    whole = [each for each in guesses if rule.ends_at(each[-1])]
    if says_none(text, asked):
        # Without a step it is part of the sentence: "cold does not lead to warm".
        whole = [each for each in whole if not each[1:] or _has_a_step(each, rule)]
        if not whole or says_none(text, asked, plainly=True):
            return [*map("\n".join, whole), NONE]  # it may show how far it got
    return ["\n".join(each) for each in guesses or _nearest(tokens, chains, rule)]


def _after_the_working(text: str, rule: Chain) -> list[str]:
    """What an output ends with, after a list of words or a trace of its search.

    That is one answer at most, so the words before it are no guesses.
    """
    is_asked_again = len(mentions := list(re.finditer(rf"\b{rule.start}\b", text))) > 1
    for mention in reversed(mentions[-_LOOKAHEAD:]):
        tokens = _tokens_of(rest := text[mention.start() :])
        chain = next(_from_the_start(tokens, rule), None)
        if chain and rule.ends_at(chain.words[-1]) and _is_guess(chain, rule):
            later = {t.text for t in tokens} - TALK - set(chain.words)
            is_last = _held(rule, later) < _FEWEST_STRAYS
            if is_last and (is_asked_again or chain.words[2:]):
                return ["\n".join(chain.words), *[NONE] * says_none(rest, plainly=True)]
            break
    return [NONE] * says_none(text.rstrip().rpartition("\n")[2], plainly=True)


def _nearest(
    tokens: Sequence[_Token], chains: Sequence[_Candidate], rule: Chain
) -> list[list[str]]:
    """What comes nearest to an answer that is not there, so that the rule can say why."""
    words = (t.text for t in tokens if t.text in rule.words and not t.is_label)
    near = list(_runs(words, lambda a, b: rule.is_step(a, b) or rule.is_step(b, a)))
    near = [run for run in near if run[1:] and (run[0] != rule.start or not rule.ends_at(run[-1]))]
    near += (c.words for c in chains if c.words[1:] and rule.ends_at(c.words[-1]) and not c.talk)
    return [max(near, key=len)] if near else []


def _runs(words: Iterable[str], is_step: Callable[[str, str], bool]) -> Iterator[list[str]]:
    """The stretches in which each word is a step from the one before."""
    run: list[str] = []
    for word in words:
        if run and word != run[-1] and not is_step(run[-1], word):
            yield run
            run = []
        if not run or word != run[-1]:
            run.append(word)
    if run:
        yield run


def _from_the_start(tokens: Sequence[_Token], rule: Chain) -> Iterator[_Candidate]:
    """From each mention of the start, to the end or to the next mention."""
    chain: _Candidate | None = None
    for index, token in enumerate(tokens):
        word = token.text
        if chain and word != chain.words[-1]:
            last, is_talk = chain.words[-1], _is_talk(rule, token)
            is_step = rule.is_step(last, word)
            if rule.ends_at(last):
                is_over = is_talk or not is_step or word == rule.start or word not in rule.words
            else:
                is_over = word == rule.start and not is_step
                if is_over and is_talk and token.is_label:  # "word 3:", in a ladder from "word"
                    is_over = not rule.is_step(word, chain.words[1])
            if is_over:
                yield chain
                chain = None
            elif not is_talk or _fits(last, tokens[index : index + 1 + _LOOKAHEAD], rule):
                chain.words.append(word)
            else:
                chain.talk.add(word)
        if chain is None and word == rule.start:
            chain = _Candidate([word], {tokens[index - 1].text} & {"from"} if index else set())
    if chain:
        yield chain


def _fits(last: str, tokens: Sequence[_Token], rule: Chain) -> bool:
    """Is the first of these, which could be mere talk, the chain's next word?"""
    word, is_label = tokens[0]
    if word == rule.end and not is_label:
        return True
    if not (word in rule.words and rule.is_step(last, word)):
        return False
    if rule.end is None or word == rule.end:
        return True
    later = (t for t in tokens[1:] if len(t.text) == len(word) and t.text != word)
    after = next((t.text for t in later if rule.is_step(word, t.text) or not _is_talk(rule, t)), "")
    return rule.is_step(word, after) and not (is_label and rule.is_step(last, after))


def _is_guess(chain: _Candidate, rule: Chain) -> bool:
    """And not the question, repeated in a prompt or a heading."""
    words = chain.words
    if rule.end is None:
        if TALK.issuperset(words[1:]) and not rule.ends_at(words[-1]):
            return False  # "mash has a pyramid"
        return len(words) == 1 or rule.is_step(*words[:2])
    if words == [rule.start, rule.end]:
        return rule.is_step(*words) and not (chain.talk & _ECHOES or {"from", "to"} <= chain.talk)
    between = words[1:-1] if words[-1] == rule.end else []
    return _has_a_step(words, rule) or 2 * _held(rule, between) >= max(1, len(between))


def _has_a_step(words: list[str], rule: Chain) -> bool:
    return any(rule.is_step(*pair) for pair in pairwise(words))


def _is_a_list(others: Collection[str], rule: Chain) -> bool:
    """In a list of the dictionary, the answer's words may follow each other by chance."""
    strays = _held(rule, others)
    if not _FEWEST_STRAYS <= strays <= _MOST_STRAYS:
        return strays > _MOST_STRAYS
    return len(rule.words) < 1000 and 2 * strays > _held(rule, rule.words)


# The longest ladder: a whole one, or two words and a number

_COUNT = r"(?<![\w.])(\d{1,9})(?:\.0)?(?![\w]|\.\d|[ -]?(?:letter|ms\b|s\b|sec|milli))"
_CUED = re.compile(
    rf"{_COUNT} ?(steps?|edges|hops|moves|changes|words)\b"
    rf"|\b(steps|edges|hops|moves|distance|length|size)\b[^\d\n]{{0,12}}{_COUNT}"
)
_STATISTICS = re.compile(r"\b(read|loaded|dictionary|graph|vertices|time|took|elapsed)\b")
_MAY_COUNT_WORDS = ("words", "length", "size")


class Claim(NamedTuple):
    start: str
    end: str
    steps: tuple[int, ...]  # two readings, if its number may count the ladder's words

    def line(self, true_steps: int | None) -> str:
        steps = true_steps if true_steps in self.steps else self.steps[0]
        return f"{self.start} {self.end} {steps}"


def claims_in(text: str, is_word: Callable[[str], bool]) -> list[Claim]:
    """`is_word` tells the dictionary's words of the length that is asked for."""
    tokens = (t for t in _tokens_of(text) if is_word(t.text))
    words = (t.text for t in tokens if not (t.is_label and t.text in TALK))
    runs = _runs(words, lambda a, b: differences(a, b) == 1)
    if ladders := [run for run in runs if len(set(run) - TALK) > 2]:
        return [Claim(run[0], run[-1], (len(run) - 1,)) for run in ladders]
    rest = "\n".join(line for line in text.split("\n") if not _STATISTICS.search(line))[-4096:]
    by_line = [claim for line in text.split("\n") for claim in _pair_in(line, rest, is_word)]
    return by_line or list(_pair_in(rest, rest, is_word))


def _pair_in(part: str, rest: str, is_word: Callable[[str], bool]) -> Iterator[Claim]:
    tokens = [token.text for token in _tokens_of(part)]
    words = list(filter(is_word, tokens))
    if len(words) != 2 or not (set(words) - TALK):
        words = list(dict.fromkeys(word for word in words if word not in TALK))
    pairs = [(words[0], words[1])] if len(words) == 2 else _joined(tokens, is_word)
    if pairs and (steps := _steps_in(part) or _steps_in(rest)):
        yield from (Claim(start, end, steps) for start, end in pairs)


def _joined(tokens: list[str], is_word: Callable[[str], bool]) -> list[tuple[str, str]]:
    """In a sentence with other words of the length, those that stand most like a pair."""
    triples = zip(tokens, tokens[1:], tokens[2:], strict=False)
    linked = {(a, b) for a, link, b in triples if link in ("to", "and")}
    likeness = {
        pair: (len(set(pair) - TALK), pair in linked)
        for pair in (*pairwise(tokens), *sorted(linked))
        if all(map(is_word, pair)) and set(pair) - TALK
    }
    best = max(likeness.values(), default=None)
    return [pair for pair in likeness if likeness[pair] == best]


def _steps_in(text: str) -> tuple[int, ...]:
    if cued := _CUED.findall(text):
        before, cue_after, cue_before, after = cued[-1]
        number = int(before or after)
        return (number, number - 1) if (cue_after or cue_before) in _MAY_COUNT_WORDS else (number,)
    return tuple(map(int, re.findall(_COUNT, text)[-1:]))
