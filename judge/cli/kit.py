"""`judge kit`: what entrants get."""

from pathlib import Path

import click

from judge.cli.shared.judging import sandbox_option, try_models, with_time_limits
from judge.cli.shared.options import announce, puzzles_option, warn
from judge.contest.findings import Findings
from judge.contest.home import find_home
from judge.contest.load import verify_contest
from judge.files.printable import printable
from judge.organising.kit import RULES_FILE, needs_new_promise, sample_counts, write_kit
from judge.organising.verifying.time_limits import limits_for_a_kit
from judge.report.wording import counted


@click.command("kit")
@click.argument("out", type=click.Path(path_type=Path))
@puzzles_option
@sandbox_option
def command(out: Path, puzzles: Path | None, sandbox: str) -> None:
    """Write the rules, the samples and a fingerprint into the folder OUT.

    The fingerprint seals the secret puzzles, and every setting that decides a score or a rank.
    `judge validate` works in OUT. Nothing in it gives a secret puzzle away.
    """
    puzzles = find_home(puzzles).puzzles
    contest, samples, _ = verify_contest(puzzles)
    if needs_new_promise(contest):
        contest, samples, _ = verify_contest(puzzles, recorded={})
    announce(contest)
    try_models([contest, samples], sandbox, findings := Findings())
    findings.raise_faults()
    warnings: list[str] = []
    if contest.lacking_time_limits:
        contest, warnings = limits_for_a_kit(contest, with_time_limits(contest, sandbox, None))
    kit = write_kit(contest, samples, out)
    for warning in (*warnings, *kit.warnings):
        warn(warning)
    written = f"{RULES_FILE} and {counted(sum(sample_counts(samples).values()), 'sample')}"
    click.echo(f"Wrote {written} to {printable(str(out))}.")
    if any(problem.own_checker for problem in contest.problems):
        click.echo("It holds the checker's source and the samples' answers, for `judge validate`.")
    click.echo(f"Fingerprint: {kit.fingerprint}")
    if kit.also_valid:
        click.echo(f"The last kit's covers only the puzzles, and stays valid: {kit.also_valid}")
