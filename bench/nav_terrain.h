/* Generated worlds, and a textbook A* to race tess on them. */
#ifndef BENCH_NAV_TERRAIN_H
#define BENCH_NAV_TERRAIN_H

#include "bench.h"

#include <tess/nav.h>

typedef enum { CAVES, ROOMS, MAZE, CLUTTER, OPEN_GROUND, TERRAIN_KINDS } terrain_kind_t;

/* Each floor is a map of its own, of the same kind. */
typedef struct {
  int32_t side, floors;
  uint8_t *walls; /* along x, then y, then z */
} terrain_t;

terrain_t terrain_generate(terrain_kind_t kind, int32_t side, int32_t floors);

/* How units move. */
typedef struct {
  bool hex, sparse;
  tess_diagonals_t diagonals;
  uint32_t footprint;
  uint32_t link_count; /* portals in a flat world; in 3D, stairs, and the only way between floors */
  const tess_link_t *links;
} movement_t;

typedef struct plain_search_t plain_search_t;

plain_search_t *plain_search_create(const terrain_t *terrain, const movement_t *movement);
void plain_search_destroy(plain_search_t *search);

/* Finds a route that must exist, and gives its cost as tess counts it. */
uint32_t plain_search_run(plain_search_t *search, tess_trip_t trip);

#endif
