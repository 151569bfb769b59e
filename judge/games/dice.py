"""Random choices that are the same on every Python, and that do not betray their seed.

`random.Random` is neither: only its `random()` is stable across versions, and its output gives
away its state. These are read from SHA-256 in counter mode.
"""

import hashlib
import struct
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from typing import TypeVar

T = TypeVar("T")


class Dice:
    """One stream. Streams with the same seed and different purposes are independent."""

    def __init__(self, seed: int, purpose: str) -> None:
        self._numbers = _numbers(hashlib.sha256(f"{seed:x}/{purpose}".encode()).digest())

    def below(self, bound: int) -> int:
        return next(self._numbers) % bound  # the bias is under bound / 2**64

    def choice(self, items: Sequence[T]) -> T:
        return items[self.below(len(items))]

    def sample(self, items: Iterable[T], size: int) -> list[T]:
        """Up to `size` of the items, in random order."""
        pool = list(items)
        for place in range(min(size, len(pool) - 1)):
            other = place + self.below(len(pool) - place)
            pool[place], pool[other] = pool[other], pool[place]
        return pool[:size]


def _numbers(key: bytes) -> Iterator[int]:
    for block in count():
        yield from struct.unpack(">4Q", hashlib.sha256(key + block.to_bytes(8, "big")).digest())
