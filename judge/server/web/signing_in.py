"""Signing in by a link or by the join code, and out again."""

import secrets

from starlette.responses import Response

from judge.errors import InvalidValueError
from judge.server.invitations import join, link_for
from judge.server.protocol import token_in
from judge.server.records.accounts import folded
from judge.server.web.rates import address_of
from judge.server.web.visit import Visit

_BAD_LINK = "That link is wrong, cut short or revoked. Ask the organiser for a new one."


def page(visit: Visit) -> Response:
    """Even one who is signed in gets the form, since the fragment may hold another's token."""
    given = visit.request.query_params.get("token")  # where links that people still hold have it
    return _form(visit) if given is None else _enter(visit, token_in(given))


def by_token(visit: Visit) -> Response:
    return _enter(visit, token_in(visit.text("token")))


def by_code(visit: Visit) -> Response:
    rates, address = visit.site.rates, address_of(visit.request)
    rates.check("wrong code", address)
    code = folded(visit.edition.settings.serve.join_code or "").encode()
    if not (code and secrets.compare_digest(folded(visit.text("code")).encode(), code)):
        rates.count("wrong code", address)
        return _form(visit, 403, "That is not the join code.")
    rates.count("sign-up", address)
    accounts = visit.records.accounts
    try:
        with visit.records.database.writing():  # or a name could be taken with no way to use it
            name = join(visit.records, visit.text("name"), visit.edition.secret.rules)
            token, session = (
                accounts.new_token(name, "personal"),
                accounts.new_token(name, "session"),
            )
    except InvalidValueError as error:
        return _form(visit, 422, f"{str(error)[0].upper()}{str(error)[1:]}.")
    visit.holder = accounts.holder(session, is_session=True)
    visit.csrf = visit.account.csrf
    return visit.set_cookie(_account_page(visit, token), "session", session)


def account(visit: Visit) -> Response:
    return _account_page(visit, None)


def new_link(visit: Visit) -> Response:
    accounts, name = visit.records.accounts, visit.account.name
    visit.site.rates.count("sign-in", name)
    if not visit.text("alone"):
        return _account_page(visit, accounts.new_token(name, "personal"))
    with visit.records.database.writing():
        accounts.forget_all(name, but=visit.cookie("session"))
        token = accounts.new_token(name, "personal")
    return _account_page(visit, token)


def leave(visit: Visit) -> Response:
    visit.records.accounts.forget(visit.cookie("session"))
    return visit.set_cookie(visit.redirect("enter"), "session", "")


def _enter(visit: Visit, token: str) -> Response:
    """A token cannot be guessed, so others' wrong ones never shut a right one out."""
    accounts = visit.records.accounts
    if (owner := accounts.holder(token)) is None:
        visit.site.rates.count("wrong link", address_of(visit.request))
        return _form(visit, 403, _BAD_LINK)
    response = visit.redirect("queue" if owner.is_organiser else "")
    if visit.holder and visit.holder.name == owner.name:
        return response
    if visit.holder and not visit.text("switch"):
        # A rival's link, opened unawares, would have one send one's source to their account.
        return visit.page("switch", owner=owner, token=token)
    visit.site.rates.count("sign-in", owner.name)
    return visit.set_cookie(response, "session", accounts.new_token(owner.name, "session"))


def _form(visit: Visit, status: int = 200, fault: str = "") -> Response:
    """A stranger has no session, so a cookie holds what the form must carry."""
    if visit.csrf:
        return visit.page("enter", status, fault=fault)
    visit.csrf = secrets.token_hex(16)
    return visit.set_cookie(visit.page("enter", status, fault=fault), "form", visit.csrf)


def _account_page(visit: Visit, token: str | None) -> Response:
    return visit.page("account", token=token, link=token and link_for(visit.url, token))
