"""What the server and `judge submit --server` agree on."""

import re

TOKEN_VARIABLE = "JUDGE_TOKEN"
EXECUTABLE = "application/x-executable"  # the content type of a file that has that mode


def token_in(text: str) -> str:
    """Of a token or a link, without the brackets, full stop or parameters that a mail adds."""
    found = re.search(r"[0-9A-Za-z]+", text.rpartition("token=")[2])
    return found[0] if found else ""
