/* Serving requests. The outcome is that of taking them one by one until the budget is spent. A pool
 * only runs ahead, and what it finds past that point is thrown away. */
#include "crowd/route/planner.h"

#include "crowd/route/follow.h"
#include "crowd/route/traffic.h"

enum { WAVE_PER_LANE = 16, REQUESTS_SORTED_PER_WORK = 2 };

/* A tree costs about as much as eight quick routes. */
enum { MIN_SHARERS = 8 };

/* A new trip gets as many steps as leave time for everybody who waits, up to the most. */
enum { WORK_PER_STEP = 64, LONGEST_STRETCH = 512 };

/* With so many under way, hardly a stretch is walked as it was planned. Straightening routes would
 * take a third of the tick, and show nowhere. */
enum { MIN_THRONG = 384, TILES_PER_AGENT_IN_THRONG = 48 };

/* Refreshes get this part of the budget, and none while anybody waits. */
enum { REFRESH_SHARE = 24 };

/* ---- Memory ---- */

static tess_status_t create(tess_crowd_t *crowd) {
  tessi_env_t *env = tessi_crowd_env(crowd);
  tessi_planner_t *planner = crowd->route.planner = TESSI_NEW(env, tessi_planner_t, 1);
  if (!planner) return TESS_ERROR_MEMORY;
  planner->crowd = crowd;
  planner->lanes = tessi_pool_lanes(crowd->world->pool);
  planner->wave_room = planner->lanes > 1 ? planner->lanes * WAVE_PER_LANE : 1;
  planner->wave = TESSI_NEW(env, tessi_path_request_t, planner->wave_room);
  if (planner->wave) planner->searches = TESSI_NEW(env, tess_search_t *, planner->lanes);
  if (!planner->searches) return TESS_ERROR_MEMORY;
  for (uint32_t lane = 0; lane < planner->lanes; lane++) {
    planner->searches[lane] = tessi_search_create(crowd->world);
    if (!planner->searches[lane]) return TESS_ERROR_MEMORY;
  }
  planner->long_memory.search = tessi_search_create(crowd->world);
  return planner->long_memory.search ? TESS_OK : TESS_ERROR_MEMORY;
}

void tessi_planner_free(tess_crowd_t *crowd) {
  tessi_env_t *env = tessi_crowd_env(crowd);
  tessi_planner_t *planner = crowd->route.planner;
  if (!planner) return;
  for (uint32_t lane = 0; planner->searches && lane < planner->lanes; lane++)
    tessi_search_destroy(planner->searches[lane]);
  for (uint32_t i = 0; planner->wave && i < planner->wave_room; i++)
    tessi_path_request_free(env, &planner->wave[i]);
  for (uint32_t i = 0; i < TESSI_MAX_TREES; i++) tessi_tree_destroy(planner->trees[i]);
  tessi_search_destroy(planner->long_memory.search);
  void *const arrays[] = {planner->long_memory.overlay.tolled.entries,
                          planner->overlay.tolled.entries,
                          planner->order.items,
                          planner->searches,
                          planner->wave,
                          planner};
  for (size_t i = 0; i < TESSI_COUNT(arrays); i++) tessi_release(env, arrays[i]);
  crowd->route.planner = NULL;
}

tess_status_t tessi_planner_reserve(tess_crowd_t *crowd, uint32_t route_steps) {
  const tess_status_t status = crowd->route.planner ? TESS_OK : create(crowd);
  if (status != TESS_OK) tessi_planner_free(crowd);
  if (status != TESS_OK || route_steps == 0) return status;
  tessi_planner_t *planner = crowd->route.planner;
  TESSI_TRY(TESSI_RESERVE(tessi_crowd_env(crowd), &planner->order, crowd->room));
  for (uint32_t i = 0; i < planner->wave_room; i++)
    TESSI_TRY(TESSI_RESERVE(tessi_crowd_env(crowd), &planner->wave[i].codes, route_steps));
  for (uint32_t i = 0; i < crowd->classes.count; i++) {
    TESSI_TRY(tessi_nav_refresh(crowd->classes.items[i].nav, TESSI_NEED_ALL));
    for (uint32_t lane = 0; lane < planner->lanes; lane++)
      TESSI_TRY(
          tessi_search_reserve(planner->searches[lane], crowd->classes.items[i].nav, route_steps));
  }
  return TESS_OK;
}

