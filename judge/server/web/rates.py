"""How often one address, browser or account may do a thing."""

import ipaddress
import time
from typing import Literal, TypeAlias

from limits import RateLimitItem, RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import MovingWindowRateLimiter
from starlette.requests import Request as HttpRequest

from judge.server.protocol import RefusedError

Action: TypeAlias = Literal[
    "failed try",
    "wrong code",
    "wrong link",
    "sign-up",
    "refused upload",
    "question",
    "sign-in",
    "source",
]

# A room of 150 may share an address, so one browser is stopped long before its address is.
# A guesser can pass for many browsers, and then meets the address's limit.
_LIMITS: dict[Action, tuple[RateLimitItem, str]] = {
    "failed try": (RateLimitItemPerMinute(10, 2), "failed tries from your browser"),
    "wrong code": (RateLimitItemPerMinute(200, 5), "wrong codes from your address"),
    "wrong link": (RateLimitItemPerMinute(200, 5), "wrong links from your address"),
    "sign-up": (RateLimitItemPerMinute(400, 5), "sign-ups from your address"),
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
