/* A* over single steps. Of arrivals of equal rank the newest goes first, and those from one tile
 * are made in the order of their codes. */
#include "nav/search/astar.h"

#include <string.h>

static bool is_large_set(const tess_goal_t *aim) {
  return tessi_goal_count(aim) > TESSI_MAX_ZONES;
}

static bool is_aim(const tessi_astar_t *search, tess_coord_t tile) {
  return is_large_set(&search->aim)
             ? tessi_goal_index_holds(&search->aim_index, search->nav, &search->aim, tile)
             : tessi_goal_is_met(search->nav, &search->aim, tile);
}

static inline void arrive(tessi_astar_t *search, uint32_t parent, const tessi_step_t *step,
                          uint64_t cost, tess_coord_t tile) {
  const uint64_t key = cost + tessi_heuristic_estimate(&search->heuristic, search->nav, tile);
  if (key >= TESS_NO_COST) {
    search->overflowed = true;
    return;
  }
  tessi_radix_heap_add(&search->heap, (tessi_search_node_t){step->node, (uint32_t)cost,
                                                            (uint32_t)key, parent, 0, step->code});
}

static tess_status_t begin(tessi_astar_t *search) {
  const tess_coord_t start = search->request.start;
  const tessi_step_t entry = {tessi_grid_node(&search->nav->grid, start), 0, TESSI_FIRST_LINK};
  enum { KEY_SHIFT = 8 }; /* to about 0.6 tiles; without diagonals, enough keys are equal */
  const uint64_t first_key = tessi_heuristic_estimate(&search->heuristic, search->nav, start);
  if (search->nav->moves.diagonals)
    tessi_astar_round_keys(search, first_key + TESSI_EXACT_DETOUR, KEY_SHIFT);
  arrive(search, 0, &entry, 0, start);
  search->least_left = TESS_NO_COST;
  if (!is_large_set(&search->aim)) return TESS_OK;
  return tessi_goal_index(&search->aim_index, search->nav, &search->aim);
}

/* Any tile, under any request. */
static void expand_fully(tessi_astar_t *search, uint32_t index, tess_coord_t tile) {
  const tessi_request_t *request = &search->request;
  const tessi_search_node_t from = search->heap.nodes.items[index];
  tessi_step_t step;
  for (tessi_steps_t it = tessi_steps(search->nav, from.node, TESSI_FORWARD);
       tessi_steps_next(&it, &step);) {
    const uint32_t known = tessi_radix_heap_cost(&search->heap, step.node);
    uint64_t cost = (uint64_t)from.cost + step.cost;
    if (cost >= known && known != TESS_NO_COST) continue;
    if (request->toll) {
      const uint32_t toll = request->toll(request->toll_context, from.node, step.node);
      search->work += TESSI_WORK_PER_TOLL;
      cost += toll;
      if (toll == TESS_NO_COST || (cost >= known && known != TESS_NO_COST)) continue;
    }
    arrive(search, index, &step, cost, tessi_nav_follow(search->nav, tile, step.code));
  }
}

/* ---- Plain tiles, several at a time ----
 *
 * Most tiles have all their neighbours at the usual offsets, and most requests no overlay.
 * Then a few arrivals of one rank are expanded together: first the steps that gain are found,
 * without a branch, and then those are queued. One at a time, most time would go on mispredictions
 * and on waiting for the queue. */

enum { MAX_BEAM = 16 };

typedef struct {
  size_t count;
  uint32_t indices[MAX_BEAM], costs[MAX_BEAM];
  tessi_node_t nodes[MAX_BEAM];
  tess_coord_t tiles[MAX_BEAM];
} beam_t;

/* What the kernel is compiled for. */
typedef struct {
  uint32_t directions;
  bool pruned;    /* see tessi_nav_can_prune */
  bool manhattan; /* each step raises or lowers the estimate by the heuristic's rate */
  bool hex;       /* the estimate is the distance to one tile, on a flat hex lattice */
  bool fenced;    /* a step between two open tiles may be barred, even across a side */
} variant_t;

/* Gives a bit for each direction of each member. */
TESSI_INLINE uint64_t lower_labels(tessi_astar_t *search, const beam_t *beam, variant_t variant) {
  const tess_nav_t *nav = search->nav;
  const tessi_moves_t *moves = &nav->moves;
  const bool may_cut = variant.directions >= 8 || variant.fenced;
  ptrdiff_t offsets[TESSI_MAX_DIRECTIONS] = {1, -1};
  for (uint32_t way = 2; way < variant.directions; way++)
    offsets[way] = (int32_t)moves->offset[way];
  uint64_t gaining = 0;
  for (size_t i = beam->count; i-- > 0;) {
    const uint16_t *costs = &nav->costs.items[beam->nodes[i]];
    uint32_t *labels = &search->heap.labels.items[beam->nodes[i]];
    const int64_t own = (int64_t)~beam->costs[i] - 1;
    const uint32_t exits = nav->cells.items[beam->nodes[i]];
    TESSI_UNROLL(10)
    for (uint32_t way = variant.directions; way-- > 0;) {
      uint32_t step = costs[offsets[way]];
      if (may_cut) step *= moves->factor[way] * (exits >> way & 1);
      /* A step that is not legal has come to cost 0, which wraps round to more than any label. */
      const int64_t label = own - (step - 1), old = labels[offsets[way]];
      gaining = 2 * gaining + (label > old);
      labels[offsets[way]] = (uint32_t)TESSI_MAX(label, old);
    }
  }
  return gaining;
}

