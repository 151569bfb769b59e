"""How often one address or account may do a thing."""

import ipaddress
import time
from typing import Literal, TypeAlias

from limits import RateLimitItem, RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import MovingWindowRateLimiter
from starlette.requests import Request as HttpRequest

from judge.server.protocol import RefusedError

Action: TypeAlias = Literal[
    "wrong code", "wrong link", "sign-up", "refused upload", "question", "sign-in", "source"
]

_LIMITS: dict[Action, tuple[RateLimitItem, str]] = {
    "wrong code": (RateLimitItemPerMinute(10, 2), "wrong codes from your address"),
    "wrong link": (RateLimitItemPerMinute(10, 2), "wrong links from your address"),
    "sign-up": (
        RateLimitItemPerMinute(40, 5),
        "sign-ups from your address",
    ),  # a class may share one
    "refused upload": (RateLimitItemPerMinute(30), "uploads that could not be filed"),
    "question": (RateLimitItemPerMinute(10, 10), "questions"),
    "sign-in": (RateLimitItemPerMinute(60), "sign-ins and new links"),
    "source": (RateLimitItemPerMinute(60), "requests for source"),
}


class Rates:
    def __init__(self) -> None:
        self._limiter = MovingWindowRateLimiter(MemoryStorage())

    def check(self, action: Action, who: str) -> None:
        """Raises RefusedError if one more would be too many."""
        if not self._limiter.test(_LIMITS[action][0], action, who):
            raise self._refusal(action, who)

    def count(self, action: Action, who: str) -> None:
        """Raises RefusedError if this one is too many."""
        if not self._limiter.hit(_LIMITS[action][0], action, who):
            raise self._refusal(action, who)

    def _refusal(self, action: Action, who: str) -> RefusedError:
        limit, what = _LIMITS[action]
        wait = self._limiter.get_window_stats(limit, action, who).reset_time - time.time()
        return RefusedError(429, f"There have been too many {what}.", wait)


def address_of(request: HttpRequest) -> str:
    """Of IPv6, the network, since one machine has all of a /64."""
    host = request.client.host if request.client else ""
    try:
        address = ipaddress.IPv6Address(host)
    except ValueError:
        return host
    return str(address.ipv4_mapped or ipaddress.ip_network((int(address), 64), strict=False))
