"""`judge init`: a new contest, with secret puzzles of its own."""

from pathlib import Path

import click

from judge.cli.shared.options import warn
from judge.contest.folder import SETTINGS_FILE
from judge.contest.load import verify_contest
from judge.errors import Fault, InputError
from judge.files.printable import printable
from judge.games.dictionary import read_word_list
from judge.games.registry import DEFAULT_GAME, GAMES
from judge.games.wordgame import WordGame
from judge.organising.gathering import gather
from judge.organising.init import (
    EXAMPLES,
    TEMPLATES,
    TIMED_TEMPLATES,
    create_contest,
    create_exercise,
    create_timed_contest,
)
from judge.report.wording import counted, moment, number


@click.command("init")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option(
    "--game",
    type=click.Choice(list(GAMES), case_sensitive=False),
    default=DEFAULT_GAME,
    show_default=True,
    help="What entries must do.",
)
@click.option(
    "--template",
    type=click.Choice(TEMPLATES, case_sensitive=False),
    help="In place of a game: the word-ladder homework, an exercise with input and output, or a "
    "timed contest of problem packages.",
)
@click.option(
    "--package",
    "packages",
    type=click.Path(path_type=Path),
    multiple=True,
    metavar="PATH",
    help="For icpc and olympiad: a problem package, or a folder of them. Repeat it for each, in "
    "order.  [default: two examples]",
)
@click.option(
    "--words",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Draw the puzzles from this list, one word a line.  [default: built-in English]",
)
@click.option(
    "--seed",
    type=click.IntRange(min=0),
    metavar="N",
    help="Make a practice contest, the same one for the same N.",
)
def command(
    folder: Path,
    game: str,
    template: str | None,
    packages: tuple[Path, ...],
    words: Path | None,
    seed: int | None,
) -> None:
    """Make a contest in DIR: puzzles/ with secret puzzles and samples, and an empty entries/."""
    if template and game != DEFAULT_GAME:
        raise click.UsageError("a template chooses its own games; leave --game out")
    if packages and template not in TIMED_TEMPLATES:
        raise click.UsageError("--package needs --template icpc or --template olympiad")
    if words and not issubclass(GAMES[game], WordGame):
        raise click.UsageError(f"the game {game} has no use for --words; leave that out")
    if template not in (None, "homework") and (words or seed is not None):
        raise click.UsageError(
            f"the template {template} draws nothing; leave --words and --seed out"
        )
    if template in TIMED_TEMPLATES:
        _make_timed(folder, template, packages)
    elif template == "exercise":
        _make_exercise(folder)
    else:
        _make_drawn(folder, game, template, words, seed)


def _make_timed(folder: Path, template: str, paths: tuple[Path, ...]) -> None:
    packages, passed_over = gather(paths or [EXAMPLES / template])
    for each in passed_over:
        warn(f"{each} is no problem package, and is left out")
    puzzles = create_timed_contest(folder, template, packages)
    contest = verify_contest(puzzles).secret
    for warning in contest.warnings:
        warn(warning)
    made = counted(len(packages), "problem" if paths else "example problem")
    click.echo(f"Made a contest of {made} in {printable(str(puzzles))}:")
    width = max(map(len, packages))
    for problem in contest.problems:
        worth = f", {number(problem.worth)} points" * (template == "olympiad")
        letter = f"{problem.letter}  " * bool(problem.letter)
        click.echo(f"  {letter}{problem.id:{width}}  {problem.settings.title}{worth}")
    if not paths:
        click.echo("Anyone can read the examples, so use them only to rehearse or to start from.")
    settings = contest.settings
    assert settings.start is not None
    click.echo(f"It starts on {moment(settings.start)}, and lasts five hours.")
    click.echo(f"Entrants join with the code {settings.serve.join_code}.")
    click.echo(f"Next, set the title and the times in {printable(str(puzzles / SETTINGS_FILE))}.")
    click.echo(f"{_then_in(folder)} check the problems with `judge verify`, and run `judge serve`.")


def _make_exercise(folder: Path) -> None:
    puzzles = create_exercise(folder)
    contest, samples, _ = verify_contest(puzzles)
    made = counted(len(contest.puzzles), "secret case"), counted(len(samples.puzzles), "sample")
    click.echo(f"Made an exercise with {' and '.join(made)} in {printable(str(puzzles))}.")
    click.echo(f"Next, edit its {SETTINGS_FILE}, its model.py and its .in files.")
    click.echo(f"{_then_in(folder)} run `judge answers --replace`, and `judge kit kit`.")


def _make_drawn(
    folder: Path, game: str, template: str | None, words: Path | None, seed: int | None
) -> None:
    puzzles = create_contest(folder, game, _listed(words) if words else None, seed, template)
    contest, samples, provisional = verify_contest(puzzles)
    kind = "secret" if seed is None else "practice"
    made = counted(len(contest.puzzles), f"{kind} puzzle"), counted(len(samples.puzzles), "sample")
    click.echo(f"Made {' and '.join(made)} in {printable(str(puzzles))}.")
    if count := len(provisional.puzzles):
        click.echo(f"Its provisional/ has {count} more, for standings during the contest.")
    if seed is None:
        click.echo("They cannot be made again: back that folder up, and keep it private.")
    if template:
        click.echo(
            "Next, put the course's jar into its support/, and give `judge run` the download."
        )
    else:
        click.echo(
            f"Next, set the title and the deadline in its {SETTINGS_FILE}, and use `judge kit`."
        )


def _then_in(folder: Path) -> str:
    return "Then" if folder == Path() else f"Then, in {printable(str(folder))},"


def _listed(path: Path) -> frozenset[str]:
    listed = read_word_list(path, pipes=True)
    if not listed.words:
        raise InputError(Fault(path, None, "has no words of a-z", "write one word a line"))
    if others := [line for line, _ in listed.other_lines()]:
        passed_over = f"passed over {counted(len(others), 'line')} with more than the letters a-z"
        click.echo(f"note: {printable(str(path))}:{others[0]}: {passed_over}", err=True)
    return listed.words
