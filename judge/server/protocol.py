"""What the server and `judge submit --server` agree on."""

import math
import re
from urllib.parse import unquote

import msgspec

TOKEN_VARIABLE = "JUDGE_TOKEN"
EXECUTABLE = "application/x-executable"  # the content type of a file that has that mode


class Accepted(msgspec.Struct, frozen=True):
    id: str


class Refusal(msgspec.Struct, frozen=True):
    error: str


class RefusedError(Exception):
    """`reason` is for whoever asked, and `status` is HTTP's."""

    def __init__(self, status: int, reason: str, wait_seconds: float | None = None) -> None:
        self.wait_seconds = None if wait_seconds is None else max(1, math.ceil(wait_seconds))
        self.status = status
        self.reason = reason + f" Try again in {self.wait_seconds} s." * bool(self.wait_seconds)
        super().__init__(self.reason)


def token_in(text: str) -> str:
    """Of a token or a link, without the brackets, parameters or escapes that a mail adds."""
    found = re.search(r"[0-9A-Za-z]+", unquote(text).rpartition("token=")[2])
    return found[0] if found else ""
