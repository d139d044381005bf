/* The one definition of the steps out of a tile. Searches, fields and moves all go by it. */
#ifndef TESSI_NAV_STEPS_H
#define TESSI_NAV_STEPS_H

#include "nav/class/class.h"

/* A step's code is its direction, or TESSI_FIRST_LINK plus its place in tessi_links_at. So the code
 * of a link can change its meaning when a link out of the same tile comes or goes. */
typedef uint8_t tessi_code_t;
enum { TESSI_FIRST_LINK = 16, TESSI_MAX_STEPS = TESSI_MAX_DIRECTIONS + TESS_MAX_TILE_LINKS };

enum { TESSI_EVERY_WAY = TESSI_CELL_EXITS };
enum { TESSI_DEAREST_STEP = TESS_MAX_TILE_COST * TESS_COST_DIAGONAL };

typedef struct {
  tessi_node_t node; /* at its other end */
  uint32_t cost;
  uint32_t code; /* going backwards, of no use for a link */
} tessi_step_t;

static inline bool tessi_nav_is_open(const tess_nav_t *nav, tessi_node_t node) {
  return node != TESSI_NO_NODE && nav->cells.items[node] & TESSI_CELL_OPEN;
}

/* A bit for each direction in which a step is legal. */
static inline uint32_t tessi_nav_exits(const tess_nav_t *nav, tessi_node_t node) {
  return nav->cells.items[node] & TESSI_CELL_EXITS;
}

static inline bool tessi_nav_is_linked(const tess_nav_t *nav, tessi_node_t node) {
  return nav->cells.items[node] & TESSI_CELL_LINKED;
}

tessi_node_t tessi_nav_cross_seam(const tess_nav_t *nav, tessi_node_t node, uint32_t direction);

/* The direction must be one of the node's exits. */
static inline tessi_node_t tessi_nav_neighbour(const tess_nav_t *nav, tessi_node_t node,
                                               uint32_t direction) {
  const tessi_brink_t *brinks = nav->moves.brinks[direction];
  if (nav->cells.items[node] & TESSI_CELL_SEAM &&
      ((node & brinks[0].bits) == brinks[0].last || (node & brinks[1].bits) == brinks[1].last))
    return tessi_nav_cross_seam(nav, node, direction);
  return node + nav->moves.offset[direction];
}

static inline uint32_t tessi_nav_step_cost(const tess_nav_t *nav, uint32_t direction,
                                           tessi_node_t entered) {
  return nav->moves.factor[direction] * nav->costs.items[entered];
}

/* With diagonals on floors whose tiles cost the same, some cheapest route takes them as early as
 * walls allow. Then a search may leave out the steps that no such route takes. */
static inline bool tessi_nav_can_prune(const tess_nav_t *nav) {
  return nav->moves.diagonals && nav->moves.side_count == TESSI_PLANE_SIDES &&
         nav->cheapest == nav->dearest && !tessi_nav_has_barriers(nav);
}

/* The exits that are left, after a step in one direction from the node before. */
static inline uint32_t tessi_nav_ways_on(const tess_nav_t *nav, tessi_node_t before,
                                         uint32_t direction, tessi_node_t node) {
  const tessi_node_t telling = nav->moves.diagonals == TESS_DIAGONALS_ONE_CLEAR ? node : before;
  return nav->cells.items[node] &
         nav->moves.onward[direction][nav->cells.items[telling] % (1 << TESSI_PLANE_SIDES)];
}

/* The legal steps out of an open node, or into it, in the order of their codes:
 * `for (tessi_steps_t it = tessi_steps(nav, node, heading); tessi_steps_next(&it, &step);)`. */
typedef struct {
  const tess_nav_t *nav;
  tessi_node_t node;
  tessi_heading_t heading;
  uint32_t exits;
  uint32_t next_link;
  tessi_link_walk_t links;
} tessi_steps_t;

static inline tessi_steps_t tessi_steps(const tess_nav_t *nav, tessi_node_t node,
                                        tessi_heading_t heading) {
  tessi_steps_t steps = {nav, node, heading, tessi_nav_exits(nav, node), 0, {.end_key = 0}};
  if (tessi_nav_is_linked(nav, node))
    steps.links = tessi_links_at(nav, tessi_grid_tile(&nav->grid, node), heading);
  return steps;
}

static inline bool tessi_steps_next(tessi_steps_t *steps, tessi_step_t *step) {
  const tess_nav_t *nav = steps->nav;
  if (steps->exits) {
    const uint32_t direction = tessi_lowest_bit(steps->exits);
    const tessi_node_t other = tessi_nav_neighbour(nav, steps->node, direction);
    const tessi_node_t entered = steps->heading == TESSI_FORWARD ? other : steps->node;
    steps->exits &= steps->exits - 1;
    *step = (tessi_step_t){other, tessi_nav_step_cost(nav, direction, entered), direction};
    return true;
  }
  for (const tessi_link_t *link; (link = tessi_links_next(&steps->links)) != NULL;) {
    *step = (tessi_step_t){tessi_grid_node(&nav->grid, link->there), tessi_nav_link_cost(nav, link),
                           TESSI_FIRST_LINK + steps->next_link++};
    if (tessi_nav_is_open(nav, step->node)) return true;
  }
  return false;
}

/* The link out of a tile that has this code, or NULL. */
const tessi_link_t *tessi_nav_link(const tess_nav_t *nav, tess_coord_t tile, uint32_t code);

bool tessi_nav_take_link(const tess_nav_t *nav, tessi_node_t node, uint32_t code,
                         tessi_step_t *step);

/* Follows one code from a node. Gives false if that is not legal now. */
static inline bool tessi_nav_take(const tess_nav_t *nav, tessi_node_t node, uint32_t code,
                                  tessi_step_t *step) {
  if (code >= TESSI_FIRST_LINK) return tessi_nav_take_link(nav, node, code, step);
  if (!(tessi_nav_exits(nav, node) >> code & 1)) return false;
  const tessi_node_t next = tessi_nav_neighbour(nav, node, code);
  *step = (tessi_step_t){next, tessi_nav_step_cost(nav, code, next), code};
  return true;
}

/* Where a code leads from a tile, legal or not. A link that is gone leads to the tile itself. */
static inline tess_coord_t tessi_nav_follow(const tess_nav_t *nav, tess_coord_t tile,
                                            uint32_t code) {
  if (code < TESSI_FIRST_LINK) return tessi_coord_add(tile, nav->moves.vector[code]);
  const tessi_link_t *link = tessi_nav_link(nav, tile, code);
  return link ? link->there : tile;
}

/* Whether a tile of the world is not resident, or would need one that is not to be judged. */
bool tessi_nav_is_unknown(const tess_nav_t *nav, tess_coord_t tile);

/* Whether a step out of an open node, or into it, may have such a tile at its other end. */
bool tessi_nav_borders_unknown(const tess_nav_t *nav, tessi_node_t node, tessi_heading_t heading);

/* The cheapest step from an open node to another, and of those the first. False if there is none.
 */
bool tessi_nav_step_to(const tess_nav_t *nav, tessi_node_t from, tessi_node_t to,
                       tessi_step_t *step);

/* The move check, for any two tiles. If they pass, it gives that step. */
tess_step_status_t tessi_nav_check_step(const tess_nav_t *nav, tess_coord_t from, tess_coord_t to,
                                        tessi_step_t *step);

#endif