tess_status_t tessi_planner_restore_fields(tess_crowd_t *crowd) {
  if (!crowd->route.has_unbuilt_fields) return TESS_OK;
  TESSI_TRY(tessi_planner_reserve(crowd, 0));
  return tessi_goals_build_fields(crowd, crowd->route.planner->searches[0]);
}

/* ---- What a request needs besides a search ---- */

static bool lacks_field(const tess_crowd_t *crowd, const tessi_agent_t *agent) {
  return tessi_crowd_has(crowd, TESS_CROWD_RANK_BY_FIELD) && !crowd->options.planner &&
         !tessi_goal_field(crowd, tessi_goal_of(crowd, agent));
}

static tess_status_t provide_field(tess_crowd_t *crowd, tessi_path_request_t *request) {
  const tessi_agent_t *agent = tessi_requester(request);
  TESSI_TRY(tessi_goal_add_field(crowd, tessi_record_of(crowd, agent)->goal, TESS_NO_COST - 1));
  TESSI_TRY(tessi_goals_build_fields(crowd, crowd->route.planner->searches[0]));
  request->work += tessi_goal_field(crowd, tessi_goal_of(crowd, agent))->work;
  crowd->stats.fields++;
  return TESS_OK;
}

/* Which of this tick's trees a request is to use, which may be the next, or TESSI_ABSENT. */
static uint32_t tree_for(const tess_crowd_t *crowd, const tessi_path_request_t *request) {
  const tessi_planner_t *planner = crowd->route.planner;
  const tessi_agent_t *agent = tessi_requester(request);
  if (request->exact || request->extends || tessi_crowd_has(crowd, TESS_CROWD_RANK_BY_FIELD))
    return TESSI_ABSENT;
  for (uint32_t i = 0; i < planner->tree_count; i++)
    if (planner->tree_goals[i] == tessi_record_of(crowd, agent)->goal) return i;
  const bool pays = tessi_goal_of(crowd, agent)->route.queued >= MIN_SHARERS;
  return pays && planner->tree_count < TESSI_MAX_TREES ? planner->tree_count : TESSI_ABSENT;
}

/* A tree lasts for one tick, since what it has grown lessens the work that is charged. */
static tess_status_t provide_tree(tess_crowd_t *crowd, tessi_path_request_t *request) {
  tessi_planner_t *planner = crowd->route.planner;
  const uint32_t index = tree_for(crowd, request);
  if (index == TESSI_ABSENT) return TESS_OK;
  if (!planner->trees[index]) planner->trees[index] = tessi_tree_create(crowd->world);
  if (!planner->trees[index]) return TESS_ERROR_MEMORY;
  request->tree = planner->trees[index];
  if (index < planner->tree_count) return TESS_OK;
  tessi_tree_forget(request->tree);
  planner->tree_goals[planner->tree_count++] =
      tessi_record_of(crowd, tessi_requester(request))->goal;
  crowd->stats.fields++;
  return TESS_OK;
}

static bool needs_only_a_search(const tess_crowd_t *crowd, const tessi_path_request_t *request) {
  const tessi_agent_t *agent = tessi_requester(request);
  return !crowd->options.planner && !tessi_avoids_obstacles(crowd, agent) &&
         !lacks_field(crowd, agent) && tree_for(crowd, request) == TESSI_ABSENT;
}

