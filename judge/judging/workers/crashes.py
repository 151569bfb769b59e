"""Picking out of a run's standard error the one line that says what went wrong.

The patterns go by what runtimes print, and not by the entry's language, since a script may start a
program in any other.
"""

import re
import signal
from typing import NamedTuple

from judge.files.printable import printable
from judge.sandbox.command import STDERR_KEPT_BYTES, Facts

_MOST_CHARACTERS = 200

# Of the first one that is found, the last match counts: that is the root cause in Java, and in
# Python the exception that nothing caught. `text` is what follows the `name`, if there is one.
_REPORTS = [
    re.compile(pattern, re.MULTILINE)
    for pattern in (
        # Python
        r"^Traceback \(most recent call last\):\n(?: .*\n)++(?P<name>[\w.<>]{1,80})(?P<text>:.*|)$",
        # The JVM, Mono and Node, whether or not it was caught. A stack follows.
        r'(?:Exception in thread ".{0,80}?" |^Caused by: |^)'
        r"(?P<name>[\w.$]{0,80}(?:Error|Exception))(?P<text>[: ].{0,999}|)$"
        r"(?=\n[\t ]+(?:at|\.\.\.) )",
        # The first two again, if the name is unusual or the message has several lines
        r'(?:Exception in thread ".{0,80}?" |^Unhandled Exception:\n)'
        r"(?P<name>[\w.$]{1,80})(?P<text>:.*|)$",
        # C++, with libstdc++ or libc++
        r"terminate called after throwing an instance of '(?P<name>.{1,80})'"
        r"(?:\n  what\(\)(?P<text>:.*))?",
        r"uncaught exception of type (?P<name>\S{1,80}?)(?P<text>: .*|)$",
        # C's assert
        r"^a\.out: (?P<text>.{1,999} failed\.)$",
        # Rust
        r"^thread '.{0,80}?' (?:\(\d+\) )?(?P<text>panicked at .*?(?::\n.*)?)$",
        r"^(?P<text>fatal runtime error: .*)",
        # Go
        r"^(?P<name>panic|fatal error)(?P<text>: .*)",
        # Ruby
        r"^\S{1,99}:\d+:in .{1,99}?'(?P<text>: .{0,999}) \((?P<name>[A-Z][\w:]{0,79})\)$",
        # Haskell
        r"^a\.out: (?P<text>.*)",
        # Node's own, and what perror() and the shell say of a file
        r"^(?P<text>FATAL ERROR: .*|.{1,200}: No such file or directory)$",
    )
]


class Complaint(NamedTuple):
    """Both are safe to print, and may be empty."""

    line: str = ""
    exception: str = ""  # its name alone


def complaint_of(facts: Facts, *, has_crashed: bool) -> Complaint:
    """One that has given up in no known form is taken at its last word."""
    log = printable(facts.stderr, keep="\n\t")
    for pattern in _REPORTS:
        if matches := list(pattern.finditer(log)):
            found = matches[-1].groupdict("")
            name = found.get("name", "")
            return Complaint(_shortened(name + found["text"]), name)
    gave_up = has_crashed and facts.signal in (None, signal.SIGABRT)
    if gave_up and len(facts.stderr) < STDERR_KEPT_BYTES:
        return Complaint(_shortened(log.rstrip().rpartition("\n")[2]))
    return Complaint()


def _shortened(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= _MOST_CHARACTERS else f"{line[:_MOST_CHARACTERS]}..."
