"""Ladders and pyramids in a free output: chains of words that begin with the given one."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from judge.games.base import Rejected
from judge.games.free.answers import MOST_ANSWERS, NONE, too_many
from judge.games.free.denials import says_none
from judge.games.free.tokens import TALK, Token, tokens_of

_FEWEST_STRAYS, _MOST_STRAYS = 3, 30
_LOOKAHEAD = 6
_ECHOES = {"and", "end", "ending", "target", "goal", "destination", "second", "last", "final"}


@dataclass(frozen=True)
class ChainRule:
    words: Collection[str]
    start: str
    end: str | None  # None for a pyramid, which ends at any word of one letter
    is_step: Callable[[str, str], bool]

    def ends_at(self, word: str) -> bool:
        return word == self.end if self.end else len(word) == 1

    def could_hold(self, word: str) -> bool:
        fits = len(word) == len(self.start) if self.end else len(word) < len(self.start)
        return fits and word in self.words

    def is_talk(self, token: Token) -> bool:
        """A label may be in any language, as long as it could not be mistaken for the answer."""
        is_aside = token.is_label or len(token.text) == 1
        return token.text in TALK or (is_aside and not self.could_hold(token.text))


class _Chain(NamedTuple):
    words: list[str]
    talk: set[str]  # what was passed over in it, and the word before it if that is "from"


def chains_in(text: str, rule: ChainRule) -> list[str] | Rejected:
    tokens = tokens_of(text)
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


def _after_the_working(text: str, rule: ChainRule) -> list[str]:
    """What an output ends with, after a list of words or a trace of its search.

    That is one answer at most, so the words before it are no guesses.
    """
    is_asked_again = len(mentions := list(re.finditer(rf"\b{rule.start}\b", text))) > 1
    for mention in reversed(mentions[-_LOOKAHEAD:]):
        tokens = tokens_of(rest := text[mention.start() :])
        chain = next(_from_the_start(tokens, rule), None)
        if chain and rule.ends_at(chain.words[-1]) and _is_guess(chain, rule):
            later = {t.text for t in tokens} - TALK - set(chain.words)
            is_last = sum(map(rule.could_hold, later)) < _FEWEST_STRAYS
            if is_last and (is_asked_again or chain.words[2:]):
                return ["\n".join(chain.words), *[NONE] * says_none(rest, plainly=True)]
            break
    return [NONE] * says_none(text.rstrip().rpartition("\n")[2], plainly=True)


def _nearest(tokens: Sequence[Token], chains: Sequence[_Chain], rule: ChainRule) -> list[list[str]]:
    """What comes nearest to an answer that is not there, so that the rule can say why."""
    words = (t.text for t in tokens if t.text in rule.words and not t.is_label)
    near = list(runs(words, lambda a, b: rule.is_step(a, b) or rule.is_step(b, a)))
    near = [run for run in near if run[1:] and (run[0] != rule.start or not rule.ends_at(run[-1]))]
    near += (c.words for c in chains if c.words[1:] and rule.ends_at(c.words[-1]) and not c.talk)
    return [max(near, key=len)] if near else []


def runs(words: Iterable[str], is_step: Callable[[str, str], bool]) -> Iterator[list[str]]:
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


def _from_the_start(tokens: Sequence[Token], rule: ChainRule) -> Iterator[_Chain]:
    """From each mention of the start, to the end or to the next mention."""
    chain: _Chain | None = None
    for index, token in enumerate(tokens):
        word = token.text
        if chain and word != chain.words[-1]:
            last, is_talk = chain.words[-1], rule.is_talk(token)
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
            chain = _Chain([word], {tokens[index - 1].text} & {"from"} if index else set())
    if chain:
        yield chain


def _fits(last: str, tokens: Sequence[Token], rule: ChainRule) -> bool:
    """Is the first of these, which could be mere talk, the chain's next word?"""
    word, is_label = tokens[0]
    if word == rule.end and not is_label:
        return True
    if not (word in rule.words and rule.is_step(last, word)):
        return False
    if rule.end is None or word == rule.end:
        return True
    later = (t for t in tokens[1:] if len(t.text) == len(word) and t.text != word)
    after = next((t.text for t in later if rule.is_step(word, t.text) or not rule.is_talk(t)), "")
    return rule.is_step(word, after) and not (is_label and rule.is_step(last, after))


def _is_guess(chain: _Chain, rule: ChainRule) -> bool:
    """And not the question, repeated in a prompt or a heading."""
    words = chain.words
    if rule.end is None:
        if TALK.issuperset(words[1:]) and not rule.ends_at(words[-1]):
            return False  # "mash has a pyramid"
        return len(words) == 1 or rule.is_step(*words[:2])
    if words == [rule.start, rule.end]:
        return rule.is_step(*words) and not (chain.talk & _ECHOES or {"from", "to"} <= chain.talk)
    between = words[1:-1] if words[-1] == rule.end else []
    return _has_a_step(words, rule) or 2 * sum(map(rule.could_hold, between)) >= max(
        1, len(between)
    )


def _has_a_step(words: list[str], rule: ChainRule) -> bool:
    return any(rule.is_step(*pair) for pair in pairwise(words))


def _is_a_list(others: Collection[str], rule: ChainRule) -> bool:
    """In a list of the dictionary, the answer's words may follow each other by chance."""
    strays = sum(map(rule.could_hold, others))
    if not _FEWEST_STRAYS <= strays <= _MOST_STRAYS:
        return strays > _MOST_STRAYS
    return len(rule.words) < 1000 and 2 * strays > sum(map(rule.could_hold, rule.words))
