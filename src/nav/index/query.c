/* The start and the ends climb together, and meet on every front that they share. They stop as soon
 * as leaving the fronts that they have reached would cost more than the best route. */
#include "nav/hierarchy/hierarchy.h"
#include "nav/hierarchy/tree.h"
#include "nav/index/index.h"
#include "nav/search/straighten.h"

/* Each tile of a goal has a ladder, and this many take about as long as a search would. */
enum { MOST_GOAL_TILES = 32 };

/* A search that may well be short first takes about what the index would, for each tile of the
 * goal. Near its goal it may look at every tile so near, since it should never wait for a repair.
 * Where steps go up and down, the index takes as long as that too. */
enum { NEAR_STEPS = 40, TRIAL_WORK = 2500, NEAR_TRIAL_WORK = 8 * NEAR_STEPS * NEAR_STEPS };

void tessi_index_search_free(tessi_env_t *env, tessi_index_search_t *search) {
  tessi_box_flood_free(env, &search->climber.flood);
  tessi_block_search_free(env, &search->blocks);
  tessi_release(env, search->start.weights.items);
  for (uint32_t i = 0; i < search->ends.capacity; i++)
    tessi_release(env, search->ends.items[i].weights.items);
  tessi_release(env, search->ends.items);
}

bool tessi_index_is_useful(const tess_nav_t *nav) {
  const tessi_clusters_t *clusters = &nav->index->clusters;
  return (uint64_t)clusters->tabled_leaf_count * 4 >= (uint64_t)clusters->leaf_count * 3;
}

uint64_t tessi_index_turn(const tessi_astar_t *exact) {
  const tess_nav_t *nav = exact->nav;
  const tess_goal_t *goal = &exact->aim;
  if (!nav->index_tile_bytes || exact->request.toll || tessi_goal_count(goal) > MOST_GOAL_TILES)
    return UINT64_MAX;
  /* Jumps find a route in less time than the index takes to spell one out. */
  const bool jumps = exact->kernel == &tessi_jump_kernel;
  if (jumps && !(exact->request.flags & TESS_PATH_COST_ONLY)) return UINT64_MAX;
  uint64_t tiles = 0;
  for (uint32_t i = 0; i < tessi_goal_count(goal); i++) {
    const tess_box_t area = tessi_goal_area(nav, goal, tessi_goal_targets(goal)[i]);
    tiles += tessi_box_is_empty(area) ? 0 : TESSI_MIN(tessi_box_volume(area), UINT32_MAX);
  }
  if (tiles > MOST_GOAL_TILES) return UINT64_MAX;
  const bool is_near =
      tessi_steps_to_goal(nav, exact->request.start, goal) <= (uint32_t)NEAR_STEPS >> nav->shrink;
  uint64_t trial = nav->usual || is_near ? tiles * TRIAL_WORK : 0;
  if (is_near || nav->moves.deep) trial = TESSI_MAX(trial, NEAR_TRIAL_WORK);
  return exact->work + (trial >> 4 * nav->shrink);
}

/* ---- One route ---- */

static void set_out(tessi_index_search_t *search, const tess_nav_t *nav) {
  search->climber.clusters = &nav->index->clusters;
  search->climber.work = 0;
  search->climber.failure = TESS_OK;
  search->ends.count = 0;
}

/* The ladder of a tile that is not open has no rungs. */
static tess_status_t add_end(tessi_index_search_t *search, tess_coord_t tile) {
  const tess_nav_t *nav = search->climber.clusters->nav;
  TESSI_TRY(TESSI_RESERVE_MORE(&nav->world->env, &search->ends, 1));
  tessi_index_ladder_t *end = &search->ends.items[search->ends.count++];
  end->rung_count = end->reached = 0;
  if (!tessi_nav_is_open(nav, tessi_grid_node(&nav->grid, tile))) return TESS_OK;
  return tessi_ladder_begin(end, &search->climber, tile, TESSI_BACKWARD);
}

