"""Judges a packed knapsack. It is run as: checker INPUT ANSWER FEEDBACK_DIR/ < OUTPUT

The output may be any bytes at all, and none may make a checker crash.
"""

import re
import sys
from pathlib import Path

ACCEPT, REJECT = 42, 43


def main(input_path: str, answer_path: str, feedback: str) -> int:
    def reject(reason: str) -> int:
        Path(feedback, "teammessage.txt").write_text(reason)  # the entrant reads this
        return REJECT

    count, capacity, *numbers = map(int, Path(input_path).read_text().split())
    weights, values = numbers[0::2], numbers[1::2]

    packed: set[int] = set()
    for word in sys.stdin.buffer.read().split():
        if not re.fullmatch(rb"[0-9]{1,9}", word) or not 1 <= int(word) <= count:
            return reject(f"{word[:20].decode('latin-1')!a} is no item from 1 to {count}")
        if int(word) in packed:
            return reject(f"item {int(word)} is packed twice")
        packed.add(int(word))
    if not packed:
        return reject("no item is packed")
    weight = sum(weights[item - 1] for item in packed)
    if weight > capacity:
        return reject(f"the items weigh {weight}, but the knapsack holds {capacity}")

    value = sum(values[item - 1] for item in packed)
    best = int(Path(answer_path).read_text())
    Path(feedback, "score.txt").write_text(str(value))
    Path(feedback, "judgemessage.txt").write_text(f"{value} of {best}")  # only you read this
    return ACCEPT


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:4]))
