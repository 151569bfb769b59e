"""`judge serve`: entrants send their own entries, and get a verdict in seconds."""

import contextlib
from pathlib import Path

import click

from judge.cli.shared.judging import sandbox_option
from judge.cli.shared.options import (
    announce,
    announce_results,
    entries_option,
    puzzles_option,
    results_option,
    web_address,
)
from judge.contest.home import find_home, note_use
from judge.files.printable import printable
from judge.server.invitations import link_for, start_up_token
from judge.server.listening import is_loopback, leads_to_loopback, listen, serve, url_of
from judge.server.service import Notes, Options, open_service
from judge.server.web.app import application
from judge.server.web.request import Website


@click.command("serve")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, metavar="N")
@click.option(
    "--url", metavar="URL", callback=web_address, help="The one that entrants use, behind a proxy."
)
@puzzles_option
@entries_option
@results_option
@sandbox_option
@click.option("--cluster", metavar="ADDRESS", help="Judge on this Dask scheduler's workers.")
def command(
    host: str,
    port: int,
    url: str | None,
    puzzles: Path | None,
    entries: Path | None,
    results: Path | None,
    sandbox: str,
    cluster: str | None,
) -> None:
    """Take entries on the web, judge them, and show live standings.

    It prints the organiser's link, and runs until Ctrl-C. `judge run` and `judge publish` work
    meanwhile.
    """
    is_private = is_loopback(host) and (url is None or leads_to_loopback(url))
    if sandbox == "none" and not is_private:
        raise click.UsageError(
            "with --sandbox none, anyone who can send an entry can take over this machine, so it "
            "is for loopback only; leave --host and --url out, or use a sandbox"
        )
    home = find_home(puzzles, entries, results)
    options = Options(home=home, level=sandbox, cluster=cluster)
    with listen(host, port) as listener, open_service(options, Notes(_say)) as service:
        edition, address = service.editions.latest, url or url_of(listener)
        announce(edition.secret)
        announce_results(home.results, results)
        if results is None:
            note_use(home)
        if not is_private and not address.startswith("https:"):
            _say("links and sessions can be read on their way without TLS; see docs/serve.md")
        if closed := service.closed_by_reveal(edition):
            _say(closed)
        service.database.set_note("url", address)
        link = link_for(address, start_up_token(service.database))

        def welcome() -> None:
            click.echo(f"Serving {printable(edition.settings.title)} at {address}")
            click.echo(f"The organiser's link, until the next start: {link}")

        with contextlib.suppress(KeyboardInterrupt):
            serve(application(Website(service, url)), listener, welcome)


def _say(text: str) -> None:
    for line in text.split("\n"):
        click.echo(f"note: {printable(line)}", err=True)
