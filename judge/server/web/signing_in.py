"""Signing in by a link or by the join code, and out again."""

import secrets

from starlette.responses import Response

from judge.errors import InvalidValueError
from judge.files.text import folded
from judge.server.invitations import join, link_for
from judge.server.protocol import token_in
from judge.server.web.rates import address_of
from judge.server.web.request import Request

_BAD_LINK = "That link is wrong, cut short or revoked. Ask the organiser for a new one."


def page(request: Request) -> Response:
    """Even one who is signed in gets the form, since the fragment may hold another's token."""
    given = request.http.query_params.get("token")  # where links that people still hold have it
    return _form(request) if given is None else _enter(request, token_in(given))


def by_token(request: Request) -> Response:
    return _enter(request, token_in(request.text("token")))


def by_code(request: Request) -> Response:
    rates, address = request.site.rates, address_of(request.http)
    rates.check("wrong code", address)
    code = folded(request.edition.settings.serve.join_code or "").encode()
    if not (code and secrets.compare_digest(folded(request.text("code")).encode(), code)):
        rates.count("wrong code", address)
        return _form(request, 403, "That is not the join code.")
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
        return _form(request, 422, f"{str(error)[0].upper()}{str(error)[1:]}.")
    request.holder = accounts.holder(session, is_session=True)
    request.csrf = request.account.csrf
    return request.set_cookie(_account_page(request, token), "session", session)


def account(request: Request) -> Response:
    return _account_page(request, None)


def new_link(request: Request) -> Response:
    accounts, name = request.service.accounts, request.account.name
    request.site.rates.count("sign-in", name)
    if not request.text("alone"):
        return _account_page(request, accounts.new_token(name, "personal"))
    with request.service.database.writing():
        accounts.forget_all(name, but=request.cookie("session"))
        token = accounts.new_token(name, "personal")
    return _account_page(request, token)


def leave(request: Request) -> Response:
    request.service.accounts.forget(request.cookie("session"))
    return request.set_cookie(request.redirect("enter"), "session", "")


def _enter(request: Request, token: str) -> Response:
    """A token cannot be guessed, so others' wrong ones never shut a right one out."""
    accounts = request.service.accounts
    if (owner := accounts.holder(token)) is None:
        request.site.rates.count("wrong link", address_of(request.http))
        return _form(request, 403, _BAD_LINK)
    response = request.redirect("queue" if owner.is_organiser else "")
    if request.holder and request.holder.name == owner.name:
        return response
    if request.holder and not request.text("switch"):
        # A rival's link, opened unawares, would have one send one's source to their account.
        return request.page("switch", owner=owner, token=token)
    request.site.rates.count("sign-in", owner.name)
    return request.set_cookie(response, "session", accounts.new_token(owner.name, "session"))


def _form(request: Request, status: int = 200, fault: str = "") -> Response:
    """A stranger has no session, so a cookie holds what the form must carry."""
    if request.csrf:
        return request.page("enter", status, fault=fault)
    request.csrf = secrets.token_hex(16)
    return request.set_cookie(request.page("enter", status, fault=fault), "form", request.csrf)


def _account_page(request: Request, token: str | None) -> Response:
    return request.page("account", token=token, link=token and link_for(request.url, token))
