#include "nav/hierarchy/quick.h"

#include "nav/hierarchy/hierarchy.h"
#include "nav/search/straighten.h"

#include <string.h>

/* Within so many steps of its goal, a trip gains no time from portals, and strays most for them. */
enum { NEAR_STEPS = 24 };

/* The exact search may first spend about what a route by portals would take. That is far more for a
 * whole route, whose every step must be unpacked and smoothed, where jumps give theirs at once. */
enum { TRIAL_WORK = 2500, WHOLE_TRIAL_WORK = 40000 };

void tessi_quick_init(tessi_quick_t *quick, tessi_astar_t *exact) {
  quick->exact = exact;
  quick->own.env = exact->env;
}

void tessi_quick_free(tessi_quick_t *quick) {
  tessi_env_t *env = quick->exact->env;
  tessi_portal_tree_free(&quick->own);
  tessi_band_free(env, &quick->band);
  void *const arrays[] = {quick->given.items, quick->route.items, quick->bridge.items,
                          quick->codes.items};
  for (size_t i = 0; i < TESSI_COUNT(arrays); i++) tessi_release(env, arrays[i]);
}

static const tessi_clusters_t *clusters_of(const tessi_quick_t *quick) {
  return &quick->exact->nav->hierarchy->clusters;
}

/* It changes when the labels of a search that has been put aside lose their meaning. */
static uint64_t epoch_of(const tessi_quick_t *quick) {
  const tessi_tree_t *tree = quick->exact->request.tree;
  const tessi_hierarchy_t *hierarchy = quick->exact->nav->hierarchy;
  return hierarchy->builds + !hierarchy->sound + (tree ? tree->fellings : 0);
}

/* ---- Planning ---- */

/* NOLINTNEXTLINE(misc-no-recursion): a tree of its own always serves */
static tess_status_t plant(tessi_quick_t *quick, uint32_t level, bool shared) {
  const tessi_astar_t *exact = quick->exact;
  tessi_portal_tree_t *tree = shared ? &exact->request.tree->levels[level] : &quick->own;
  const uint64_t before = tree->work;
  if (shared)
    TESSI_TRY(tessi_tree_plant(exact->request.tree, exact->nav, &exact->aim, level));
  else
    TESSI_TRY(tessi_portal_tree_plant(tree, clusters_of(quick), &exact->request, &exact->aim, level,
                                      false));
  bool served;
  TESSI_TRY(tessi_portal_tree_climb(tree, exact->request.start, &quick->ladder, &served));
  quick->work += tree->work - before;
  quick->tree = tree;
  quick->phase = TESSI_QUICK_PLANNING;
  quick->epoch = epoch_of(quick);
  return served ? TESS_OK : plant(quick, level, false);
}

static void take_route(tessi_quick_t *quick, tessi_weight_t weight) {
  const tessi_astar_t *exact = quick->exact;
  /* Weights are within a thousandth of costs, so below this no route overflows. */
  const bool is_safe = tessi_cost_of_weight(exact->nav, weight) < (uint64_t)TESS_NO_COST / 16 * 15;
  quick->phase = is_safe ? TESSI_QUICK_UNPACKING : TESSI_QUICK_EXACT;
  quick->epoch = epoch_of(quick);
  quick->end = quick->route.count ? quick->route.items[0].tile : exact->request.start;
  quick->smoothing = (tessi_smoothing_t){.tile = exact->request.start};
  quick->codes.count = 0;
}

static tess_status_t begin_planning(tessi_quick_t *quick) {
  const tessi_astar_t *exact = quick->exact;
  const tessi_request_t *request = &exact->request;
  quick->work_before = quick->work;
  tessi_weight_t weight = TESSI_NO_WEIGHT;
  if (quick->given.count) TESSI_TRY(tessi_quick_mend(quick, &weight));
  if (weight == TESSI_NO_WEIGHT)
    return plant(quick, tessi_level_for(clusters_of(quick), request->start, &exact->aim),
                 request->tree && !request->toll && exact->verdict == TESS_PATH_FOUND);
  take_route(quick, weight);
  return TESS_OK;
}

