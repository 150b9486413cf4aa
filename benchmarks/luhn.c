/* Luhn's method as a bare loop, to show the limit of one core.
 *
 * It knows only ASCII, ends a sentence at each stop before white space, stems nothing, takes a
 * word's hash for the word, and makes no table.
 */
#include <stdint.h>
#include <stdlib.h>

enum { BITS = 16, MIN_COUNT = 2, GAP = 3, STOP = 0 };

static inline int is_letter(uint8_t byte) {
    return (uint8_t)((byte | 0x20) - 'a') < 26 || (uint8_t)(byte - '0') < 10;
}

/* The slot of the word at *at, past which *at is moved. */
static inline uint32_t slot_of(const uint8_t *data, int64_t *at, int64_t end) {
    uint32_t hash = 0;
    for (; *at < end && is_letter(data[*at]); ++*at) hash = (hash ^ (data[*at] | 0x20)) * 0x9E3779B1u;
    return 1 + (hash >> (32 - BITS));
}

static double score_of(const uint32_t *words, int64_t first, int64_t last, const uint32_t *counts) {
    double total = 0;
    int64_t start = 0, latest = 0, significant = 0;
    for (int64_t at = first; at < last; at++) {
        if (counts[words[at]] < MIN_COUNT) continue;
        if (significant && at - latest > GAP) {
            total += (double)(significant * significant) / (latest - start + 1);
            significant = 0;
        }
        if (!significant++) start = at;
        latest = at;
    }
    return total + (double)(significant * significant) / (latest - start + 1);
}

/* Fills in the score of each sentence, and returns their number. */
int64_t luhn(const uint8_t *data, const int64_t *offsets, int64_t documents,
             const uint8_t *stop_words, int64_t stop_bytes, double *scores) {
    uint8_t *is_stop = calloc((1 << BITS) + 1, 1);
    uint32_t *counts = calloc((1 << BITS) + 1, sizeof *counts);
    uint32_t *words = malloc((offsets[documents] + 1) * sizeof *words);
    int64_t *ends = malloc((offsets[documents] + 1) * sizeof *ends), total = 0;
    for (int64_t at = 0; at < stop_bytes; at++) is_stop[slot_of(stop_words, &at, stop_bytes)] = 1;
    for (int64_t document = 0; document < documents; document++) {
        int64_t at = offsets[document], end = offsets[document + 1], filled = 0, sentences = 0;
        while (at < end) {
            if (is_letter(data[at])) {
                uint32_t slot = slot_of(data, &at, end);
                counts[words[filled++] = is_stop[slot] ? STOP : slot]++;
                continue;
            }
            uint8_t byte = data[at++];
            if ((byte == '.' || byte == '?' || byte == '!') && at < end && data[at] <= ' ')
                ends[sentences++] = filled;
        }
        ends[sentences++] = filled;
        counts[STOP] = 0;
        for (int64_t each = 0; each < sentences; each++)
            scores[total++] = score_of(words, each ? ends[each - 1] : 0, ends[each], counts);
        for (int64_t word = 0; word < filled; word++) counts[words[word]] = 0;
    }
    free(is_stop), free(counts), free(words), free(ends);
    return total;
}
