/* A shortest CAT-DOG ladder, by breadth-first search from END.
 * A word's key is the product of one prime a letter, so anagrams have equal keys, and two words
 * are a step apart when their keys differ but agree once a letter is divided out of each. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_WORDS = 8000, MAX_LENGTH = 9, SLOTS = 65521 };

static const unsigned PRIMES[26] = {2,  3,  5,  7,  11, 13, 17, 19, 23, 29, 31, 37, 41,
                                    43, 47, 53, 59, 61, 67, 71, 73, 79, 83, 89, 97, 101};

static char words[MAX_WORDS + 1][MAX_LENGTH + 1];
static uint64_t keys[MAX_WORDS + 1];
static int toward_end[MAX_WORDS + 1], queue[MAX_WORDS];

/* A hash table from what remains of a key to the words that leave it. Index 0 means none. */
static struct link { uint64_t rest; int word, next; } links[MAX_WORDS * MAX_LENGTH + 1];
static int slots[SLOTS];

int main(int argc, char **argv) {
    FILE *file = argc == 4 ? fopen(argv[1], "r") : NULL;
    if (!file) return 2;
    int start = 0, end = 0, used = 0;
    for (int w = 1; w <= MAX_WORDS && fscanf(file, "%9s", words[w]) == 1; w++) {
        if (!strcmp(words[w], argv[2])) start = w;
        if (!strcmp(words[w], argv[3])) end = w;
        keys[w] = 1;
        for (char *c = words[w]; *c; c++) keys[w] *= PRIMES[*c - 'a'];
        for (char *c = words[w]; *c; c++) {
            uint64_t rest = keys[w] / PRIMES[*c - 'a'];
            links[++used] = (struct link){rest, w, slots[rest % SLOTS]};
            slots[rest % SLOTS] = used;
        }
    }

    int head = 0, tail = 0;
    toward_end[end] = queue[tail++] = end;
    while (head < tail && !toward_end[start]) {
        int w = queue[head++];
        for (char *c = words[w]; *c; c++) {
            uint64_t rest = keys[w] / PRIMES[*c - 'a'];
            for (int l = slots[rest % SLOTS]; l; l = links[l].next) {
                int other = links[l].word;
                if (links[l].rest != rest || keys[other] == keys[w] || toward_end[other]) continue;
                toward_end[other] = w;
                queue[tail++] = other;
            }
        }
    }

    if (!toward_end[start]) return puts("none") < 0;
    for (int w = start; w != end; w = toward_end[w]) puts(words[w]);
    return puts(words[end]) < 0;
}
