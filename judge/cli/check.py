"""`judge check`: one ladder, without a contest."""

import sys
from pathlib import Path

import click

from judge.cli import EXIT_NOT_ACCEPTED
from judge.errors import Fault, InputError
from judge.files.text import check_size, read_bytes
from judge.games.base import Rejected
from judge.games.dictionary import fold, quoted, read_word_list
from judge.games.ladder import Ladder, check_ladder
from judge.report.wording import counted
from reference_solver import shortest_ladder

MAX_BYTES = 16 * 1024 * 1024


@click.command("check")
@click.argument("dictionary", type=click.Path(path_type=Path))
@click.argument("start")
@click.argument("end")
@click.argument("file", type=click.Path(allow_dash=True), default="-")
@click.option("--classic", is_flag=True, help="Use Carroll's rule: the letters stay in place.")
def command(dictionary: Path, start: str, end: str, file: str, classic: bool) -> None:
    """Check one ladder from START to END, in FILE or on standard input.

    DICTIONARY is any list of words, one a line. Exits with 1 if the ladder is not accepted.
    """
    ladder, par = _posed(dictionary, start, end, classic=classic)
    result = check_ladder(ladder, _read_ladder(file))
    if isinstance(result, Rejected):
        click.echo(f"Wrong answer: {result.reason}")
        sys.exit(EXIT_NOT_ACCEPTED)
    if ladder.exists:
        click.echo(f"Accepted: {counted(int(result.score), 'step')} (par {par})")
    else:
        click.echo(f"Accepted: there is no ladder from {ladder.start} to {ladder.end}")


def _read_ladder(file: str) -> bytes:
    if file != "-":
        return read_bytes(Path(file), max_bytes=MAX_BYTES, pipes=True)
    if sys.stdin is None:
        raise click.UsageError("standard input is closed; name a FILE")
    if sys.stdin.isatty():
        click.echo("Type the ladder, one word a line, then Ctrl-D.", err=True)
    data = sys.stdin.buffer.read(MAX_BYTES + 1)
    check_size(len(data), max_bytes=MAX_BYTES, name="standard input")
    return data


def _posed(dictionary: Path, start: str, end: str, *, classic: bool) -> tuple[Ladder, int]:
    """The ladder and its par. Lines of the list that are not words are passed over."""
    listed = read_word_list(dictionary, pipes=True)
    start, end = fold(start), fold(end)
    faults = [
        Fault(dictionary, None, f"{quoted(word)} is not in it", "give two of its words")
        for word in dict.fromkeys((start, end))
        if word not in listed.words
    ]
    if faults and (other := next(listed.other_lines(), None)):
        problem = f"{quoted(other[1])} and any lines like it were passed over"
        faults.append(Fault(dictionary, other[0], problem, "write one word of a-z on each line"))
    if len(start) != len(end) and not faults:
        problem = f"{quoted(start)} and {quoted(end)} differ in length"
        faults.append(Fault(dictionary, None, problem, "give two words of one length"))
    if faults:
        raise InputError(*faults)
    shortest = shortest_ladder(listed.words, start, end, classic=classic)
    ladder = Ladder(listed.words, start, end, exists=shortest is not None, classic=classic)
    return ladder, len(shortest) - 1 if shortest else 0
