"""Every route, with who may use it."""

from importlib.resources import files

from starlette.applications import Starlette
from starlette.datastructures import MutableHeaders
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from judge.report.site.pages import ASSETS, asset
from judge.server.refusal import RefusedError
from judge.server.web import entrant, organiser, questions, signing_in, submissions
from judge.server.web.guard import Access, Door, Guard
from judge.server.web.visit import Visit
from judge.server.web.website import Website

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src data:; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "private, no-store",
}
_NO_PAGE = "There is no such page."


def _health(_: Visit) -> Response:
    return PlainTextResponse("ok\n")


def _static(visit: Visit) -> Response:
    if (name := visit.part("name")) in ASSETS:
        text = asset(name)
    elif name in ("serve.css", "serve.js"):
        text = files(__package__).joinpath(name).read_text("utf-8")
    else:
        raise RefusedError(404, _NO_PAGE)
    kind = "text/css" if name.endswith(".css") else "text/javascript"
    return Response(text, media_type=kind, headers={"Cache-Control": "max-age=600"})


def _published(visit: Visit) -> Response:
    """A package's statement is there before the reveal too, for entrants."""
    name = visit.part("name")
    if response := visit.site.published.file(name):
        return response
    if visit.holder and (pdf := visit.site.views.task(visit.edition)[1].get(name)):
        headers = {"Content-Disposition": "attachment"}
        return Response(pdf.read(), media_type="application/pdf", headers=headers)
    raise RefusedError(404, _NO_PAGE)


DOORS = (
    Door("GET", "/healthz", Access.ANYONE, _health),
    Door("GET", "/api/standings", Access.TOKEN, entrant.standings_json),
    Door("POST", "/api/submissions", Access.TOKEN, submissions.post, is_upload=True),
    Door("GET", "/api/submissions/{id}", Access.TOKEN, submissions.as_json),
    Door("GET", "/static/{name}", Access.ANYONE, _static),
    Door("GET", "/", Access.ANYONE, entrant.home),
    Door("GET", "/enter", Access.ANYONE, signing_in.page),
    Door("POST", "/enter", Access.ANYONE, signing_in.by_token),
    Door("GET", "/join", Access.ANYONE, Visit.redirect),  # a newcomer's bookmark has this address
    Door("POST", "/join", Access.ANYONE, signing_in.by_code),
    Door("GET", "/account", Access.SIGNED_IN, signing_in.account),
    Door("POST", "/account", Access.SIGNED_IN, signing_in.new_link),
    Door("POST", "/leave", Access.SIGNED_IN, signing_in.leave),
    Door("GET", "/task", Access.SIGNED_IN, entrant.task),
    Door("GET", "/kit.zip", Access.SIGNED_IN, entrant.kit),
    Door("GET", "/standings", Access.SIGNED_IN, entrant.standings),
    Door("POST", "/submissions", Access.SIGNED_IN, submissions.send, is_upload=True),
    Door("GET", "/submissions/{id}", Access.SIGNED_IN, submissions.page),
    Door("GET", "/submissions/{id}/source", Access.SIGNED_IN, submissions.source),
    Door("GET", "/submissions/{id}/download", Access.SIGNED_IN, submissions.download),
    Door("GET", "/questions", Access.SIGNED_IN, questions.page),
    Door("POST", "/questions", Access.SIGNED_IN, questions.ask),
    Door("POST", "/questions/{id}", Access.ORGANISER, questions.answer),
    Door("POST", "/announcements", Access.ORGANISER, questions.announce),
    Door("GET", "/queue", Access.ORGANISER, organiser.queue),
    Door("POST", "/queue", Access.ORGANISER, organiser.retry),
    Door("POST", "/submissions/{id}/rejudge", Access.ORGANISER, organiser.rejudge),
    Door("GET", "/people", Access.ORGANISER, organiser.people),
    Door("POST", "/people", Access.ORGANISER, organiser.invite_roster),
    Door("POST", "/revocations", Access.ORGANISER, organiser.revoke),
    Door("GET", "/{name:path}", Access.ANYONE, _published),
)


def application(site: Website) -> ASGIApp:
    guard = Guard(site)
    app = Starlette(routes=[Route(d.path, guard.endpoint(d), methods=[d.method]) for d in DOORS])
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