TESSI_INLINE uint32_t ways_on(const tess_nav_t *nav, const tessi_radix_heap_t *heap,
                              const tessi_search_node_t *reached) {
  if (reached->code >= TESSI_FIRST_LINK) return tessi_nav_exits(nav, reached->node);
  return tessi_nav_ways_on(nav, heap->nodes.items[reached->parent].node, reached->code,
                           reached->node);
}

TESSI_INLINE uint64_t list_ways(const tessi_astar_t *search, const beam_t *beam) {
  const tessi_radix_heap_t *heap = &search->heap;
  uint64_t ways = 0;
  for (size_t i = beam->count; i-- > 0;)
    ways = ways << 8 | ways_on(search->nav, heap, &heap->nodes.items[beam->indices[i]]);
  return ways;
}

/* Whether a side leads towards the goal, in a world whose u is x and whose v is y. Sides come in
 * pairs, so one picks an axis and a sense, and neither needs a branch. */
TESSI_INLINE bool leads_nearer(const tess_coord_t *tile, const tess_coord_t *goal, size_t side) {
  int32_t from, to;
  memcpy(&from, (const char *)tile + side / 2 * sizeof from, sizeof from);
  memcpy(&to, (const char *)goal + side / 2 * sizeof to, sizeof to);
  const int32_t flip = -(int32_t)(side % 2);
  return (to ^ flip) > (from ^ flip);
}

TESSI_INLINE void expand_beam(tessi_astar_t *search, const beam_t *beam, variant_t variant) {
  const tess_nav_t *nav = search->nav;
  tessi_radix_heap_t *heap = &search->heap;
  const uint32_t key = heap->rank, rate = search->heuristic.rate;
  uint64_t ways = variant.pruned ? list_ways(search, beam) : lower_labels(search, beam, variant);
  tessi_search_node_t *nodes = heap->nodes.items;
  const tessi_rounding_t rounding = variant.directions < 8 ? (tessi_rounding_t){0} : heap->rounding;
  uint32_t count = heap->nodes.count;
  for (; ways; ways &= ways - 1) {
    const uint32_t bit = tessi_lowest_bit(ways), way = bit % variant.directions;
    const size_t from = bit / variant.directions;
    tessi_node_t node = beam->nodes[from] + nav->moves.offset[way];
    uint32_t step;
    if (variant.pruned) {
      node = tessi_nav_neighbour(nav, beam->nodes[from], way);
      step = rate * nav->moves.factor[way];
      if (beam->costs[from] + step >= tessi_radix_heap_cost(heap, node)) continue;
      heap->labels.items[node] = ~(beam->costs[from] + step);
    } else {
      step = variant.directions < 8 ? nav->costs.items[node] : tessi_nav_step_cost(nav, way, node);
    }
    uint32_t left;
    if (variant.manhattan) {
      left = key - beam->costs[from] +
             (leads_nearer(&beam->tiles[from], &search->heuristic.zones[0].core.min, way) ? 0 - rate
                                                                                          : rate);
    } else if (variant.hex) {
      const tess_coord_t tile = tessi_coord_add(beam->tiles[from], nav->moves.vector[way]);
      left = rate * (uint32_t)tessi_hex_distance(
                        tessi_coord_sub(search->heuristic.zones[0].core.min, tile));
    } else {
      left = (uint32_t)tessi_heuristic_estimate(
          &search->heuristic, nav, tessi_coord_add(beam->tiles[from], nav->moves.vector[way]));
    }
    const uint32_t cost = beam->costs[from] + step;
    nodes[count] = (tessi_search_node_t){node, cost, cost + left, beam->indices[from], 0, way};
    tessi_radix_heap_file(heap, count++, tessi_rank(rounding, cost + left));
  }
  heap->nodes.count = count;
}

/* Gives whether the arrival is on the aim. */
static bool try_aim(tessi_astar_t *search, uint32_t index, tess_coord_t tile) {
  const tessi_radix_heap_t *heap = &search->heap;
  if (!is_aim(search, tile)) return false;
  search->last = index;
  if (heap->rounding.shift == 0 || heap->rank < heap->rounding.exact_below)
    search->progress = TESSI_ARRIVED;
  return true;
}

/* Takes arrivals until the beam is full, and deals with any that are not plain. One that is nearer
 * to the goal than any before it is the last, so that open ground is crossed in a single line. */
