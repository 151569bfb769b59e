"""`judge check`: one ladder, without a contest."""

import sys
from pathlib import Path

import click

from judge.cli import EXIT_NOT_ACCEPTED
from judge.files.text import check_size, read_bytes
from judge.games.base import Rejected
from judge.games.ladder.adhoc import pose_ladder
from judge.games.ladder.checker import check_ladder
from judge.report.wording import counted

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
    ladder, par = pose_ladder(dictionary, start, end, classic=classic)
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