/* Only an overlay can leave no way. If there is more to say than that, the exact search says it. */
static void give_up(tessi_quick_t *quick, tessi_outcome_t *outcome) {
  const tessi_astar_t *exact = quick->exact;
  const uint32_t flags = exact->request.flags;
  const bool is_plain = exact->request.toll && !quick->tree->too_heavy &&
                        !(flags & TESS_PATH_PARTIAL) &&
                        (!exact->nav->grid.paged || flags & TESS_PATH_UNKNOWN_BLOCKED);
  quick->phase = is_plain ? TESSI_QUICK_IDLE : TESSI_QUICK_EXACT;
  if (is_plain) outcome->status = TESS_PATH_NO_PATH;
}

static tess_status_t plan(tessi_quick_t *quick, uint64_t room, tessi_outcome_t *outcome) {
  tessi_portal_tree_t *tree = quick->tree;
  const uint64_t before = tree->work;
  tessi_growth_t growth;
  TESSI_TRY(tessi_portal_tree_grow(tree, &quick->ladder,
                                   before + TESSI_MIN(room, UINT64_MAX - before), &growth));
  quick->work += tree->work - before;
  if (growth == TESSI_TREE_SPRAWLING) return plant(quick, tree->level + 1, tree->shared);
  if (growth == TESSI_TREE_EXHAUSTED) give_up(quick, outcome);
  if (growth != TESSI_TREE_ARRIVED) return TESS_OK;
  TESSI_TRY(tessi_portal_tree_trace(tree, &quick->ladder, &quick->route));
  take_route(quick, quick->ladder.lightest);
  return TESS_OK;
}

/* ---- From legs to steps ---- */

static tess_status_t unpack(tessi_quick_t *quick) {
  const tessi_request_t *request = &quick->exact->request;
  const bool has_enough =
      request->stretch && quick->codes.count >= (uint64_t)request->stretch + TESSI_BAND_OVERLAP;
  if (quick->route.count && !has_enough) {
    quick->last_leg = quick->route.items[quick->route.count - 1];
    return tessi_leg_unpack(clusters_of(quick), &quick->route, &quick->smoothing.tile,
                            &quick->codes, &quick->work);
  }
  quick->smoothing.tile = request->start;
  quick->phase = TESSI_QUICK_SMOOTHING;
  return TESS_OK;
}

/* The last steps of a stretch bend towards a portal. They go back to the rest, for the next stretch
 * to smooth, from the first tile where the last leg leads on as cheaply. Gives that tile. */
static tess_coord_t cut_short(tessi_quick_t *quick) {
  const tessi_astar_t *exact = quick->exact;
  const tess_nav_t *nav = exact->nav;
  tessi_u8_vec_t *codes = &quick->codes;
  tessi_waypoint_t leg = quick->last_leg;
  tess_coord_t tile = leg.tile;
  uint32_t kept = codes->count;
  while (kept > exact->request.stretch && kept + TESSI_BAND_OVERLAP > codes->count &&
         codes->items[kept - 1] < TESSI_FIRST_LINK)
    tile = tessi_coord_sub(tile, nav->moves.vector[codes->items[--kept]]);
  for (; kept < codes->count; tile = tessi_nav_follow(nav, tile, codes->items[kept++])) {
    leg.weight = tessi_leg_weigh(clusters_of(quick), tile, &leg);
    quick->work += TESSI_BAND_OVERLAP;
    if (leg.weight == TESSI_NO_WEIGHT) continue;
    const uint64_t cost =
        tessi_route_cost(nav, NULL, tile, &codes->items[kept], codes->count - kept);
    if (leg.weight > tessi_weight_of_cost(nav, cost) + tessi_crow_weight(nav, tile, leg.tile))
      continue;
    TESSI_APPEND(&quick->route, leg); /* where it was taken from */
    codes->count = kept;
    break;
  }
  return tile;
}

/* Ends the route on the first of its tiles that is in a large area. */
static void stop_at_area(tessi_quick_t *quick) {
  const tessi_astar_t *exact = quick->exact;
  tess_coord_t tile = exact->request.start;
  for (uint32_t i = 0; i < quick->codes.count;) {
    tile = tessi_nav_follow(exact->nav, tile, quick->codes.items[i++]);
    if (!tessi_goal_is_met(exact->nav, &exact->aim, tile)) continue;
    quick->codes.count = i;
    quick->route.count = 0;
    quick->end = tile;
  }
}

