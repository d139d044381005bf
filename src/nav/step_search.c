/* A* over single steps. Of arrivals with equal keys the newest goes first, and those from one tile
 * are made in the order of their codes, which a seed rotates. */
#include "base/hash.h"
#include "nav/searcher.h"

/* A set with more targets than the guide has spots is looked up by node, if each has few tiles. */
static tess_status_t index_aim(tess_search_t *search) {
  enum { SMALL_RANGE = 4 };
  const tess_goal_t *aim = &search->aim;
  tessi_map_t *nodes = &search->aim_nodes;
  tessi_map_clear(nodes);
  if (tessi_goal_count(aim) <= TESSI_MAX_SPOTS || aim->range > SMALL_RANGE) return TESS_OK;
  for (uint32_t i = 0; i < aim->tile_count; i++)
    for (tessi_goal_walk_t walk = tessi_goal_walk(search->nav, aim, aim->tiles[i]);
         tessi_goal_next(&walk);) {
      TESSI_TRY(tessi_map_reserve(search->env, nodes, nodes->count + 1));
      tessi_map_put(nodes, (uint64_t)walk.node + 1, i);
    }
  return TESS_OK;
}

static bool is_aim(const tess_search_t *search, tessi_node_t node, tess_coord_t tile) {
  if (search->aim_nodes.count == 0) return tessi_goal_is_met(search->nav, &search->aim, tile);
  return tessi_map_get(&search->aim_nodes, (uint64_t)node + 1) != TESSI_ABSENT;
}

static inline void arrive(tess_search_t *search, uint32_t parent, const tessi_step_t *step,
                          uint64_t cost, tess_coord_t tile) {
  const uint64_t key = cost + tessi_guide_estimate(&search->guide, search->nav, tile);
  if (key >= TESS_NO_COST) {
    search->overflowed = true;
    return;
  }
  tessi_frontier_add(&search->frontier, (tessi_arrival_t){step->node, (uint32_t)cost, (uint32_t)key,
                                                          parent, 0, step->code});
}

static tess_status_t begin(tess_search_t *search) {
  const tess_coord_t start = search->request.start;
  const tessi_step_t entry = {tessi_grid_node(&search->nav->grid, start), 0, TESSI_FIRST_LINK};
  arrive(search, 0, &entry, 0, start);
  search->least_left = TESS_NO_COST;
  return index_aim(search);
}

/* Any tile, under any request. */
static void expand_fully(tess_search_t *search, uint32_t index, tess_coord_t tile) {
  const tessi_request_t *request = &search->request;
  const tessi_arrival_t from = search->frontier.arrivals.items[index];
  tessi_step_t steps[TESSI_MAX_STEPS + 1];
  uint32_t count = 0;
  for (tessi_steps_t it = tessi_steps(search->nav, from.node, TESSI_FORWARD);
       tessi_steps_next(&it, &steps[count]);)
    count++;
  const uint64_t dice = request->seed ? tessi_mix((uint64_t)request->seed << 32 | index) >> 32 : 0;
  for (uint32_t i = 0, at = (uint32_t)(dice * count >> 32); i < count; i++, at++) {
    const tessi_step_t *step = &steps[at < count ? at : at - count];
    const uint32_t known = tessi_frontier_cost(&search->frontier, step->node);
    uint64_t cost = (uint64_t)from.cost + step->cost;
    if (cost >= known && known != TESS_NO_COST) continue;
    if (request->toll) {
      const uint32_t toll = request->toll(request->toll_context, from.node, step->node);
      cost += toll;
      if (toll == TESS_NO_COST || (cost >= known && known != TESS_NO_COST)) continue;
    }
    arrive(search, index, step, cost, tessi_nav_follow(search->nav, tile, step->code));
  }
}

/* ---- Plain tiles, several at a time ----
 *
 * Most tiles have all their neighbours at the usual offsets, and most requests no overlay or seed.
 * Then a few arrivals with one key are expanded together: first the steps that gain are found,
 * without a branch, and then those are queued. One at a time, most time would go on mispredictions
 * and on waiting for the queue. */

enum { MAX_BEAM = 16 };

