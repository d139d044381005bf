/* A movement class, and what is compiled from it. Only its links are state. */
#ifndef TESSI_NAV_CLASS_H
#define TESSI_NAV_CLASS_H

#include "base/assert.h"
#include "base/thread.h"
#include "nav/class/links.h"
#include "nav/class/moves.h"
#include "nav/class/rules.h"
#include "world/cursor.h"

/* What is known of a node. Its low bits are the directions in which a step is legal, and so is the
 * step back. A node that is no tile has 0. */
typedef uint16_t tessi_cell_t;
enum {
  TESSI_CELL_EXITS = (1 << TESSI_MAX_DIRECTIONS) - 1,
  TESSI_CELL_OPEN = 1 << 10,   /* a unit can stand here */
  TESSI_CELL_LINKED = 1 << 11, /* a link starts or ends here */
  TESSI_CELL_SEAM = 1 << 12,   /* on the edge of a sparse world's page */
  /* If open: beside a tile that is unknown or not resident. If not, it is itself unknown, and may
   * be open once the rest of its footprint is loaded. */
  TESSI_CELL_FRINGE = 1 << 13,
  TESSI_CELL_BUMP = 1 << 14, /* not amid plain ground, so that no jump passes it */
  TESSI_CELL_CORNER =
      1 << 15 /* has an open side that a neighbour along u lacks: see breadth_first.c */
};

/* Derived data beyond the cells. Each is built when first asked for and repaired only when asked
 * for again, so a class pays for what it uses. */
enum {
  TESSI_NEED_REGIONS = 1 << 0, /* for tessi_nav_reach and every search */
  TESSI_NEED_JUMPS = 1 << 1,   /* for a search that may jump: see tessi_request_needs */
  TESSI_NEED_ALL = TESSI_NEED_REGIONS | TESSI_NEED_JUMPS,
  /* A search asks for these itself, if it comes to need them. */
  TESSI_NEED_PORTALS = 1 << 2,
  TESSI_NEED_INDEX = 1 << 3
};

/* The barriers round a node, with a bit for each direction that is a side. Those of a wide unit are
 * the ones that any of its tiles would cross. */
typedef struct {
  uint8_t walls, doors;
  uint8_t drops, climbs; /* ledges, from above and from below */
} tessi_edges_t;

typedef struct tessi_compiler_t tessi_compiler_t;
typedef struct tessi_regions_t tessi_regions_t;
typedef struct tessi_jumps_t tessi_jumps_t;
typedef struct tessi_hierarchy_t tessi_hierarchy_t;
typedef struct tessi_cache_t tessi_cache_t;

struct tess_nav_t {
  tess_world_t *world;
  tess_part_t part;
  tess_nav_desc_t given;    /* only its numbers are still good */
  uint32_t distance_fields; /* that the host has made of it */
  tessi_grid_t grid;
  tessi_moves_t moves;
  tess_coord_t spread; /* a unit on `tile` covers the box up to `tile + spread` */
  bool fewest_turns;
  bool wide_vectors; /* see base/lanes.h */
  tessi_rules_t rules;
  uint32_t index_tile_bytes;
  tessi_links_t links;
  uint32_t
      shrink; /* for tests: halves the hierarchy's leaves so often, to give small maps levels */

  TESSI_VEC(tessi_cell_t) cells; /* by node; their count is the grid's */
  TESSI_VEC(uint16_t) costs;     /* by node; 0 unless open */
  /* These two are by node, open or not, in a class that has barriers. Otherwise they are NULL. */
  TESSI_VEC(tessi_edges_t) edges;
  TESSI_VEC(uint16_t) door_costs; /* 1 + what a door that fills a tile adds to its cost, or 0 */
  uint32_t cheapest, dearest;     /* bounds on the costs of the open tiles */
  uint32_t usual;                 /* what nearly all of them cost, or 0: see odd_tiles.h */
  uint32_t open_count, corner_count, bump_count;
  tess_box_t resident; /* sparse: the bounds of the chunks that are */
  uint64_t serial;     /* rises when links change, or a refresh finds changes; not state */

  TESSI_VEC(tess_cursor_t *) readers; /* its own first */
  tessi_compiler_t *compiler;
  tessi_regions_t *regions;
  tessi_jumps_t *jumps;
  tessi_hierarchy_t *hierarchy, *index;
  tessi_cache_t *cache;
  tess_search_t *search;         /* its own, from the first query that needs it */
  tess_search_t *spare_searches; /* for building fields, on whichever thread */
  uint32_t prepared;             /* the needs that tess_nav_refresh meets */
  _Atomic uint32_t fresh;        /* the needs that are met, unless its own reader is behind */
  tessi_lock_t lock;
};

static inline uint32_t tessi_nav_footprint(const tess_nav_t *nav) {
  return 1 + (uint32_t)TESSI_MAX(nav->spread.x, nav->spread.y);
}

/* Without them, a step is legal wherever the tiles at its ends and corners are open. */
static inline bool tessi_nav_has_barriers(const tess_nav_t *nav) {
  return nav->rules.barriers.count > 0;
}

static inline uint32_t tessi_nav_link_cost(const tess_nav_t *nav, const tessi_link_t *link) {
  return link->cost * nav->moves.straight;
}

static inline void tessi_nav_outdate(tess_nav_t *nav) {
  atomic_store_explicit(&nav->fresh, 0, memory_order_relaxed);
}

/* Guards what readers of a class may change: derived data, the cache and the spare searches. */
static inline void tessi_nav_lock(tess_nav_t *nav) {
  tessi_lock(&nav->lock);
}

static inline void tessi_nav_unlock(tess_nav_t *nav) {
  tessi_unlock(&nav->lock);
}

/* The tiles whose cells, costs or steps a change within `bounds` may have altered. */
tess_box_t tessi_nav_affected(const tess_nav_t *nav, tess_box_t bounds);

#endif