static tess_status_t add_goal(tessi_index_search_t *search, const tess_nav_t *nav,
                              const tess_goal_t *goal) {
  for (uint32_t i = 0; i < tessi_goal_count(goal); i++) {
    const tess_coord_t target = tessi_goal_targets(goal)[i];
    const tess_box_t area = tessi_goal_area(nav, goal, target);
    if (tessi_box_is_empty(area)) continue;
    TESSI_FOR_EACH(tile, area) {
      if (tessi_nav_is_open(nav, tessi_grid_node(&nav->grid, tile)) &&
          tessi_goal_accepts(nav, goal, target, tile))
        TESSI_TRY(add_end(search, tile));
    }
  }
  return TESS_OK;
}

/* Gives whether a route might yet be cheaper by leaving a block. */
static bool climb_together(tessi_index_search_t *search, tessi_meeting_t *best) {
  tessi_index_ladder_t *start = &search->start, *ends = search->ends.items;
  for (uint32_t rung = TESSI_MAX_RUNGS;;) {
    tessi_weight_t least = TESSI_NO_WEIGHT;
    for (uint32_t i = 0; i < search->ends.count; i++) least = TESSI_MIN(least, ends[i].least);
    if (start->least + least >= best->cost) return false;
    if (rung-- == 0) return true;
    const tessi_weight_t end_limit = best->cost - start->least;
    if (start->reached > rung) tessi_ladder_climb(start, &search->climber, best->cost - least);
    for (uint32_t i = 0; i < search->ends.count; i++) {
      if (ends[i].reached > rung) tessi_ladder_climb(&ends[i], &search->climber, end_limit);
      tessi_ladders_meet(search->climber.clusters, start, &ends[i], rung, best);
    }
  }
}

static tess_status_t find_best(tessi_index_search_t *search, const tessi_astar_t *exact,
                               tessi_meeting_t *best) {
  const tess_nav_t *nav = exact->nav;
  TESSI_TRY(add_goal(search, nav, &exact->aim));
  TESSI_TRY(
      tessi_ladder_begin(&search->start, &search->climber, exact->request.start, TESSI_FORWARD));
  for (uint32_t i = 0; i < search->ends.count; i++)
    tessi_ladders_meet_in_leaf(&search->climber, &search->start, &search->ends.items[i], best);
  if (!climb_together(search, best)) return TESS_OK;
  tessi_heuristic_t heuristic;
  tessi_heuristic_init(&heuristic, nav, &exact->aim, TESSI_FORWARD);
  TESSI_TRY(
      tessi_block_search_begin(&search->blocks, &search->climber, &search->start, &heuristic));
  for (uint32_t id = search->start.block; id != TESSI_ABSENT;) {
    for (uint32_t i = 0; i < search->ends.count; i++)
      if (search->ends.items[i].block == id)
        tessi_block_search_meet(&search->blocks, &search->ends.items[i], best);
    TESSI_TRY(tessi_block_search_cross(&search->blocks, best->cost, &id));
  }
  return TESS_OK;
}

static tess_status_t unpack(tessi_index_search_t *search, const tessi_meeting_t *meeting) {
  tessi_climber_t *climber = &search->climber;
  const tessi_index_ladder_t *end = meeting->end;
  const tessi_rung_t *rung = &end->rungs[meeting->rung];
  const tessi_front_t *front = rung->piece.front;
  if (meeting->kind == TESSI_MEET_IN_LEAF) {
    tessi_unpack_box(climber, front->box, search->start.tile, end->tile, meeting->cost);
    return climber->failure;
  }
  const bool on_pivot = meeting->kind == TESSI_MEET_ON_PIVOT;
  const tessi_weight_t rest = on_pivot
                                  ? end->weights.items[rung->in + meeting->vertex]
                                  : tessi_ladder_top(end)[meeting->vertex - front->pivot_count];
  if (on_pivot)
    tessi_unpack_ladder(climber, &search->start, meeting->rung, meeting->vertex,
                        meeting->cost - rest);
  else
    TESSI_TRY(tessi_block_search_unpack(&search->blocks, meeting));
  tessi_unpack_ladder(climber, end, meeting->rung, meeting->vertex, rest);
  return climber->failure;
}

