"""Takes the first word that fits, and never goes back."""

import sys
from pathlib import Path

words, pyramid = Path(sys.argv[1]).read_text().split(), [sys.argv[2]]
while len(top := pyramid[-1]) > 1:
    shorter = (word for word in words if len(word) == len(top) - 1)
    fitting = (word for word in shorter if all(word.count(c) <= top.count(c) for c in word))
    if (word := next(fitting, None)) is None:
        pyramid = ["none"]
        break
    pyramid.append(word)
print("\n".join(pyramid))