typedef struct {
  uint32_t index, cost, ways;
  tessi_node_t node;
  tess_coord_t tile;
} member_t;

typedef struct {
  size_t count;
  member_t members[MAX_BEAM];
} beam_t;

/* What the kernel is compiled for. */
typedef struct {
  uint32_t directions;
  bool pruned;    /* see canonical_ways */
  bool manhattan; /* each step raises or lowers the estimate by the cheapest cost */
} variant_t;

/* Gives a bit for each direction of each member. */
TESSI_INLINE uint64_t lower_labels(tess_search_t *search, const beam_t *beam, variant_t variant) {
  const tess_nav_t *nav = search->nav;
  const tessi_moves_t *moves = &nav->moves;
  const bool may_cut = variant.directions >= 8;
  ptrdiff_t offsets[TESSI_MAX_DIRECTIONS] = {1, -1};
  for (uint32_t way = 2; way < variant.directions; way++)
    offsets[way] = (int32_t)moves->offset[way];
  uint64_t gaining = 0;
  for (size_t i = beam->count; i-- > 0;) {
    const member_t *from = &beam->members[i];
    const uint16_t *costs = &nav->costs.items[from->node];
    uint32_t *labels = &search->frontier.labels.items[from->node];
    const int64_t own = (int64_t)~from->cost - 1;
    const uint32_t exits = nav->cells.items[from->node];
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

/* With diagonals in a plane whose tiles cost the same, some cheapest route takes them as early as
 * walls allow. The steps that no such route takes are left out. */
TESSI_INLINE uint32_t canonical_ways(const tess_nav_t *nav, const tessi_frontier_t *frontier,
                                     const tessi_arrival_t *arrival, uint32_t cell) {
  const tessi_moves_t *moves = &nav->moves;
  if (arrival->code >= moves->count) return cell & TESSI_CELL_EXITS;
  const tessi_node_t before = frontier->arrivals.items[arrival->parent].node;
  const uint32_t telling =
      moves->diagonals == TESS_DIAGONALS_ONE_CLEAR ? cell : nav->cells.items[before];
  return cell & moves->onward[arrival->code][telling % (1 << TESSI_PLANE_SIDES)];
}

TESSI_INLINE uint64_t list_ways(const beam_t *beam, variant_t variant) {
  uint64_t ways = 0;
  for (size_t i = beam->count; i-- > 0;) ways = ways << variant.directions | beam->members[i].ways;
  return ways;
}

TESSI_INLINE void expand_beam(tess_search_t *search, const beam_t *beam, variant_t variant) {
  const tess_nav_t *nav = search->nav;
  tessi_frontier_t *frontier = &search->frontier;
  const tess_coord_t goal = search->guide.spots[0].core.min;
  const uint32_t key = frontier->last_key, cheapest = nav->cheapest;
  uint64_t ways = variant.pruned ? list_ways(beam, variant) : lower_labels(search, beam, variant);
  for (; ways; ways &= ways - 1) {
    const uint32_t bit = tessi_lowest_bit(ways), way = bit % variant.directions;
    const member_t *from = &beam->members[bit / variant.directions];
    const tess_coord_t move = nav->moves.vector[way], gap = tessi_coord_sub(goal, from->tile);
    tessi_node_t node = from->node + nav->moves.offset[way];
    uint32_t step;
    if (variant.pruned) {
      node = tessi_nav_neighbour(nav, from->node, way);
      step = cheapest * nav->moves.factor[way];
      if (from->cost + step >= tessi_frontier_cost(frontier, node)) continue;
      frontier->labels.items[node] = ~(from->cost + step);
    } else {
      step = variant.directions < 8 ? nav->costs.items[node] : tessi_nav_step_cost(nav, way, node);
    }
    uint32_t left;
    if (variant.manhattan) {
      const bool nearer = gap.x * move.x + gap.y * move.y + gap.z * move.z > 0;
      left = key - from->cost + cheapest - 2 * cheapest * nearer;
    } else {
      left = (uint32_t)tessi_guide_estimate(&search->guide, nav, tessi_coord_add(from->tile, move));
    }
    const uint32_t cost = from->cost + step;
    tessi_frontier_queue(frontier, (tessi_arrival_t){node, cost, cost + left, from->index, 0, way});
  }
}

/* Takes arrivals until the beam is full, and deals with any that are not plain. One that is nearer
 * to the goal than any before it is the last, so that open ground is crossed in a single line. */
TESSI_INLINE void fill_beam(tess_search_t *search, beam_t *beam, variant_t variant, bool plain) {
  tessi_frontier_t *frontier = &search->frontier;
  const tess_nav_t *nav = search->nav;
  const tessi_grid_t grid = nav->grid;
  const uint32_t key = frontier->last_key, least_left = search->least_left;
  const uint32_t unusual = TESSI_CELL_LINKED | (variant.pruned ? 0 : TESSI_CELL_SEAM);
  const uint32_t special = plain ? unusual : TESSI_CELL_OPEN, width = 64 / variant.directions;
  size_t count = 0;
  uint32_t taken = 0;
  for (uint32_t index; taken < width && (index = tessi_frontier_take_equal(frontier)) != 0;) {
    const tessi_arrival_t *arrival = &frontier->arrivals.items[index];
    const uint32_t cell = nav->cells.items[arrival->node];
    const member_t member = {index, arrival->cost,
                             variant.pruned ? canonical_ways(nav, frontier, arrival, cell) : 0,
                             arrival->node, tessi_grid_tile(&grid, arrival->node)};
    if (member.cost == key && is_aim(search, member.node, member.tile)) {
      search->progress = TESSI_ARRIVED;
      search->last = index;
      break;
    }
    taken++;
    if (cell & special)
      expand_fully(search, index, member.tile);
    else
      beam->members[count++] = member;
    if (key - member.cost >= least_left) continue;
    search->least_left = key - member.cost;
    break;
  }
  beam->count = count;
  search->work += taken;
}

TESSI_INLINE tess_status_t run_as(tess_search_t *search, uint64_t limit, variant_t variant) {
  /* Below this key, no step can overflow. */
  const uint32_t safe_key = TESS_NO_COST - 2 * TESS_MAX_TILE_COST * TESS_COST_DIAGONAL;
  const uint32_t links = search->nav->links.by_heading[TESSI_FORWARD].count;
  const uint32_t most_steps = 64 + MAX_BEAM * TESSI_MIN(links, TESS_MAX_TILE_LINKS);
  /* In an upright sparse world, a page's rows need not run along u. */
  const bool plain =
      !search->request.toll && !search->request.seed && search->nav->moves.offset[0] == 1;
  tessi_frontier_t *frontier = &search->frontier;
  while (search->progress == TESSI_SEARCHING && search->work < limit) {
    TESSI_TRY(TESSI_RESERVE_MORE(search->env, &frontier->arrivals, most_steps));
    if (!tessi_frontier_has_equal(frontier) && !tessi_frontier_advance(frontier)) {
      search->progress = TESSI_EXHAUSTED;
      break;
    }
    beam_t beam;
    fill_beam(search, &beam, variant, plain && frontier->last_key < safe_key);
    expand_beam(search, &beam, variant);
  }
  return TESS_OK;
}

static tess_status_t run(tess_search_t *search, uint64_t limit) {
  const tessi_moves_t *moves = &search->nav->moves;
  const bool manhattan = search->guide.one_tile && search->guide.by_shortcut == UINT64_MAX &&
                         !moves->hex && !moves->diagonals;
  if (moves->diagonals && !moves->deep && search->nav->cheapest == search->nav->dearest)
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

static tess_status_t trace(tess_search_t *search, tessi_node_t *end) {
  const tessi_arrival_t *arrivals = search->frontier.arrivals.items;
  for (uint32_t at = search->last; arrivals[at].parent; at = arrivals[at].parent)
    TESSI_TRY(TESSI_PUSH(search->env, &search->codes, (tessi_code_t)arrivals[at].code));
  tessi_reverse_codes(&search->codes);
  *end = arrivals[search->last].node;
  return TESS_OK;
}

const tessi_kernel_t tessi_step_kernel = {begin, run, trace};
