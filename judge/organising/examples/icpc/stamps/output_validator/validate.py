"""Several outputs may be right. It is run as: validate INPUT ANSWER FEEDBACK_DIR/ < OUTPUT"""

import re
import sys
from pathlib import Path

ACCEPT, REJECT = 42, 43


def fault(postage: int, a: int, b: int, answer: bytes, output: bytes) -> str | None:
    if output.strip().lower() == b"impossible":
        return None if answer.strip() == b"impossible" else "there is a way"
    counts = re.fullmatch(rb"\s*([0-9]{1,9})\s+([0-9]{1,9})\s*", output)
    if counts is None:
        return "the output is not two counts"
    paid = int(counts[1]) * a + int(counts[2]) * b
    return None if paid == postage else f"the stamps are worth {paid}"


input_path, answer_path, feedback = map(Path, sys.argv[1:4])
postage, a, b = map(int, input_path.read_text().split())
if reason := fault(postage, a, b, answer_path.read_bytes(), sys.stdin.buffer.read()):
    (feedback / "judgemessage.txt").write_text(reason)
sys.exit(REJECT if reason else ACCEPT)
