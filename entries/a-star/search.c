/*
 * A* search. A step changes the number of letters that a word lacks of its goal by one at most, so
 * that number is a consistent estimate, and the first ladder found is a shortest one.
 */
#include <stdio.h>

#include "graph.h"

/* A step raises a word's steps plus its estimate by 0, 1 or 2, so three stacks do for a heap. */
enum { STACKS = 3 };

static int stacks[STACKS][MAX_WORDS], heights[STACKS];
static int reached[MAX_WORDS], steps[MAX_WORDS], parents[MAX_WORDS], settled[MAX_WORDS];

static void reach(int word, int parent, int steps_so_far, int goal)
{
    if (reached[word] && steps[word] <= steps_so_far)
        return;
    reached[word] = 1;
    steps[word] = steps_so_far;
    parents[word] = parent;
    int stack = (steps_so_far + graph_difference(word, goal)) % STACKS;
    stacks[stack][heights[stack]++] = word;
}

static int search(int origin, int goal)
{
    static int neighbours[MAX_WORDS];
    reach(origin, -1, 0, goal);
    for (int stack = graph_difference(origin, goal) % STACKS;
         heights[0] || heights[1] || heights[2]; stack = (stack + 1) % STACKS) {
        while (heights[stack]) {
            int word = stacks[stack][--heights[stack]];
            if (word == goal)
                return 1;
            if (settled[word])
                continue;
            settled[word] = 1;
            for (int i = graph_neighbours(word, neighbours); i-- > 0;)
                reach(neighbours[i], word, steps[word] + 1, goal);
        }
    }
    return 0;
}

int main(int argc, char **argv)
{
    if (argc != 4 || !graph_load(argv[1])) {
        fprintf(stderr, "usage: %s DICTIONARY START END\n", argv[0]);
        return 2;
    }
    int start = graph_find(argv[2]), end = graph_find(argv[3]);
    if (start < 0 || end < 0) {
        fprintf(stderr, "START and END must be in the dictionary\n");
        return 2;
    }
    /* Searching from END leaves the parents in the order in which they are printed. */
    if (!search(end, start))
        puts("none");
    else
        for (int word = start; word >= 0; word = parents[word])
            puts(graph_spelling(word));
    return 0;
}
