#!/bin/sh
# A shortest CAT-DOG ladder, by breadth-first search from END.
# Two words are a step apart when their sorted letters differ, but agree once each loses one.
awk -v start="$2" -v goal="$3" '
function sorted(word,    result, i, j, letter) {
    for (i = 1; i <= length(word); i++) {
        letter = substr(word, i, 1)
        for (j = 1; j < i && substr(result, j, 1) < letter; j++) continue
        result = substr(result, 1, j - 1) letter substr(result, j)
    }
    return result
}
function without(letters, i) { return substr(letters, 1, i - 1) substr(letters, i + 1) }
{
    key[$1] = sorted($1)
    for (i = 1; i <= length($1); i++) {
        rest = without(key[$1], i)
        leaving[rest] = leaving[rest] " " $1
    }
}
END {
    toward_end[goal] = queue[tail = 1] = goal
    for (head = 1; head <= tail && !(start in toward_end); head++) {
        word = queue[head]
        for (i = 1; i <= length(word); i++)
            for (n = split(leaving[without(key[word], i)], others); n > 0; n--)
                if (!(others[n] in toward_end) && key[others[n]] != key[word]) {
                    toward_end[others[n]] = word
                    queue[++tail] = others[n]
                }
    }
    if (!(start in toward_end)) { print "none"; exit }
    for (word = start; word "" != goal ""; word = toward_end[word]) print word
    print goal
}' "$1"
