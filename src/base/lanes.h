/* Vector code from one source. A kernel is plain C that loops over lanes, which compilers turn into
 * vectors. It is compiled for any processor and once more for wide vectors, and as it uses only
 * integers, both give the same results. */
#ifndef TESSI_BASE_LANES_H
#define TESSI_BASE_LANES_H

#include "base/bits.h"

enum { TESSI_LANES = 8 };

/* A loop that is unrolled first may never become a vector. One that only copies is done in halves,
 * which stalls the next read of the whole: start from a constant, and merge at the end. */
/* NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name */
#define TESSI_FOR_LANES(lane)                                                                      \
  TESSI_UNROLL(1)                                                                                  \
  for (size_t lane = 0; lane < TESSI_LANES; lane++)
/* NOLINTEND(bugprone-macro-parentheses) */

static inline uint32_t tessi_whole_lanes(uint32_t count) {
  return (count + TESSI_LANES - 1) / TESSI_LANES * TESSI_LANES;
}

/* Defines `void name(bool wide, job_t *job)`, which runs `kernel(job)`, a TESSI_INLINE function.
 * `wide` is what tessi_has_wide_vectors gave. */
#define TESSI_VECTORIZED(name, kernel, job_t)                                                      \
  TESSI_FOR_WIDE_VECTORS static void name##_wide(                                                  \
      job_t *job) { /* NOLINT(bugprone-macro-parentheses) */                                       \
    kernel(job);                                                                                   \
  }                                                                                                \
  static void name(bool wide, job_t *job) { /* NOLINT(bugprone-macro-parentheses) */               \
    if (wide)                                                                                      \
      name##_wide(job);                                                                            \
    else                                                                                           \
      kernel(job);                                                                                 \
  }

#endif
