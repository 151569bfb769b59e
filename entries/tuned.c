/*
 * Shortest ladders in as little CPU time as we could manage.
 *
 * A run takes well under a millisecond, so what costs is each fresh page of memory, each pass over
 * the dictionary and each mispredicted branch. Hence:
 *
 *  - The words stay where they are in the file. One pass enters each into a bit filter and a hash
 *    table, under a sum that ignores the order of its letters.
 *  - The search runs from both ends, over anagram classes. It takes a letter out of a word, and
 *    asks the filter which of the 26 could go in instead.
 *  - Those guesses are confirmed in batches, by loops that count instead of branching.
 *
 * It relies on the rules: one word a line, all of one length up to 9, and 8000 words at most.
 */
#define _POSIX_C_SOURCE 200809L
#include <fcntl.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* main() has a copy of the search for each word length, with the loops over letters unrolled. */
#define INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("GCC unroll 13")

enum { LETTERS = 26, PAIRS = 13, MAX_LENGTH = 9, ID_BITS = 14, MAX_WORDS = (1 << ID_BITS) - 1 };
enum { PAGE = 4096, BATCH = 48, SUM_LOW_BITS = 10 };

typedef const unsigned char *Word;

/* A word that the search has reached. Ids count lines from 1, and 0 is no word. */
typedef struct {
    uint16_t id, parent; /* the parent is a place in `nodes` */
    uint16_t new_letter;
} Node;

/* "The word at `parent`, with `old_letter` replaced by `new_letter`, may be word `id`." */
typedef struct {
    uint64_t product; /* of the parent's letters and the new one */
    uint16_t id, parent;
    uint16_t old_letter, new_letter;
} Guess;

typedef struct {
    Word text;
    uint32_t code[LETTERS]; /* see make_codes() */
    uint32_t pair_code[PAIRS];
    uint64_t pair_bits[PAIRS];
    uint8_t letter_at_bit[64];
    uint64_t *filter;
    uint32_t filter_mask, bucket_shift;
    uint16_t *buckets;
    uint16_t *links; /* by id: the next in its bucket and, above ID_BITS, the side that has it */
    Node *nodes;
    size_t node_count;
} Search;

/* The tables are packed together here, so that they touch as few pages as possible. */
static _Alignas(uint64_t) char arena[16 * (MAX_WORDS + 1)];

static const uint8_t PRIMES[LETTERS] = {3,  5,  7,  11, 13, 17, 19, 23, 29, 31, 37, 41,  43,
                                        47, 53, 59, 61, 67, 71, 73, 79, 83, 89, 97, 101, 103};

/* Equal for anagrams and for nothing else, since 103^9 < 2^64. */
INLINE uint64_t product_of(Word word, size_t length)
{
    uint64_t product = 1;
    UNROLL
    for (size_t i = 0; i < length; i++)
        product *= PRIMES[word[i] - (size_t)'a'];
    return product;
}

/* Equal for anagrams, and now and then for other words. */
INLINE uint32_t sum_of(const Search *s, Word word, size_t length)
{
    uint32_t sum = 0;
    UNROLL
    for (size_t i = 0; i < length; i++)
        sum += s->code[word[i] - (size_t)'a'];
    return sum;
}

INLINE Word word_of(const Search *s, size_t id, size_t length)
{
    return s->text + (id - 1) * (length + 1);
}

INLINE uint16_t *bucket_of(const Search *s, uint32_t sum)
{
    return &s->buckets[(uint32_t)(sum * 0x9e3779b1u) >> s->bucket_shift];
}

/*
 * A sum's high part picks a cell of the filter, and its low part a bit there. Letters share their
 * high parts in pairs, so that one cell answers for two letters. Each letter has a bit of its own:
 * the powers of 2 modulo 59 are all different, and unevenly spaced.
 */
INLINE void make_codes(Search *s)
{
    uint32_t random = 1, bit = 1;
    for (size_t pair = 0; pair < PAIRS; pair++) {
        random = random * 1664525 + 1013904223;
        s->pair_code[pair] = random >> SUM_LOW_BITS;
        s->pair_bits[pair] = 0;
    }
    for (size_t letter = 0; letter < LETTERS; letter++) {
        bit = bit * 2 % 59;
        s->code[letter] = s->pair_code[letter % PAIRS] << SUM_LOW_BITS | bit;
        s->pair_bits[letter % PAIRS] |= (uint64_t)1 << bit;
        s->letter_at_bit[bit] = (uint8_t)letter;
    }
}

