"""Picking, from all that a failed tool printed, the lines that tell why it failed."""

import re

_MAX_CHARACTERS = 240

_PYTHON_FRAME = re.compile(r'^  File ".*\n(    .*\n)*', re.MULTILINE)
_NOISE = re.compile(
    r"""
      ^\W*$ | ^\s*\d*\s*\|                                    # carets, and quoted source
    | ^\s+(at|from)\s | ^\s+\.\.\.\s\d+\smore | ^Traceback\s  # stack traces
    | (^|:\s)(info|note|help|hint): | \bwarning(\[.*\])?: | ^Picked\sup\s | ^Node\.js\sv
    # What is said whatever the cause:
    | ^Error\soccurred\sduring | Could\snot\screate\sthe\sJava | A\sfatal\sexception\shas
    | ld\sreturned\s\d+ | linker\scommand\sfailed | linking\swith\s.*\sfailed
    | aborting\sdue\sto | compilation\s(terminated|aborted) | ^\d+\s(error|warning)s?\b
    | ^For\smore\sinformation
    """,
    re.VERBOSE | re.IGNORECASE,
)
_TROUBLE = re.compile(
    r"(error|exception)\b|\b(fatal|panic|fail(ed|ure)|denied|cannot|can't|could ?n[o']t|unable"
    r"|no such|not (found|permitted|installed)|missing|undefined|unknown|unrecognized|invalid)\b",
    re.IGNORECASE,
)


def with_cause(problem: str, log: str) -> str:
    """`log` must be safe to print.

    A compiler gives the cause in its first error and a stack trace in its last. A tool whose
    words we do not know gives it just before it stops.
    """
    every = [line for line in _PYTHON_FRAME.sub("", f"{log}\n").splitlines() if line.strip()]
    lines = [line for line in every if not _NOISE.search(line)] or every
    troubles = [line for line in lines if _TROUBLE.search(line)]
    outermost = [line for line in lines if not line[0].isspace()] if troubles else lines
    chosen = {*troubles[:1], *troubles[-1:], *outermost[-1:]}
    cause = " | ".join(_shortened(line) for line in dict.fromkeys(lines) if line in chosen)
    return f"{problem}: {cause}" if cause else problem


def _shortened(line: str) -> str:
    """In the middle, since the cause often follows a long path."""
    line, half = " ".join(line.split()), _MAX_CHARACTERS // 2
    return line if len(line) <= _MAX_CHARACTERS else f"{line[:half]}...{line[-half:]}"
