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
  tessi_guide_init(&search->guide, search->nav, &search->aim);
  arrive(search, 0, &(tessi_step_t){.node = tessi_grid_node(&search->nav->grid, start)}, 0, start);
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

/* The same for a tile whose neighbours are all at their usual offsets. Finding the steps that gain
 * before taking any leaves one branch to mispredict, instead of one for each. */
static inline void expand_plainly(tess_search_t *search, uint32_t index, tess_coord_t tile) {
  const tess_nav_t *nav = search->nav;
  const tessi_arrival_t from = search->frontier.arrivals.items[index];
  uint32_t gaining = 0;
  for (uint32_t direction = 0; direction < nav->moves.count; direction++) {
    const tessi_node_t next = from.node + nav->moves.offset[direction];
    const uint32_t cost = from.cost + tessi_nav_step_cost(nav, direction, next);
    gaining |= (uint32_t)(cost < tessi_frontier_cost(&search->frontier, next)) << direction;
  }
  for (gaining &= tessi_nav_exits(nav, from.node); gaining; gaining &= gaining - 1) {
    const uint32_t direction = tessi_lowest_bit(gaining);
    const tessi_node_t next = from.node + nav->moves.offset[direction];
    const tessi_step_t step = {next, tessi_nav_step_cost(nav, direction, next), direction};
    arrive(search, index, &step, from.cost + step.cost,
           tessi_coord_add(tile, nav->moves.vector[direction]));
  }
}

static tess_status_t run(tess_search_t *search, uint64_t limit) {
  const uint32_t safe_cost = TESS_NO_COST - TESS_MAX_TILE_COST * TESS_COST_DIAGONAL;
  const tess_nav_t *nav = search->nav;
  tessi_frontier_t *frontier = &search->frontier;
  const bool plain_request = !search->request.toll && !search->request.seed;
  for (; search->work < limit; search->work++) {
    TESSI_TRY(TESSI_RESERVE_MORE(search->env, &frontier->arrivals, TESSI_MAX_STEPS));
    const uint32_t index = tessi_frontier_take(frontier);
    if (index == 0) {
      search->progress = TESSI_EXHAUSTED;
      break;
    }
    const tessi_arrival_t *arrival = &frontier->arrivals.items[index];
    const tess_coord_t tile = tessi_grid_tile(&nav->grid, arrival->node);
    if (arrival->key == arrival->cost && is_aim(search, arrival->node, tile)) {
      search->progress = TESSI_ARRIVED;
      search->last = index;
      break;
    }
    if (plain_request && arrival->cost < safe_cost &&
        !(nav->cells.items[arrival->node] & (TESSI_CELL_LINKED | TESSI_CELL_SEAM)))
      expand_plainly(search, index, tile);
    else
      expand_fully(search, index, tile);
  }
  return TESS_OK;
}

static tess_status_t trace(tess_search_t *search) {
  const tessi_arrival_t *arrivals = search->frontier.arrivals.items;
  for (uint32_t at = search->last; arrivals[at].parent; at = arrivals[at].parent)
    TESSI_TRY(TESSI_PUSH(search->env, &search->codes, (tessi_code_t)arrivals[at].code));
  return TESS_OK;
}

const tessi_kernel_t tessi_step_kernel = {begin, run, trace};
