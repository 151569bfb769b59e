/* The dictionary as a graph. Words a step apart share a stem: all their letters but one. */
#ifndef GRAPH_H
#define GRAPH_H

enum { MAX_WORDS = 8000, MAX_LENGTH = 9 };

/* Returns 0 if the file cannot be read. */
int graph_load(const char *path);

/* Words are known by their numbers. Returns -1 for a word that is not there. */
int graph_find(const char *spelling);
const char *graph_spelling(int word);

/* How many letters of the one word the other lacks. */
int graph_difference(int a, int b);

/* Fills `found`, which has room for MAX_WORDS, and returns how many there are. */
int graph_neighbours(int word, int *found);

#endif
