"""Cancels the equal ends of anagrams, and deduces nothing from what that shows."""

import sys
from collections import defaultdict
from itertools import combinations
from pathlib import Path

classes, partners = defaultdict(list), defaultdict(set)
for word in Path(sys.argv[1]).read_text().split():
    classes["".join(sorted(word))].append(word)
for anagrams in classes.values():
    for left, right in combinations(anagrams, 2):
        places = [place for place, letter in enumerate(left) if letter != right[place]]
        if places[-1] - places[0] == 1:
            a, b = left[places[0]], left[places[1]]
            partners[a].add(b)
            partners[b].add(a)
print("".join(sorted(letter for letter in partners if len(partners[letter]) == 25)) or "none")
