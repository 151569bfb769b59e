"""`judge answers`: the cases' answers, from the model answer."""

from pathlib import Path

import click

from judge.cli.shared.judging import host_for, sandbox_option
from judge.cli.shared.options import announce, puzzles_option
from judge.contest.findings import Findings
from judge.contest.home import find_home
from judge.contest.load import verify_contest
from judge.errors import Fault, InputError
from judge.files.printable import printable
from judge.games.answer import shown
from judge.organising.model_answers import model_faults, modelled, run_model, write_answers
from judge.report.progress_bar import progress_bar
from judge.report.wording import counted


@click.command("answers")
@click.option("--replace", is_flag=True, help="Write over the answers that are there, too.")
@puzzles_option
@sandbox_option
def command(replace: bool, puzzles: Path | None, sandbox: str) -> None:
    """Run the model answer on each NAME.in, and write its output to NAME.ans if there is none.

    contest.yaml names it as `model_answer`. Exits with 2 if it fails on a case, or differs from an
    answer that stays.
    """
    contests = verify_contest(find_home(puzzles).puzzles, to_judge=False)
    announce(contest := contests.secret)
    if not (problems := list(modelled(contests))):
        remedy = "with 'game: custom', add your program as in 'model_answer: model.py'"
        raise InputError(Fault(contest.settings_path, None, "names no model answer", remedy))
    with host_for(contest, sandbox) as host, progress_bar() as progress:
        runs = [run for parts in problems for run in run_model(parts, host, progress)]
    written = write_answers(runs, replacing=replace)
    for run in written:
        start = shown(b" / ".join(run.output.strip().splitlines()[:20])) or "(empty)"
        click.echo(f"{printable(str(run.answer_file))}: {start}")
    click.echo(f"Wrote {counted(len(written), 'answer')}, for {counted(len(runs), 'case')}.")
    done, findings = {run.answer_file for run in written}, Findings()
    findings.refuse_some(list(model_faults(r for r in runs if r.answer_file not in done)), "cases")
    findings.raise_faults()
