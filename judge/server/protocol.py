"""What the server and `judge submit --server` agree on."""

import re
from urllib.parse import unquote

TOKEN_VARIABLE = "JUDGE_TOKEN"
EXECUTABLE = "application/x-executable"  # the content type of a file that has that mode


def token_in(text: str) -> str:
    """Of a token or a link, without the brackets, parameters or escapes that a mail adds."""
    found = re.search(r"[0-9A-Za-z]+", unquote(text).rpartition("token=")[2])
    return found[0] if found else ""
