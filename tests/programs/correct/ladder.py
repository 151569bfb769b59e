"""A shortest CAT-DOG ladder, by breadth-first search from END.

Two words are a step apart when their sorted letters differ, but agree once each loses one.
"""

import sys


def rests(key):
    return [key[:i] + key[i + 1 :] for i in range(len(key))]


dictionary, start, end = sys.argv[1:]
with open(dictionary) as file:
    keys = {word: "".join(sorted(word)) for word in file.read().split()}
leaving = {}
for word, key in keys.items():
    for rest in rests(key):
        leaving.setdefault(rest, []).append(word)

toward_end = {end: None}
queue = [end]
for word in queue:
    for rest in rests(keys[word]):
        for other in leaving[rest]:
            if other not in toward_end and keys[other] != keys[word]:
                toward_end[other] = word
                queue.append(other)

word = start if start in toward_end else "none"
print(word)
while start in toward_end and (word := toward_end[word]):
    print(word)
