"""`judge invite`: accounts for `judge serve`, each with its link."""

from pathlib import Path

import click
import msgspec

from judge.cli.shared.options import (
    announce_results,
    entries_option,
    json_option,
    puzzles_option,
    results_option,
    warn,
    web_address,
)
from judge.contest.home import find_home
from judge.contest.load import load_contest
from judge.errors import InvalidValueError
from judge.report.as_json import Document, json_text
from judge.server.database import open_database
from judge.server.invitations import DEFAULT_URL, invite, link_for
from judge.submissions.log import Log


class _Invited(msgspec.Struct, frozen=True):
    name: str
    token: str
    link: str


class _Invitations(Document, kw_only=True):
    invited: list[_Invited]


@click.command("invite")
@click.argument("names", metavar="NAME...", nargs=-1, required=True)
@click.option("--organiser", is_flag=True, help="Let them see and do all that you can.")
@click.option(
    "--url",
    metavar="URL",
    callback=web_address,
    help="The server's, for the links.  [default: the one that it last had]",
)
@puzzles_option
@entries_option
@results_option
@json_option
def command(
    names: tuple[str, ...],
    organiser: bool,
    url: str | None,
    puzzles: Path | None,
    entries: Path | None,
    results: Path | None,
    wants_json: bool,
) -> None:
    """Print a link for each NAME, which signs them in to `judge serve`. Send each their own.

    A name that has an account gets one more link. The server need not be running.
    """
    home = find_home(puzzles, entries, results, needs="accounts")
    contest = load_contest(home.puzzles, part="secret")
    announce_results(home.results, results)
    with open_database(home.results) as database:
        entered = Log(home.entries, contest.rules).read()
        try:
            invited = invite(database, names, entered, is_organiser=organiser)
        except InvalidValueError as error:
            raise click.UsageError(f"nobody was invited: {error}") from None
        url = url or database.note("url") or DEFAULT_URL
    for each in (each for each in invited if each.was_known):
        warn(f"'{each.name}' had an account, whose earlier links still hold until you revoke it")
    rows = [_Invited(each.name, each.token, link_for(url, each.token)) for each in invited]
    if wants_json:
        click.echo(json_text(_Invitations(invited=rows)))
    else:
        click.echo("\n".join(f"{row.name}\t{row.link}" for row in rows))
