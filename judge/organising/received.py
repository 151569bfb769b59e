"""Reading the time at which a submission came. A wrong guess would decide which one counts."""

import re
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

# Python's reader of mail passes over what it does not know, such as PM or CEST.
_END_OF_A_MAILS_DATE = re.compile(
    r"\s\d?\d:\d\d(:\d\d)?(\s+(?P<zone>[+-]\d{4}|UTC?|GMT|Z|[ECMP][SD]T)(\s+\(.*\))?)?\Z",
    re.IGNORECASE,
)


def read_moment(text: str) -> datetime | None:
    """ISO 8601 or a mail's Date, in local time if it has no zone. None if it is not plain."""
    text = text.strip()
    if ":" not in text:
        return None  # a day alone could fall on either side of a deadline
    try:
        try:
            time = datetime.fromisoformat(text)
        except ValueError:
            if (end := _END_OF_A_MAILS_DATE.search(text)) is None:
                return None
            time = parsedate_to_datetime(text.removeprefix("Date:"))
            if end["zone"] == "-0000":  # UTC, from an unknown place
                time = time.replace(tzinfo=UTC)
        return time if time.tzinfo else time.astimezone()
    except (ValueError, OverflowError):
        return None
