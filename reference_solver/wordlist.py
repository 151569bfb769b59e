"""Reading word lists."""

import os


def builtin_words() -> list[str]:
    """The English words that come with the package: a-z only, sorted."""
    with open(os.path.join(os.path.dirname(__file__), "data", "words.txt"), "rb") as stream:
        return stream.read().decode("ascii").split()
