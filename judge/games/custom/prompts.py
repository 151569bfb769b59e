"""`ignore_prompts`: finding the answer's tokens, in order, among prompts, labels and echoed input.

They are sought from the end, so that of several guesses only the last could count. Then what lies
around them is looked at, since a token that was passed over may be a second answer.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, pairwise

from judge.games.answer import MAX_DISPLAY_BYTES, shown
from judge.games.base import Accepted, Rejected
from judge.games.custom.tokens import Comparison, compare, excerpt

_PIECE = re.compile(
    r"""\x1b\[[0-9;]{0,20}m
    | (?P<number> ((?<![0-9)-])-)? ([0-9]+(\.[0-9]+)? | (?<![\w.])\.[0-9]+) ([eE][+-]?[0-9]+)? )
    | (?P<word> [^\W0-9_]+ ('[^\W0-9_]+)? )
    | (?P<stop> [\n:?=.!;,] )
    | (?P<bracket> [()] )
    | (?P<sign> ([^\s\w\x1b:?=.!;,'"()\[\]{}-] | -(?![0-9]))+ | - )""",
    re.VERBOSE,
)
# For an answer with no letter or digit, in which every mark matters.
_PIECE_OF_A_DRAWING = re.compile(r"(?P<stop>\n|(?<=[^\W_])[:?])|(?P<word>[^\W_]+|([^\w\s]|_)+)")
_AS_ASCII = str.maketrans("\u2212\u2019\uff1a\uff1f", "-':?")

_OPPOSITES = ({"yes", "no"}, {"true", "false"})
_NEGATION = re.compile(r"not?|non|never|neither|cannot|\w+n't")
_ARTICLES = ("a", "an", "the")
_MAY_FOLLOW = re.compile(
    r"number|year|(good)?bye|thanks?|you|for|using|the|this|my|have|a|nice|good|great|day|see|next"
    r"|time|soon|again|done|finished|end(ed)?|of|program|press|enter|any|key|to|exit|quit|continue"
)
# An output's shape has # for a number, s for a sign, a letter for a word, and its marks.
_LETTERS = {
    "and": "a",
    **dict.fromkeys(("is", "was"), "i"),
    **dict.fromkeys(("than", "of", "out", "among", "over", "from"), "p"),
}
_PHRASE = r"p((?:[^\n.=i,]|,(?=\#|a\#(?![wip])))*+)(?!i)"
_ASIDE = re.compile(
    rf"""(?:\#s?|(?<!w)\#s?w)\(([^\n()]*+)\)                  # 7 (3 + 4)
    | \#=(\#(?:s\#)++)(?![=i])                               # 7 = 3 + 4
    | (?<![\#s])(\#(?:s\#)++)(?==\#)                         # 65 / 3 = 21.67
    | (?:^|(?<=[\n.=]))[^\n.=\#]*+\#i[^\n.=\#p]*+{_PHRASE}    # 4 is larger than 3
    | i\#s?w?{_PHRASE}                                       # it is 4 out of 3, 4""",
    re.VERBOSE,
)
_OUT_OF = re.compile(r"(?<=[0-9]) ?(?:out of |/ ?(?=100(?![0-9]|\.[0-9])))(?=[0-9])")
_MOST_STRAYS = 10  # numbers before the answer that nothing explains, as in a title
_MOST_WRONG_LISTS = 100  # each costs a pass through the answer
_MOST_TOKENS, _FOR_EACH_TOKEN = 2000, 50  # of an output; and more for each one read or wanted


@dataclass(slots=True)
class _Token:
    text: str
    kind: str  # number, word or sign
    start: int  # in characters
    line: int  # from 0
    clause: int
    # A number has the words before it for its label. In a list it has that of the list's first.
    label: str = ""
    is_value: bool = False  # of a number that begins its line, or follows such as ":" or "="
    asks: bool = False  # it is among the words before a ":" or a "?"

    @property
    def key(self) -> float | str:
        return float(self.text) if self.kind == "number" else self.text.lower()

    @property
    def content(self) -> bytes:
        return self.text.encode(errors="surrogateescape")

    def place_in(self, data: bytes) -> slice:
        text, ends = (
            data.decode(errors="surrogateescape"),
            (self.start, self.start + len(self.text)),
        )
        return slice(*(len(text[:each].encode(errors="surrogateescape")) for each in ends))


class _MismatchError(Exception):
    def __init__(self, said: _Token | None, cause: str = "", wanted: _Token | None = None) -> None:
        self.said, self.cause, self.wanted = said, cause, wanted


def find_answer(output: bytes, answer: bytes, given: bytes, how: Comparison) -> Accepted | Rejected:
    """`given` is what the entry read. As in `compare`, only the note quotes the answer."""
    if isinstance(plain := compare(output, answer, how), Accepted) or not output.strip():
        return plain
    is_a_drawing = answer.strip() and not re.search(r"[^\W_]", _text(answer))
    pattern = _PIECE_OF_A_DRAWING if is_a_drawing else _PIECE
    wanted, read = list(_tokens(answer, pattern)), list(_tokens(given, _PIECE))
    most = _MOST_TOKENS + _FOR_EACH_TOKEN * (len(wanted) + len(read))
    if len(said := list(islice(_tokens(output, pattern), most + 1))) > most:
        return Rejected("printed far more than prompts and an answer", excerpt(output, None))
    whole = _Search(said, wanted, read, how)
    asides = set(whole.asides(_text(output)))
    try:
        whole.run(asides)
    except _MismatchError as first:
        if not asides:
            return _rejection(first, output, answer)
        try:
            _Search([e for e in said if e.start not in asides], wanted, read, how).run()
        except _MismatchError as error:
            return _rejection(error, output, answer)
    return Accepted(0, excerpt(output, None, _end_of))


def _end_of(line: bytes) -> str:
    """An answer comes after the prompts."""
    if len(line) <= MAX_DISPLAY_BYTES:
        return shown(line)
    return f"... {shown(line[-MAX_DISPLAY_BYTES:].split(None, 1)[-1])}"


def _rejection(error: _MismatchError, output: bytes, answer: bytes) -> Rejected:
    said, wanted = error.said, error.wanted
    note = f"'{shown(wanted.content)}' of the answer was not found" if wanted else ""
    in_answer = wanted.place_in(answer) if wanted else slice(0, 0)
    if said is None:
        reason = "the answer is not in what it printed"
        return Rejected(reason, excerpt(output, None), note, mismatch=(in_answer, None))
    cause = error.cause or "is not what the answer has there"
    reason = f"line {said.line + 1}: '{shown(said.content)}' {cause}"
    places = in_answer, said.place_in(output)
    return Rejected(reason, excerpt(output, said.line), note, mismatch=places)


def _text(data: bytes) -> str:
    return data.decode(errors="surrogateescape").translate(_AS_ASCII)


def _tokens(data: bytes, pattern: re.Pattern[str]) -> Iterator[_Token]:
    """A token's `asks` is right once its clause has ended."""
    line = clause = 0
    labels, in_clause = _Labels(), list[_Token]()
    for piece in pattern.finditer(_text(data)):
        kind, text = piece.lastgroup, piece[0]
        if kind == "stop":
            for token in in_clause if text in ":?" else ():
                token.asks = not token.is_value
            line, clause, in_clause = line + (text == "\n"), clause + 1, []
            labels.add_mark(text)
        elif kind and kind != "bracket":
            in_clause.append(token := _Token(text, kind, piece.start(), line, clause))
            labels.add(token)
            yield token


def _in_asides(text: str) -> Iterator[int]:
    """Where the numbers start that may only say what a result was made from."""
    starts, shape = [], []
    for piece in _PIECE.finditer(text):
        if kind := piece.lastgroup:
            mark = piece[0] if piece[0] in "\n,=()" else "."
            letter = _LETTERS.get(piece[0].lower(), "w")
            starts.append(piece.start())
            shape.append({"number": "#", "sign": "s", "word": letter}.get(kind, mark))
    for aside in _ASIDE.finditer("".join(shape)):
        yield from (starts[n] for n in range(*aside.span(aside.lastindex or 0)) if shape[n] == "#")


class _Labels:
    """Gives numbers their labels, as a text is read."""

    def __init__(self) -> None:
        self._words: list[str] = []
        self._is_finished = False  # by a mark after which a value may come
        self._last: _Token | None = None  # the last number
        self._first: _Token | None = None  # the first value on its line
        self._line_above = self._line = -1  # of those that have tokens

    def add_mark(self, mark: str) -> None:
        if mark in ":?=>":
            self._words.append(mark)
            self._is_finished = True
        elif mark != ",":
            self._words, self._is_finished = [], False

    def add(self, token: _Token) -> None:
        if token.line != self._line:
            self._line_above, self._line = self._line, token.line
        if token.kind == "number":
            self._label(token)
        elif token.kind == "word":
            if self._is_finished:
                self._words, self._is_finished = [], False
            self._words.append(token.text.lower())
        elif token.text.endswith((">", "\u2192")):
            self.add_mark(">")

    def _label(self, number: _Token) -> None:
        last, first = self._last, self._first
        if self._words:
            number.label, number.is_value = " ".join(self._words), self._is_finished
        elif last and last.line == number.line:
            number.label, number.is_value = last.label, last.is_value
        else:  # a list of one a line has its first number after the prompt
            number.label = first.label if first and first.line == self._line_above else ""
            number.is_value = True
        if number.is_value and not (first and first.line == number.line):
            self._first = number
        self._last, self._words, self._is_finished = number, [], False


class _Search:
    def __init__(
        self, said: list[_Token], wanted: list[_Token], read: list[_Token], how: Comparison
    ) -> None:
        self._said, self._wanted, self._how = said, wanted, how
        self._wanted_numbers = _numbers(wanted)
        self._numbers_read = [each.key for each in _numbers(read)]
        self._read, self._count_read = {each.key for each in read}, len(read)
        self._lists = defaultdict[str, list[_Token]](list)
        for each in _numbers(said):
            self._lists[each.label].append(each)
        self._of_the_answer: dict[str, set[int]] = {}  # by label, the ids of those that may be
        self._intruders: list[_Token] = []
        self._line_lengths = Counter(each.line for each in said)
        # The answer's lines that have no number. Other words could be taken for those.
        self._phrases = {each.line for each in wanted} - {n.line for n in self._wanted_numbers}
        self._endings = set({e.line: e.key for e in wanted if e.line in self._phrases}.values())
        self._endings.update(*(each for each in _OPPOSITES if each & self._endings))
        self._has_bare_signs = bool(self._phrases - {e.line for e in wanted if e.kind == "word"})

    def asides(self, text: str) -> Iterator[int]:
        """Where the numbers start that are in one, and tell nothing new."""
        starts, seen = set(_in_asides(text)), set[float | str]()
        for each in _numbers(self._said):
            is_old = each.key in seen or self._is_explained(replace(each, is_value=False))
            if each.start in starts and is_old:
                yield each.start
            seen.add(each.key)
        yield from (each.end() for each in _OUT_OF.finditer(text))

    def run(self, asides: Container[int] = ()) -> None:
        """Raises _MismatchError. A number of the answer may not stand alone in an aside."""
        said, wanted = self._said, self._wanted
        if not wanted:
            for each in _numbers(said):
                if each.is_value or not self._is_explained(each):
                    raise _MismatchError(each)
            return
        found = self._positions()
        starts = {said[n].start for n in found}
        numbers = _numbers(said)
        for n, each in enumerate(numbers):
            if each.start in asides and each.start in starts:
                beside = (numbers[n - 1], *(e for e in numbers[n + 1 : n + 2] if e.start in asides))
                if starts.isdisjoint(e.start for e in beside):
                    raise _MismatchError(numbers[n - 1])
        self._check_after(said[found[-1] + 1 :], said[found[-1]])
        for (start, end), neighbours in zip(pairwise(found), pairwise(wanted), strict=True):
            self._check_between(said[start + 1 : end], said[start], *neighbours)
        self._check_before(said[: found[0]])
        self._check_said_once(said[found[0]])
        clauses = {said[n].clause for n in found if said[n].kind == "word"}
        for n in sorted(set(range(found[-1])).difference(found)):
            if said[n].clause in clauses and _NEGATION.fullmatch(said[n].text.lower()):
                raise _MismatchError(said[n])

    def _positions(self) -> list[int]:
        """The last place for each of the answer's tokens. No answer ends inside a prompt."""
        said, found = self._said, [len(self._said)]
        for wanted in reversed(self._wanted):
            may_ask = wanted.asks or len(found) > 1
            places = (n for n in reversed(range(found[-1])) if may_ask or not said[n].asks)
            if (place := next((n for n in places if self._fits(said[n], wanted)), None)) is None:
                raise self._missing(wanted, found[-1])
            found.append(place)
        return found[:0:-1]

    def _missing(self, wanted: _Token, end: int) -> _MismatchError:
        following = self._said[end] if end < len(self._said) else None
        alike = [e for e in self._said[:end] if e.kind == wanted.kind and not e.asks]
        if self._intruders:
            intruder = self._intruders[0]
            if len(numbers := self._lists[intruder.label]) == len(self._wanted_numbers):
                pairs = zip(numbers, self._wanted_numbers, strict=True)
                intruder, wanted = next(
                    (each for each in pairs if not self._matches(*each)), (intruder, wanted)
                )
            return _MismatchError(intruder, wanted=wanted)
        for last in alike[-1:]:
            is_a_result = last.kind == "number" and (last.is_value or not self._is_explained(last))
            if following is None or is_a_result:
                return _MismatchError(last, wanted=wanted)
        return _MismatchError(following, "lacks what the answer has before it", wanted)

    def _fits(self, said: _Token, wanted: _Token) -> bool:
        if not self._matches(said, wanted):
            return False
        if said.kind != "number" or len(numbers := self._lists[said.label]) == 1:
            return True
        if said.label not in self._of_the_answer and len(self._intruders) < _MOST_WRONG_LISTS:
            self._of_the_answer[said.label] = set(map(id, self._without_echo(numbers)))
        return id(said) in self._of_the_answer.get(said.label, ())

    def _matches(self, said: _Token, wanted: _Token) -> bool:
        if wanted.key == "not" and said.text.lower().endswith("n't"):
            return True
        return self._how.matches(said.content, wanted.content)

    def _without_echo(self, numbers: list[_Token]) -> list[_Token]:
        """Numbers that share a label all belong to the answer, or none does.

        They may begin by repeating the input: all of it, all but its count, or its last number.
        A lone number before a list is more likely to be a list that starts one too soon.
        """
        read, keys = self._numbers_read, [each.key for each in numbers]
        echoes = [read, read[1:], read[-1:]] if read[1:] or not self._wanted_numbers[1:] else []
        rests = (numbers[len(each) :] for each in echoes if keys[: len(each)] == each)
        intruders = []
        for rest in filter(None, (numbers, *rests)):
            if (intruder := self._intruder(rest)) is None:
                return rest
            intruders.append(intruder)
        self._intruders.append(intruders[-1])
        return []

    def _intruder(self, numbers: list[_Token]) -> _Token | None:
        """The first that keeps them from being among the answer's, in order."""
        wanted = iter(self._wanted_numbers)
        return next((n for n in numbers if not any(self._matches(n, w) for w in wanted)), None)

    def _is_explained(self, number: _Token) -> bool:
        """It is in a prompt, repeats the input, or counts what is read."""
        is_a_count = number.text.isdigit() and float(number.text) <= self._count_read
        return number.asks or number.key in self._read or (is_a_count and not number.is_value)

    def _words(self, tokens: Sequence[_Token]) -> list[_Token]:
        """Those that could be an answer, and are no number."""
        kinds = ("word", "sign") if self._has_bare_signs else ("word",)
        return [each for each in tokens if each.kind in kinds and not each.asks]

    def _check_before(self, tokens: Sequence[_Token]) -> None:
        strays = [each for each in _numbers(tokens) if not self._is_explained(each)]
        if len(strays) > _MOST_STRAYS:
            raise _MismatchError(strays[0], "begins too many numbers that are not the answer")
        for each in self._words(tokens[-1:]):
            if each.key in self._endings and each.key not in self._read:
                raise _MismatchError(each)

    def _check_said_once(self, first: _Token) -> None:
        """An answer in words may not follow the same sentence, or its denial."""
        lines = defaultdict[int, list[_Token]](list)
        for each in self._said if self._wanted[0].line in self._phrases else ():
            is_passed_over = each.key in _ARTICLES or _NEGATION.fullmatch(each.text.lower())
            if each.line <= first.line and not (each.asks or is_passed_over):
                lines[each.line].append(each)
        sentence = _gist(lines.pop(first.line, []))
        for tokens in lines.values():
            if sentence == _gist(tokens) and any(each.key not in self._read for each in tokens):
                raise _MismatchError(tokens[-1], "is a second answer")

    def _check_between(
        self, tokens: Sequence[_Token], found: _Token, wanted: _Token, next_wanted: _Token
    ) -> None:
        """`found` stands for `wanted`, and comes just before the tokens."""
        may_be_a_prompt = found.kind == "number" and found.asks and not wanted.asks
        for each in _numbers(tokens):
            if may_be_a_prompt or not self._is_explained(each):
                raise _MismatchError(each)
        is_in_a_phrase = wanted.line == next_wanted.line and wanted.line in self._phrases
        for each in self._words(tokens) if self._phrases else ():
            is_alone = self._line_lengths[each.line] == 1 and each.key not in self._read
            if (
                (is_in_a_phrase and each.key not in _ARTICLES)
                or is_alone
                or each.key in self._endings
            ):
                raise _MismatchError(each)

    def _check_after(self, tokens: Sequence[_Token], last: _Token) -> None:
        """Its sentence may go on to repeat the input, as in "7 is the sum of 3 and 4"."""
        is_yes_or_no = any(last.key in each for each in _OPPOSITES)
        stands_out = last.is_value or last.key not in self._read
        for each in _numbers(tokens):
            goes_on = each.line == last.line if is_yes_or_no else each.clause == last.clause
            if not (each.asks or (goes_on and stands_out and each.key in self._read)):
                raise _MismatchError(each)
        ends_in_words = last.kind == "word" or self._wanted[-1].line in self._phrases
        for each in self._words(tokens) if ends_in_words else ():
            explains = is_yes_or_no and each.line == last.line and each.key not in self._endings
            if not (explains or _MAY_FOLLOW.fullmatch(each.text.lower())):
                raise _MismatchError(each, "comes after the answer, which must be last")


def _gist(tokens: Sequence[_Token]) -> list[float | str]:
    return [each.key for each in tokens if each.kind != "number" and each.key not in _LETTERS]


def _numbers(tokens: Sequence[_Token]) -> list[_Token]:
    return [each for each in tokens if each.kind == "number"]
