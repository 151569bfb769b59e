"""Questions, answers and announcements."""

from starlette.responses import Response

from judge.files.printable import printable
from judge.server.refusal import RefusedError
from judge.server.web.visit import Visit

MOST_CHARACTERS = 4000
# Spaces, joiners and marks of direction that keyboards put into ordinary text.
_OF_PROSE = "\n\t\u00a0\u2009\u202f\u3000\u200c\u200d\u200e\u200f"


def page(visit: Visit) -> Response:
    messages = visit.records.messages.seen_by(visit.account)
    return visit.page("questions", messages=messages, most=MOST_CHARACTERS)


def ask(visit: Visit) -> Response:
    text = _text(visit)
    visit.site.rates.count("question", visit.account.name)
    visit.records.messages.ask(visit.account.name, text)
    return visit.redirect("questions")


def answer(visit: Visit) -> Response:
    messages, id_ = visit.records.messages, visit.part("id")
    if visit.text("remove"):
        messages.remove(id_)
    elif not messages.answer(id_, _text(visit), is_public=bool(visit.text("public"))):
        raise RefusedError(404, "That question has been removed.")
    return visit.redirect("questions")


def announce(visit: Visit) -> Response:
    visit.records.messages.announce(_text(visit))
    return visit.redirect("questions")


def _text(visit: Visit) -> str:
    if not (text := visit.text("text", MOST_CHARACTERS).strip()):
        raise RefusedError(422, "Write something first.")
    return printable(text, keep=_OF_PROSE)
