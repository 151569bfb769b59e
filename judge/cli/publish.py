"""`judge publish`: the last run as a site and in four other formats."""

from datetime import UTC, datetime
from pathlib import Path

import click

from judge.cli.shared.options import (
    announce,
    announce_results,
    part_named,
    stored_run_options,
    warn,
)
from judge.contest.home import find_home
from judge.files.printable import printable
from judge.publishing.aliases import KEY_FILE
from judge.publishing.publish import Request, publish
from judge.publishing.stored import open_judged
from judge.report import wording


@click.command("publish")
@click.argument("out", type=click.Path(path_type=Path))
@stored_run_options
@click.option("--reveal", is_flag=True, help="Add the puzzles, answers and raw times, for audit.")
@click.option("--sources", is_flag=True, help="With --reveal: add the entries' source too.")
@click.option("--anonymous", is_flag=True, help="Put aliases in place of names.")
@click.option(
    "--force", is_flag=True, help="Rehearse: publish before the deadline, or despite a fault."
)
def command(
    out: Path,
    results: Path | None,
    puzzles: Path | None,
    entries: Path | None,
    sample: bool,
    provisional: bool,
    reveal: bool,
    sources: bool,
    anonymous: bool,
    key: Path | None,
    force: bool,
) -> None:
    """Write the last run's standings into the folder OUT: a site, JSON, CSV, Markdown and text.

    Nothing is run, and files in OUT that this command did not write are left alone. Without
    --reveal, nothing in OUT tells what the secret puzzles are.
    """
    if (part := part_named(sample=sample, provisional=provisional)) and reveal:
        raise click.UsageError(f"--reveal is for the secret puzzles; leave it or --{part} out")
    if sources and not reveal:
        raise click.UsageError("--sources is for --reveal; add that")
    if sources and anonymous:
        raise click.UsageError("source tells who wrote it; leave --sources or --anonymous out")
    if key and not anonymous:
        raise click.UsageError("--key is for --anonymous; add that, or real names are published")
    home = find_home(puzzles, entries, results, needs="run")
    announce_results(home.results, results)
    results, puzzles, entries = home.results, puzzles and home.puzzles, entries and home.entries
    key = (key or results / KEY_FILE) if anonymous else None
    request = Request(
        out=out,
        now=datetime.now(UTC),
        reveal=reveal,
        key=key,
        entries=entries,
        sources=sources,
        force=force,
    )
    with open_judged(results, puzzles, entries, part="secret" if reveal else part) as judged:
        announce(judged.contest)
        board, warnings = publish(judged, request)
    for warning in warnings:
        warn(warning)
    click.echo(f"{board.heading}: {wording.field(board.results)}.")
    if board.results.part == "secret":
        click.echo(f"The puzzles {'are revealed' if reveal else 'stay secret until --reveal'}.")
    if reveal and force:
        click.echo("With --force this is a rehearsal: it closes nothing, and no server shows it.")
    if key:
        click.echo(
            f"The key to the aliases is {printable(str(key))}. Keep it, and keep it private."
        )
    click.echo(f"Open {printable(str(out / 'index.html'))}")
