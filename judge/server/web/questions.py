"""Questions, answers and announcements."""

from starlette.responses import Response

from judge.files.printable import printable
from judge.server.protocol import RefusedError
from judge.server.web.request import Request

MOST_CHARACTERS = 4000
# Spaces, joiners and marks of direction that keyboards put into ordinary text.
_OF_PROSE = "\n\t\u00a0\u2009\u202f\u3000\u200c\u200d\u200e\u200f"


def page(request: Request) -> Response:
    """Opening it is reading them all."""
    messages, request.unread = request.service.messages.seen_by(request.account), []
    response = request.page("questions", messages=messages, most=MOST_CHARACTERS)
    if messages and not request.refusal:  # a refused answer's cookie would be for another folder
        request.set_cookie(response, "read", repr(messages[0].changed))
    return response


def ask(request: Request) -> Response:
    text = _text(request)
    request.site.rates.count("question", request.account.name)
    request.service.messages.ask(request.account.name, text)
    return request.redirect("questions")


def answer(request: Request) -> Response:
    messages, id_ = request.service.messages, request.part("id")
    if request.text("remove"):
        messages.remove(id_)
    elif not messages.answer(id_, _text(request), is_public=bool(request.text("public"))):
        raise RefusedError(404, "That question has been removed.")
    return request.redirect("questions")


def announce(request: Request) -> Response:
    request.service.messages.announce(_text(request))
    return request.redirect("questions")


def _text(request: Request) -> str:
    if not (text := request.text("text", MOST_CHARACTERS).strip()):
        raise RefusedError(422, "Write something first.")
    return printable(text, keep=_OF_PROSE)
