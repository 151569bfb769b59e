"""`judge audit`: check a revealed leaderboard against its own evidence."""

import re
import sys
from collections.abc import Iterable, Iterator
from textwrap import shorten

import click

from judge.cli import EXIT_BAD_INPUT, EXIT_NOT_ACCEPTED
from judge.cli.shared.judging import sandbox_option
from judge.errors import some_of
from judge.files.printable import printable
from judge.publishing.auditing.audit import audit
from judge.publishing.auditing.contents import Audit
from judge.publishing.auditing.copies import Copy, open_copy
from judge.publishing.auditing.rerun import Rerun
from judge.publishing.auditing.web import Bounds
from judge.report.progress_bar import progress_bar
from judge.report.wording import counted

_SHOWN = 30


def _fingerprint(_: click.Context, __: click.Parameter, text: str | None) -> str | None:
    if text is not None and not re.fullmatch(r"[0-9a-f]{64}", text := text.strip().lower()):
        raise click.BadParameter("give the 64 hexadecimal digits in the kit's fingerprint.txt")
    return text


@click.command("audit")
@click.argument("site")
@click.option(
    "--fingerprint",
    metavar="HEX",
    callback=_fingerprint,
    help="The one in the kit that you were given, which the puzzles and the settings must have.",
)
@click.option("--rerun", is_flag=True, help="Build and run the published sources too.")
@click.option(
    "--max-mb",
    type=click.IntRange(min=1),
    default=1024,
    show_default=True,
    metavar="N",
    help="The most to fetch, and to unpack.",
)
@click.option(
    "--max-seconds",
    type=click.FloatRange(min=0.1, max=86_400),
    default=120,
    show_default=True,
    metavar="N",
    help="The most time for fetching.",
)
@sandbox_option
def command(
    site: str, fingerprint: str | None, rerun: bool, max_mb: int, max_seconds: float, sandbox: str
) -> None:
    """Work out the fingerprint, verdicts and ranks again from a site published with --reveal.

    SITE is its folder, its evidence.zip or its URL. A contest's own checker is run in the sandbox,
    and with --rerun so are the entries. Exits with 1 if anything is not as it was published, and
    with 2 if the audit is incomplete.
    """
    with open_copy(site, Bounds(max_mb, max_seconds)) as copy, progress_bar() as progress:
        report = audit(copy, fingerprint, sandbox, progress, with_rerun=rerun)
    if report.findings:
        _say(report.findings[:_SHOWN])
        shown = f"; the first {_SHOWN} are above" * (len(report.findings) > _SHOWN)
        click.echo(f"AUDIT FAILED: {counted(len(report.findings), 'finding')}{shown}.")
        sys.exit(EXIT_NOT_ACCEPTED)
    if report.fingerprint:
        _say(_checks(report, copy, fingerprint))
    if report.rerun:
        _say(_rerun(report.rerun))
    gaps = list(_gaps(report, copy, rerun))
    if not gaps:
        differs = report.rerun and (report.rerun.differences or report.rerun.unconfirmed)
        _say(["What differs on this machine is no sign of fraud."] if differs else [])
        click.echo("Audit passed.")
        return
    _say([*gaps, "Audit incomplete. Nothing wrong was found in what could be checked."])
    sys.exit(EXIT_BAD_INPUT)


def _say(lines: Iterable[str]) -> None:
    for line in lines:
        click.echo(printable(line))


def _checks(report: Audit, copy: Copy, given: str | None) -> Iterator[str]:
    yield f"Fingerprint: {report.fingerprint}"
    if given in (None, report.fingerprint):
        yield f"  {'is the one you gave' if given else 'compare it with that in your kit'}"
    else:
        yield "  is that of a later kit; the one you gave is of the same puzzles"
    yield f"Verdicts: {report.checked} worked out again from the answers"
    if report.on_trust:
        how = "have" if report.rerun else "taken on trust: runs with"
        yield f"  {report.on_trust} more {how} no answer to check"
    entries = counted(report.entries, "entry", "entries")
    yield f"Ranks: of {entries}, worked out again from the scores, samples and rulings"
    if report.submissions:
        yield f"  and from the history of {counted(report.submissions, 'submission')}"
    if report.seals_settings:
        yield "  by the settings in puzzles/contest.yaml, which the fingerprint seals"
    else:
        yield "  by the rules in puzzles/contest.yaml; compare those with your kit's"
    yield from (f"  but take note: {notice}" for notice in report.admitted)
    if report.sources:
        yield f"Sources: {report.sources} have their SHA-256; compare yours with your receipt"
    if report.files:
        yield f"Files: all {report.files} say the same"
    if restyled := [name for name, each in copy.rewritten.items() if each.restyled]:
        yield (
            f"  The host has changed the styles or scripts of {some_of(restyled)}, which can "
            "change how a page looks. evidence.zip has the pages as they were published."
        )
    if added := next((each.added for each in copy.rewritten.values() if each.added), ""):
        yield f"  The host adds text of its own: {shorten(added, 200)}"
    if report.as_recorded:
        yield f"Taken as recorded: {'; and '.join(report.as_recorded)}."
    if supplied := copy.only_in_the_archive:
        yield f"This copy is incomplete, but its archive supplied {some_of(supplied)}."


def _rerun(found: Rerun) -> Iterator[str]:
    entries = counted(found.entries, "entry", "entries")
    yield f"Rerun: of {entries}, {found.agreeing} gave the published verdicts and scores"
    yield from _listed(found.differences)
    if orders := len(found.confirmed) + len(found.unconfirmed):
        decided = f"{counted(orders, 'order')} that they decided"
        yield f"Times: of {decided}, {len(found.confirmed)} confirmed on this machine"
        yield from _listed([f"confirmed: {each}" for each in found.confirmed])
        yield from _listed([f"not confirmed: {each}" for each in found.unconfirmed])


def _listed(lines: list[str]) -> Iterator[str]:
    yield from (f"  {line}" for line in lines[:_SHOWN])
    yield from [f"  and {len(lines) - _SHOWN} more"] * (len(lines) > _SHOWN)


def _gaps(report: Audit, copy: Copy, wants_rerun: bool) -> Iterator[str]:
    if report.missing:
        lacking = some_of(list(dict.fromkeys(report.missing)))
        yield f"This copy lacks {lacking}. Audit the site's archive, or its URL."
    if copy.has_other_front_page:
        yield "The page at this URL is NOT the audited one. Read the index.html beneath it."
    yield from report.unchecked
    if report.rerun and report.rerun.not_run:
        yield f"Not run again: {some_of(report.rerun.not_run)}."
    elif wants_rerun and not (report.rerun or report.missing):
        yield "No entry was run again, since the site was published without --sources."
