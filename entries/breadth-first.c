/* The textbook answer: breadth-first search, comparing each word with all those not yet seen. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_WORDS = 8000, MAX_LENGTH = 9 };

static char words[MAX_WORDS][MAX_LENGTH + 1];
static char sorted[MAX_WORDS][MAX_LENGTH + 1];
static unsigned letter_sets[MAX_WORDS];
static int towards_end[MAX_WORDS];
static int queue[MAX_WORDS];
static int unseen[MAX_WORDS];

static int compare_letters(const void *a, const void *b)
{
    return *(const char *)a - *(const char *)b;
}

/* A quick test that most pairs fail: a step brings in one new letter at most. */
static int may_be_step(int a, int b)
{
    unsigned new_letters = letter_sets[b] & ~letter_sets[a];
    return (new_letters & (new_letters - 1)) == 0;
}

/* Do two words, with their letters sorted, each have exactly one letter that the other lacks? */
static int is_step(const char *a, const char *b)
{
    int only_a = 0, only_b = 0;
    while (*a && *b) {
        if (*a == *b) {
            a++;
            b++;
        } else if (*a < *b) {
            a++;
            only_a++;
        } else {
            b++;
            only_b++;
        }
        if (only_a > 1 || only_b > 1)
            return 0;
    }
    return only_a + only_b > 0;
}

int main(int argc, char **argv)
{
    FILE *file = argc == 4 ? fopen(argv[1], "r") : NULL;
    if (!file) {
        fprintf(stderr, "usage: %s DICTIONARY START END\n", argv[0]);
        return 2;
    }
    int start = -1, end = -1, unseen_count = 0;
    for (int i = 0; i < MAX_WORDS && fscanf(file, "%9s", words[i]) == 1; i++) {
        memcpy(sorted[i], words[i], sizeof sorted[i]);
        qsort(sorted[i], strlen(sorted[i]), 1, compare_letters);
        for (const char *letter = words[i]; *letter; letter++)
            letter_sets[i] |= 1u << (*letter & 31);
        if (strcmp(words[i], argv[2]) == 0)
            start = i;
        if (strcmp(words[i], argv[3]) == 0)
            end = i;
        else
            unseen[unseen_count++] = i;
    }
    if (start < 0 || end < 0) {
        fprintf(stderr, "START and END must be in the dictionary\n");
        return 2;
    }

    /* Searching from END leaves the links in the order in which they are printed. */
    int head = 0, tail = 0;
    queue[tail++] = end;
    while (head < tail) {
        int word = queue[head++], kept = 0;
        if (word == start) {
            for (; word != end; word = towards_end[word])
                puts(words[word]);
            puts(words[end]);
            return 0;
        }
        for (int i = 0; i < unseen_count; i++) {
            int other = unseen[i];
            if (may_be_step(word, other) && is_step(sorted[word], sorted[other])) {
                towards_end[other] = word;
                queue[tail++] = other;
            } else {
                unseen[kept++] = other;
            }
        }
        unseen_count = kept;
    }
    puts("none");
    return 0;
}