TESSI_INLINE void fill_beam(tessi_astar_t *search, beam_t *beam, variant_t variant, bool plain) {
  tessi_radix_heap_t *heap = &search->heap;
  const tess_nav_t *nav = search->nav;
  const tessi_grid_t grid = nav->grid;
  const uint32_t least_left = search->least_left, bound = tessi_astar_bound(search);
  const uint32_t unusual = (tessi_links_count(&nav->links) ? TESSI_CELL_LINKED : 0) |
                           (grid.paged && !variant.pruned ? TESSI_CELL_SEAM : 0);
  const uint32_t special = plain ? unusual : TESSI_CELL_OPEN, width = 64 / variant.directions;
  const tessi_map_t *tolled = search->request.tolled;
  const bool wary = special || tolled;
  const tessi_search_node_t *nodes = heap->nodes.items;
  const uint32_t *labels = heap->labels.items;
  uint32_t *head = tessi_radix_heap_equals(heap);
  size_t count = 0, room = width;
  uint32_t next = *head;
  while (count < room && next) {
    const uint32_t index = next;
    const tessi_search_node_t *reached = &nodes[index];
    next = reached->next;
    if (reached->cost != ~labels[reached->node] ||
        (variant.directions >= 8 && reached->key >= bound))
      continue;
    const uint32_t left = reached->key - reached->cost;
    const tess_coord_t tile = tessi_grid_tile(&grid, reached->node);
    if (left == 0 && try_aim(search, index, tile)) break;
    if (wary && (nav->cells.items[reached->node] & special ||
                 (tolled && tessi_map_get(tolled, (uint64_t)reached->node + 1) != TESSI_ABSENT))) {
      *head = next;
      expand_fully(search, index, tile);
      next = *head;
      room--;
    } else {
      beam->indices[count] = index;
      beam->costs[count] = reached->cost;
      beam->nodes[count] = reached->node;
      beam->tiles[count++] = tile;
    }
    if (left >= least_left) continue;
    search->least_left = left;
    break;
  }
  *head = next;
  beam->count = count;
  search->work += count + width - room;
}

TESSI_INLINE tess_status_t run_as(tessi_astar_t *search, uint64_t limit, variant_t variant) {
  /* Below this key, no step can overflow. */
  const uint32_t safe_key = TESS_NO_COST - 2 * TESSI_DEAREST_STEP;
  const uint32_t links = tessi_links_count(&search->nav->links);
  const uint32_t most_steps = 64 + MAX_BEAM * TESSI_MIN(links, TESS_MAX_TILE_LINKS);
  /* In an upright sparse world, a page's rows need not run along u. */
  const bool plain = tessi_request_is_plain(&search->request) && search->nav->moves.offset[0] == 1;
  tessi_radix_heap_t *heap = &search->heap;
  const uint32_t safe_rank = tessi_rank(heap->rounding, safe_key);
  while (search->progress == TESSI_SEARCHING && search->work < limit &&
         tessi_astar_goes_on(search)) {
    TESSI_TRY(TESSI_RESERVE_MORE(search->env, &heap->nodes, most_steps));
    beam_t beam;
    fill_beam(search, &beam, variant, plain && heap->rank < safe_rank);
    expand_beam(search, &beam, variant);
  }
  return TESS_OK;
}

static tess_status_t run(tessi_astar_t *search, uint64_t limit) {
  const tessi_moves_t *moves = &search->nav->moves;
  const bool direct = search->heuristic.one_tile && search->heuristic.by_shortcut == UINT64_MAX;
  const bool manhattan = direct && !moves->hex && !moves->diagonals && moves->vector[2].y;
  if (tessi_nav_has_barriers(search->nav) && moves->count < 8)
    return moves->count == 4 ? run_as(search, limit, (variant_t){4, .fenced = true})
                             : run_as(search, limit, (variant_t){6, .fenced = true});
  if (direct && moves->hex && !moves->deep)
    return run_as(search, limit, (variant_t){6, .hex = true});
  if (tessi_nav_can_prune(search->nav) && !search->request.toll)
    return run_as(search, limit, (variant_t){8, .pruned = true});
  if (manhattan && moves->count == 4)
    return run_as(search, limit, (variant_t){4, .manhattan = true});
  if (manhattan) return run_as(search, limit, (variant_t){6, .manhattan = true});
  switch (moves->count) {
  case 4: return run_as(search, limit, (variant_t){4});
  case 6: return run_as(search, limit, (variant_t){6});
  case 8: return run_as(search, limit, (variant_t){8});
  default: return run_as(search, limit, (variant_t){TESSI_MAX_DIRECTIONS});
  }
}

static tess_status_t trace(tessi_astar_t *search, tess_coord_t *end) {
  const tessi_search_node_t *nodes = search->heap.nodes.items;
  for (uint32_t at = search->last; nodes[at].parent; at = nodes[at].parent)
    TESSI_TRY(TESSI_PUSH(search->env, &search->codes, (tessi_code_t)nodes[at].code));
  tessi_reverse_codes(&search->codes);
  *end = tessi_grid_tile(&search->nav->grid, nodes[search->last].node);
  return TESS_OK;
}

const tessi_kernel_t tessi_step_kernel = {begin, run, trace};
