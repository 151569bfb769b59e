"""`judge doctor`: what works on this machine, and how to mend the rest."""

import sys
from collections.abc import Iterable
from pathlib import Path

import click
from rich.table import Column, Table
from rich.text import Text

from judge.cli import EXIT_HOST
from judge.cli.shared.options import announce, puzzles_option
from judge.contest.home import find_home
from judge.contest.load import load_contest
from judge.files.printable import printable
from judge.judging.machine import describe_machine
from judge.organising.doctor import (
    Finding,
    short_limits,
    sources_of_noise,
    try_languages,
    try_level,
)
from judge.report.terminal import WIDTH, console, lines_of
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
    page = console()
    page.print(Text(f"\n{heading}", "bold"))
    for finding in findings:
        table = Table.grid(Column(width=9), Column(width=_MARGIN - 9), Column(overflow="fold"))
        state = Text(f"  {finding.state}", _COLOURS.get(finding.state, ""))
        is_absent = finding.state not in _COLOURS
        table.add_row(
            state, Text(finding.subject), Text(printable(finding.detail)), style="dim" * is_absent
        )
        # A command that installs or mends something stays on one line, so that it can be pasted.
        for line in lines_of(table) if is_absent else lines_of(table, WIDTH):
            page.print(line, soft_wrap=True)
        if finding.remedy:
            page.print(f"{' ' * _MARGIN}to mend: {printable(finding.remedy)}", soft_wrap=True)
