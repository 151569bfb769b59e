"""What a run that failed was given and what it printed, and on a sample what was expected."""

from itertools import islice, takewhile
from typing import NamedTuple

from judge.contest.model import Contest, Problem
from judge.files.printable import printable
from judge.games.base import Difference, Puzzle
from judge.results import EntryReport, Line, Outcome, Results, Verdict
from judge.store.cache import Cache

_MOST_TRANSCRIPTS = 50
_SHOWN_BYTES = 4096
_SAMPLE_LINES, _SAMPLE_CHARACTERS = 12, 72  # of a line; the kit has the rest
_LINES_BEFORE, _LINES_AFTER = 3, 2  # a difference
_WIDTH = 56  # of those lines, in characters
_LONG_WORD = 20  # it is marked only from where it differs
_MORE = "..."


class Transcript(NamedTuple):
    """All its text is safe to print."""

    arguments: str
    input: str
    output: str  # empty if the outcome or `printed` shows enough of it
    was_picked_out: bool  # the answer was found in a free output
    expected: tuple[Line, ...] = ()  # these two around their first difference, which is marked
    printed: tuple[Line, ...] = ()


def transcripts_of(
    entry: EntryReport, results: Results, contest: Contest, cache: Cache
) -> dict[str, Transcript]:
    """By the puzzle's id. A run of which disclosure has left only the verdict has none."""
    puzzles = {problem.within(p.id): (problem, p) for problem, p in contest.puzzles_by_problem()}
    runs = zip((each.id for each in results.puzzles), entry.outcomes, strict=True)
    failed = ((id_, run) for id_, run in runs if not run.accepted and run.cpu_seconds is not None)
    transcript = _of_a_sample if results.sample else _whole
    return {
        id_: transcript(*puzzles[id_], run, cache.answer(run.answer) if run.answer else b"")
        for id_, run in islice(failed, _MOST_TRANSCRIPTS)
    }


def _whole(problem: Problem, puzzle: Puzzle, _: Outcome, output: bytes) -> Transcript:
    given = puzzle.staged[puzzle.stdin].start(_SHOWN_BYTES + 1) if puzzle.stdin else b""
    return Transcript(
        arguments=printable(" ".join(puzzle.args).replace("{puzzle}/", "")),
        input=_start_of(given),
        output=_start_of(output),
        was_picked_out=problem.game.picks_answers_out,
    )


def _of_a_sample(problem: Problem, puzzle: Puzzle, run: Outcome, output: bytes) -> Transcript:
    """With only what the kit has."""
    if puzzle.id in problem.kit_lacks.inputs:
        return Transcript("", "", "", was_picked_out=False)
    whole = _whole(problem, puzzle, run, output)
    found = whole._replace(
        arguments=_first_lines(whole.arguments),
        input=_first_lines(whole.input),
        output=_first_lines(whole.output) if whole.was_picked_out or not run.display else "",
    )
    has_answered = run.verdict is Verdict.WRONG_ANSWER or output.strip()
    may_compare = has_answered and puzzle.id not in problem.kit_lacks.answers
    if may_compare and (difference := problem.game.difference(puzzle, output)):
        expected, printed = _sides(difference)
        return found._replace(output="", expected=expected, printed=printed)
    return found


def _start_of(data: bytes) -> str:
    text = printable(data[:_SHOWN_BYTES].replace(b"\r\n", b"\n"), keep="\n\t")
    return text + "\n(and more)" * (len(data) > _SHOWN_BYTES)


def _first_lines(text: str) -> str:
    lines = text.rstrip("\n").split("\n")
    cut = [each[:_SAMPLE_CHARACTERS] + _MORE * bool(each[_SAMPLE_CHARACTERS:]) for each in lines]
    return "\n".join(cut[:_SAMPLE_LINES] + ["(and more)"] * bool(cut[_SAMPLE_LINES:]))


def _sides(difference: Difference) -> tuple[tuple[Line, ...], tuple[Line, ...]]:
    answer, output, in_answer, in_output = difference
    if in_answer and in_output and max(len(answer[in_answer]), len(output[in_output])) > _LONG_WORD:
        pairs = zip(answer[in_answer][:-1], output[in_output][:-1], strict=False)
        alike = bytes(one for one, _ in takewhile(lambda pair: pair[0] == pair[1], pairs))
        skipped = len(alike.decode(errors="ignore").encode())  # whole characters
        in_answer, in_output = (slice(e.start + skipped, e.stop) for e in (in_answer, in_output))
    return _around(answer, in_answer), _around(output, in_output)


def _around(text: bytes, marked: slice | None) -> tuple[Line, ...]:
    """Where nothing is `marked`, the difference is that the text has ended."""
    position = marked.start if marked else len(text.rstrip())
    *before, head = text[:position].rsplit(b"\n", _LINES_BEFORE + 1)
    tail, *after = text[position:].split(b"\n", _LINES_AFTER + 1)
    number = text.count(b"\n", 0, position) + 1
    lines = [Line(_MORE)] * (len(before) > _LINES_BEFORE)
    before = before[-_LINES_BEFORE:]
    lines += (_line(each, n) for n, each in enumerate(before, number - len(before)))
    if marked is None:
        last = [Line(_end_of(head, _WIDTH), number=number)] * bool(head)
        return (*lines, *last, Line("(no more)" if head else "(nothing)", faulty=True))
    lines.append(_marked_line(head, text[marked], tail[marked.stop - position :], number))
    while after and not after[-1].strip():
        after.pop()
    lines += (_line(each, n) for n, each in enumerate(after[:_LINES_AFTER], number + 1))
    return (*lines, *[Line(_MORE)] * (len(after) > _LINES_AFTER))


def _line(line: bytes, number: int) -> Line:
    return Line(_beginning_of(line.rstrip(), _WIDTH), number=number)


def _marked_line(head: bytes, word: bytes, tail: bytes, number: int) -> Line:
    middle = _beginning_of(word, _WIDTH // 2)
    rest = _beginning_of(tail.rstrip(), _WIDTH)
    start = _end_of(head, _WIDTH - len(middle) - min(len(rest), _WIDTH // 4))
    rest = _beginning_of(tail.rstrip(), _WIDTH - len(middle) - len(start))
    marks = tuple(range(len(start), len(start) + len(middle)))
    return Line(start + middle + rest, marks, bool(marks), number)


def _beginning_of(data: bytes, width: int) -> str:
    text = printable(data[: 4 * width + 4])
    return text if len(text) <= width else text[: width - len(_MORE)] + _MORE


def _end_of(data: bytes, width: int) -> str:
    text = printable(data[-4 * width - 4 :])
    return text if len(text) <= width else _MORE + text[len(_MORE) - width :]
