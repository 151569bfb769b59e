"""`judge kit`: what entrants get."""

from pathlib import Path

import click

from judge.cli.shared.options import announce, puzzles_option, warn
from judge.contest.load import verify_contest
from judge.files.printable import printable
from judge.organising.kit import RULES_FILE, write_kit
from judge.report.wording import counted


@click.command("kit")
@click.argument("out", type=click.Path(path_type=Path))
@puzzles_option
def command(out: Path, puzzles: Path | None) -> None:
    """Write the rules, the samples and a fingerprint of the secret puzzles into the folder OUT.

    `judge validate` works in OUT. Nothing in it gives a secret puzzle away.
    """
    contest, samples = verify_contest(puzzles)
    announce(contest)
    fingerprint, last = write_kit(contest, samples, out)
    if last not in (None, fingerprint):
        warn("the secret puzzles have changed since the last kit; give every entrant this one")
    written = f"{RULES_FILE} and {counted(len(samples), 'sample')}"
    click.echo(f"Wrote {written} to {printable(str(out))}.")
    if contest.checker:
        click.echo("It holds the checker's source and the samples' answers, for `judge validate`.")
    click.echo(f"Fingerprint: {fingerprint}")
