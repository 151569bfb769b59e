"""Every route, with the thing that one must be allowed to see to use it."""

from importlib.resources import files

from starlette import routing
from starlette.applications import Starlette
from starlette.datastructures import MutableHeaders
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from judge.report.disclosure import Thing
from judge.report.site.pages import ASSETS, asset
from judge.server.protocol import RefusedError
from judge.server.web import entrant, organiser, questions, signing_in, submissions, task
from judge.server.web.guard import Guard, Route
from judge.server.web.request import Request, Website

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "private, no-store",
}
_NO_PAGE = "There is no such page."


def _health(_: Request) -> Response:
    return PlainTextResponse("ok\n")


def _static(request: Request) -> Response:
    if (name := request.part("name")) in ASSETS:
        text = asset(name)
    elif name in ("serve.css", "serve.js"):
        text = files(__package__).joinpath(name).read_text("utf-8")
    else:
        raise RefusedError(404, _NO_PAGE)
    kind = "text/css" if name.endswith(".css") else "text/javascript"
    return Response(text, media_type=kind, headers={"Cache-Control": "max-age=600"})


def _published(request: Request) -> Response:
    """The files of a package's statement are there before the reveal too, for entrants."""
    name = request.part("name")
    if response := request.site.published.file(name, request.edition):
        return response
    if request.may_see(Thing.TASK) and (response := task.file(request, name)):
        return response
    raise RefusedError(404, _NO_PAGE)


ROUTES = (
    Route("GET", "/healthz", Thing.TITLE, _health),
    Route("GET", "/api/standings", Thing.STANDINGS, entrant.standings_json),
    Route("POST", "/api/submissions", Thing.SUBMISSION, submissions.post, is_upload=True),
    Route(
        "GET",
        "/api/submissions/{id}",
        Thing.SUBMISSION,
        submissions.as_json,
        wait=submissions.until_judged,
    ),
    Route("GET", "/static/{name}", Thing.TITLE, _static),
    Route("GET", "/", Thing.TITLE, entrant.home),
    Route("GET", "/news", Thing.TITLE, entrant.news),
    Route("GET", "/enter", Thing.TITLE, signing_in.page, form=signing_in.form),
    Route("POST", "/enter", Thing.TITLE, signing_in.by_token, form=signing_in.form),
    Route("GET", "/join", Thing.TITLE, Request.redirect),  # a newcomer's bookmark has this address
    Route("POST", "/join", Thing.TITLE, signing_in.by_code, form=signing_in.form),
    Route("GET", "/account", Thing.MESSAGES, signing_in.account),
    Route("POST", "/account", Thing.MESSAGES, signing_in.new_link),
    Route("POST", "/leave", Thing.MESSAGES, signing_in.leave),
    Route("GET", "/task", Thing.TASK, task.index, counts_down=True),
    Route("GET", "/task/{page}", Thing.TASK, task.problem, counts_down=True),
    Route("GET", "/kit.zip", Thing.TASK, entrant.kit),
    Route("GET", "/standings", Thing.STANDINGS, entrant.standings, counts_down=True),
    Route(
        "POST",
        "/submissions",
        Thing.SUBMISSION,
        submissions.send,
        is_upload=True,
        form=entrant.home,
    ),
    Route(
        "GET",
        "/submissions/{id}",
        Thing.SUBMISSION,
        submissions.page,
        wait=submissions.until_judged,
    ),
    Route("GET", "/submissions/{id}/source", Thing.SUBMISSION, submissions.source),
    Route("GET", "/submissions/{id}/download", Thing.SUBMISSION, submissions.download),
    Route("GET", "/questions", Thing.MESSAGES, questions.page),
    Route("POST", "/questions", Thing.MESSAGES, questions.ask, form=questions.page),
    Route("POST", "/questions/{id}", Thing.ADMINISTRATION, questions.answer, form=questions.page),
    Route("POST", "/announcements", Thing.ADMINISTRATION, questions.announce, form=questions.page),
    Route("GET", "/queue", Thing.ADMINISTRATION, organiser.queue),
    Route("POST", "/queue", Thing.ADMINISTRATION, organiser.retry),
    Route("GET", "/rejudge", Thing.ADMINISTRATION, organiser.ask_to_rejudge_problem),
    Route("POST", "/rejudge", Thing.ADMINISTRATION, organiser.rejudge_problem),
    Route("GET", "/submissions/{id}/rejudge", Thing.ADMINISTRATION, organiser.ask_to_rejudge),
    Route("POST", "/submissions/{id}/rejudge", Thing.ADMINISTRATION, organiser.rejudge),
    Route("GET", "/people", Thing.ADMINISTRATION, organiser.people),
    Route("POST", "/people", Thing.ADMINISTRATION, organiser.invite_roster, form=organiser.people),
    Route("GET", "/revocations", Thing.ADMINISTRATION, organiser.ask_to_revoke),
    Route("POST", "/revocations", Thing.ADMINISTRATION, organiser.revoke),
    Route("GET", "/{name:path}", Thing.TITLE, _published),
)


def application(site: Website) -> ASGIApp:
    guard = Guard(site)
    app = Starlette(
        routes=[routing.Route(r.path, guard.endpoint(r), methods=[r.method]) for r in ROUTES]
    )
    app.router.redirect_slashes = False

    async def with_headers(scope: Scope, receive: Receive, send: Send) -> None:
        async def sending(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        await app(scope, receive, sending)

    return with_headers