static tess_status_t run_here(tessi_call_t call, tess_crowd_t *crowd,
                              tessi_path_request_t *request) {
  tessi_planner_t *planner = crowd->route.planner;
  const tessi_agent_t *agent = tessi_requester(request);
  if (tessi_avoids_obstacles(crowd, agent)) {
    TESSI_TRY(tessi_overlay_build(&planner->overlay, crowd, agent));
    request->overlay = &planner->overlay;
    request->work += planner->overlay.work;
  } else if (crowd->options.planner && !request->extends &&
             tessi_record_of(crowd, agent)->route.avoidance == TESSI_AVOIDS_NOBODY) {
    return tessi_path_request_ask_host(call, crowd, request);
  } else {
    TESSI_TRY(lacks_field(crowd, agent) ? provide_field(crowd, request)
                                        : provide_tree(crowd, request));
  }
  tessi_path_request_run(request, planner->searches[0], planner->limit);
  return TESS_OK;
}

/* ---- Waves ---- */

static bool awaits_short_search(const tessi_agent_t *agent) {
  return tessi_agent_has(agent, TESS_AGENT_QUEUED | TESSI_DUE_STRETCH) &&
         !tessi_agent_has(agent, TESSI_LONG_SEARCH);
}

/* Drops those from the front of the queue who have been served. */
static bool has_requests(tess_crowd_t *crowd) {
  tessi_queue_t *queue = &crowd->route.searches;
  while (tessi_queue_length(queue) > 0 && !awaits_short_search(tessi_queue_at(crowd, queue, 0)))
    tessi_queue_pop(crowd, queue);
  return tessi_queue_length(queue) > 0;
}

/* The first in line, and those behind it whose searches nothing before them can change. */
static uint32_t form_wave(tess_crowd_t *crowd, const tessi_budget_t *budget) {
  tessi_planner_t *planner = crowd->route.planner;
  const uint32_t most = TESSI_MIN(
      TESSI_MIN(tessi_queue_length(&crowd->route.searches), budget->searches), planner->wave_room);
  for (uint32_t count = 0; count < most; count++) {
    const tessi_agent_t *agent = tessi_queue_at(crowd, &crowd->route.searches, count);
    if (!awaits_short_search(agent)) return count;
    tessi_path_request_begin(&planner->wave[count], crowd, agent, planner->stretch);
    planner->wave[count].rough = planner->is_throng;
    if (!needs_only_a_search(crowd, &planner->wave[count])) return TESSI_MAX(count, 1);
  }
  return most;
}

static void run_ahead(void *context, uint32_t item, uint32_t lane) {
  tessi_planner_t *planner = context;
  if (atomic_load_explicit(&planner->spent, memory_order_relaxed) >= planner->enough) return;
  tessi_path_request_run(&planner->wave[item], planner->searches[lane], planner->limit);
  atomic_fetch_add_explicit(&planner->spent, planner->wave[item].work, memory_order_relaxed);
}

static tess_status_t serve(tessi_call_t call, tess_crowd_t *crowd, tessi_path_request_t *request,
                           tessi_budget_t *budget) {
  if (!request->done) TESSI_TRY(run_here(call, crowd, request));
  TESSI_TRY(request->failure);
  tessi_budget_charge(crowd, budget, request->work);
  if (request->status != TESS_PATH_NOT_COMPUTED || request->is_hosts)
    return tessi_conclude_request(crowd, request, budget);
  tessi_agent_t *agent = &crowd->agents.items[request->row];
  tessi_agent_request_mending(crowd, agent);
  tessi_agent_set(crowd, agent, TESSI_LONG_SEARCH);
  tessi_queue_push(crowd, &crowd->route.long_searches, agent);
  return TESS_OK;
}

static tess_status_t run_wave(tessi_call_t call, tess_crowd_t *crowd, tessi_budget_t *budget) {
  tessi_planner_t *planner = crowd->route.planner;
  const uint32_t count = form_wave(crowd, budget);
  if (count > 1) {
    planner->enough = budget->left;
    atomic_store_explicit(&planner->spent, 0, memory_order_relaxed);
    tessi_pool_run(crowd->world->pool, &planner->pace, count, run_ahead, planner);
  }
  for (uint32_t i = 0; i < count && tessi_can_search(budget); i++) {
    const tessi_agent_t *agent = tessi_requester(&planner->wave[i]);
    TESSI_TRY(serve(call, crowd, &planner->wave[i], budget));
    /* It needs another search; or it now rests where it is, which the others' did not see. */
    if (awaits_short_search(agent) || tessi_agent_has(agent, TESSI_RESTING)) break;
  }
  return TESS_OK;
}

