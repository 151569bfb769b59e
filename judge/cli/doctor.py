"""`judge doctor`: what works on this machine, and how to mend the rest."""

import sys
import textwrap
from collections.abc import Iterable
from pathlib import Path

import click

from judge.cli import EXIT_HOST
from judge.cli.shared.options import announce, puzzles_option
from judge.contest.home import find_home
from judge.contest.load import load_contest
from judge.files.printable import printable
from judge.judging.machine import describe_machine
from judge.organising.diagnosis import (
    Finding,
    short_limits,
    sources_of_noise,
    try_languages,
    try_level,
)
from judge.sandbox.base import Level
from judge.sandbox.host import open_host

_COLOURS = {"works": "green", "note": "yellow", "fails": "red"}
_MARGIN = 23


@click.command("doctor")
@puzzles_option
def command(puzzles: Path | None) -> None:
    """Try each sandbox level and each of the contest's languages, and look for noise and ulimits.

    Changes nothing. Exits with 3 if entries cannot be isolated here.
    """
    home = find_home(puzzles, needs="nothing")
    contest = load_contest(home.puzzles, part="sample", needs_puzzles=False)
    announce(contest)
    machine = describe_machine()
    click.echo(f"judge {machine.judge} on {machine.system}")
    click.echo(f"{machine.processor}, {machine.cores} cores, {machine.memory_mb} MB")

    levels = {level: try_level(level) for level in Level}
    _section("Sandbox", levels.values())
    best = next((level for level in Level if levels[level].state != "fails"), Level.NONE)
    ample = Finding("ulimit", "works", "no hard limit is below what the contest promises")
    _section("Resource limits", list(short_limits(contest, best)) or [ample])
    with open_host(best) as host:
        noise = list(sources_of_noise(host))  # before the compilers add to the load
        _section(f"Languages, at `{best}`", try_languages(contest, host))
    _section("Timing", noise or [Finding("noise", "works", "no source of it was found")])

    if best is Level.NONE:
        click.echo("\nEntries cannot be isolated here.")
        sys.exit(EXIT_HOST)
    click.echo(f"\n`judge run` will use `{best}`.")


def _section(heading: str, findings: Iterable[Finding]) -> None:
    click.secho(f"\n{heading}", bold=True)
    for finding in findings:
        if finding.state not in _COLOURS:
            line = f"  {finding.state:6} {finding.subject:13} {printable(finding.detail)}"
            click.secho(line, dim=True)
            continue
        state = click.style(f"{finding.state:5}", fg=_COLOURS[finding.state])
        lines = textwrap.wrap(printable(finding.detail), 80 - _MARGIN)
        if finding.remedy:
            lines.append(f"to mend: {printable(finding.remedy)}")  # whole, so that it can be pasted
        click.echo(f"  {state}  {finding.subject:13} " + f"\n{' ' * _MARGIN}".join(lines))
