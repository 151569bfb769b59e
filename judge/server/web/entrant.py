"""An entrant's own page, the kit and the standings."""

from starlette.background import BackgroundTask
from starlette.responses import FileResponse, Response

from judge.contest.phase import Phase
from judge.organising.reply import cost_of_lateness
from judge.report.as_json import public_json
from judge.report.board import Board
from judge.report.disclosure import Thing
from judge.report.groups import group_scores
from judge.report.site.pages import values_for
from judge.server.messages import Message
from judge.server.web.request import Request


def home(request: Request) -> Response:
    if request.holder is None:
        has_site = request.site.published.folder(request.edition)
        return request.redirect("index.html" if has_site else "enter")
    name, live = request.account.name, request.live
    if not request.may_see(Thing.TASK):
        return countdown(request)
    languages = {
        language.suffixes[0]: language.title
        for problem in request.site.views.offers.of(request.edition).contest.problems
        for language in [*problem.rules.languages.values()][::-1]  # of two with a suffix, the first
    }
    results = _own_board(request).results
    own = request.service.submissions.of(name)
    jobs = filter(None, map(request.service.queue.job_for, own))
    return request.page(
        "home",
        **values_for(results),
        row=next(iter(results.standings), None),
        groups=group_scores(results),
        field_size=len(live.board(is_frozen=_is_frozen(request)).results.standings),
        own=list(map(request.status, own)),
        is_awaiting=any(not job.can_wait for job in jobs),  # a rejudging makes no page ask oftener
        rules=request.edition.secret.rules,
        counts={each.settings.counts for each in request.edition.secret.problems},
        languages=sorted(languages.items(), key=lambda each: each[1]),
        lateness=cost_of_lateness(request.arrived, request.settings),
        news=_earlier_news(request),
    )


def countdown(request: Request) -> Response:
    """In place of a page that the start will bring, at that page's own address."""
    response = request.page("waiting", news=_earlier_news(request) if request.holder else [])
    return _getting_ready(request, response)


def news(request: Request) -> Response:
    """What is around every page, as the one `at` would have it now. Open pages poll it."""
    response = request.page("news", at=request.http.query_params.get("at", "/"))
    return _getting_ready(request, response)


def _getting_ready(request: Request, response: Response) -> Response:
    """Or the whole room would wait at the start, while tools are tried and statements drawn."""
    if request.phase is Phase.NOT_STARTED:
        response.background = BackgroundTask(request.site.views.prepare_task, request.edition)
    return response


def _earlier_news(request: Request) -> list[Message]:
    """The latest that is unread is on top of every page already."""
    told = (each for each in request.service.messages.seen_by(request.account) if each.answer)
    return [each for each in told if each not in request.unread[:1]][:2]


def kit(request: Request) -> Response:
    offered = request.site.views.offers.of(request.edition).contest
    return FileResponse(
        request.service.kit.archive(offered, request.edition.samples), filename="kit.zip"
    )


def standings(request: Request) -> Response:
    views, live = request.site.views, request.live
    if not request.may_see(Thing.OTHERS_ROWS):
        own = live.own_board(request.account.name, with_rank=False)
        return request.page(
            "live", table=views.own_table(live, request.account.name, own), own=None
        )
    # An organiser may ask for what the others see, as for a projector.
    is_frozen = _is_frozen(request) or (
        "frozen" in request.http.query_params and request.has_freeze
    )
    table = views.standings_table(live, live.board(is_frozen=is_frozen))
    is_entrant = request.holder is not None and not request.holder.is_organiser
    shows_own = is_entrant and (is_frozen or live.edition.live.format.counts_tries)
    own_row = None
    if shows_own and (own := _own_board(request)).results.standings:
        own_row = views.own_table(live, request.account.name, own)
    return request.page("live", table=table, own=own_row, is_frozen=is_frozen)


def standings_json(request: Request) -> Response:
    live = request.live
    if not request.may_see(Thing.OTHERS_ROWS):
        content = public_json(live.own_board(request.account.name, with_rank=False)).encode()
    else:
        shared = board = live.board(is_frozen=_is_frozen(request))
        if shared.is_frozen and request.holder:
            board = live.frozen_but_for(request.holder.name)
        is_shared = board is shared
        content = (
            request.site.views.standings_json(live, board)
            if is_shared
            else public_json(board).encode()
        )
    return Response(content, media_type="application/json")


def _is_frozen(request: Request) -> bool:
    return not request.may_see(Thing.AFTER_THE_FREEZE)


def _own_board(request: Request) -> Board:
    with_rank = request.may_see(Thing.OTHERS_ROWS) and not _is_frozen(request)
    return request.live.own_board(request.account.name, with_rank=with_rank)