static tess_status_t run_waves(tessi_call_t call, tess_crowd_t *crowd, tessi_budget_t *budget) {
  while (has_requests(crowd) && tessi_can_search(budget)) TESSI_TRY(run_wave(call, crowd, budget));
  return TESS_OK;
}

/* ---- A tick's planning ---- */

static tess_status_t prepare(tess_crowd_t *crowd, const tessi_budget_t *budget) {
  TESSI_TRY(tessi_planner_reserve(crowd, 0));
  for (uint32_t i = 0; i < crowd->classes.count; i++)
    TESSI_TRY(tessi_nav_refresh(crowd->classes.items[i].nav, TESSI_NEED_ALL));
  tessi_planner_t *planner = crowd->route.planner;
  const uint64_t each = budget->whole / WORK_PER_STEP / TESSI_MAX(crowd->route.queued, 1);
  planner->stretch = (uint32_t)TESSI_MIN(each, LONGEST_STRETCH);
  planner->limit = budget->whole > UINT32_MAX ? 0 : (budget->whole + 1) / 2;
  planner->is_throng = tessi_crowd_spreads(crowd) && tessi_crowd_under_way(crowd) >= MIN_THRONG &&
                       tessi_crowd_is_as_dense(crowd, TILES_PER_AGENT_IN_THRONG);
  planner->tree_count = 0;
  return TESS_OK;
}

/* What a refresh spends beyond its share is made up for in the ticks that follow. */
static tess_status_t run_refreshes(tessi_call_t call, tess_crowd_t *crowd, tessi_budget_t *budget) {
  tessi_routing_t *routing = &crowd->route;
  const uint64_t share = budget->whole / REFRESH_SHARE + 1;
  while (routing->refresh_debt < share && routing->queued == 0 && tessi_can_search(budget)) {
    tessi_agent_t *agent = tessi_queue_pop(crowd, &routing->refreshes);
    if (!agent) break;
    if (!tessi_agent_has(agent, TESSI_MAY_IMPROVE) || tessi_agent_has(agent, TESSI_DIVERTED))
      continue;
    uint8_t *avoidance = &tessi_record_of(crowd, agent)->route.avoidance;
    *avoidance = TESSI_MIN(*avoidance, TESSI_AVOIDS_ALL);
    tessi_agent_request(crowd, agent);
    const uint64_t before = budget->left;
    TESSI_TRY(run_waves(call, crowd, budget));
    routing->refresh_debt =
        (uint32_t)TESSI_MIN(routing->refresh_debt + (before - budget->left), UINT32_MAX);
  }
  routing->refresh_debt -= (uint32_t)TESSI_MIN(routing->refresh_debt, share);
  return TESS_OK;
}

tess_status_t tessi_planner_run(tessi_call_t call, tess_crowd_t *crowd, tessi_budget_t *budget) {
  tessi_routing_t *routing = &crowd->route;
  if (!has_requests(crowd) && routing->queued == 0 && routing->unjudged == 0 &&
      tessi_queue_length(&routing->refreshes) == 0) {
    routing->refresh_debt = 0;
    return TESS_OK;
  }
  TESSI_TRY(prepare(crowd, budget));
  TESSI_TRY(tessi_judge_sleepers(crowd, routing->planner->searches[0], budget));
  TESSI_TRY(tessi_requests_sort(crowd, &routing->planner->order));
  tessi_budget_charge(crowd, budget,
                      TESSI_MIN(tessi_queue_length(&routing->searches) / REQUESTS_SORTED_PER_WORK,
                                budget->left / 4));
  TESSI_TRY(tessi_run_long_searches(crowd, budget));
  TESSI_TRY(run_waves(call, crowd, budget));
  return run_refreshes(call, crowd, budget);
}
