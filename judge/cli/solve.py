"""`judge solve`: the reference solver, for people.

Loading code takes longer than finding a ladder, so each subcommand imports its own.
"""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import TypeVar

import click

from judge.errors import Fault, HostError, InputError, JudgeError
from judge.files.printable import printable
from judge.files.text import decode_text, read_bytes
from reference_solver.errors import SolverError
from reference_solver.wordlist import BUILTIN_PATH, MAX_FILE_MB, WordList

_Callback = TypeVar("_Callback", bound=Callable[..., None])

_LINES_PER_WRITE = 4096


@click.group("solve")
@click.pass_context
def command(context: click.Context) -> None:
    """Solve a word puzzle. "There is none" is an answer, with status 0."""
    context.with_resource(_solver_errors_as_ours())


def _shared_options(callback: _Callback) -> _Callback:
    options = (
        click.option("--json", "as_json", is_flag=True, help="Print the answer as JSON."),
        click.option("--lowercase-only", is_flag=True, help="Leave out entries with a capital."),
        click.option(
            "--words",
            "path",
            type=click.Path(readable=False),
            default=BUILTIN_PATH,
            metavar="FILE",
            help="A word list, one word a line.  [default: the built-in list]",
        ),
    )
    for option in options:
        callback = option(callback)
    return callback


@command.command()
@click.argument("start")
@click.argument("end")
@click.option("--classic", is_flag=True, help="Carroll's rule: the letters stay in place.")
@_shared_options
def ladder(
    start: str, end: str, classic: bool, path: str, lowercase_only: bool, as_json: bool
) -> None:
    """Find a shortest ladder from START to END."""
    from judge.report.solving.words import ladder_lines, words_json
    from reference_solver.ladders import shortest_ladder

    words = _load(path, lowercase_only)
    start, end = words.find(start), words.find(end)
    found = shortest_ladder(words.of_length(len(start)), start, end, classic=classic)
    _print(words_json(found) if as_json else ladder_lines(found, classic))


@command.command()
@click.option(
    "--length", required=True, type=click.IntRange(min=1), metavar="N", help="Letters in a word."
)
@click.option("--rearrange", is_flag=True, help="The CAT-DOG rule in place of Carroll's.")
@_shared_options
def longest(length: int, rearrange: bool, path: str, lowercase_only: bool, as_json: bool) -> None:
    """Find the words that are the most steps apart."""
    from judge.report.solving.words import longest_json, longest_lines
    from reference_solver.diameter import longest_ladders
    from reference_solver.ladders import shortest_ladder

    listed = _load(path, lowercase_only)
    words = listed.of_length(length)
    if not words:
        _warn(f"{listed.name}: there are no words of length {length}")
    found = longest_ladders(words, length, classic=not rearrange)
    ends = next(found.pairs(), None)
    example = shortest_ladder(words, *ends, classic=not rearrange) if ends else None
    if as_json:
        _print(longest_json(example, found.pairs()))
    else:
        _print(longest_lines(example, found.pairs(), classic=not rearrange))


@command.command()
@click.argument("word", required=False)
@click.option("--tallest", is_flag=True, help="Start from the longest word that has a pyramid.")
@_shared_options
def pyramid(
    word: str | None, tallest: bool, path: str, lowercase_only: bool, as_json: bool
) -> None:
    """Take WORD down to one letter, a letter at a time."""
    from judge.report.solving.words import pyramid_lines, tallest_json, tallest_lines, words_json
    from reference_solver.pyramids import find_pyramid, tallest_pyramids

    if tallest == (word is not None):
        raise click.UsageError("give either WORD or --tallest")
    words = _load(path, lowercase_only)
    if not words.of_length(1):
        _warn(f"{words.name}: there is no word of one letter for a pyramid to end on")
    if word is not None:
        found = find_pyramid(words, words.find(word))
        _print(words_json(found) if as_json else pyramid_lines(found))
        return
    pyramids = tallest_pyramids(words)
    _print(tallest_json(pyramids) if as_json else tallest_lines(pyramids))


def _as_pair(context: click.Context, option: click.Parameter, text: str | None) -> str | None:
    if text is None:
        return None
    pair = "".join(sorted(text.lower()))
    if not (len(pair) == len(set(pair)) == 2 and pair.isascii() and pair.isalpha()):
        raise click.BadParameter(f"{text!r} is not two different letters, such as en")
    return pair


@command.command()
@click.option(
    "--why", metavar="PAIR", callback=_as_pair, help="Print the proof or witness for two letters."
)
@click.option(
    "--html",
    type=click.Path(dir_okay=False, readable=False, path_type=Path),
    metavar="FILE",
    help="Draw the chart as a page on which each pair opens its proof or witness.",
)
@_shared_options
def center(
    why: str | None, html: Path | None, path: str, lowercase_only: bool, as_json: bool
) -> None:
    """Find the letters that commute with all others."""
    from judge.report.solving.chart import chart_json, chart_lines, chart_page, why_lines
    from reference_solver.commuting.search import commuting_letters
    from reference_solver.commuting.verifier import verify_chart

    words = _load(path, lowercase_only)
    if html and html.exists() and html.samefile(path):
        raise InputError(Fault(html, None, "this is the word list", "give --html another name"))
    listed = list(words)
    chart = commuting_letters(listed)
    if flaws := verify_chart(listed, chart):
        raise HostError(f"the solver's own evidence is flawed ({flaws[0]})", "report this bug")
    if html:
        _save(html, chart_page(chart, printable(Path(words.name).name), listed))
    if as_json:
        _print([chart_json(chart, why, listed)])
    else:
        _print(why_lines(chart, why, listed) if why else chart_lines(chart))


@contextmanager
def _solver_errors_as_ours() -> Iterator[None]:
    try:
        yield
    except SolverError as error:
        raise JudgeError(str(error)) from error


def _load(path: str, lowercase_only: bool) -> WordList:
    text = None
    if path != BUILTIN_PATH:
        content = read_bytes(Path(path), max_bytes=MAX_FILE_MB << 20, pipes=True)
        text = decode_text(content, name=path)
    words = WordList(path, lowercase_only=lowercase_only, text=text)
    if warning := words.warning():
        _warn(warning)
    return words


def _save(path: Path, text: str) -> None:
    try:
        path.write_text(text, encoding="utf-8")
    except OSError as error:
        fault = Fault(path, None, error.strerror or str(error), "give a file that can be written")
        raise InputError(fault) from error


def _warn(message: str) -> None:
    print(f"judge: {printable(message)}", file=sys.stderr)


def _print(lines: Iterable[str]) -> None:
    """click takes the styles out when the output is not a terminal."""
    lines = iter(lines)
    while batch := list(islice(lines, _LINES_PER_WRITE)):
        click.echo("\n".join(batch))
