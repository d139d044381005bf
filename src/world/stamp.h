/* Tells whether some piece of state has changed since a hash or a snapshot last saw it. */
#ifndef TESSI_WORLD_STAMP_H
#define TESSI_WORLD_STAMP_H

#include "base/vec.h"

#include <stdbool.h>

/* Pieces with the same nonzero serial hold the same bytes. All zero means "changed". */
typedef struct {
  uint64_t serial;
  uint64_t hash; /* 0 until it has been needed */
} tessi_stamp_t;

typedef TESSI_VEC(tessi_stamp_t) tessi_stamp_vec_t; /* only its capacity is kept */

/* Whether a piece still holds the bytes that were saved of it. */
static inline bool tessi_is_as_saved(const tessi_stamp_t *live, const tessi_stamp_t *saved) {
  return live->serial != 0 && live->serial == saved->serial;
}

/* Must follow every change to what a stamp covers. */
static inline void tessi_touch(tessi_stamp_t *stamp) {
  stamp->serial = 0;
}

#endif
