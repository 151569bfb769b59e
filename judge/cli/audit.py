"""`judge audit`: check a revealed leaderboard against its own evidence."""

import re
import sys
from pathlib import Path

import click

from judge.cli import EXIT_NOT_ACCEPTED
from judge.cli.shared.judging import sandbox_option
from judge.files.printable import printable
from judge.publishing.audit import audit
from judge.report.wording import counted

_FINDINGS_SHOWN = 30


def _fingerprint(_: click.Context, __: click.Parameter, text: str | None) -> str | None:
    if text is not None and not re.fullmatch(r"[0-9a-f]{64}", text := text.strip().lower()):
        raise click.BadParameter("give the 64 hexadecimal digits in the kit's fingerprint.txt")
    return text


@click.command("audit")
@click.argument("out", type=click.Path(path_type=Path))
@click.option(
    "--fingerprint",
    metavar="HEX",
    callback=_fingerprint,
    help="The one in the kit that you were given, which the puzzles and the settings must have.",
)
@sandbox_option
def command(out: Path, fingerprint: str | None, sandbox: str) -> None:
    """Work out the fingerprint, verdicts and ranks again from a folder published with --reveal.

    No entry is run; a contest's own checker is, in the sandbox. Exits with 1 if anything differs
    from what was published.
    """
    report = audit(out, fingerprint, sandbox)
    if report.findings:
        for finding in report.findings[:_FINDINGS_SHOWN]:
            click.echo(printable(finding))
        shown = f"; the first {_FINDINGS_SHOWN} are above" * (
            len(report.findings) > _FINDINGS_SHOWN
        )
        click.echo(f"AUDIT FAILED: {counted(len(report.findings), 'finding')}{shown}.")
        sys.exit(EXIT_NOT_ACCEPTED)
    click.echo(f"Fingerprint: {report.fingerprint}")
    if fingerprint in (None, report.fingerprint):
        click.echo(
            f"  {'is the one you gave' if fingerprint else 'compare it with that in your kit'}"
        )
    else:
        click.echo("  is that of a later kit; the one you gave is of the same puzzles")
    click.echo(f"Verdicts: {report.checked} worked out again from the answers")
    if report.on_trust:
        click.echo(f"  {report.on_trust} more taken on trust: runs with no answer to check")
    entries = counted(report.entries, "entry", "entries")
    click.echo(f"Ranks: of {entries}, worked out again from the scores, samples and rulings")
    if report.seals_settings:
        click.echo("  by the settings in puzzles/contest.yaml, which the fingerprint seals")
    else:
        click.echo("  by the rules in puzzles/contest.yaml; compare those with your kit's")
    for notice in report.admitted:
        click.echo(f"  but take note: {notice}")
    if report.other_version is None:
        click.echo(f"Files: all {report.files} say the same")
        click.echo("Audit passed.")
    else:
        version = printable(report.other_version[:40])
        click.echo(f"Files: NOT CHECKED; they differ, and claim to be from judge {version}")
        click.echo("Only the ranks, scores and times in leaderboard.json passed the audit.")
        click.echo("To check the pages and the other formats, use that version.")
