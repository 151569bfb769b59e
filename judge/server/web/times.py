"""Times as the pages give them."""

from datetime import UTC, datetime, timedelta

from judge.contest.settings import Settings


def short(time: datetime | float, settings: Settings) -> str:
    """In the deadline's zone, which is the one that entrants have to think in."""
    moment = time if isinstance(time, datetime) else datetime.fromtimestamp(time, UTC)
    local = moment.astimezone(settings.deadline.tzinfo if settings.deadline else UTC)
    return f"{local.day} {local:%b, %H:%M:%S} {local.tzname()}"


def left(span: timedelta) -> str:
    """serve.js counts down in the same words."""
    hours, rest = divmod(span.seconds, 3600)
    if span.days:
        return f"{span.days} d {hours} h"
    return f"{hours} h {rest // 60} min" if hours else f"{rest // 60} min {rest % 60} s"
