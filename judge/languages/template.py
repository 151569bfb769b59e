"""Commands with placeholders, as languages.yaml and contest.yaml write them."""

import re
from collections.abc import Iterable, Mapping
from typing import TypeAlias

Argv: TypeAlias = tuple[str, ...]
Values: TypeAlias = Mapping[str, str | Argv]

_PLACEHOLDER = re.compile(r"\{([a-z_]+)\}")


def placeholders(text: str) -> set[str]:
    return set(_PLACEHOLDER.findall(text))


def fill(words: Iterable[str], values: Values) -> Argv:
    """Fill in a command. A list that stands alone as a word becomes that many words."""
    filled: list[str] = []
    for word in words:
        match = _PLACEHOLDER.fullmatch(word)
        value = values.get(match[1]) if match else None
        filled.extend(value if isinstance(value, tuple) else [fill_text(word, values)])
    return tuple(filled)


def fill_text(text: str, values: Values) -> str:
    """Placeholders without a value stay, for a later stage or the sandbox to fill."""

    def replacement(match: re.Match[str]) -> str:
        value = values.get(match[1], match[0])
        return value if isinstance(value, str) else " ".join(value)

    return _PLACEHOLDER.sub(replacement, text)
