"""`judge init`: a new contest, with secret puzzles of its own."""

from pathlib import Path

import click

from judge.contest.folder import SETTINGS_FILE
from judge.contest.load import verify_contest
from judge.errors import Fault, InputError
from judge.files.printable import printable
from judge.games.dictionary import read_word_list
from judge.games.registry import DEFAULT_GAME, GAMES
from judge.games.wordgame import WordGame
from judge.organising.init import TEMPLATES, create_contest
from judge.report.wording import counted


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
    type=click.Choice(list(TEMPLATES), case_sensitive=False),
    help="In place of one game: the three questions of the word-ladder homework.",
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
    folder: Path, game: str, template: str | None, words: Path | None, seed: int | None
) -> None:
    """Make a contest in DIR: puzzles/ with secret puzzles and samples, and an empty entries/."""
    if template and game != DEFAULT_GAME:
        raise click.UsageError("a template chooses its own games; leave --game out")
    if words and not issubclass(GAMES[game], WordGame):
        raise click.UsageError(f"the game {game} has no use for --words; leave that out")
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


def _listed(path: Path) -> frozenset[str]:
    listed = read_word_list(path, pipes=True)
    if not listed.words:
        raise InputError(Fault(path, None, "has no words of a-z", "write one word a line"))
    if others := [line for line, _ in listed.other_lines()]:
        passed_over = f"passed over {counted(len(others), 'line')} with more than the letters a-z"
        click.echo(f"note: {printable(str(path))}:{others[0]}: {passed_over}", err=True)
    return listed.words