INLINE void index_words(Search *s, size_t count, size_t length)
{
    /* About one bucket and 32 bits of filter a word: more costs in pages what it saves. */
    unsigned bucket_bits = 9;
    while ((size_t)1 << bucket_bits < count * 3 / 4)
        bucket_bits++;
    size_t buckets = (size_t)1 << bucket_bits, cells = buckets / 2;
    s->filter = (uint64_t *)arena;
    s->filter_mask = (uint32_t)cells - 1;
    s->buckets = (uint16_t *)(s->filter + cells);
    s->bucket_shift = 32 - bucket_bits;
    s->links = s->buckets + buckets;
    s->nodes = (Node *)(s->links + count + 1);
    /* A page that is read before it is written faults twice. */
    for (volatile char *byte = arena; byte < (char *)s->links + PAGE; byte += PAGE)
        *byte = 0;

    /* The sums run two words ahead, because a load may wait for earlier stores' addresses. */
    uint32_t next = sum_of(s, word_of(s, 1, length), length);
    uint32_t after_next = sum_of(s, word_of(s, 2, length), length);
    for (size_t id = 1; id <= count; id++) {
        uint32_t sum = next;
        next = after_next;
        if (id + 2 <= count)
            after_next = sum_of(s, word_of(s, id + 2, length), length);
        uint16_t *bucket = bucket_of(s, sum);
        s->filter[sum >> SUM_LOW_BITS & s->filter_mask] |= (uint64_t)1 << sum % 64;
        s->links[id] = *bucket;
        *bucket = (uint16_t)id;
    }
}

/* The first of the word's anagrams in its bucket, which stands for them all; or 0. */
INLINE uint16_t find(const Search *s, Word word, size_t length)
{
    uint16_t id = *bucket_of(s, sum_of(s, word, length));
    while (id && product_of(word_of(s, id, length), length) != product_of(word, length))
        id = s->links[id] & MAX_WORDS;
    return id;
}

/* The bits of the letters that may complete a stem, which is the sum of a word less a letter. */
INLINE uint64_t completions(const Search *s, uint32_t stem)
{
    uint64_t bits = 0;
    UNROLL
    for (size_t pair = 0; pair < PAIRS; pair++) {
        uint64_t cell = s->filter[((stem >> SUM_LOW_BITS) + s->pair_code[pair]) & s->filter_mask];
        bits |= (cell >> stem % 64 | cell << -stem % 64) & s->pair_bits[pair];
    }
    return bits;
}

/* Writes a guess for each neighbour that the filter cannot rule out, and returns their number. */
INLINE size_t guess_neighbours(const Search *s, size_t node, Guess *guesses, size_t length)
{
    Word word = word_of(s, s->nodes[node].id, length);
    uint32_t sum = sum_of(s, word, length);
    uint64_t product = product_of(word, length);
    struct {
        uint64_t bits;
        size_t letter;
    } stems[MAX_LENGTH];
    size_t stem_count = 0, count = 0;

    uint32_t letters = 0;
    UNROLL
    for (size_t i = 0; i < length; i++)
        letters |= 1u << (word[i] - 'a');
    /* Replacing the newest letter again leads only to words that the parent has found. */
    for (letters &= ~(1u << s->nodes[node].new_letter); letters; letters &= letters - 1) {
        size_t letter = (size_t)__builtin_ctz(letters);
        uint64_t itself = (uint64_t)1 << s->code[letter] % 64;
        stems[stem_count].bits = completions(s, sum - s->code[letter]) & ~itself;
        stems[stem_count].letter = letter;
        stem_count += stems[stem_count].bits != 0;
    }
    while (stem_count) {
        uint64_t bits = stems[stem_count - 1].bits;
        size_t old = stems[stem_count - 1].letter, new = s->letter_at_bit[__builtin_ctzll(bits)];
        uint16_t id = *bucket_of(s, sum - s->code[old] + s->code[new]);
        guesses[count] = (Guess){product * PRIMES[new], id, (uint16_t)node, old, new};
        count += id != 0;
        stems[stem_count - 1].bits = bits &= bits - 1;
        stem_count -= bits == 0;
    }
    return count;
}

/*
 * Adds the right guesses to the side's nodes. Each pass tries one word of each guess's bucket.
 * Returns 1 on meeting the other side, with the word where they met as the last node.
 */
INLINE int confirm(Search *s, Guess *guesses, size_t count, unsigned side, size_t length)
{
    size_t node_count = s->node_count;
    unsigned other_side = 3 - side;
    while (count) {
        size_t open = 0;
        for (size_t i = 0; i < count; i++) {
            Guess guess = guesses[i];
            uint64_t product = product_of(word_of(s, guess.id, length), length);
            unsigned right = product * PRIMES[guess.old_letter] == guess.product;
            unsigned link = s->links[guess.id], owner = link >> ID_BITS;
            s->nodes[node_count] = (Node){guess.id, guess.parent, guess.new_letter};
            if (right * owner == other_side) {
                s->node_count = node_count + 1;
                return 1;
            }
            unsigned fresh = right & (owner == 0);
            s->links[guess.id] = (uint16_t)(link | fresh * side << ID_BITS);
            node_count += fresh;
            guess.id = link & MAX_WORDS;
            guesses[open] = guess;
            open += !right & (guess.id != 0);
        }
        count = open;
    }
    s->node_count = node_count;
    return 0;
}