tess_status_t tessi_index_answer(tessi_index_search_t *search, tessi_astar_t *exact,
                                 tessi_outcome_t *outcome) {
  const tess_nav_t *nav = exact->nav;
  const tessi_request_t *request = &exact->request;
  const bool wants_steps = !(request->flags & TESS_PATH_COST_ONLY);
  tessi_meeting_t best = {TESSI_NO_WEIGHT};
  set_out(search, nav);
  TESSI_TRY(find_best(search, exact, &best));
  search->climber.codes = &exact->codes;
  if (best.end) exact->codes.count = 0;
  if (best.end && wants_steps) TESSI_TRY(unpack(search, &best));
  outcome->work = exact->work += search->climber.work;
  if (!best.end) return TESS_OK;
  exact->progress = TESSI_IDLE;
  *outcome = (tessi_outcome_t){.status = exact->verdict,
                               .has_route = true,
                               .cost = best.cost,
                               .end = best.end->tile,
                               .work = exact->work};
  outcome->goal_index = tessi_astar_goal_index(exact, outcome->end);
  return wants_steps ? tessi_finish_route(nav, request, &exact->codes, outcome) : TESS_OK;
}

/* ---- Tables of costs ---- */

static void climb_to_top(tessi_index_ladder_t *ladder, tessi_climber_t *climber) {
  while (ladder->reached > 0) tessi_ladder_climb(ladder, climber, TESSI_NO_WEIGHT);
}

tess_status_t tessi_index_aim(tessi_index_search_t *search, const tess_nav_t *nav,
                              const tess_coord_t *ends, uint32_t count) {
  set_out(search, nav);
  for (uint32_t i = 0; i < count; i++) {
    TESSI_TRY(add_end(search, ends[i]));
    climb_to_top(&search->ends.items[i], &search->climber);
  }
  return TESS_OK;
}

/* Lowers the costs of the ends in one block. Gives the dearest cost of all that are wanted. */
static tessi_weight_t meet_in_block(const tessi_block_search_t *blocks,
                                    const tessi_index_search_t *aimed, uint32_t id,
                                    uint32_t *costs) {
  tessi_weight_t dearest = 0;
  for (uint32_t i = 0; i < aimed->ends.count; i++) {
    if (costs[i] == TESS_NO_COST) continue;
    tessi_meeting_t best = {costs[i]};
    if (aimed->ends.items[i].block == id)
      tessi_block_search_meet(blocks, &aimed->ends.items[i], &best);
    costs[i] = best.cost;
    dearest = TESSI_MAX(dearest, best.cost);
  }
  return dearest;
}

tess_status_t tessi_index_costs(tessi_index_search_t *search, const tess_nav_t *nav,
                                const tessi_index_search_t *aimed, tess_coord_t start,
                                uint32_t *costs) {
  tessi_climber_t *climber = &search->climber;
  climber->clusters = &nav->index->clusters;
  TESSI_TRY(tessi_ladder_begin(&search->start, climber, start, TESSI_FORWARD));
  climb_to_top(&search->start, climber);
  for (uint32_t i = 0; i < aimed->ends.count; i++) {
    if (costs[i] == TESS_NO_COST) continue;
    tessi_meeting_t best = {TESSI_NO_WEIGHT};
    tessi_ladders_meet_in_leaf(climber, &search->start, &aimed->ends.items[i], &best);
    for (uint32_t rung = search->start.rung_count; rung-- > 0;)
      tessi_ladders_meet(climber->clusters, &search->start, &aimed->ends.items[i], rung, &best);
    costs[i] = best.cost;
  }
  TESSI_TRY(tessi_block_search_begin(&search->blocks, climber, &search->start, NULL));
  for (uint32_t id = search->start.block; id != TESSI_ABSENT;)
    TESSI_TRY(tessi_block_search_cross(&search->blocks,
                                       meet_in_block(&search->blocks, aimed, id, costs), &id));
  return TESS_OK;
}
