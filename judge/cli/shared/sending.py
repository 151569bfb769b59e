"""`judge submit --server`."""

import contextlib
import json
import os
import sys
from pathlib import Path

import click

from judge.cli import EXIT_HOST, EXIT_NOT_ACCEPTED
from judge.files.printable import printable
from judge.report.as_json import refusal_json
from judge.server.client import Client, ClosedError
from judge.server.protocol import TOKEN_VARIABLE, token_in


def send(path: Path, url: str, problem: str | None, *, is_trial: bool, wants_json: bool) -> None:
    if not (token := token_in(os.environ.get(TOKEN_VARIABLE, ""))):
        raise click.UsageError(f"set {TOKEN_VARIABLE} to your personal link, or the token in it")
    with contextlib.closing(Client(url, token)) as client:
        try:
            id_ = client.send(path, problem, is_trial=is_trial)
        except ClosedError as error:
            click.echo(refusal_json(str(error)) if wants_json else f"Refused. {error}")
            sys.exit(EXIT_NOT_ACCEPTED)
        click.echo(printable(f"The server has it: {url}submissions/{id_}"), err=True)
        verdict = client.verdict(id_, lambda state: click.echo(f"{printable(state)}...", err=True))
    if wants_json:
        click.echo(json.dumps(verdict.results | {"submission": verdict.submission}, indent=2))
    else:
        click.echo(printable(verdict.reply, keep="\n"), nl=False)
    if verdict.passed is False:
        sys.exit(EXIT_NOT_ACCEPTED)
    if verdict.passed is None and verdict.entry:
        sys.exit(EXIT_HOST)