/*
 * Grows the side with the smaller frontier, a level at a time. Sides 1 and 2 start at nodes 0
 * and 1. Returns the side that met the other, or 0 if one ran out of words.
 */
INLINE unsigned meet(Search *s, int anagrams, size_t length)
{
    Guess guesses[BATCH + MAX_LENGTH * LETTERS];
    size_t first[3] = {0, 0, 1}, last[3] = {0, 1, 2};
    for (;;) {
        unsigned side = last[1] - first[1] <= last[2] - first[2] ? 1 : 2;
        size_t node = first[side], stop = last[side];
        if (node == stop)
            return 0;
        first[side] = s->node_count;
        while (node < stop) {
            size_t count = 0;
            while (node < stop && count < BATCH)
                count += guess_neighbours(s, node++, guesses + count, length);
            if (confirm(s, guesses, count, side, length))
                return side;
        }
        last[side] = s->node_count;
        if (anagrams && first[side] < last[side])
            return side; /* any neighbour of the one is a neighbour of the other */
    }
}

static _Noreturn void finish(int fd, const void *text, size_t size, int status)
{
    _exit(write(fd, text, size) == (ssize_t)size ? status : 1);
}

#define FAIL(message) finish(STDERR_FILENO, message "\n", sizeof message, 2)

/* Joins the paths from two neighbouring nodes back to START and to END. */
INLINE void print_ladder(const Search *s, size_t near, size_t far, char **ends, size_t length)
{
    size_t line = length + 1, near_steps = 0, far_steps = 0;
    for (size_t node = near; node > 1; node = s->nodes[node].parent)
        near_steps++;
    for (size_t node = far; node > 1; node = s->nodes[node].parent)
        far_steps++;
    size_t size = (near_steps + far_steps + 2) * line;
    char text[size];
    memset(text, '\n', size);
    memcpy(text, ends[0], length);
    memcpy(text + size - line, ends[1], length);
    for (size_t row = near_steps; near > 1; near = s->nodes[near].parent)
        memcpy(text + row-- * line, word_of(s, s->nodes[near].id, length), length);
    for (size_t row = near_steps + 1; far > 1; far = s->nodes[far].parent)
        memcpy(text + row++ * line, word_of(s, s->nodes[far].id, length), length);
    finish(STDOUT_FILENO, text, size, 0);
}

INLINE void solve(Word text, size_t size, char **ends, size_t length)
{
    Search search = {.text = text, .node_count = 2}, *s = &search;
    size_t count = (size + 1) / (length + 1);
    if (count < 2 || count > MAX_WORDS)
        FAIL("the dictionary has too few words, or too many");
    make_codes(s);
    index_words(s, count, length);
    for (unsigned side = 1; side <= 2; side++) {
        uint16_t id = find(s, (Word)ends[side - 1], length);
        if (!id)
            FAIL("START and END must be in the dictionary");
        s->nodes[side - 1] = (Node){id, 0, LETTERS};
        s->links[id] |= (uint16_t)(side << ID_BITS);
    }

    int anagrams = s->nodes[0].id == s->nodes[1].id;
    unsigned side = meet(s, anagrams, length);
    if (!side)
        finish(STDOUT_FILENO, "none\n", 5, 0);
    size_t ours = s->node_count - 1, theirs = 1;
    if (!anagrams) {
        for (theirs = 0; s->nodes[theirs].id != s->nodes[ours].id;)
            theirs++;
        ours = s->nodes[ours].parent;
    }
    print_ladder(s, side == 1 ? ours : theirs, side == 1 ? theirs : ours, ends, length);
}

int main(int argc, char **argv)
{
    if (argc != 4 || strlen(argv[2]) != strlen(argv[3]))
        FAIL("usage: tuned DICTIONARY START END");
    int fd = open(argv[1], O_RDONLY);
    size_t size = (size_t)lseek(fd, 0, SEEK_END), length = strlen(argv[2]);
    Word text = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
    if (text == MAP_FAILED)
        FAIL("cannot read the dictionary");
    switch (length) {
    case 3: solve(text, size, argv + 2, 3); break;
    case 4: solve(text, size, argv + 2, 4); break;
    case 5: solve(text, size, argv + 2, 5); break;
    case 6: solve(text, size, argv + 2, 6); break;
    case 7: solve(text, size, argv + 2, 7); break;
    case 8: solve(text, size, argv + 2, 8); break;
    case 9: solve(text, size, argv + 2, 9); break;
    }
    FAIL("words must have 3 to 9 letters");
}