static void describe_rest(const tessi_quick_t *quick, tessi_outcome_t *outcome) {
  const tess_nav_t *nav = quick->exact->nav;
  uint64_t weight = 0;
  for (uint32_t i = 0; i < quick->route.count; i++) weight += quick->route.items[i].weight;
  outcome->rest = quick->route.items;
  outcome->rest_count = quick->route.count;
  outcome->rest_cost = (uint32_t)TESSI_MIN(tessi_cost_of_weight(nav, weight), TESS_NO_COST - 1);
}

static tess_status_t conclude(tessi_quick_t *quick, tessi_outcome_t *outcome) {
  const tessi_astar_t *exact = quick->exact;
  const tess_nav_t *nav = exact->nav;
  const tessi_request_t *request = &exact->request;
  tessi_u8_vec_t *codes = &quick->codes;
  quick->phase = TESSI_QUICK_IDLE;
  if (tessi_is_large_area(&exact->aim)) stop_at_area(quick);
  *outcome = (tessi_outcome_t){.status = exact->verdict, .has_route = true, .end = quick->end};
  outcome->goal_index = tessi_astar_goal_index(exact, quick->end);
  if (quick->route.count) {
    if (!request->rough) tessi_straighten(nav, request, codes->items, codes->count, &quick->work);
    outcome->end = cut_short(quick);
    describe_rest(quick, outcome);
  }
  outcome->codes = codes->items;
  outcome->code_count = codes->count;
  outcome->cost =
      (uint32_t)tessi_route_cost(nav, request, request->start, codes->items, codes->count);
  if (!quick->route.count) TESSI_TRY(tessi_finish_route(nav, request, codes, outcome));
  quick->work += outcome->work;
  return TESS_OK;
}

static tess_status_t smooth(tessi_quick_t *quick, tessi_outcome_t *outcome) {
  const tessi_astar_t *exact = quick->exact;
  if (quick->smoothing.next < quick->codes.count)
    return tessi_band_smooth(&quick->band, exact->nav, &exact->request, &quick->codes,
                             &quick->smoothing, &quick->work);
  if (quick->route.count == 0 || quick->codes.count >= exact->request.stretch)
    return conclude(quick, outcome);
  /* Smoothing has left less than a stretch. */
  quick->smoothing.kept = quick->smoothing.next = 0;
  quick->phase = TESSI_QUICK_UNPACKING;
  return TESS_OK;
}

tess_status_t tessi_quick_smooth(tessi_quick_t *quick, const tess_nav_t *nav,
                                 const tessi_request_t *request, const tessi_code_t *codes,
                                 uint32_t count, tessi_outcome_t *outcome) {
  tessi_u8_vec_t *own = &quick->codes;
  quick->phase = TESSI_QUICK_IDLE;
  quick->exact->progress = TESSI_IDLE;
  TESSI_TRY(TESSI_RESERVE(&nav->world->env, own, count));
  if (count) memmove(own->items, codes, count);
  own->count = count;
  *outcome = (tessi_outcome_t){.status = TESS_PATH_FOUND, .has_route = true};
  tessi_smoothing_t smoothing = {.tile = request->start};
  while (smoothing.next < own->count)
    TESSI_TRY(tessi_band_smooth(&quick->band, nav, request, own, &smoothing, &outcome->work));
  const uint64_t cost = tessi_straighten(nav, request, own->items, own->count, &outcome->work);
  outcome->cost = (uint32_t)TESSI_MIN(cost, TESS_NO_COST);
  outcome->end = smoothing.tile;
  outcome->codes = own->items;
  outcome->code_count = own->count;
  return TESS_OK;
}

/* ---- Phases ---- */

/* Gives whether the exact search has answered. */
static bool hear_exact(tessi_quick_t *quick, const tessi_outcome_t *outcome) {
  if (outcome->status == TESS_PATH_NOT_COMPUTED) return false;
  quick->work += outcome->work - quick->exact->work;
  quick->phase = TESSI_QUICK_IDLE;
  return true;
}

static tess_status_t search_exactly(tessi_quick_t *quick, uint64_t room, tessi_outcome_t *outcome) {
  tessi_astar_t *exact = quick->exact;
  if (quick->phase == TESSI_QUICK_TRYING) {
    if (exact->work >= quick->trial) {
      quick->phase = TESSI_QUICK_WAITING;
      return TESS_OK;
    }
    room = TESSI_MIN(room, quick->trial - exact->work);
  }
  TESSI_TRY(tessi_astar_resume(exact, room, outcome));
  hear_exact(quick, outcome);
  return TESS_OK;
}

