"""Signing in by a link or by the join code, and out again."""

import secrets

from starlette.responses import Response

from judge.errors import InvalidValueError
from judge.files.text import folded
from judge.server.invitations import Invitation, join, link_for
from judge.server.protocol import RefusedError, token_in
from judge.server.web.rates import Action, address_of
from judge.server.web.request import Request

_BAD_LINK = "That link is wrong, cut short or revoked. Ask the organiser for a new one."


def page(request: Request) -> Response:
    """Even one who is signed in gets the form, since the fragment may hold another's token."""
    given = request.http.query_params.get("token")  # where links that people still hold have it
    return form(request) if given is None else _enter(request, token_in(given))


def form(request: Request) -> Response:
    """A stranger has no session, so a cookie holds what the form must carry."""
    if request.csrf:
        return request.page("enter")
    request.csrf = secrets.token_hex(16)
    return request.set_cookie(request.page("enter"), "form", request.csrf)


def by_token(request: Request) -> Response:
    return _enter(request, token_in(request.text("token")))


def by_code(request: Request) -> Response:
    """Over a limit even the right code is refused, or the refusal would tell that one is wrong."""
    rates, address = request.site.rates, address_of(request.http)
    rates.check("failed try", _browser(request))
    rates.check("wrong code", address)
    code = folded(request.edition.settings.serve.join_code or "").encode()
    if not (code and secrets.compare_digest(folded(request.text("code")).encode(), code)):
        _count_failure(request, "wrong code")
        raise RefusedError(403, "That is not the join code.")
    rates.count("sign-up", address)
    accounts, entered = request.service.accounts, request.service.entered(request.edition)
    try:
        with request.service.database.writing():  # or a name could be taken with no way to use it
            name = join(accounts, request.text("name"), entered)
            token, session = (
                accounts.new_token(name, "personal"),
                accounts.new_token(name, "session"),
            )
    except InvalidValueError as error:
        rates.count("failed try", _browser(request))
        raise RefusedError(422, f"{str(error)[0].upper()}{str(error)[1:]}.") from None
    request.holder = accounts.holder(session, is_session=True)
    return request.set_cookie(_show_link(request, token), "session", session)


def account(request: Request) -> Response:
    made = request.site.own_links.of(request.account)
    token = made[0].token if made else None
    return request.page("account", token=token, link=token and link_for(request.url, token))


def new_link(request: Request) -> Response:
    accounts, name = request.service.accounts, request.account.name
    request.site.rates.count("sign-in", name)
    with request.service.database.writing():
        if request.text("alone"):
            accounts.forget_all(name, but=request.cookie("session"))
        token = accounts.new_token(name, "personal")
    return _show_link(request, token)


def leave(request: Request) -> Response:
    request.service.accounts.forget(request.cookie("session"))
    return request.set_cookie(request.redirect("enter"), "session", "")


def _enter(request: Request, token: str) -> Response:
    """A token cannot be guessed, so others' wrong ones never shut a right one out."""
    accounts = request.service.accounts
    if (owner := accounts.holder(token)) is None:
        _count_failure(request, "wrong link")
        raise RefusedError(403, _BAD_LINK)
    response = request.redirect("queue" if owner.is_organiser else "")
    if request.holder and request.holder.name == owner.name:
        return response
    if request.holder and not request.text("switch"):
        # A rival's link, opened unawares, would have one send one's source to their account.
        return request.page("switch", owner=owner, token=token)
    request.site.rates.count("sign-in", owner.name)
    return request.set_cookie(response, "session", accounts.new_token(owner.name, "session"))


def _count_failure(request: Request, action: Action) -> None:
    """One that its browser's limit refuses costs the rest of the room nothing."""
    rates, browser = request.site.rates, _browser(request)
    rates.check("failed try", browser)
    rates.count(action, address_of(request.http))
    rates.count("failed try", browser)


def _browser(request: Request) -> str:
    return f"{address_of(request.http)} {request.csrf}"


def _show_link(request: Request, token: str) -> Response:
    """On a page of its own, so that a reload makes no other."""
    made = Invitation(request.account.name, token, was_known=False)
    request.site.own_links.add(request.account, [made])
    return request.redirect("account")
