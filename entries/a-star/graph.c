#include "graph.h"

#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { BUCKET_BITS = 16 };

struct stem {
    uint64_t letters; /* sorted, five bits each */
    int word, next;
};

static char spellings[MAX_WORDS][MAX_LENGTH + 1];
static char sorted[MAX_WORDS][MAX_LENGTH + 1];
static int word_count;

static struct stem stems[1 + MAX_WORDS * MAX_LENGTH]; /* 0 ends a chain */
static int first_stem[MAX_WORDS + 1] = {1};
static int buckets[1 << BUCKET_BITS];

static int *bucket_of(uint64_t letters)
{
    return &buckets[letters * UINT64_C(0x9e3779b97f4a7c15) >> (64 - BUCKET_BITS)];
}

static void sort_letters(char *to, const char *from)
{
    for (int i = 0; from[i]; i++) {
        int place = i;
        for (; place > 0 && to[place - 1] > from[i]; place--)
            to[place] = to[place - 1];
        to[place] = from[i];
    }
}

static void add_stems(int word)
{
    const char *letters = sorted[word];
    int stem = first_stem[word];
    for (int gap = 0; letters[gap]; gap++) {
        if (letters[gap] == letters[gap + 1])
            continue; /* either copy of a doubled letter leaves the same stem */
        uint64_t rest = 0;
        for (int i = 0; letters[i]; i++)
            if (i != gap)
                rest = rest << 5 | (letters[i] & 31);
        stems[stem] = (struct stem){rest, word, *bucket_of(rest)};
        *bucket_of(rest) = stem++;
    }
    first_stem[word + 1] = stem;
}

int graph_load(const char *path)
{
    FILE *file = fopen(path, "r");
    if (!file)
        return 0;
    while (word_count < MAX_WORDS && fscanf(file, "%9s", spellings[word_count]) == 1) {
        sort_letters(sorted[word_count], spellings[word_count]);
        add_stems(word_count++);
    }
    fclose(file);
    return 1;
}

int graph_find(const char *spelling)
{
    for (int word = 0; word < word_count; word++)
        if (strcmp(spellings[word], spelling) == 0)
            return word;
    return -1;
}

const char *graph_spelling(int word)
{
    return spellings[word];
}

int graph_difference(int a, int b)
{
    int lacking = 0;
    const char *theirs = sorted[b];
    for (const char *ours = sorted[a]; *ours; ours++) {
        while (*theirs && *theirs < *ours)
            theirs++;
        if (*theirs == *ours)
            theirs++;
        else
            lacking++;
    }
    return lacking;
}

int graph_neighbours(int word, int *found)
{
    int count = 0;
    for (int own = first_stem[word]; own < first_stem[word + 1]; own++) {
        for (int stem = *bucket_of(stems[own].letters); stem; stem = stems[stem].next) {
            int other = stems[stem].word;
            if (stems[stem].letters == stems[own].letters && strcmp(sorted[word], sorted[other]))
                found[count++] = other;
        }
    }
    return count;
}
