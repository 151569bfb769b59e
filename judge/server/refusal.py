"""A request that is turned down."""

import math


class RefusedError(Exception):
    """`reason` is for whoever asked, and `status` is HTTP's."""

    def __init__(self, status: int, reason: str, wait_seconds: float | None = None) -> None:
        self.wait_seconds = None if wait_seconds is None else max(1, math.ceil(wait_seconds))
        self.status = status
        self.reason = reason + f" Try again in {self.wait_seconds} s." * bool(self.wait_seconds)
        super().__init__(self.reason)
