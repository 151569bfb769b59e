"""Making accounts: by the organiser's invitation, or by a name of one's own choosing."""

import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

from judge.entries.listing import find_entries
from judge.entries.members import archive_suffix
from judge.entries.policy import EntryRules
from judge.errors import InvalidValueError
from judge.files.printable import printable
from judge.languages.language import language_of
from judge.organising.receipts import filed_names
from judge.organising.submissions import can_name_an_entry
from judge.server.records.accounts import folded
from judge.server.records.records import Records

ORGANISER = "organiser"  # the account of the start-up message
DEFAULT_URL = "http://127.0.0.1:8000/"


class Invitation(NamedTuple):
    name: str
    token: str
    was_known: bool  # the account was there, and its other tokens still hold


def link_for(url: str, token: str) -> str:
    """A browser sends no fragment, so no proxy can log it. The page's script posts it."""
    return f"{url}enter#token={token}"


def invite(
    records: Records, names: Iterable[str], rules: EntryRules, *, is_organiser: bool = False
) -> list[Invitation]:
    """All or none: raises InvalidValueError. An entry that has the name becomes the account's."""
    accounts, entered = records.accounts, _entered(records, rules)
    planned: dict[str, tuple[str, bool]] = {}
    for name in map(_tidied, names):
        known = accounts.named(name)
        if known and known.is_organiser != is_organiser:
            role = "an organiser" if known.is_organiser else "an entrant"
            raise InvalidValueError(f"'{known.name}' is {role}", "give another name")
        name = known.name if known else entered.get(folded(name), name)
        if not (known or (is_organiser and folded(name) == ORGANISER)):
            _check(name, rules)
        if folded(name) in planned:
            remedy = "if they are two people, tell them apart, or they would share an account"
            raise InvalidValueError(f"'{name}' is there twice", remedy)
        planned[folded(name)] = name, bool(known and not known.is_revoked)
    with records.database.writing():
        for name, _ in planned.values():
            accounts.add(name, is_organiser=is_organiser)
            accounts.restore(name)
        return [
            Invitation(name, accounts.new_token(name, "invitation"), was_known)
            for name, was_known in planned.values()
        ]


def join(records: Records, wanted: str, rules: EntryRules) -> str:
    """Returns the new account's name. Raises InvalidValueError."""
    _check(name := _tidied(wanted), rules)
    if folded(name) in _entered(records, rules) or not records.accounts.add(name):
        remedy = "choose another, or if it is yours, open your personal link"
        raise InvalidValueError(f"the name '{name}' is taken", remedy)
    return name


def start_up_token(records: Records) -> str:
    """That of the last start lapses."""
    with records.database.writing():
        records.accounts.add(ORGANISER, is_organiser=True)
        records.accounts.restore(ORGANISER)
        account = records.accounts.named(ORGANISER)
        return records.accounts.new_token(account.name if account else ORGANISER, "start-up")


def _tidied(name: str) -> str:
    """Without invisible marks, such as those of direction, which come along when one copies."""
    visible = "".join(each for each in name if unicodedata.category(each) != "Cf")
    return " ".join(unicodedata.normalize("NFC", visible).split())


def _check(name: str, rules: EntryRules) -> None:
    """An entrant called a.c could be in the way of the file of one called a."""
    shown = printable(name[:40])
    if folded(name) == ORGANISER:
        raise InvalidValueError(f"the name '{shown}' is kept for the organiser", "choose another")
    if archive_suffix(name) or language_of(name, rules.known.values()):
        raise InvalidValueError(f"'{shown}' ends like a file's name", "leave its suffix out")
    if not can_name_an_entry(name, rules):
        remedy = "give a short, plain name, with no / and no dot in front"
        raise InvalidValueError(f"'{shown}' cannot name an entry", remedy)


def _entered(records: Records, rules: EntryRules) -> dict[str, str]:
    """The names that entries have, or have had, by their folded form."""
    found = find_entries(records.entries, rules)[0] if records.entries.is_dir() else []
    names = (*filed_names(records.entries), *(each.name for each in found))
    return {folded(name): name for name in names}
