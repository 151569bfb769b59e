"""The organiser's pages: the queue with the host's faults, and the accounts."""

import shutil
from collections import Counter
from collections.abc import Iterator

from starlette.responses import Response

from judge.errors import InputError, InvalidValueError
from judge.server import kit
from judge.server.invitations import Invitation, invite, link_for
from judge.server.refusal import RefusedError
from judge.server.web.roster import names_in
from judge.server.web.submissions import asked_for
from judge.server.web.visit import Visit

_A_PAGE = 50
_LOW_DISK_MB = 500


def queue(visit: Visit) -> Response:
    records, query = visit.records, visit.request.query_params
    skipping = int(text) if (text := query.get("from", "")[:9]).isdecimal() else 0
    if name := query.get("name"):
        listed = records.submissions.of(name)[skipping : skipping + _A_PAGE + 1]
    else:
        listed = records.submissions.latest(_A_PAGE + 1, skipping)
    return visit.page(
        "queue",
        jobs=records.queue.jobs(),
        is_paused=visit.service.supervisor.is_paused,
        warnings=list(_warnings(visit)),
        notes=list(visit.service.notes.latest),
        doubts=records.submissions.in_doubt(),
        faults=records.scores.faults(),
        not_offered=visit.site.views.offers.of(visit.edition).faults,
        unanswered=sum(not each.answer for each in records.messages.seen_by(visit.account)),
        listed=listed[:_A_PAGE],
        older=skipping + _A_PAGE if listed[_A_PAGE:] else None,
        name=name,
    )


def retry(visit: Visit) -> Response:
    visit.service.supervisor.renew()
    return visit.redirect("queue")


def rejudge(visit: Visit) -> Response:
    submission = asked_for(visit)
    visit.records.queue.add(submission.name, submission.id, is_rejudging=True)
    if submission.grade == "in doubt":  # a worker remembers that a tool was missing
        visit.service.supervisor.renew()
    visit.service.supervisor.wake()
    return visit.redirect(f"submissions/{submission.id}")


def people(visit: Visit) -> Response:
    return _people(visit, [])


def invite_roster(visit: Visit) -> Response:
    rules, is_organiser = visit.edition.secret.rules, bool(visit.text("organiser"))
    try:
        if not (names := names_in(visit.text("text"))):
            raise InvalidValueError("there is no name", "write one on each line")
        return _people(visit, invite(visit.records, names, rules, is_organiser=is_organiser))
    except InvalidValueError as error:
        return _people(visit, [], f"Nobody was invited: {error}.")


def revoke(visit: Visit) -> Response:
    if (name := visit.text("name")) == visit.account.name:
        raise RefusedError(422, "That is you. To end your other links, use your account's page.")
    visit.records.accounts.revoke(name)
    return visit.redirect("people")


def _people(visit: Visit, invited: list[Invitation], fault: str = "") -> Response:
    return visit.page(
        "people",
        422 if fault else 200,
        accounts=visit.records.accounts.all(),
        sent=Counter(visit.records.submissions.counts()),
        invited=[(each, link_for(visit.url, each.token)) for each in invited],
        fault=fault,
    )


def _warnings(visit: Visit) -> Iterator[str]:
    yield from visit.edition.secret.warnings
    try:
        if kit.is_outdated(visit.edition):
            yield (
                "The puzzles or the rules are not as the last kit sealed them, so entrants cannot "
                "download the new ones. Undo the change, or seal them anew with `judge kit kit` "
                "and announce it."
            )
    except InputError as error:
        yield str(error)
    setup = visit.service.setup
    free_mb = min(shutil.disk_usage(each).free for each in (setup.entries, setup.results)) >> 20
    if free_mb < _LOW_DISK_MB:
        yield f"The disk has {free_mb} MB left. Once it is full, uploads are refused."
