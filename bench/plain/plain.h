/* The baseline: navigation and crowds as a textbook has them, to race tess against. */
#ifndef BENCH_PLAIN_H
#define BENCH_PLAIN_H

#include <stdbool.h>
#include <tess/nav.h>

/* ---- A flat array of tiles, inside a blocked border ---- */

typedef struct {
  tess_coord_t extent;
  int32_t row, plane; /* the steps in an index along y and z */
  size_t count;
  uint8_t *costs; /* 0 is blocked */
} plain_grid_t;

/* `walls` runs along x, then y, then z. A tile costs 1 if a square of `footprint` fits there. */
plain_grid_t plain_grid_create(tess_coord_t extent, const uint8_t *walls, int32_t footprint);

static inline int32_t plain_index(const plain_grid_t *grid, tess_coord_t tile) {
  return (tile.z + (grid->extent.z > 1)) * grid->plane + (tile.y + 1) * grid->row + tile.x + 1;
}

static inline tess_coord_t plain_tile(const plain_grid_t *grid, int32_t index) {
  if (grid->extent.z == 1) return (tess_coord_t){index % grid->row - 1, index / grid->row - 1, 0};
  return (tess_coord_t){index % grid->row - 1, index % grid->plane / grid->row - 1,
                        index / grid->plane - 1};
}

/* ---- Breadth-first floods of a flat grid, with 4 neighbours ---- */

typedef uint16_t plain_distance_t;
enum { PLAIN_UNREACHED = UINT16_MAX, PLAIN_NO_TILE = -1 };

/* Gives each tile its distance from `from`, but ends once `until` has one. Both arrays have an item
 * for each tile of the grid. */
void plain_flood(const plain_grid_t *grid, int32_t from, int32_t until, plain_distance_t *distances,
                 int32_t *queue);

/* ---- A* on a binary heap ---- */

/* How units move. */
typedef struct {
  bool hex, sparse;
  tess_diagonals_t diagonals;
  uint32_t footprint;
  uint32_t link_count; /* portals in a flat world; in 3D, stairs, and the only way between floors */
  const tess_link_t *links;
} movement_t;

typedef struct plain_search_t plain_search_t;

/* The grid must outlive the search, and its costs may change between routes. */
plain_search_t *plain_search_create(const plain_grid_t *grid, const movement_t *movement);
void plain_search_destroy(plain_search_t *search);

/* Gives the status, the tiles, and the cost as tess counts it. */
tess_path_t plain_search_run(plain_search_t *search, tess_trip_t trip);

/* ---- Priority inheritance with backtracking (PIBT), with a distance table for each agent ---- */

typedef struct plain_crowd_t plain_crowd_t;

/* The grid must be flat, and outlive the crowd. */
plain_crowd_t *plain_crowd_create(const plain_grid_t *grid, const tess_coord_t *starts,
                                  uint32_t count);
void plain_crowd_destroy(plain_crowd_t *crowd);

void plain_crowd_set_goal(plain_crowd_t *crowd, uint32_t agent, tess_coord_t goal);

/* Moves the agents, which must all have goals. Lists those that are on theirs, and counts them. */
uint32_t plain_crowd_tick(plain_crowd_t *crowd, uint32_t *arrived);

tess_coord_t plain_crowd_tile(const plain_crowd_t *crowd, uint32_t agent);

#endif
