"""Making accounts: by the organiser's invitation, or by a name of one's own choosing."""

from collections.abc import Iterable
from typing import NamedTuple

from judge.errors import InvalidValueError
from judge.files.text import folded
from judge.server.accounts import Account, Accounts
from judge.server.database import Database
from judge.submissions.log import checked_name

ORGANISER = "organiser"  # the account of the start-up message
DEFAULT_URL = "http://127.0.0.1:8000/"


class Invitee(NamedTuple):
    name: str
    account: Account | None
    has_entry: bool


class Invitation(NamedTuple):
    name: str
    token: str
    was_known: bool  # the account was there, and its other tokens still hold


def link_for(url: str, token: str) -> str:
    """A browser sends no fragment, so no proxy can log it. The page's script posts it."""
    return f"{url}enter#token={token}"


def invitees(
    accounts: Accounts, names: Iterable[str], entered: Iterable[str], *, is_organiser: bool
) -> list[Invitee]:
    """Whom `invite` would invite. Raises InvalidValueError."""
    spelling = {folded(name): name for name in entered}
    planned: dict[str, Invitee] = {}
    for name in map(checked_name, names):
        known = accounts.named(name)
        if known and known.is_organiser != is_organiser:
            role = "an organiser" if known.is_organiser else "an entrant"
            raise InvalidValueError(f"'{known.name}' is {role}", "give another name")
        name = known.name if known else spelling.get(folded(name), name)
        if not is_organiser:
            _refuse_ours(name)
        if folded(name) in planned:
            remedy = "if they are two people, tell them apart, or they would share an account"
            raise InvalidValueError(f"'{name}' is there twice", remedy)
        planned[folded(name)] = Invitee(name, known, has_entry=folded(name) in spelling)
    return list(planned.values())


def invite(
    database: Database, names: Iterable[str], entered: Iterable[str], *, is_organiser: bool = False
) -> list[Invitation]:
    """All or none: raises InvalidValueError. An entry that has the name becomes the account's."""
    accounts, invited = Accounts(database), []
    planned = invitees(accounts, names, entered, is_organiser=is_organiser)
    with database.writing():
        for name, known, _ in planned:
            accounts.add(name, is_organiser=is_organiser)
            accounts.restore(name)
            was_known = bool(known and not known.is_revoked)
            invited.append(Invitation(name, accounts.new_token(name, "invitation"), was_known))
    return invited


def join(accounts: Accounts, wanted: str, entered: Iterable[str]) -> str:
    """Returns the new account's name. Raises InvalidValueError."""
    _refuse_ours(name := checked_name(wanted))
    if folded(name) in map(folded, entered) or not accounts.add(name):
        remedy = "choose another, or if it is yours, open your personal link"
        raise InvalidValueError(f"the name '{name}' is taken", remedy)
    return name


def start_up_token(database: Database) -> str:
    """That of the last start lapses."""
    accounts = Accounts(database)
    with database.writing():
        accounts.add(ORGANISER, is_organiser=True)
        accounts.restore(ORGANISER)
        account = accounts.named(ORGANISER)
        return accounts.new_token(account.name if account else ORGANISER, "start-up")


def _refuse_ours(name: str) -> None:
    if folded(name) == ORGANISER:
        raise InvalidValueError(f"the name '{name}' is kept for the organiser", "choose another")
