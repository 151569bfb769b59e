"""The organiser's pages: the queue with the host's faults, and the accounts."""

import shutil
from collections.abc import Iterator, Sequence

from starlette.responses import Response

from judge.errors import InputError, InvalidValueError
from judge.files.tree import digest_of
from judge.server import kit
from judge.server.invitations import Invitee, invite, invitees, link_for
from judge.server.live import Live
from judge.server.protocol import RefusedError
from judge.server.rejudging import submissions_for
from judge.server.web.request import Request
from judge.server.web.roster import names_in
from judge.server.web.submissions import asked_for
from judge.submissions.log import Submission

_A_PAGE, _MOST_DOUBTS = 50, 20
_LOW_DISK_MB = 500


def queue(request: Request) -> Response:
    service, query, live = request.service, request.http.query_params, request.live
    skipping = int(text) if (text := query.get("from", "")[:9]).isdecimal() else 0
    every = sorted(service.submissions, key=lambda each: each.received, reverse=True)
    listed = service.submissions.of(name) if (name := query.get("name")) else every
    doubts = list(filter(live.is_in_doubt, every))
    return request.page(
        "queue",
        jobs=service.queue.jobs(),
        rejudgings=list(service.rejudger.progress(live)),
        is_paused=service.supervisor.is_paused,
        warnings=list(_warnings(request)),
        notes=list(service.notes.latest),
        in_doubt=len({each.name for each in doubts}),
        doubts=list(map(request.status, doubts[:_MOST_DOUBTS])),
        faults={each.name: _fault(each, live) for each in doubts[:_MOST_DOUBTS]},
        not_offered=request.site.views.offers.of(request.edition).faults,
        unanswered=sum(not each.answer for each in service.messages.seen_by(request.account)),
        listed=list(map(request.status, listed[skipping : skipping + _A_PAGE])),
        older=skipping + _A_PAGE if listed[skipping + _A_PAGE :] else None,
        name=name,
    )


def _fault(submission: Submission, live: Live) -> str:
    rows = (each.standings[0] for each in live.results(submission, in_full=True))
    for outcome in (each for row in rows for each in row.entry.outcomes if not each.is_final):
        is_stall = outcome.doubt == "stall"
        return "a busy machine may have caused a timeout" if is_stall else outcome.reason
    return ""


def retry(request: Request) -> Response:
    request.service.supervisor.renew()
    return request.redirect("queue")


def ask_to_rejudge(request: Request) -> Response:
    return request.page("rejudge", submission=asked_for(request))


def rejudge(request: Request) -> Response:
    request.service.rejudger.rejudge(submission := asked_for(request), request.live)
    return request.redirect(f"submissions/{submission.id}")


def ask_to_rejudge_problem(request: Request) -> Response:
    problem = _problem(request, request.http.query_params.get("problem", ""))
    count = len(submissions_for(problem, request.live))
    return request.page("rejudge", submission=None, problem=problem, count=count)


def rejudge_problem(request: Request) -> Response:
    problem = _problem(request, request.text("problem"))
    request.service.rejudger.rejudge_problem(problem, request.live)
    return request.redirect("queue")


def _problem(request: Request, id_: str) -> str:
    if id_ not in (each.id for each in request.edition.live.problems):
        raise RefusedError(404, "There is no such problem.")
    return id_


def people(request: Request, understood: Sequence[Invitee] = (), shown: str = "") -> Response:
    invited = request.site.invitations.of(request.account)
    return request.page(
        "people",
        accounts=request.service.accounts.all(),
        history=request.service.submissions.history,
        invited=[(each, link_for(request.url, each.token)) for each in invited],
        understood=understood,
        shown=shown,
    )


def invite_roster(request: Request) -> Response:
    """Only once the organiser has been shown these very names."""
    service, is_organiser = request.service, bool(request.text("organiser"))
    try:
        if not (names := names_in(request.text("text"))):
            raise InvalidValueError("there is no name", "write one on each line")
        entered = service.entered(request.edition)
        understood = invitees(service.accounts, names, entered, is_organiser=is_organiser)
        shown = digest_of(names, is_organiser)
        if request.text("shown") != shown:
            return people(request, understood, shown)
        invited = invite(service.database, names, entered, is_organiser=is_organiser)
    except InvalidValueError as error:
        raise RefusedError(422, f"Nobody was invited: {error}.") from None
    request.site.invitations.add(request.account, invited)
    return request.redirect("people")


def ask_to_revoke(request: Request) -> Response:
    return request.page("revoke", name=_revocable(request, request.http.query_params.get("name")))


def revoke(request: Request) -> Response:
    request.service.accounts.revoke(_revocable(request, request.text("name")))
    return request.redirect("people")


def _revocable(request: Request, name: str | None) -> str:
    if (account := request.service.accounts.named(name or "")) is None:
        raise RefusedError(404, "There is no such account.")
    if account.name == request.account.name:
        raise RefusedError(422, "That is you. To end your other links, use your account's page.")
    return account.name


def _warnings(request: Request) -> Iterator[str]:
    service, contest = request.service, request.edition.secret
    yield from contest.warnings
    names = (*service.submissions.histories, *(each.name for each in service.accounts.all()))
    yield from map(str, contest.idle_extensions(names))
    yield from filter(None, [service.closed_by_reveal(request.edition)])
    try:
        if kit.is_outdated(request.edition):
            yield (
                "The puzzles or the rules are not as the last kit sealed them, so entrants cannot "
                "download the new ones. Undo the change, or seal them anew with `judge kit kit` "
                "and announce it."
            )
    except InputError as error:
        yield str(error)
    setup = service.setup
    free_mb = min(shutil.disk_usage(each).free for each in (setup.entries, setup.results)) >> 20
    if free_mb < _LOW_DISK_MB:
        yield f"The disk has {free_mb} MB left. Once it is full, uploads are refused."
