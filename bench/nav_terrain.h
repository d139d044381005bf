/* Generated worlds. */
#ifndef BENCH_NAV_TERRAIN_H
#define BENCH_NAV_TERRAIN_H

#include "bench.h"

typedef enum {
  CAVES,
  ROOMS,
  MAZE,
  NARROW_MAZE,
  CLUTTER,
  DENSE_CLUTTER,
  OPEN_GROUND,
  TERRAIN_KINDS
} terrain_kind_t;

/* Each floor is a map of its own, of the same kind. */
typedef struct {
  int32_t side, floors;
  uint8_t *walls; /* along x, then y, then z */
} terrain_t;

terrain_t terrain_generate(terrain_kind_t kind, int32_t side, int32_t floors);

#endif
