"""What the commands that read a stored run have in common."""

from pathlib import Path

import click

judged_puzzles_option = click.option(
    "--puzzles",
    type=click.Path(path_type=Path),
    metavar="PATH",
    help="The contest's folder or package, if it has moved.  [default: the one that was judged]",
)
sample_option = click.option(
    "--sample", is_flag=True, help="Take the last run on the samples, not on the secret puzzles."
)
provisional_option = click.option(
    "--provisional", is_flag=True, help="Take the last run on the provisional puzzles."
)
key_option = click.option(
    "--key",
    type=click.Path(path_type=Path, dir_okay=False),
    metavar="FILE",
    help="The private key to the aliases.  [default: aliases.json among the results]",
)
judged_entries_option = click.option(
    "--entries",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="The folder of entries, if it has moved.  [default: the one that was judged]",
)
