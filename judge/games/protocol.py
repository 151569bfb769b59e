"""How a word game's question reaches an entry, and its answer comes back."""

import re
from typing import Annotated, Literal

import msgspec

_NAME = r"[\w][\w .+-]{0,59}"


class Protocol(msgspec.Struct, frozen=True, kw_only=True):
    input: Literal["args", "stdin"] = "args"
    output: Literal["strict", "free"] = "strict"
    dictionary_name: (
        Annotated[
            str,
            msgspec.Meta(
                pattern=rf"^({_NAME}/){{0,3}}{_NAME}\Z", description="a name such as words.txt"
            ),
        ]
        | None
    ) = None


_FREE = """
You may print prompts, numbering, arrows, brackets and capitals around the answer, and say "no
solution" or the like, in English, for `none`. Print one answer: if you print several, each must be
right.
"""


def in_protocol(rules: str, protocol: Protocol, usual_name: str) -> str:
    """A game's rules, which are written for the default, as they hold under this protocol."""
    name = protocol.dictionary_name
    if protocol.input == "stdin":
        command = re.search(r"run as\s+PROGRAM DICTIONARY(.*)", rules)
        assert command, "a word game's rules show its command"
        lines = "".join(f"\n    {word}" for word in command[1].split())
        reads = f", and reads from standard input\n{lines}" if lines else "."
        rules = rules.replace(command[0], f"run with no arguments{reads}")
        file = f"`{name or usual_name}` in the working folder is a file"
        rules = re.sub(r"`DICTIONARY` is the absolute path of a read-only file", file, rules)
    elif name:
        rules += f"\nThe dictionary is also in the working folder, as `{name}`.\n"
    return rules + _FREE * (protocol.output == "free")