static tess_status_t advance(tessi_quick_t *quick, uint64_t room, tessi_outcome_t *outcome) {
  switch (quick->phase) {
  case TESSI_QUICK_WAITING: return begin_planning(quick);
  case TESSI_QUICK_PLANNING: return plan(quick, room, outcome);
  case TESSI_QUICK_UNPACKING: return unpack(quick);
  case TESSI_QUICK_SMOOTHING: return smooth(quick, outcome);
  default: return search_exactly(quick, room, outcome);
  }
}

/* `outcome` is that of the exact search's first unit of work. */
static void begin(tessi_quick_t *quick, const tessi_outcome_t *outcome) {
  const tessi_astar_t *exact = quick->exact;
  const tessi_request_t *request = &exact->request;
  quick->serial = exact->nav->serial;
  if (hear_exact(quick, outcome)) return;
  /* No table holds where tolls may be anywhere. */
  quick->phase = request->toll && !request->tolled ? TESSI_QUICK_EXACT : TESSI_QUICK_TRYING;
  const uint32_t shrink = exact->nav->shrink;
  const bool jumps = exact->kernel == &tessi_jump_kernel && !request->tree && !quick->given.count;
  const bool is_near = tessi_steps_to_goal(exact->nav, request->start, &exact->aim) <=
                       (uint32_t)NEAR_STEPS >> shrink;
  const uint32_t trial = jumps && !request->stretch ? WHOLE_TRIAL_WORK : TRIAL_WORK;
  quick->trial = exact->work + (jumps || is_near ? trial >> 4 * shrink : 0);
}

tess_status_t tessi_quick_start(tessi_quick_t *quick, const tess_nav_t *nav,
                                const tessi_request_t *request, tessi_outcome_t *outcome) {
  tessi_request_t straight = *request;
  if (!request->rough) straight.flags |= TESS_PATH_STRAIGHT;
  quick->phase = TESSI_QUICK_IDLE;
  quick->work = 0;
  TESSI_TRY(TESSI_RESERVE(quick->exact->env, &quick->given, request->rest_count));
  quick->given.count = request->rest_count;
  if (request->rest_count)
    memcpy(quick->given.items, request->rest, request->rest_count * sizeof *request->rest);
  TESSI_TRY(tessi_astar_start(quick->exact, nav, &straight, 1, outcome));
  begin(quick, outcome);
  return TESS_OK;
}

tess_status_t tessi_quick_catch_up(tessi_quick_t *quick, tessi_outcome_t *outcome) {
  *outcome = (tessi_outcome_t){.cost = TESS_NO_COST};
  if (quick->serial != quick->exact->nav->serial) {
    quick->phase = TESSI_QUICK_IDLE;
    TESSI_TRY(tessi_astar_resume(quick->exact, 1, outcome));
    begin(quick, outcome);
  } else if (quick->phase >= TESSI_QUICK_PLANNING && quick->phase <= TESSI_QUICK_SMOOTHING &&
             quick->epoch != epoch_of(quick)) {
    /* The map is the same, so doing the work again leads to the same place. */
    quick->phase = TESSI_QUICK_WAITING;
    quick->work = quick->work_before;
  }
  return TESS_OK;
}

tess_status_t tessi_quick_run(tessi_quick_t *quick, uint64_t until, tessi_outcome_t *outcome) {
  tess_status_t status = TESS_OK;
  while (status == TESS_OK && quick->phase != TESSI_QUICK_IDLE && tessi_quick_work(quick) < until) {
    status = advance(quick, until - tessi_quick_work(quick), outcome);
    if (quick->phase == TESSI_QUICK_WAITING) break;
  }
  if (status != TESS_OK) {
    quick->phase = TESSI_QUICK_IDLE;
    if (quick->exact->request.tree) tessi_tree_forget(quick->exact->request.tree);
  }
  if (quick->phase == TESSI_QUICK_IDLE) quick->exact->progress = TESSI_IDLE;
  outcome->work = tessi_quick_work(quick);
  return status;
}
