/* Word-sized arithmetic. */
#ifndef TESSI_BASE_BITS_H
#define TESSI_BASE_BITS_H

#include <stdint.h>

/* These evaluate their arguments twice. */
#define TESSI_MIN(a, b) ((a) < (b) ? (a) : (b))
#define TESSI_MAX(a, b) ((a) > (b) ? (a) : (b))

#define TESSI_COUNT(array) (sizeof(array) / sizeof *(array))

/* `word` must not be zero. */
static inline uint32_t tessi_lowest_bit(uint64_t word) {
  return (uint32_t)__builtin_ctzll(word);
}

/* `word` must not be zero. */
static inline uint32_t tessi_highest_bit(uint64_t word) {
  return 63 - (uint32_t)__builtin_clzll(word);
}

static inline uint32_t tessi_count_bits(uint64_t word) {
  return (uint32_t)__builtin_popcountll(word);
}

#endif
