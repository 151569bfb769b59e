"""What the server and `judge submit --server` agree on."""

import re
from urllib.parse import unquote

import msgspec

TOKEN_VARIABLE = "JUDGE_TOKEN"
EXECUTABLE = "application/x-executable"  # the content type of a file that has that mode


class Accepted(msgspec.Struct, frozen=True):
    id: str


class Refusal(msgspec.Struct, frozen=True):
    error: str


def token_in(text: str) -> str:
    """Of a token or a link, without the brackets, parameters or escapes that a mail adds."""
    found = re.search(r"[0-9A-Za-z]+", unquote(text).rpartition("token=")[2])
    return found[0] if found else ""
